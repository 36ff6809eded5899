"""Read and rewrite tables of text, such as JSONL and CSV. A kept row is copied as its bytes."""

import mmap
import os
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import IO, ClassVar, TypeAlias

import numpy as np

from leitong.reading import limits
from leitong.reading.records.fields import Fields
from leitong.reading.records.json_scan import follows_leads
from leitong.reading.records.rows import MALFORMED, TEXT, Rows
from leitong.reading.records.streams import Cursor, FileCursor, Standard, Storage
from leitong.reading.records.tables import Extent, Table, Writing
from leitong.runtime.arrays import I64, U8, blocks, bounds_of
from leitong.runtime.errors import UnreadableError
from leitong.runtime.kernels import kernel
from leitong.runtime.messages import Message
from leitong.runtime.threads import lazy_map
from leitong.text.texts import Texts

COPY_BLOCK = 1 << 21
MAX_MAPPED_BYTES = 1 << 23  # More takes memory, and less waits more often for the other threads.
MAX_SPANS = 1024  # Linux and macOS write no more spans in one call.

Parser: TypeAlias = Callable[[U8, bool], Rows]
"""A parser gives the whole rows in one file's next block, and is told if that is the last."""
Block: TypeAlias = tuple[U8, I64, I64]
"""A block is some rows' bytes, with the starts and sizes of the kept ones."""
Chunks: TypeAlias = Iterator[bytes | memoryview]


class TextTable(Table):
    standard: ClassVar[Standard] = "any"
    has_a_row_a_line = False
    """If true, any line break ends a row, and the file can be cut there."""
    is_only_rows = True
    """If true, any of the file's rows make a whole file when they are concatenated."""

    def __init__(self, stream: IO[bytes], fields: Fields) -> None:
        super().__init__(stream, fields)
        self.storage = Storage.of(stream, self.standard, fields.encoding)

    @abstractmethod
    def parser(self) -> Parser: ...

    def extents(self, stream: IO[bytes], size: int) -> list[Extent]:
        if not (self.storage.is_plain and self.has_a_row_a_line):
            return [self.whole]
        cuts = [len(self.storage.mark)]
        while cuts[-1] + size < self.size:
            stream.seek(cuts[-1] + size)
            while (line := stream.readline(COPY_BLOCK)) and not line.endswith(b"\n"):
                pass
            cuts.append(stream.tell())
        return [Extent(start, stop, stop - start) for start, stop in pairwise([*cuts, self.size])]

    def offset(self, extent: Extent) -> int | None:
        return extent.start if self.storage.is_plain else None

    def rows(self, stream: IO[bytes], extent: Extent, block: int) -> Iterator[Rows]:
        cursor, parse, size = self._cursor(stream, extent), self.parser(), block
        # What stands around rows is parsed to the very end, to see that it is closed.
        while len(data := cursor.peek(size)) or not self.is_only_rows:
            rows = parse(data, len(data) < size)
            assert rows.ends is not None
            if len(rows.ends):
                cursor.skip(int(rows.ends[-1]))
                yield rows
                size = block
            elif len(data) < size:  # What is left closes the file, as a bracket does.
                return
            else:
                limits.require_within(size + 1, limits.MAX_ROW_BYTES, "subject.row")
                size *= 2

    def write_kept(self, stream: IO[bytes], writing: Writing) -> None:
        # Windows has no `writev`.
        if self.storage.is_plain and self.is_only_rows and hasattr(os, "writev"):
            self._copy_kept(stream, writing)
            return
        cursor, target = self._cursor(stream, self.whole), writing.target
        found = _blocks(cursor, writing, lambda: writing.on_progress(stream.tell() / self.size))
        if self.storage.mark:
            target.write(self.storage.opening())
        target.writelines(self.stored(cursor, found, writing.threads))
        if not target.tell():
            target.write(self.storage.opening())

    def stored(self, cursor: Cursor, found: Iterator[Block], threads: int) -> Chunks:
        """Give the kept rows in the file's own encoding and compression."""
        return lazy_map(lambda block: self.storage.stored(kept_bytes(block)), found, threads)

    def _copy_kept(self, stream: IO[bytes], writing: Writing) -> None:
        """The system copies plain rows in half the time that reading and writing them takes."""
        at = writing.target.write(self.storage.mark)
        for kept, sizes in writing.verdicts:
            bounds = at + bounds_of(sizes)
            for rows in blocks(bounds, MAX_MAPPED_BYTES):
                changes = np.diff(kept[rows], prepend=False, append=False)
                edges = bounds[rows.start + np.flatnonzero(changes)]
                _copy_spans(stream, writing.target, edges[::2], edges[1::2])
                writing.on_progress(int(bounds[rows.stop]) / max(self.size, 1))
            at = int(bounds[-1])

    def _cursor(self, stream: IO[bytes], extent: Extent) -> Cursor:
        if self.storage.is_plain:
            return FileCursor(stream, max(extent.start, len(self.storage.mark)), extent.stop)
        return self.storage.cursor(stream)


