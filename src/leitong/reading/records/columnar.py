"""Parquet files, and Arrow tables in memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from leitong.arrays import Bool, blocks
from leitong.errors import UnreadableError
from leitong.reading.records.fields import Fields
from leitong.reading.records.rows import NO_FIELD, TEXT, Rows, rank_of
from leitong.texts import Texts

MOST_BATCH_ROWS = 1 << 14
FIRST_BATCH_ROWS = 16


@contextmanager
def parquet_file(stream: IO[bytes]) -> Iterator[pq.ParquetFile]:
    try:
        # With a buffer, a row group is read page by page and not as a whole.
        yield pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise
        raise UnreadableError(f"a damaged or incomplete Parquet file: {error}") from error


def batches_of(
    file: pq.ParquetFile, groups: Sequence[int], size: int, columns: list[str] | None = None
) -> Iterator[pa.RecordBatch]:
    """Batches of about `size` bytes."""
    for group in groups:
        stored, options = file.metadata.row_group(group), {"columns": columns, "use_threads": False}
        # Texts that repeat are stored once, so the stored size may be far too small.
        first = next(file.iter_batches(FIRST_BATCH_ROWS, [group], **options), None)
        if first is not None:
            row_size = max(stored.total_byte_size / stored.num_rows, first.nbytes / len(first), 1)
            rows = min(max(int(size / row_size), 1), MOST_BATCH_ROWS)
            yield from file.iter_batches(rows, [group], **options)


def parquet_rows(
    stream: IO[bytes], fields: Fields, size: int, groups: Sequence[int] | None = None
) -> Iterator[Rows]:
    with parquet_file(stream) as file:
        schema, every = file.schema_arrow, range(file.num_row_groups)
        needed = needed_columns(schema.names, fields) or schema.names[:1]
        for batch in batches_of(file, every if groups is None else groups, size, needed):
            yield from batch_rows(batch, fields, size, schema.names)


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


def filtered(batch: pa.RecordBatch, kept: Bool) -> pa.RecordBatch:
    # Given a NumPy array, Arrow would load pandas, which takes half a second.
    bits = pa.py_buffer(np.packbits(kept, bitorder="little"))
    return batch.filter(pa.Array.from_buffers(pa.bool_(), len(kept), [None, bits]))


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
