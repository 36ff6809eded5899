"""`pairs`: the documents that are alike as wholes."""

from collections.abc import Iterator
from typing import Unpack

import numpy as np

from leitong.jobs.documents import notices
from leitong.methods.base import count_features, measure_for
from leitong.methods.options import settings_from
from leitong.methods.pairing import find_pairs
from leitong.passages.code.features import Program
from leitong.passages.code.scores import Scorer
from leitong.reading.batch import Inputs, read_batch
from leitong.reading.programs import read_programs
from leitong.reading.records.fields import Fields, TextField
from leitong.results import Pair
from leitong.results.similarity import PairsResult
from leitong.runtime.errors import SettingsError
from leitong.runtime.settings import Options, Settings
from leitong.text.document import Document


def pairs(
    inputs: Inputs,
    *,
    code: bool | str = False,
    text_field: TextField = None,
    id_field: str | None = None,
    lines: bool = False,
    **options: Unpack[Options],
) -> PairsResult:
    """Every pair at or above the threshold, with its exact score. `Settings` has the options.

    With `code`, the score is that of `check`, and the threshold is the only option.
    """
    settings = settings_from(options)
    if code and settings != Settings(threshold=settings.threshold):
        raise SettingsError("code takes a threshold, and no other setting")
    fields = Fields.of(text_field, id_field, lines)
    batch = read_programs([(inputs, "unwrapped")], code)[0] if code else read_batch(inputs, fields)
    ids = [document.id for document in batch.required("to pair").documents]
    ordered = sorted((_of_programs if code else _of_texts)(batch.documents, settings))
    return PairsResult(
        pairs=tuple(Pair(ids[a], ids[b], -score) for score, a, b in ordered),
        documents=len(ids),
        skipped=tuple(batch.skipped),
        warnings=notices(batch.documents),
        settings=settings,
        is_code=bool(code),
    )


def _of_texts(documents: list[Document], settings: Settings) -> Iterator[tuple[float, int, int]]:
    """Each pair's score, negated, and its two documents."""
    measure = measure_for(settings)
    found = find_pairs(
        measure, measure.encode(count_features([d.text for d in documents], settings))
    )
    return zip((-found.scores).tolist(), found.a.tolist(), found.b.tolist(), strict=True)


def _of_programs(documents: list[Document], settings: Settings) -> Iterator[tuple[float, int, int]]:
    scorer = Scorer(list(map(Program.of, documents)), np.arange(len(documents)))
    for a in range(len(documents)):
        later = scorer.row(a)[a + 1 :]
        for b in np.flatnonzero(later >= settings.min_similarity).tolist():
            yield -float(later[b]), a, a + 1 + b
