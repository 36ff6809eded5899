"""`compare`: what two documents share."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from leitong.jobs.documents import comparable, notices, read_papers
from leitong.methods.bags import intersect
from leitong.methods.base import Hamming, Jaccard, count_features
from leitong.methods.options import settings_from
from leitong.methods.simhash import distances
from leitong.passages.code.features import Program
from leitong.passages.code.matcher import program_overlap
from leitong.passages.code.scores import Scorer
from leitong.passages.code.tiling import Programs
from leitong.passages.prose.aligner import Aligner
from leitong.passages.prose.overlap import SourceOverlap, overlap_of
from leitong.passages.ratios import DocumentScorer
from leitong.reading.batch import Batch, Input
from leitong.reading.programs import read_programs
from leitong.reading.structure.evasion import evasion_flags
from leitong.results import Notice
from leitong.results.check import Comparison, Scores
from leitong.runtime.settings import Options, Settings, Unit, WordList
from leitong.text.document import Document

Found = tuple[Aligner | Programs, SourceOverlap, SourceOverlap, float | None]
"""What places the matches, those of each side, and the score of two programs."""


def compare(
    a: Input,
    b: Input,
    *,
    code: bool | str = False,
    unit: Unit = Settings.unit,
    ngram: int | None = None,
    stopwords: WordList = (),
    user_dict: WordList = (),
) -> Comparison:
    """The passages of `a` that are also in `b`, and how much of each they are.

    `code` is True for programs, or their language where no extension tells it. A program may be a
    folder or a zip. The other arguments choose the features of `scores`, and nothing else.
    """
    settings = settings_from(
        Options(unit=unit, ngram=ngram, stopwords=stopwords, user_dict=user_dict)
    )
    same_file = isinstance(a, os.PathLike) and isinstance(b, os.PathLike)
    same_file = same_file and Path(a).resolve() == Path(b).resolve()
    sides = [a] if same_file else [a, b]
    batches = (
        read_programs([(side, "whole") for side in sides], code) if code else read_papers(*sides)
    )
    first, second = _only(batches[0], a, code), _only(batches[-1], b, code)
    aligner, there, back, score = (_of_programs if code else _of_papers)(first, second)
    ratio, source_ratio = there.ratios.get(1, 0.0), back.ratios.get(0, 0.0)
    return Comparison(
        a=first.id,
        b=second.id,
        similarity=max(ratio, source_ratio) if score is None else score,
        ratio=ratio,
        source_ratio=source_ratio,
        passages=DocumentScorer(
            aligner, [first, second], [first.id, second.id], 0, there
        ).passages(),
        scores=_scores([first.text, second.text], settings),
        warnings=notices(
            replace(d, warnings=d.warnings + evasion_flags(d.text)) for d in (first, second)
        )
        + tuple(
            Notice(file.id, f"not compared: {file.reason}")
            for batch in batches
            for file in batch.skipped
        ),
        read={first.id: first, second.id: second},
        settings=settings,
    )


def _of_papers(first: Document, second: Document) -> Found:
    aligner = Aligner([first.counted_text, second.counted_text])
    there, back = (
        overlap_of(aligner, n, np.arange(2), np.zeros(len(aligner.sizes(n)), np.bool_))
        for n in (0, 1)
    )
    return aligner, there, back, None


def _of_programs(first: Document, second: Document) -> Found:
    programs = [Program.of(first), Program.of(second)]
    batch, score = (
        Programs([first.text, second.text], programs),
        float(Scorer(programs, np.arange(2)).row(0)[1]),
    )
    there, back = (
        program_overlap(
            batch, n, {1 - n: score}, np.zeros(2, np.bool_), np.zeros(len(batch.sizes(n)), np.bool_)
        )
        for n in (0, 1)
    )
    return batch, there, back, score


def _scores(texts: list[str], settings: Settings) -> Scores:
    counts = count_features(texts, settings)
    first, second = np.arange(2, dtype=np.int32).reshape(2, 1)
    hamming = Hamming(settings)
    weighed = hamming.weigh(counts)
    (shared,), (cosine,) = intersect(weighed, first, weighed, second)
    size, source_size = np.diff(counts.bounds)
    return Scores(
        jaccard=float(Jaccard(settings).score(counts, first, counts, second)[0]),
        containment=float(shared / size),
        source_containment=float(shared / source_size),
        cosine=float(cosine),
        simhash_distance=int(distances(*hamming.fingerprints(hamming.encode(counts)))),
    )


def _only(batch: Batch, given: Input, code: bool | str) -> Document:
    if code and len(batch.documents) == 1:  # Its other files are told of as warnings.
        return batch.documents[0]
    # A text, unlike a file, is known to have been read in full, so it may be empty.
    return (batch if isinstance(given, str) else comparable(batch)).single("to compare")
