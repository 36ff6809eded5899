"""Turning files into documents, archives included. A file that fails costs only itself."""

from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import IO

from leitong.document import Document, Origin
from leitong.errors import UnreadableError
from leitong.reading import limits
from leitong.reading.files import Allowance, File, in_archive, read_within
from leitong.reading.kinds import TableKind, kind_of, table_kind_of
from leitong.reading.latex_projects import Project, without_project_parts
from leitong.reading.plain import read_text
from leitong.reading.records.fields import Fields
from leitong.reading.workers import Workers

BINARY_KINDS = ("doc", "docx", "pdf", "rtf")


@dataclass(frozen=True, slots=True)
class Loading:
    origin: Origin
    answer: Document | str | Future[Document | str]
    warnings: tuple[str, ...] = ()

    def outcome(self) -> Document | str:
        """The document, or why there is none."""
        answer = self.answer.result() if isinstance(self.answer, Future) else self.answer
        if isinstance(answer, str):
            return answer
        warnings = answer.warnings + self.warnings
        if not answer.text.strip():
            return "; ".join(["it has no text", *warnings])
        return replace(answer, warnings=warnings) if self.warnings else answer


def load(
    files: list[File],
    workers: Workers,
    fields: Fields,
    allowance: Allowance | None = None,
    nesting: int = 0,
) -> Iterator[Loading]:
    listed = {file.origin.parts: file for file in files}
    for file in without_project_parts(files):
        try:
            with file.open() as stream:
                if table := table_kind_of(stream, file.origin.parts[-1], fields.lines):
                    yield from _records(stream, file.origin, table, fields)
                    continue
                kind = kind_of(stream, file.origin.parts[-1])
                if kind == "zip":
                    yield from _unpack(stream, file.origin, workers, fields, allowance, nesting)
                    continue
                limit = limits.MOST_FILE_BYTES if kind in BINARY_KINDS else limits.MOST_TEXT_BYTES
                data = read_within(stream, limit)
            if not data:
                raise UnreadableError("the file is empty")
            if kind == "text":
                yield Loading(file.origin, Document("", read_text(data)))
            elif kind == "latex":
                project = Project(file, listed)
                answer = workers.submit(kind, project.source().encode())
                unread = (
                    f"{name} was not read: it is not in the folder" for name in project.unread
                )
                yield Loading(file.origin, answer, tuple(unread))
            else:
                yield Loading(file.origin, workers.submit(kind, data))
        except UnreadableError as error:
            yield Loading(file.origin, str(error))
        except OSError as error:
            yield Loading(file.origin, f"cannot be read: {error.strerror}")


def _records(stream: IO[bytes], origin: Origin, kind: TableKind, fields: Fields) -> list[Loading]:
    from leitong.reading.records.tables import read_records  # The readers' processes need no Numba.

    (*folders, name), loadings, seen = origin.parts, [], set()
    for row, id_, outcome in read_records(stream, kind, fields):
        if id_ and id_ not in seen:
            place = Origin((*origin.parts, id_))
        else:
            place = Origin((*folders, f"{name}:{row}"), origin.below_root)
        seen.add(id_)
        loadings.append(Loading(place, outcome))
    return loadings


def _unpack(
    stream: IO[bytes],
    origin: Origin,
    workers: Workers,
    fields: Fields,
    allowance: Allowance | None,
    nesting: int,
) -> list[Loading]:
    """An archive that passes its allowance, at whatever depth, is refused as a whole."""
    if nesting == limits.MOST_NESTING:
        raise UnreadableError(f"archives nest deeper than the limit of {nesting}")
    allowance = allowance or Allowance.for_archive(stream)
    loadings = []
    members = in_archive(stream, origin, allowance)
    for loading in load(members, workers, fields, allowance, nesting + 1):
        allowance.require_kept()
        loadings.append(loading)
    return loadings
