"""Drop rows from Arrow's record batches, whatever the types of their columns."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from leitong.runtime.arrays import Bool, runs_of

UNVIEWED = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}


def kept_table(table: pa.Table, kept: Bool) -> pa.Table:
    return pa.Table.from_batches(kept_batches(table.to_batches(), iter([kept])), table.schema)


def kept_batches(
    batches: Iterable[pa.RecordBatch], windows: Iterator[Bool]
) -> Iterator[pa.RecordBatch]:
    flags = np.empty(0, np.bool_)
    for batch in batches:
        while len(flags) < len(batch):
            flags = np.r_[flags, next(windows)]
        yield filtered(batch, flags[: len(batch)])
        flags = flags[len(batch) :]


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
