"""`compare` finds what two documents share."""

import os
from dataclasses import replace

import numpy as np

from leitong.jobs.documents import comparable, divided, notices, read_documents
from leitong.methods.bags import Idf
from leitong.methods.base import count_features, settings_from
from leitong.methods.scores import cosines, intersect
from leitong.methods.simhash import SimHash, distances
from leitong.passages.ratios import DocumentScorer
from leitong.passages.registry import matcher_for
from leitong.passages.submissions import similarity_of
from leitong.reading.batch import Batch
from leitong.reading.inputs import Given, Inputs, Reading
from leitong.reading.records.fields import Fields, TextField
from leitong.reading.structure.evasion import evasion_flags
from leitong.reading.urls import Url
from leitong.results import Notice
from leitong.results.check import Comparison, Scores
from leitong.runtime.messages import Message
from leitong.runtime.progress import no_progress
from leitong.runtime.settings import Options, Settings, Unit, WordList
from leitong.text.document import Document


def compare(
    a: Inputs,
    b: Inputs,
    *,
    code: bool | str = False,
    unit: Unit = Settings.unit,
    ngram: int | None = None,
    stopwords: WordList = (),
    user_dict: WordList = (),
    text_field: TextField = None,
    id_field: str | None = None,
    lines: bool = False,
    encoding: str | None = None,
    ocr: bool = True,
) -> Comparison:
    """Find the passages that `a` shares with `b`, and how much of each document they cover.

    `code` is True for programs, or names their language if no extension tells it. A program may be
    a folder or a zip. `unit`, `ngram`, `stopwords` and `user_dict` choose the features behind the
    result's `scores`, and affect nothing else.
    """
    features = Options(unit=unit, ngram=ngram, stopwords=stopwords, user_dict=user_dict)
    settings = settings_from(features)
    places = [os.path.realpath(side) for side in (a, b) if isinstance(side, os.PathLike)]
    places += [side.key for side in (a, b) if isinstance(side, Url)]
    sides = [a] if places[1:] and places[0] == places[1] else [a, b]
    reading = Reading(Fields.of(text_field, id_field, lines, encoding, ocr), code=code)
    given = (Given.of(side, "whole") for side in sides)
    batches = list(map(divided, read_documents(*given, reading=reading)))
    first, second = _only(batches[0], a, code), _only(batches[-1], b, code)
    matcher = matcher_for(first)([first, second], 2, ["a", "b"])
    there, back = overlaps = matcher.overlaps(no_progress)
    flagged = (replace(d, warnings=d.warnings + evasion_flags(d.text)) for d in (first, second))
    skipped = (file for batch in batches for file in batch.skipped)
    unread = (Notice(f.id, Message("warning.not_compared", cause=f.reason)) for f in skipped)
    return Comparison(
        a=first.id,
        b=second.id,
        similarity=similarity_of(overlaps, 0, 1),
        ratio=there.ratios.get(1, 0.0),
        source_ratio=back.ratios.get(0, 0.0),
        passages=DocumentScorer(matcher, 0, there).passages(),
        scores=_scores([first.text, second.text], settings),
        warnings=(*notices(flagged), *unread),
        read={first.id: first, second.id: second},
        settings=settings,
    )


def _scores(texts: list[str], settings: Settings) -> Scores:
    counts, by_bits = count_features(texts, settings), SimHash(settings)
    first, second = np.arange(2, dtype=np.int32).reshape(2, 1)
    common, weighed = intersect(counts, first, counts, second), Idf.fit(counts).weigh(counts)
    return Scores(
        jaccard=common.jaccard.item(),
        containment=common.containment.item(),
        source_containment=common.mirrored.containment.item(),
        cosine=cosines(weighed, first, weighed, second).item(),
        simhash_distance=int(distances(*by_bits.fingerprints(by_bits.encode(counts)))),
    )


def _only(batch: Batch, given: Inputs, code: bool | str) -> Document:
    if code and len(batch.documents) == 1:  # Its other files are reported as warnings.
        return batch.documents[0]
    # A text, unlike a file, is known to have been read in full, so it may be empty.
    return (batch if isinstance(given, str) else comparable(batch)).single("purpose.compare")
