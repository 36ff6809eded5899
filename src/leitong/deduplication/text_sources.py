"""Files whose rows are text. A kept row is copied as its bytes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from io import BufferedReader
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

import numpy as np

from leitong.deduplication.sources import Extent, FileSource, Reading, Verdicts, created
from leitong.deduplication.spans import CAN_COPY_SPANS, copy_spans
from leitong.deduplication.workspace import Task
from leitong.reading.kinds import TableKind
from leitong.reading.records.cursors import Cursor, FileCursor
from leitong.reading.records.json_arrays import rejoined
from leitong.reading.records.rows import Rows
from leitong.reading.records.streams import Storage
from leitong.reading.records.tables import parse_blocks
from leitong.runtime.arrays import I64, U8, blocks, bounds_of
from leitong.runtime.errors import UnreadableError
from leitong.runtime.threads import lazy_map
from leitong.text.texts import Texts

COPY_BLOCK = 1 << 21
MAX_MAPPED_BYTES = 1 << 23  # More takes memory, and less waits more often for the other threads.

Block: TypeAlias = tuple[U8, I64, I64]
"""Some rows' bytes, and the starts and sizes of the kept ones."""
Pieces: TypeAlias = Iterator[bytes | memoryview]


@dataclass(frozen=True)
class TextTable(FileSource):
    """JSONL, CSV, TSV or lines."""

    kind: TableKind
    storage: Storage

    def extents(self, size: int) -> list[Extent]:
        # In the other formats, no line break is known to end a row.
        if not self.storage.is_plain or self.kind not in ("jsonl", "lines"):
            return super().extents(size)
        cuts = [len(self.storage.mark)]
        with self.opened() as stream:
            while cuts[-1] + size < self.size:
                stream.seek(cuts[-1] + size)
                while (line := stream.readline(COPY_BLOCK)) and not line.endswith(b"\n"):
                    pass
                cuts.append(stream.tell())
        edges = pairwise([*cuts, self.size])
        return [Extent(start, stop, stop - start) for start, stop in edges]

    def rows(self, stream: BufferedReader, extent: Extent, reading: Reading) -> Iterator[Rows]:
        cursor = self._cursor(stream, extent.start, extent.stop)
        for rows in parse_blocks(cursor, self.kind, reading.fields, reading.block):
            reading.on_progress((stream.tell() - extent.start) / extent.size)
            yield rows

    def offset(self, extent: Extent) -> int | None:
        return extent.start if self.storage.is_plain else None

    def write_kept(self, task: Task, verdicts: Verdicts) -> None:
        with self.opened() as stream, created(task.folder, self.name).open("wb") as file:
            cursor = self._cursor(stream, 0, self.size)
            found = _blocks(cursor, verdicts, lambda: task.on_progress(stream.tell() / self.size))
            if self.storage.mark:
                file.write(self.storage.opening())
            file.writelines(self._stored(cursor, found, task.threads))
            if not file.tell():
                file.write(self.storage.opening())

    def _stored(self, cursor: Cursor, found: Iterator[Block], threads: int) -> Pieces:
        return lazy_map(lambda block: self.storage.stored(_kept(block)), found, threads)

    def _cursor(self, stream: BufferedReader, start: int, stop: int) -> Cursor:
        if self.storage.is_plain:
            return FileCursor(stream, max(start, len(self.storage.mark)), stop)
        return self.storage.cursor(stream)


@dataclass(frozen=True)
class PlainTable(TextTable):
    """Uncompressed UTF-8, whose kept rows need not pass through this process."""

    def write_kept(self, task: Task, verdicts: Verdicts) -> None:
        with self.opened() as stream, created(task.folder, self.name).open("wb") as file:
            at = file.write(self.storage.mark)
            for kept, sizes in verdicts:
                bounds = at + bounds_of(sizes)
                for rows in blocks(bounds, MAX_MAPPED_BYTES):
                    turns = np.diff(kept[rows], prepend=False, append=False)
                    edges = bounds[rows.start + np.flatnonzero(turns)]
                    copy_spans(stream, file, edges[::2], edges[1::2])
                    task.on_progress(int(bounds[rows.stop]) / max(self.size, 1))
                at = int(bounds[-1])


@dataclass(frozen=True)
class JsonArray(TextTable):
    def _stored(self, cursor: Cursor, found: Iterator[Block], threads: int) -> Pieces:
        def pieces() -> Pieces:
            yield from map(_kept, found)
            while len(ending := cursor.peek(COPY_BLOCK)):
                cursor.skip(len(ending))
                yield ending.data

        whole = rejoined(cursor.peek(COPY_BLOCK).tobytes(), pieces())
        return lazy_map(self.storage.stored, whole, threads)


@dataclass(frozen=True)
class WetFile(TextTable):
    def _stored(self, cursor: Cursor, found: Iterator[Block], threads: int) -> Pieces:
        """Readers of WARC need each record to be compressed by itself."""

        def stored(block: Block) -> bytes:
            data, starts, sizes = block
            spans = zip(starts.tolist(), (starts + sizes).tolist(), strict=True)
            return b"".join(self.storage.stored(data.data[start:stop]) for start, stop in spans)

        return lazy_map(stored, found, threads)


def text_table(name: str, size: int, path: Path, kind: TableKind, storage: Storage) -> TextTable:
    usual = PlainTable if storage.is_plain and CAN_COPY_SPANS else TextTable
    return {"json": JsonArray, "wet": WetFile}.get(kind, usual)(name, size, path, kind, storage)


def _blocks(cursor: Cursor, verdicts: Verdicts, on_progress: Callable[[], None]) -> Iterator[Block]:
    for kept, sizes in verdicts:
        bounds = bounds_of(sizes)
        for rows in blocks(bounds, COPY_BLOCK):
            size = int(bounds[rows.stop] - bounds[rows.start])
            if len(data := cursor.peek(size)) != size:
                raise UnreadableError("it changed during the run")
            cursor.skip(size)
            on_progress()
            yield data, bounds[rows][kept[rows]] - bounds[rows.start], sizes[rows][kept[rows]]


def _kept(block: Block) -> memoryview:
    return Texts.cut(*block).data.data
