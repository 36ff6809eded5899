"""`pairs` finds the documents that are alike as wholes."""

from typing import Unpack

from leitong.jobs.documents import notices, read_documents
from leitong.methods.base import method_for, settings_from
from leitong.passages.registry import matcher_for
from leitong.reading.inputs import Given, Inputs, Reading
from leitong.reading.records.fields import Fields, TextField
from leitong.results import Pair
from leitong.results.similarity import PairsResult
from leitong.runtime.settings import Options


def pairs(
    inputs: Inputs,
    *,
    code: bool | str = False,
    text_field: TextField = None,
    id_field: str | None = None,
    lines: bool = False,
    encoding: str | None = None,
    ocr: bool = True,
    **options: Unpack[Options],
) -> PairsResult:
    """Find the pairs of documents at or above the threshold, each with its exact score.

    `Settings` explains the options. With `code`, the score is the one that `check` gives programs,
    and the threshold is the only option.
    """
    method = method_for(settings := settings_from(options))
    reading = Reading(Fields.of(text_field, id_field, lines, encoding, ocr), code=code)
    (batch,) = read_documents(Given.of(inputs), reading=reading)
    ids = [document.id for document in batch.required("purpose.pair").documents]
    found = matcher_for(batch.documents[0]).alike_pairs(batch.documents, method)
    ordered = sorted((-score, a, b) for a, b, score in found)
    return PairsResult(
        pairs=tuple(Pair(ids[a], ids[b], -score) for score, a, b in ordered),
        documents=len(ids),
        skipped=tuple(batch.skipped),
        warnings=notices(batch.documents),
        settings=settings,
        kind=batch.documents[0].kind,
    )
