"""`compare`: what two documents share."""

import os
from pathlib import Path

from leitong.alignment.aligner import Aligner
from leitong.document import Document
from leitong.errors import LeitongError
from leitong.jobs.comparable import comparable
from leitong.jobs.tally import passages_of, tally
from leitong.reading import Batch, read_batches
from leitong.reading.batch import Input
from leitong.results import Comparison


def compare(a: Input, b: Input) -> Comparison:
    """The passages of `a` that are also in `b`, and how much of each they are."""
    same_file = isinstance(a, os.PathLike) and isinstance(b, os.PathLike)
    same_file = same_file and Path(a).resolve() == Path(b).resolve()
    batches = read_batches(a) * 2 if same_file else read_batches(a, b)
    first, second = (_only(batch, given) for batch, given in zip(batches, (a, b), strict=True))
    aligner = Aligner([first.counted_text, second.counted_text])
    there, back = tally(aligner, 0), tally(aligner, 1)
    ratio, source_ratio = there.ratios.get(1, 0.0), back.ratios.get(0, 0.0)
    return Comparison(
        a=first.id,
        b=second.id,
        similarity=max(ratio, source_ratio),
        ratio=ratio,
        source_ratio=source_ratio,
        passages=passages_of(aligner, 0, there.listed, [first.id, second.id]),
        read={first.id: first, second.id: second},
    )


def _only(batch: Batch, given: Input) -> Document:
    if isinstance(given, str):
        return batch.documents[0]  # A text was read in full, so it may well be empty.
    documents = comparable(batch).required("to compare").documents
    if len(documents) > 1:
        raise LeitongError(f"{given} holds {len(documents)} documents; use check for many")
    return documents[0]
