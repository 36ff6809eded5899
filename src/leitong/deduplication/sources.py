"""A row source reads an input as rows, and writes the kept ones.

The input may be a table, a group of documents, a file that is only copied, or data in memory.
"""

import json
import shutil
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from leitong.deduplication.workspace import Task
from leitong.reading.files import disk_file
from leitong.reading.loading import Loader, Outcome
from leitong.reading.memory import InMemory
from leitong.reading.records.fields import USUAL_FIELDS, Fields
from leitong.reading.records.rows import MALFORMED, Rows
from leitong.reading.records.tables import Extent, Table, Writing
from leitong.reading.workers import Workers
from leitong.runtime.arrays import I64, Bool
from leitong.runtime.errors import LeitongError, UnreadableError
from leitong.runtime.messages import Message, joined
from leitong.runtime.progress import ProgressCallback
from leitong.text.document import Document, Origin
from leitong.text.texts import Texts

Verdicts: TypeAlias = Iterable[tuple[Bool, I64]]
"""Verdicts say, a window at a time, which rows are kept and how many bytes each row has."""
FILES_AT_A_TIME = 64


@dataclass(frozen=True)
class RowSource(ABC):
    name: str
    size: int

    @property
    def unread(self) -> int:
        """Count the rows that are known to match nothing, and so are not read."""
        return 0

    def extents(self, size: int) -> list[Extent]:
        """Divide the source into pieces of about this size, which tasks can read on their own."""
        return [Extent(0, self.size, self.size)]

    @abstractmethod
    def read(self, extent: Extent, block: int, on_progress: ProgressCallback) -> Iterator[Rows]: ...

    def offset(self, extent: Extent) -> int | None:
        """Return where the piece begins in the file, if its texts can be read again from there."""
        return None

    def label(self, row: int, id_: str) -> tuple[str, str, int]:
        """Return the id, file and row number that a user sees, for a row counted from 0."""
        return id_ or f"{self.name}:{row + 1}", self.name, row + 1

    def write_kept(self, task: Task, verdicts: Verdicts) -> None:  # noqa: B027 (not for data in memory)
        """Write the kept rows to the task's folder, under the source's name."""

    def complete(self, kept: Path, job: str) -> None:  # noqa: B027 (few sources need it)
        """Write what depends on other sources' kept rows, which are all in this folder by now."""


def kept_path(folder: Path, name: str) -> Path:
    """Return the path for a file of kept rows, after making its parent folders."""
    (folder / "kept" / name).parent.mkdir(parents=True, exist_ok=True)
    return folder / "kept" / name


@dataclass(frozen=True)
class MemorySource(RowSource):
    memory: InMemory

    def read(self, extent: Extent, block: int, on_progress: ProgressCallback) -> Iterator[Rows]:
        done = 0
        for rows in self.memory.rows(block):
            on_progress(min((done := done + len(rows.texts.data)) / max(self.size, 1), 1))
            yield rows

    def label(self, row: int, id_: str) -> tuple[str, str, int]:
        """Rows count from 0, as in Python."""
        return id_ or str(row), self.name, row


@dataclass(frozen=True)
class WholeFile(RowSource):
    """This file is copied unchanged. With a `reason`, it is listed as one malformed row."""

    path: Path
    reason: Message | None = None

    def read(self, extent: Extent, block: int, on_progress: ProgressCallback) -> Iterator[Rows]:
        return iter([Rows.of([self.reason], USUAL_FIELDS)] if self.reason else [])

    def write_kept(self, task: Task, verdicts: Verdicts) -> None:
        shutil.copyfile(self.path, kept_path(task.folder, self.name))


