"""Turn files, archives included, into documents. A file that fails does not stop the rest."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, TypeAlias

from leitong.reading import limits
from leitong.reading.archives import Allowance, in_archive, require_bounded_package
from leitong.reading.decoding import read_text
from leitong.reading.files import File, read_within, with_hidden_refused
from leitong.reading.formats.registry import FORMATS, format_of
from leitong.reading.formats.scan import is_prose
from leitong.reading.latex_projects import Parts, Project, without_project_parts
from leitong.reading.ocr.recognition import Recall, Recognition, no_recall, obstacle_to_ocr
from leitong.reading.records.fields import USUAL_FIELDS, Fields
from leitong.reading.records.tables import file_records
from leitong.reading.submissions.side_files import Selection, SideFile
from leitong.reading.workers import Workers
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message, joined
from leitong.runtime.progress import ProgressCallback, no_progress
from leitong.text.document import Document, Origin

Outcome: TypeAlias = Document | SideFile | Message
"""A file gives a document, or is set aside, or has a reason why it gives none."""


@dataclass(frozen=True, slots=True)
class Loading:
    origin: Origin
    answer: Outcome | Future[Document | Message]
    warnings: tuple[Message, ...] = ()
    cell: str = ""
    """This label tells the cells of one notebook apart."""
    unless_prose: SideFile | Message | None = None
    """A picture that may be no page has this outcome, unless OCR finds prose in it."""

    def settled(self) -> "Loading":
        """Wait for the picture's text, since a side file must be known before ids are given."""
        outcome = self.outcome()
        if isinstance(outcome, Message):
            is_screenshot = outcome.arguments.get("advice") == Message("ocr.nothing_found")
        else:
            is_screenshot = isinstance(outcome, Document) and not is_prose(outcome.text)
        return Loading(self.origin, (is_screenshot and self.unless_prose) or outcome)

    def outcome(self) -> Outcome:
        answer = self.answer.result() if isinstance(self.answer, Future) else self.answer
        if not isinstance(answer, Document):
            return answer
        warnings = answer.warnings + self.warnings
        if answer.text.strip():
            return replace(answer, warnings=warnings) if self.warnings else answer
        if warnings:
            return Message("unread.no_text_because", cause=joined(warnings))
        return Message("unread.no_text")


@dataclass(frozen=True)
class Loader:
    workers: Workers
    fields: Fields = USUAL_FIELDS
    selection: Selection | None = None
    """Without a selection, side files are read like any others."""
    is_gradual: bool = False
    """If true, a table yields its first rows before the rest are known to be readable."""
    allowance: Allowance | None = None
    nesting: int = 0
    recall: Recall = no_recall

    def load(
        self, files: list[File], on_progress: ProgressCallback = no_progress
    ) -> Iterator[Loading]:
        selection, wanted = self.selection and self.selection.among([f.origin for f in files]), []
        for file in files if selection else with_hidden_refused(files):
            if side := selection and selection.by_path(file.origin):
                yield Loading(file.origin, side)
            else:
                wanted.append(file)
        listed, loader = {f.origin.parts: f for f in wanted}, replace(self, selection=selection)
        wanted = list(without_project_parts(wanted))
        doubtful = []
        for loading in load_each(wanted, partial(loader._load_one, listed), on_progress):
            if loading.unless_prose:
                doubtful.append(loading)
            else:
                yield loading
        yield from map(Loading.settled, doubtful)

    def unpack(
        self, stream: IO[bytes], origin: Origin, on_progress: ProgressCallback
    ) -> list[Loading]:
        """Load an archive. If it exceeds its allowance at any depth, refuse the whole of it."""
        allowance, loadings = self.allowance or Allowance.for_archive(stream), []
        members = in_archive(stream, origin, allowance, self.nesting, self.fields.encoding)
        inside = replace(self, allowance=allowance, nesting=self.nesting + 1)
        for loading in inside.load(members, on_progress):
            allowance.require_kept()
            loadings.append(loading)
        return loadings

    def _load_one(
        self,
        listed: dict[Parts, File],
        file: File,
        stream: IO[bytes],
        on_progress: ProgressCallback,
    ) -> Iterable[Loading]:
        origin, selection = file.origin, self.selection
        side = selection and selection.by_name(origin)
        if side and not _is_binary_document(stream, origin.parts[-1]):
            return [Loading(origin, side)]
        known = FORMATS[name := format_of(stream, origin.parts[-1], self.fields.lines)]
        if known.role == "refused":
            raise UnreadableError(known.reader)
        if known.role == "archive":
            return self.unpack(stream, origin, on_progress)
        if known.role == "table":
            is_wary = bool(selection and selection.has_reports and not origin.is_given)
            records = _records(stream, origin, name, replace(self.fields, is_wary=is_wary))
            return records if self.is_gradual else list(records)
        if known.member:
            require_bounded_package(stream)
        limit = limits.MAX_FILE_BYTES if known.magic else limits.MAX_TEXT_BYTES
        if not (data := read_within(stream, limit)):
            raise UnreadableError("unread.empty")
        if name == "text":
            text = read_text(data, self.fields.encoding)
            side = selection and selection.by_text(origin, text)
            return [Loading(origin, side or Document("", text))]
        if name == "html" and (side := selection and selection.by_markup(origin, data)):
            return [Loading(origin, side)]
        if name == "latex":
            project = Project(file, listed, self.fields.encoding)
            answer = self.workers.submit(known.reader, project.source().encode())
            unread = (Message("warning.include_missing", name=path) for path in project.unread)
            return [Loading(origin, answer, tuple(unread))]
        if self.fields.encoding and not known.magic:
            data = read_text(data, self.fields.encoding).encode("utf-8-sig")
        ocr = Recognition(self.workers, self.fields.ocr, self.recall, origin.parts[-1], on_progress)
        if name == "image":
            return [self._picture(origin, known.reader, data, ocr)]
        return [Loading(origin, self.workers.submit(known.reader, data, ocr))]

    def _picture(self, origin: Origin, reader: str, data: bytes, ocr: Recognition) -> Loading:
        if side := self.selection and self.selection.by_picture(origin, data):
            return Loading(origin, side)
        if obstacle := obstacle_to_ocr(self.fields.ocr):
            raise UnreadableError("unread.image", advice=obstacle)
        # Two photographs with one caption or watermark are not duplicates.
        no_page = Message("unread.image", advice=Message("ocr.nothing_found"))
        otherwise = self.selection.unless_prose(origin) if self.selection else no_page
        return Loading(origin, self.workers.submit(reader, data, ocr), unless_prose=otherwise)