def kept_bytes(block: Block) -> memoryview:
    return Texts.cut(*block).data.data


def _blocks(cursor: Cursor, writing: Writing, on_progress: Callable[[], None]) -> Iterator[Block]:
    for kept, sizes in writing.verdicts:
        bounds = bounds_of(sizes)
        for rows in blocks(bounds, COPY_BLOCK):
            size = int(bounds[rows.stop] - bounds[rows.start])
            if len(data := cursor.peek(size)) != size:
                raise UnreadableError("unread.changed")
            cursor.skip(size)
            on_progress()
            yield data, bounds[rows][kept[rows]] - bounds[rows.start], sizes[rows][kept[rows]]


def _copy_spans(source: IO[bytes], target: IO[bytes], starts: I64, stops: I64) -> None:
    """Only the system touches the mapped bytes, so a file that shrinks is an error, not a crash."""
    if not len(starts):
        return
    first = int(starts[0] - starts[0] % mmap.ALLOCATIONGRANULARITY)
    size = int(stops[-1]) - first
    window = memoryview(mmap.mmap(source.fileno(), size, access=mmap.ACCESS_READ, offset=first))
    spans = zip((starts - first).tolist(), (stops - first).tolist(), strict=True)
    pieces = [window[start:stop] for start, stop in spans]
    target.flush()
    for at in range(0, len(pieces), MAX_SPANS):
        _write_all(target.fileno(), pieces[at : at + MAX_SPANS])


def _write_all(file: int, pieces: list[memoryview]) -> None:
    due = sum(map(len, pieces))
    while due := due - (written := os.writev(file, pieces)):
        while written >= len(pieces[0]):
            written -= len(pieces.pop(0))
        pieces[0] = pieces[0][written:]


def utf8_only(parse: Parser) -> Parser:
    """The encoding is told from the start of a file, and a later row may have another."""

    def checked(data: U8, is_last: bool) -> Rows:
        rows = parse(data, is_last)
        assert rows.ends is not None
        if _is_utf8(data[: rows.ends.max(initial=0)]):
            return rows
        starts, is_bad = np.r_[0, rows.ends], np.zeros(len(rows.ends), np.bool_)
        for row in np.flatnonzero(rows.kinds == TEXT).tolist():
            is_bad[row] = not _is_utf8(data[starts[row] : starts[row + 1]])
        rows.kinds[is_bad] = MALFORMED
        texts = Texts.cut(rows.texts.data, rows.texts.bounds[:-1], rows.texts.sizes * ~is_bad)
        faults = dict.fromkeys(np.flatnonzero(is_bad).tolist(), Message("unread.misencoded"))
        return replace(rows, texts=texts, faults=rows.faults | faults)

    return checked


def _is_utf8(data: U8) -> bool:
    padded = np.zeros(len(data) + 6, np.uint8)
    padded[3:-3] = data
    return _follows_leads(padded)


@kernel
def _follows_leads(data: U8) -> bool:
    return follows_leads(data)
