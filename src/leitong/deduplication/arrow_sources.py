"""Inputs that need Arrow, which is loaded only for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from leitong.arrays import blocks, bounds_of
from leitong.deduplication.memory_sources import InMemory
from leitong.deduplication.sources import Extent, FileSource, Reading, Verdicts, created
from leitong.deduplication.workspace import Task
from leitong.reading.records import columnar
from leitong.reading.records.arrow_rows import batch_rows
from leitong.reading.records.rows import Rows
from leitong.threads import lazy_map

ROW_GROUP_BYTES = 1 << 24
BATCH_BYTES = 1 << 22


@dataclass(frozen=True)
class ParquetTable(FileSource):
    def extents(self, size: int) -> list[Extent]:
        with self.opened() as stream, columnar.parquet_file(stream) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            bounds = bounds_of([group.total_byte_size for group in groups])
        runs = blocks(bounds, size)
        return [Extent(r.start, r.stop, int(bounds[r.stop] - bounds[r.start])) for r in runs]

    def read(self, extent: Extent, reading: Reading) -> Iterator[Rows]:
        groups, done = range(extent.start, extent.stop), 0
        with self.opened() as stream:
            for rows in columnar.parquet_rows(stream, reading.fields, reading.block, groups):
                done += len(rows.texts.data)
                reading.report(min(done / max(extent.size, 1), 1))
                yield rows

    def write_kept(self, task: Task, verdicts: Verdicts) -> None:
        with self.opened() as stream, columnar.parquet_file(stream) as file:
            stored = file.metadata.row_group(0).column(0).compression if file.num_row_groups else ""
            codec = {"UNCOMPRESSED": "NONE", "": "NONE", "LZ4_RAW": "LZ4"}.get(stored, stored)
            with (
                created(task.folder, self.name).open("wb") as target,
                pq.ParquetWriter(target, file.schema_arrow, compression=codec) as writer,
            ):
                # Written in the background, while the next group is read.
                for _ in lazy_map(writer.write_table, _kept_groups(file, verdicts), 1, ahead=1):
                    task.report(stream.tell() / self.size)


def _kept_groups(file: pq.ParquetFile, verdicts: Verdicts) -> Iterator[pa.Table]:
    windows, flags = (kept for kept, _ in verdicts), np.empty(0, np.bool_)
    held, size = list[pa.RecordBatch](), 0
    for batch in chain(columnar.batches_of(file, range(file.num_row_groups), BATCH_BYTES), [None]):
        if batch is not None:
            while len(flags) < len(batch):
                flags = np.r_[flags, next(windows)]
            held.append(columnar.filtered(batch, flags[: len(batch)]))
            flags, size = flags[len(batch) :], size + held[-1].nbytes
        if held and (batch is None or size >= ROW_GROUP_BYTES):
            yield pa.Table.from_batches(held)
            held, size = [], 0


@dataclass(frozen=True)
class ArrowTable(InMemory):
    table: pa.Table
    """The columns that are needed."""
    names: list[str]
    """Those of all columns."""

    def read(self, extent: Extent, reading: Reading) -> Iterator[Rows]:
        for batch in self.table.to_batches(columnar.MOST_BATCH_ROWS):
            yield from batch_rows(batch, reading.fields, reading.block, self.names)
