"""Parquet files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from leitong.arrays import Bool
from leitong.errors import UnreadableError
from leitong.reading.records.arrow_rows import batch_rows, needed_columns
from leitong.reading.records.fields import Fields
from leitong.reading.records.rows import Rows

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


def filtered(batch: pa.RecordBatch, kept: Bool) -> pa.RecordBatch:
    # Given a NumPy array, Arrow would load pandas, which takes half a second.
    bits = pa.py_buffer(np.packbits(kept, bitorder="little"))
    return batch.filter(pa.Array.from_buffers(pa.bool_(), len(kept), [None, bits]))
