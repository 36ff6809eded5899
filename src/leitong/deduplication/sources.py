"""Each kind of input: how it is cut into pieces, read, and written again without some rows."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from leitong.arrays import I64, U8, Bool, blocks, bounds_of
from leitong.deduplication.workspace import Task
from leitong.document import Document, Origin
from leitong.errors import LeitongError, UnreadableError
from leitong.progress import Report
from leitong.reading.files import disk_file
from leitong.reading.kinds import TableKind
from leitong.reading.loading import Loader
from leitong.reading.records.cursors import Cursor, MappedCursor
from leitong.reading.records.fields import Fields
from leitong.reading.records.rows import MALFORMED, Rows
from leitong.reading.records.streams import Storage
from leitong.reading.records.tables import parse_blocks
from leitong.reading.side_files import SideFile
from leitong.reading.workers import Workers
from leitong.texts import Texts
from leitong.threads import lazy_map

COPY_BLOCK = 1 << 21
FILES_AT_A_TIME = 64

Verdicts = Iterable[tuple[Bool, I64]]
"""Window by window: which rows are kept, and their sizes in bytes."""


class Extent(NamedTuple):
    """A piece of a source, in the source's own units."""

    start: int
    stop: int
    size: int
    """Roughly, in bytes."""


class Reading(NamedTuple):
    fields: Fields
    block: int
    report: Report


@dataclass(frozen=True)
class Source(ABC):
    name: str
    size: int

    @property
    def unread(self) -> int:
        """Its rows that are known to match none, and so are not read."""
        return 0

    def extents(self, size: int) -> list[Extent]:
        """Pieces of about this size, which tasks can read on their own."""
        return [Extent(0, self.size, self.size)]

    @abstractmethod
    def read(self, extent: Extent, reading: Reading) -> Iterator[Rows]: ...

    def offset(self, extent: Extent) -> int | None:
        """Where the piece begins in the file, if its texts can be read again from there."""
        return None

    def label(self, row: int, id_: str) -> tuple[str, str, int]:
        """The id, file and row number that a user sees, for a row counted from 0."""
        return id_ or f"{self.name}:{row + 1}", self.name, row + 1

    def write_kept(self, task: Task, verdicts: Verdicts) -> None:
        """Under the source's name, in the task's folder."""
        raise NotImplementedError


@dataclass(frozen=True)
class FileSource(Source):
    path: Path

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        try:
            with self.path.open("rb") as stream:
                yield stream
        except UnreadableError as error:
            raise LeitongError(f"cannot read {self.name}: {error}") from error


def created(folder: Path, name: str) -> Path:
    (folder / "kept" / name).parent.mkdir(parents=True, exist_ok=True)
    return folder / "kept" / name


@dataclass(frozen=True)
class TextTable(FileSource):
    """JSONL, CSV, TSV or lines. A kept row is copied as its bytes."""

    kind: TableKind
    storage: Storage

    def extents(self, size: int) -> list[Extent]:
        # Within CSV, no line break is known to end a row.
        if not self.storage.is_plain or self.kind in ("csv", "tsv"):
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

    def read(self, extent: Extent, reading: Reading) -> Iterator[Rows]:
        with self.opened() as stream:
            cursor = self._cursor(stream, extent.start, extent.stop)
            for rows in parse_blocks(cursor, self.kind, reading.fields, reading.block):
                reading.report((self._place(stream, cursor) - extent.start) / extent.size)
                yield rows

    def offset(self, extent: Extent) -> int | None:
        return extent.start if self.storage.is_plain else None

    def write_kept(self, task: Task, verdicts: Verdicts) -> None:
        def blocks_of(stream: IO[bytes]) -> Iterator[tuple[U8, I64, I64]]:
            cursor = self._cursor(stream, 0, self.size)
            for kept, sizes in verdicts:
                bounds = bounds_of(sizes)
                for rows in blocks(bounds, COPY_BLOCK):
                    size = int(bounds[rows.stop] - bounds[rows.start])
                    if len(data := cursor.peek(size)) != size:
                        raise UnreadableError("it changed during the run")
                    cursor.skip(size)
                    task.report(self._place(stream, cursor) / self.size)
                    yield (
                        data,
                        bounds[rows][kept[rows]] - bounds[rows.start],
                        sizes[rows][kept[rows]],
                    )

        def sift(block: tuple[U8, I64, I64]) -> bytes | memoryview:
            return self.storage.stored(Texts.cut(*block).data.data)

        with self.opened() as stream, created(task.folder, self.name).open("wb") as file:
            file.write(self.storage.opening())
            file.writelines(lazy_map(sift, blocks_of(stream), task.threads))

    def _cursor(self, stream: IO[bytes], start: int, stop: int) -> Cursor:
        if self.storage.is_plain:
            return MappedCursor(stream, max(start, len(self.storage.mark)), stop)
        return self.storage.cursor(stream)

    def _place(self, stream: IO[bytes], cursor: Cursor) -> int:
        return cursor.position if self.storage.is_plain else stream.tell()


class DocumentFile(NamedTuple):
    name: str
    path: str
    origin: Origin


@dataclass(frozen=True)
class Documents(Source):
    """Files that are one row each."""

    files: tuple[DocumentFile, ...]
    with_members: bool
    """Whether an archive gives a row for each member. It could not be written again."""

    def read(self, extent: Extent, reading: Reading) -> Iterator[Rows]:
        with Workers() as workers:
            for first in range(0, len(self.files), FILES_AT_A_TIME):
                reading.report(first / len(self.files))
                loaded = [
                    (file, list(Loader(workers).load([disk_file(file.path, file.origin)])))
                    for file in self.files[first : first + FILES_AT_A_TIME]
                ]
                outcomes = list[tuple[str, Document | SideFile | str]]()
                for file, loadings in loaded:
                    inside = [found.origin.parts[len(file.origin.parts) :] for found in loadings]
                    if self.with_members or inside == [()]:
                        names = ("/".join([file.name, *parts]) for parts in inside)
                        outcomes += zip(names, (found.outcome() for found in loadings), strict=True)
                    else:
                        outcomes.append((file.name, "an archive; unpack it to compare its files"))
                yield _rows_of(outcomes)

    def label(self, row: int, id_: str) -> tuple[str, str, int]:
        return id_, id_, 1

    def write_kept(self, task: Task, verdicts: Verdicts) -> None:
        flags = (flag for kept, _ in verdicts for flag in kept)
        kept = [file for file, is_kept in zip(self.files, flags, strict=True) if is_kept]
        for name in {file.name.rpartition("/")[0]: file.name for file in kept}.values():
            created(task.folder, name)
        for file in kept:
            shutil.copyfile(file.path, f"{task.folder}/kept/{file.name}")


def _rows_of(outcomes: list[tuple[str, Document | SideFile | str]]) -> Rows:
    # A file that was read only in part may differ from its like in the rest.
    faults = {
        row: "; ".join(outcome.warnings) if isinstance(outcome, Document) else str(outcome)
        for row, (_, outcome) in enumerate(outcomes)
        if not isinstance(outcome, Document) or outcome.warnings
    }
    texts = ("" if row in faults else getattr(o, "text", "") for row, (_, o) in enumerate(outcomes))
    kinds = np.zeros(len(outcomes), np.uint8)
    kinds[list(faults)] = MALFORMED
    return Rows(Texts.utf8(texts), Texts.utf8(name for name, _ in outcomes), kinds, faults)