class Tally:
    """A tally sums the progress of files that are read at once, since a scan may take minutes."""

    def __init__(self, files: int, on_progress: ProgressCallback) -> None:
        self._shares, self._sum, self._on_progress = [0.0] * files, 0.0, on_progress
        self._lock = threading.Lock()

    def report(self, file: int, share: float) -> None:
        with self._lock:
            self._sum += share - self._shares[file]
            self._shares[file] = share
            self._on_progress(min(self._sum / len(self._shares), 1))

    def finish(self, file: int, answers: list[Future[Document | Message]], *_: object) -> None:
        """Report the file as done once all of its answers have come."""
        if waiting := [answer for answer in answers if not answer.done()]:
            waiting[-1].add_done_callback(partial(self.finish, file, waiting))
        else:
            self.report(file, 1)


def load_each(
    files: list[File],
    load: Callable[[File, IO[bytes], ProgressCallback], Iterable[Loading]],
    on_progress: ProgressCallback,
) -> Iterator[Loading]:
    tally = Tally(len(files), on_progress)
    for number, file in enumerate(files):
        (file_progress := partial(tally.report, number))(0)
        answers = []
        try:
            with file.open() as stream:
                for loading in load(file, stream, file_progress):
                    if isinstance(loading.answer, Future):
                        answers.append(loading.answer)
                    yield loading
        except UnreadableError as error:
            yield Loading(file.origin, error.reason)
        except OSError as error:
            yield Loading(file.origin, Message("unread.cannot_read", error=error.strerror))
        tally.finish(number, answers)


def _is_binary_document(stream: IO[bytes], name: str) -> bool:
    """A Word or PDF file is read under any name. An old spreadsheet begins as a .doc file does."""
    with suppress(UnreadableError):
        known = FORMATS[format_of(stream, name)]
        is_other = known == FORMATS["image"] or name.lower().endswith((".xls", ".vsd"))
        return known.role == "document" and bool(known.magic) and not is_other
    return False


def _records(
    stream: IO[bytes], origin: Origin, format_name: str, fields: Fields
) -> Iterator[Loading]:
    (*folders, name), seen = origin.parts, set()
    for row, id_, outcome in file_records(stream, format_name, fields):
        if id_ and id_ not in seen:
            place = Origin((*origin.parts, id_))
        else:
            place = Origin((*folders, f"{name}:{row}"), origin.below_root)
        seen.add(id_)
        yield Loading(place, outcome)
