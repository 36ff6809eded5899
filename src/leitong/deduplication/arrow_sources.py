"""Inputs that need Arrow, which is loaded only for them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BufferedReader
from typing import IO, Any

import numpy as np
import pyarrow as pa

from leitong.deduplication.memory_sources import RECORDS_AT_A_TIME, InMemory
from leitong.deduplication.sources import Extent, FileSource, Reading, Verdicts, created
from leitong.deduplication.workspace import Task
from leitong.reading.records import parquet
from leitong.reading.records.arrow_files import arrow_file, arrow_file_rows
from leitong.reading.records.batches import filtered, rows_in
from leitong.reading.records.rows import Rows
from leitong.runtime.arrays import Bool, blocks, bounds_of
from leitong.runtime.threads import lazy_map

ROW_GROUP_BYTES = 1 << 24
BATCH_BYTES = 1 << 22


@dataclass(frozen=True)
class ParquetTable(FileSource):
    group_sizes: tuple[int, ...]

    @staticmethod
    def group_sizes_in(stream: IO[bytes]) -> tuple[int, ...]:
        with parquet.parquet_file(stream) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            return tuple(group.total_byte_size for group in groups)

    def extents(self, size: int) -> list[Extent]:
        bounds = bounds_of(self.group_sizes)
        runs = blocks(bounds, size)
        return [Extent(r.start, r.stop, int(bounds[r.stop] - bounds[r.start])) for r in runs]

    def rows(self, stream: BufferedReader, extent: Extent, reading: Reading) -> Iterator[Rows]:
        groups, done = range(extent.start, extent.stop), 0
        if not extent.start:  # A file that cannot be written again is set aside in time.
            parquet.exact_int96_unit(stream)
        for rows in parquet.parquet_rows(stream, reading.fields, reading.block, groups):
            done += len(rows.texts.data)
            reading.on_progress(min(done / max(extent.size, 1), 1))
            yield rows

    def write_kept(self, task: Task, verdicts: Verdicts) -> None:
        with (
            self.opened() as stream,
            parquet.parquet_file(stream, parquet.exact_int96_unit(stream)) as file,
            created(task.folder, self.name).open("wb") as target,
            parquet.writer_like(file, target) as writer,
        ):
            batches = parquet.batches_of(file, range(file.num_row_groups), BATCH_BYTES)
            if writer.schema != file.schema_arrow:
                batches = (batch.cast(writer.schema) for batch in batches)
            groups = _row_groups(_kept_batches(batches, (kept for kept, _ in verdicts)))
            # Written in the background, while the next group is read.
            for _ in lazy_map(writer.write_table, groups, 1, ahead=1):
                task.on_progress(stream.tell() / self.size)


@dataclass(frozen=True)
class ArrowFileTable(FileSource):
    def rows(self, stream: BufferedReader, extent: Extent, reading: Reading) -> Iterator[Rows]:
        for rows in arrow_file_rows(stream, reading.fields, reading.block):
            reading.on_progress(stream.tell() / self.size)
            yield rows

    def write_kept(self, task: Task, verdicts: Verdicts) -> None:
        with (
            self.opened() as stream,
            arrow_file(stream) as file,
            created(task.folder, self.name).open("wb") as target,
        ):
            file.write_like(target, _kept_batches(file.batches, (kept for kept, _ in verdicts)))


@dataclass(frozen=True)
class ArrowTable(InMemory):
    table: pa.Table
    names: list[str]
    """Those of all columns, of which the table may have only the needed ones."""

    def read(self, extent: Extent, reading: Reading) -> Iterator[Rows]:
        for batch in self.table.to_batches():
            yield from rows_in(batch, reading.fields, reading.block, self.names)


@dataclass(frozen=True)
class DatasetRows(InMemory):
    dataset: Any
    """Hugging Face's. Its own table may have other rows, since `select` only notes indices."""

    def read(self, extent: Extent, reading: Reading) -> Iterator[Rows]:
        for table in self.dataset.with_format("arrow").iter(RECORDS_AT_A_TIME):
            for batch in table.combine_chunks().to_batches():
                yield from rows_in(batch, reading.fields, reading.block, table.column_names)


def kept_table(table: pa.Table, kept: Bool) -> pa.Table:
    return pa.Table.from_batches(_kept_batches(table.to_batches(), iter([kept])), table.schema)


def _kept_batches(
    batches: Iterable[pa.RecordBatch], windows: Iterator[Bool]
) -> Iterator[pa.RecordBatch]:
    flags = np.empty(0, np.bool_)
    for batch in batches:
        while len(flags) < len(batch):
            flags = np.r_[flags, next(windows)]
        yield filtered(batch, flags[: len(batch)])
        flags = flags[len(batch) :]


def _row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    held, size = list[pa.RecordBatch](), 0
    for batch in batches:
        held.append(batch)
        if (size := size + batch.nbytes) >= ROW_GROUP_BYTES:
            yield pa.Table.from_batches(held)
            held, size = [], 0
    if held:
        yield pa.Table.from_batches(held)
