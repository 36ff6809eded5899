"""Arrow's record batches, whichever file or frame they come from."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa

from leitong.reading.records.arrow_rows import batch_rows, needed_columns
from leitong.reading.records.fields import Fields
from leitong.reading.records.rows import Rows
from leitong.runtime.arrays import Bool, runs_of
from leitong.runtime.errors import UnreadableError

MAX_BATCH_ROWS = 1 << 14  # More would be no faster, and each may become a Python object.
UNVIEWED = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}


@contextmanager
def damage_explained(format_name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise
        cause = " ".join(str(error).split())
        raise UnreadableError(f"a damaged or incomplete {format_name} file: {cause}") from error


def rows_in(batch: pa.RecordBatch, fields: Fields, size: int, names: list[str]) -> Iterator[Rows]:
    """A batch of any size, in blocks of about `size` bytes. `names` are of all the columns."""
    needed = set(needed_columns(names, fields) or names[:1])
    batch = batch.select(
        [number for number, name in enumerate(batch.schema.names) if name in needed]
    )
    step = min(max(size * len(batch) // max(batch.nbytes, 1), 1), MAX_BATCH_ROWS)
    for first in range(0, len(batch), step):
        yield from batch_rows(batch.slice(first, step), fields, size, names)


def filtered(batch: pa.RecordBatch, kept: Bool) -> pa.RecordBatch:
    """Arrow cannot filter views, so they pass through plain strings."""
    # Given a NumPy array, Arrow would load pandas, which takes half a second.
    bits = pa.py_buffer(np.packbits(kept, bitorder="little"))
    mask = pa.Array.from_buffers(pa.bool_(), len(kept), [None, bits])

    def sifted(column: pa.Array) -> pa.Array:
        try:
            if (plain := without_views(column.type)) == column.type:
                return column.filter(mask)
            return column.cast(plain).filter(mask).cast(column.type)
        except pa.ArrowNotImplementedError:
            return pa.concat_arrays([column[:0], *(column[a:b] for a, b in runs_of(kept))])

    return pa.RecordBatch.from_arrays(list(map(sifted, batch.columns)), schema=batch.schema)


def without_views(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct(map(field_without_views, kind))
    if pa.types.is_map(kind):
        pair = map(field_without_views, (kind.key_field, kind.item_field))
        return pa.map_(*pair, kind.keys_sorted)
    if pa.types.is_list(kind):
        return pa.list_(field_without_views(kind.value_field))
    if pa.types.is_large_list(kind):
        return pa.large_list(field_without_views(kind.value_field))
    if pa.types.is_fixed_size_list(kind):
        return pa.list_(field_without_views(kind.value_field), kind.list_size)
    return next((plain for view, plain in UNVIEWED.items() if kind == view), kind)


def field_without_views(field: pa.Field) -> pa.Field:
    return field.with_type(without_views(field.type))
