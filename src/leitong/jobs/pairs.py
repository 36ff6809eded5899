"""`pairs`: the documents that are alike as wholes."""

from typing import Unpack

from leitong.jobs.documents import notices
from leitong.reading import Inputs, read_batch
from leitong.reading.records.fields import Fields, TextField
from leitong.results import Pair, PairsResult
from leitong.settings import Options
from leitong.similarity.measures import count_features, measure_for
from leitong.similarity.options import settings_from
from leitong.similarity.pairing import find_pairs


def pairs(
    inputs: Inputs,
    *,
    text_field: TextField = None,
    id_field: str | None = None,
    lines: bool = False,
    **options: Unpack[Options],
) -> PairsResult:
    """Every pair at or above the threshold, with its exact score. `Settings` has the options."""
    settings = settings_from(options)
    batch = read_batch(inputs, Fields.of(text_field, id_field, lines)).required("to pair")
    measure = measure_for(settings)
    rows = measure.encode(count_features([d.text for d in batch.documents], settings))
    found = find_pairs(measure, rows)
    ids = [document.id for document in batch.documents]
    ordered = sorted(zip((-found.scores).tolist(), found.a.tolist(), found.b.tolist(), strict=True))
    return PairsResult(
        pairs=tuple(Pair(ids[a], ids[b], -score) for score, a, b in ordered),
        documents=len(ids),
        skipped=tuple(batch.skipped),
        warnings=notices(batch.documents),
        settings=settings,
    )