@dataclass(frozen=True)
class TableFile(RowSource):
    path: Path
    table: Table
    is_written: bool
    damage_notes: Path | None = None
    """If the file turns out unreadable, that is noted in this folder. See `damage`."""

    def extents(self, size: int) -> list[Extent]:
        with self.path.open("rb") as stream:
            return self.table.extents(stream, size)

    def offset(self, extent: Extent) -> int | None:
        return self.table.offset(extent)

    def read(self, extent: Extent, block: int, on_progress: ProgressCallback) -> Iterator[Rows]:
        try:
            with self.path.open("rb") as stream:
                for rows in self.table.rows(stream, extent, block):
                    done = max(stream.tell() - (self.offset(extent) or 0), 0)
                    on_progress(min(done / max(extent.size, 1), 1))
                    yield rows
                if self.is_written and not extent.start:
                    self.table.require_writable(stream)
        except UnreadableError as error:
            if self.damage_notes:
                draft = self.damage_notes / uuid.uuid4().hex
                draft.write_bytes(json.dumps([str(self.path), extent.start, str(error)]).encode())
                draft.rename(draft.with_suffix(".json"))

    def write_kept(self, task: Task, verdicts: Verdicts) -> None:
        try:
            with (
                self.path.open("rb") as stream,
                kept_path(task.folder, self.name).open("wb") as target,
            ):
                writing = Writing(target, verdicts, task.threads, task.on_progress)
                self.table.write_kept(stream, writing)
        except UnreadableError as error:
            raise LeitongError(f"cannot read {self.name}: {error}") from error


class DocumentFile(NamedTuple):
    name: str
    path: str
    origin: Origin


@dataclass(frozen=True)
class Documents(RowSource):
    """Each of these files is one row."""

    files: tuple[DocumentFile, ...]
    with_members: bool
    """If this is set, an archive gives a row for each member, and cannot be written again."""
    fields: Fields

    def read(self, extent: Extent, block: int, on_progress: ProgressCallback) -> Iterator[Rows]:
        with Workers() as workers:
            loader = Loader(workers, self.fields)
            for first in range(0, len(self.files), FILES_AT_A_TIME):
                on_progress(first / len(self.files))
                loaded = [
                    (file, list(loader.load([disk_file(file.path, file.origin)])))
                    for file in self.files[first : first + FILES_AT_A_TIME]
                ]
                outcomes = list[tuple[str, Outcome]]()
                for file, loadings in loaded:
                    inside = [found.origin.parts[len(file.origin.parts) :] for found in loadings]
                    if self.with_members or inside == [()]:
                        names = ("/".join([file.name, *parts]) for parts in inside)
                        outcomes += zip(names, (found.outcome() for found in loadings), strict=True)
                    else:
                        outcomes.append((file.name, Message("unread.archive_in_folder")))
                yield _rows_of(outcomes)

    def label(self, row: int, id_: str) -> tuple[str, str, int]:
        return id_, id_, 1

    def write_kept(self, task: Task, verdicts: Verdicts) -> None:
        flags = (flag for kept, _ in verdicts for flag in kept)
        kept = [file for file, is_kept in zip(self.files, flags, strict=True) if is_kept]
        for name in {file.name.rpartition("/")[0]: file.name for file in kept}.values():
            kept_path(task.folder, name)
        for file in kept:
            shutil.copyfile(file.path, f"{task.folder}/kept/{file.name}")


def _rows_of(outcomes: list[tuple[str, Outcome]]) -> Rows:
    faults = {row: fault for row, (_, outcome) in enumerate(outcomes) if (fault := _fault(outcome))}
    texts = ("" if row in faults else getattr(o, "text", "") for row, (_, o) in enumerate(outcomes))
    kinds = np.zeros(len(outcomes), np.uint8)
    kinds[list(faults)] = MALFORMED
    return Rows(Texts.utf8(texts), Texts.utf8(name for name, _ in outcomes), kinds, faults)


def _fault(outcome: Outcome) -> Message | None:
    """A file that was read only in part may differ from a similar file in the unread part."""
    if not isinstance(outcome, Document):
        return outcome if isinstance(outcome, Message) else None
    gaps = [warning for warning in outcome.warnings if warning.id != "warning.recognised_pages"]
    return joined(gaps) if gaps else None
