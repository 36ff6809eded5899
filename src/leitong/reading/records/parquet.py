"""Read Parquet files batch by batch, and write them again as they were."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from leitong.reading.records.arrow_filtering import field_without_views, kept_batches
from leitong.reading.records.arrow_rows import (
    MAX_BATCH_ROWS,
    batch_rows,
    damage_explained,
    needed_columns,
    numbers_in,
)
from leitong.reading.records.fields import Fields
from leitong.reading.records.rows import Rows
from leitong.reading.records.tables import Extent, Table, Writing, extents_of
from leitong.runtime.arrays import I64, bounds_of
from leitong.runtime.errors import UnreadableError
from leitong.runtime.threads import lazy_map

FIRST_BATCH_ROWS = 16
ROW_GROUP_BYTES, BATCH_BYTES = 1 << 24, 1 << 22  # These bound the memory for writing.
# Hadoop's framing of LZ4 has no name in pyarrow, which writes only the standard one.
CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", "LZ4_HADOOP": "LZ4", "UNKNOWN": "LZ4"}
MAX_MICROSECONDS = 2**63 // 1000  # Beyond the years 1677 to 2262, nanoseconds overflow.
# Older Arrow wrote times before 1970 with a negative time of day. Read as microseconds, those wrap
# around to a far date and leave this rest.
WRAPPED_REST = 2**64 % 1000


class ParquetTable(Table):
    """A Parquet table's extents count row groups."""

    def __init__(self, stream: IO[bytes], fields: Fields) -> None:
        super().__init__(stream, fields)
        with parquet_file(stream) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            self._bounds = bounds_of([group.total_byte_size for group in groups])

    @property
    def whole(self) -> Extent:
        return Extent(0, len(self._bounds) - 1, int(self._bounds[-1]))

    def extents(self, stream: IO[bytes], size: int) -> list[Extent]:
        return extents_of(self._bounds, size)

    def rows(self, stream: IO[bytes], extent: Extent, block: int) -> Iterator[Rows]:
        with parquet_file(stream) as file:
            names = file.schema_arrow.names
            needed = needed_columns(names, self.fields) or names[:1]
            for batch in batches_of(file, range(extent.start, extent.stop), block, needed):
                yield from batch_rows(batch, self.fields, block, names)

    def require_writable(self, stream: IO[bytes]) -> None:
        exact_int96_unit(stream)

    def write_kept(self, stream: IO[bytes], writing: Writing) -> None:
        unit = exact_int96_unit(stream)
        with parquet_file(stream, unit) as file, writer_like(file, writing.target) as writer:
            batches = batches_of(file, range(file.num_row_groups), BATCH_BYTES)
            if writer.schema != file.schema_arrow:
                batches = (batch.cast(writer.schema) for batch in batches)
            groups = _row_groups(kept_batches(batches, (kept for kept, _ in writing.verdicts)))
            # A group is written in the background, while the next is read.
            for _ in lazy_map(writer.write_table, groups, 1, ahead=1):
                writing.on_progress(stream.tell() / self.size)


@contextmanager
def parquet_file(stream: IO[bytes], int96_unit: str = "us") -> Iterator[pq.ParquetFile]:
    with damage_explained("Parquet"):
        # With a buffer, a row group is read page by page and not as a whole.
        yield pq.ParquetFile(
            stream, buffer_size=1 << 20, pre_buffer=False, coerce_int96_timestamp_unit=int96_unit
        )


def batches_of(
    file: pq.ParquetFile, groups: Sequence[int], size: int, columns: list[str] | None = None
) -> Iterator[pa.RecordBatch]:
    """Yield batches of about `size` bytes."""
    for group in groups:
        stored, options = file.metadata.row_group(group), {"columns": columns, "use_threads": False}
        # Texts that repeat are stored once, so the stored size may be far too small.
        first = next(file.iter_batches(FIRST_BATCH_ROWS, [group], **options), None)
        if first is not None:
            row_size = max(stored.total_byte_size / stored.num_rows, first.nbytes / len(first), 1)
            rows = min(max(int(size / row_size), 1), MAX_BATCH_ROWS)
            yield from file.iter_batches(rows, [group], **options)


def writer_like(file: pq.ParquetFile, target: IO[bytes]) -> pq.ParquetWriter:
    """Open a writer with the file's settings.

    The writer's schema has no views, which Arrow cannot always write. The footer restores them.
    """
    columns = _columns(file)
    stored = file.metadata.row_group(0).column(0).compression if file.num_row_groups else "NONE"
    times = [c for c in columns if c.physical_type == "INT96" or c.logical_type.type == "TIMESTAMP"]
    decimals = [column for column in columns if column.logical_type.type == "DECIMAL"]
    writer = pq.ParquetWriter(
        target,
        pa.schema(map(field_without_views, file.schema_arrow)),
        compression=CODECS.get(stored, stored),
        store_schema=False,
        use_compliant_nested_type=False,  # The items of lists keep their name.
        use_deprecated_int96_timestamps={c.physical_type for c in times} == {"INT96"},
        store_decimal_as_integer=any(c.physical_type.startswith("INT") for c in decimals),
    )
    if file.metadata.metadata:
        writer.add_key_value_metadata(file.metadata.metadata)
    return writer


def exact_int96_unit(stream: IO[bytes]) -> str:
    """Return the unit that holds the file's INT96 times, which have more bits than Arrow's."""
    has_nanoseconds = has_far_dates = False
    with parquet_file(stream, "us") as coarse, parquet_file(stream, "ns") as fine:
        for path in (c.path for c in _columns(coarse) if c.physical_type == "INT96"):
            for micro, nano in zip(_times(coarse, path), _times(fine, path), strict=True):
                rest = nano - micro * 1000  # Both overflow alike.
                has_nanoseconds |= bool(rest.any())
                has_far_dates |= bool((abs(micro[rest != WRAPPED_REST]) > MAX_MICROSECONDS).any())
    if has_nanoseconds and has_far_dates:
        raise UnreadableError("unread.int96")
    return "us" if has_far_dates else "ns"


def _columns(file: pq.ParquetFile) -> list[Any]:
    return [file.schema.column(number) for number in range(file.metadata.num_columns)]


def _times(file: pq.ParquetFile, path: str) -> Iterator[I64]:
    """Yield the timestamps of one column, however deeply they are nested."""
    for batch in file.iter_batches(columns=[path], use_threads=False):
        arrays = batch.columns
        while arrays:
            array = arrays.pop()
            if pa.types.is_timestamp(array.type):
                yield numbers_in(array.drop_null(), np.int64)
            elif pa.types.is_struct(array.type):
                arrays += array.flatten()
            elif pa.types.is_nested(array.type):
                arrays.append(array.values)


def _row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    held, size = list[pa.RecordBatch](), 0
    for batch in batches:
        held.append(batch)
        if (size := size + batch.nbytes) >= ROW_GROUP_BYTES:
            yield pa.Table.from_batches(held)
            held, size = [], 0
    if held:
        yield pa.Table.from_batches(held)
