"""What every input can do: be cut into pieces, be read, and be written again without some rows."""

import json
import shutil
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leitong.deduplication.workspace import Task
from leitong.reading.files import disk_file
from leitong.reading.loading import Loader
from leitong.reading.records.fields import Fields
from leitong.reading.records.rows import MALFORMED, Rows
from leitong.reading.submissions.side_files import SideFile
from leitong.reading.workers import Workers
from leitong.runtime.arrays import I64, Bool
from leitong.runtime.errors import LeitongError, UnreadableError
from leitong.runtime.progress import ProgressCallback
from leitong.text.document import Document, Origin
from leitong.text.texts import Texts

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
    on_progress: ProgressCallback


@dataclass(frozen=True)
class RowSource(ABC):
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

    def complete(self, kept: Path, job: str) -> None:  # noqa: B027 (few sources need it)
        """Write what depends on other sources' kept rows, which are all in this folder by now."""


@dataclass(frozen=True)
class FileSource(RowSource):
    path: Path
    damage_notes: Path | None = field(default=None, kw_only=True)
    """The folder in which to note that it turned out unreadable. See `damage`."""

    @abstractmethod
    def rows(self, stream: BufferedReader, extent: Extent, reading: Reading) -> Iterator[Rows]:
        """Raises `UnreadableError` where the file is damaged."""

    def read(self, extent: Extent, reading: Reading) -> Iterator[Rows]:
        try:
            with self.path.open("rb") as stream:
                yield from self.rows(stream, extent, reading)
        except UnreadableError as error:
            if self.damage_notes:
                draft = self.damage_notes / uuid.uuid4().hex
                draft.write_bytes(json.dumps([str(self.path), extent.start, str(error)]).encode())
                draft.rename(draft.with_suffix(".json"))

    @contextmanager
    def opened(self) -> Iterator[BufferedReader]:
        try:
            with self.path.open("rb") as stream:
                yield stream
        except UnreadableError as error:
            raise LeitongError(f"cannot read {self.name}: {error}") from error


def created(folder: Path, name: str) -> Path:
    (folder / "kept" / name).parent.mkdir(parents=True, exist_ok=True)
    return folder / "kept" / name


@dataclass(frozen=True)
class WholeFile(FileSource):
    """A file that is copied as it is."""

    def write_kept(self, task: Task, verdicts: Verdicts) -> None:
        shutil.copyfile(self.path, created(task.folder, self.name))


@dataclass(frozen=True)
class UnreadableFile(WholeFile):
    """It counts as one malformed row, so that it is listed and none of its data is lost."""

    reason: str

    def rows(self, stream: BufferedReader, extent: Extent, reading: Reading) -> Iterator[Rows]:
        yield Rows.of([self.reason], reading.fields)


class DocumentFile(NamedTuple):
    name: str
    path: str
    origin: Origin


@dataclass(frozen=True)
class Documents(RowSource):
    """Files that are one row each."""

    files: tuple[DocumentFile, ...]
    with_members: bool
    """Whether an archive gives a row for each member. It could not be written again."""

    def read(self, extent: Extent, reading: Reading) -> Iterator[Rows]:
        with Workers() as workers:
            for first in range(0, len(self.files), FILES_AT_A_TIME):
                reading.on_progress(first / len(self.files))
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
