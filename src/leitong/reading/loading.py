"""Turning files into documents, archives included. A file that fails costs only itself."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import IO

from leitong.reading import limits
from leitong.reading.files import Allowance, File, in_archive, read_within, with_hidden_refused
from leitong.reading.kinds import (
    BINARY_KINDS,
    TableKind,
    is_binary_document,
    kind_of,
    table_kind_of,
)
from leitong.reading.latex_projects import Project, without_project_parts
from leitong.reading.plain import read_text
from leitong.reading.records.fields import USUAL_FIELDS, Fields
from leitong.reading.submissions.side_files import Selection, SideFile
from leitong.reading.workers import Workers
from leitong.runtime.errors import UnreadableError
from leitong.runtime.progress import ProgressCallback, no_progress, within
from leitong.text.document import Document, Origin


@dataclass(frozen=True, slots=True)
class Loading:
    origin: Origin
    answer: Document | SideFile | str | Future[Document | str]
    warnings: tuple[str, ...] = ()

    def outcome(self) -> Document | SideFile | str:
        """The document, or why there is none."""
        answer = self.answer.result() if isinstance(self.answer, Future) else self.answer
        if not isinstance(answer, Document):
            return answer
        warnings = answer.warnings + self.warnings
        if not answer.text.strip():
            return "; ".join(["it has no text", *warnings])
        return replace(answer, warnings=warnings) if self.warnings else answer


@dataclass(frozen=True)
class Loader:
    workers: Workers
    fields: Fields = USUAL_FIELDS
    selection: Selection | None = None
    """Without one, side files are read like any others."""
    is_gradual: bool = False
    """Whether a table gives its first rows before the rest are known to be readable."""
    allowance: Allowance | None = None
    nesting: int = 0

    def load(
        self, files: list[File], on_progress: ProgressCallback = no_progress
    ) -> Iterator[Loading]:
        if not self.selection:
            yield from self._load_each(list(with_hidden_refused(files)), on_progress)
            return
        selection, wanted = self.selection.among([file.origin for file in files]), []
        for file in files:
            if side := selection.by_path(file.origin):
                yield Loading(file.origin, side)
            else:
                wanted.append(file)
        yield from replace(self, selection=selection)._load_each(wanted, on_progress)

    def _load_each(self, files: list[File], on_progress: ProgressCallback) -> Iterator[Loading]:
        listed = {file.origin.parts: file for file in files}
        for number, file in enumerate(wanted := list(without_project_parts(files))):
            (file_progress := within(on_progress, number, len(wanted)))(0)
            try:
                with file.open() as stream:
                    yield from self._load_one(file, stream, listed, file_progress)
            except UnreadableError as error:
                yield Loading(file.origin, str(error))
            except OSError as error:
                yield Loading(file.origin, f"cannot be read: {error.strerror}")

    def _load_one(
        self,
        file: File,
        stream: IO[bytes],
        listed: dict[tuple[str, ...], File],
        on_progress: ProgressCallback,
    ) -> Iterable[Loading]:
        side = self.selection and self.selection.by_name(file.origin)
        if side and not is_binary_document(stream, file.origin.parts[-1]):
            return [Loading(file.origin, side)]
        if table := table_kind_of(stream, file.origin.parts[-1], self.fields.lines):
            records = _records(stream, file.origin, table, self.fields)
            return records if self.is_gradual else list(records)
        if (kind := kind_of(stream, file.origin.parts[-1])) == "zip":
            return self._unpack(stream, file.origin, on_progress)
        limit = limits.MAX_FILE_BYTES if kind in BINARY_KINDS else limits.MAX_TEXT_BYTES
        if not (data := read_within(stream, limit)):
            raise UnreadableError("the file is empty")
        if kind == "text":
            text = read_text(data)
            side = self.selection and self.selection.by_text(file.origin, text)
            return [Loading(file.origin, side or Document("", text))]
        if kind == "html" and (
            side := self.selection and self.selection.by_markup(file.origin, data)
        ):
            return [Loading(file.origin, side)]
        if kind == "latex":
            project = Project(file, listed)
            answer = self.workers.submit(kind, project.source().encode())
            unread = (f"{name} was not read: it is not in the folder" for name in project.unread)
            return [Loading(file.origin, answer, tuple(unread))]
        return [Loading(file.origin, self.workers.submit(kind, data))]

    def _unpack(
        self, stream: IO[bytes], origin: Origin, on_progress: ProgressCallback
    ) -> list[Loading]:
        """An archive that passes its allowance, at whatever depth, is refused as a whole."""
        allowance, loadings = self.allowance or Allowance.for_archive(stream), []
        members = in_archive(stream, origin, allowance, self.nesting)
        inside = replace(self, allowance=allowance, nesting=self.nesting + 1)
        for loading in inside.load(members, on_progress):
            allowance.require_kept()
            loadings.append(loading)
        return loadings


def _records(
    stream: IO[bytes], origin: Origin, kind: TableKind, fields: Fields
) -> Iterator[Loading]:
    from leitong.reading.records.tables import read_records  # The readers' processes need no Numba.

    (*folders, name), seen = origin.parts, set()
    for row, id_, outcome in read_records(stream, kind, fields):
        if id_ and id_ not in seen:
            place = Origin((*origin.parts, id_))
        else:
            place = Origin((*folders, f"{name}:{row}"), origin.below_root)
        seen.add(id_)
        yield Loading(place, outcome)
