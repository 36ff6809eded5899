"""Arrow's record batches as rows."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from leitong.arrays import blocks
from leitong.reading.records.fields import Fields
from leitong.reading.records.rows import NO_FIELD, TEXT, Rows, rank_of
from leitong.texts import Texts


def needed_columns(names: Sequence[str], fields: Fields) -> list[str]:
    paths = [*fields.candidates, fields.id, fields.rank or ""]
    return [name for name in names if any(name in (p, p.partition(".")[0]) for p in paths)]


def batch_rows(
    batch: pa.RecordBatch, fields: Fields, size: int, columns: list[str]
) -> Iterator[Rows]:
    """`columns` are all of the table's, needed or not."""
    names = batch.schema.names
    given = [name for name in fields.candidates if name in names]
    is_flat = (
        len(given) == 1 and len(fields.text) < 2 and "." not in fields.id + (fields.rank or "")
    )
    texts = _strings(batch[given[0]]) if is_flat else None
    ids = _strings(batch[fields.id] if fields.id in names else pa.nulls(len(batch)))
    if texts is None or ids is None:
        rows = Rows.of(batch.to_pylist(), fields)
        if NO_FIELD in rows.kinds:
            rows.present = [*columns, *rows.present]
        yield rows
        return
    ranks = None
    if fields.rank in names:
        ranks = np.array(list(map(rank_of, batch[fields.rank].to_pylist())))
    for block in blocks(texts.bounds, size):
        kinds = np.full(block.stop - block.start, TEXT, np.uint8)
        part = None if ranks is None else ranks[block]
        yield Rows(texts.rows(block), ids.rows(block), kinds, ranks=part)


def _strings(column: pa.Array) -> Texts | None:
    """Strings or whole numbers, with no object made. Nulls are empty."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    kind = column.type
    if kind not in (pa.string(), pa.large_string()):
        if not (pa.types.is_integer(kind) or kind in (pa.null(), pa.string_view())):
            return None
        column = column.cast(pa.large_string())
    nulls, offsets, data = column.buffers()
    width = np.int32 if column.type == pa.string() else np.int64
    bounds = np.frombuffer(offsets, width)[column.offset : column.offset + len(column) + 1]
    sizes = np.diff(bounds)
    if column.null_count:
        is_valid = np.unpackbits(np.frombuffer(nulls, np.uint8), bitorder="little")
        sizes = sizes * is_valid[column.offset : column.offset + len(column)]
    if not sizes.any():
        return Texts.blank(len(sizes))
    return Texts.cut(np.frombuffer(data, np.uint8), bounds[:-1], sizes)
