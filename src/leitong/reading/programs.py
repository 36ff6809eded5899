"""Read programs. A submission is one document, with a part for each of its files."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from itertools import count
from typing import IO

from leitong.reading import limits
from leitong.reading.batch import Batch, in_memory, unseen
from leitong.reading.decoding import read_text
from leitong.reading.files import File, hidden_root, on_disk, read_within
from leitong.reading.formats import code as lexing
from leitong.reading.formats.registry import FORMATS, HEAD_BYTES, format_of
from leitong.reading.ids import distinct_ids, printable
from leitong.reading.inputs import Given, Reading
from leitong.reading.languages import cells_of, language_by_name, require_language
from leitong.reading.loading import Loader, Loading, load_each
from leitong.reading.submissions.side_files import USUAL_SELECTION, SideFile
from leitong.reading.workers import Workers
from leitong.results import Skipped
from leitong.runtime.errors import JobError, SettingsError, UnreadableError
from leitong.runtime.messages import Message
from leitong.runtime.progress import ProgressCallback, no_progress, within
from leitong.text.document import CODE_FILE, Document, Origin, Span

LEXER = "leitong.reading.formats.code:read"
# This matches paths within a submission. Below `src`, a folder such as `vendor` is the student's.
NOT_HANDWRITTEN = re.compile(
    r"(?:.*/)?(?:node_modules|bower_components|site-packages|__pycache__|CMakeFiles)/.*"
    r"|(?:(?!src/)[^/]*/)*(?:vendor|third[_-]?party|venv|build|cmake-build-[^/]*|dist|target|out|obj"
    r"|Debug|Release)/.*"
    r"|(?:.*/)?(?:bin/.*\.(?:class|exe|dll|pdb|o)|(?:bin|Scripts)/(?:de)?(?i:activate)[^/]*"
    r"|[^/]*[.-]min\.(?:js|css)|(?:gradlew|mvnw)(?:\.bat|\.cmd)?)"
)
STUDENT_NUMBER = re.compile(r"\d{6,}")


def read_programs(*groups: Given, reading: Reading) -> list[Batch]:
    fields, selection, code, on_progress, _ = reading
    if any(given.urls for given in groups):
        raise JobError("error.no_pages_as_code")
    language = code if isinstance(code, str) else None
    if language is not None:
        require_language(language)
    numbers, seen, found = count(), set[str | None](), list[tuple[int, Origin, list[Loading]]]()
    with Workers() as workers:
        loader = SourceLoader(workers, fields, selection, language=language)
        for group, given in enumerate(groups):
            texts = in_memory(given.data, fields, numbers)
            found += [(group, text.origin, [loader.lexed(text)]) for text in texts]
            programs = _programs(given, loader, seen, no_progress if group else on_progress)
            found += [(group, *program) for program in programs]
    batches, ids = [Batch([], []) for _ in groups], distinct_ids([origin for _, origin, _ in found])
    for id_, (group, origin, pieces) in zip(ids, found, strict=True):
        _assemble(id_, origin, pieces, batches[group])
    return batches


@dataclass(frozen=True)
class SourceLoader(Loader):
    """This loader reads source files, and has each of them lexed."""

    language: str | None = None
    depth: int = 0
    """The path of a program's folder has this many parts."""

    def load(
        self, files: list[File], on_progress: ProgressCallback = no_progress
    ) -> Iterator[Loading]:
        selection = self.selection or USUAL_SELECTION
        for number, file in enumerate(files):
            origin, is_included = file.origin, selection.is_included(file.origin)
            is_foreign = NOT_HANDWRITTEN.fullmatch("/".join(origin.parts[self.depth :]))
            if selection.is_excluded(origin) or (is_foreign and not is_included):
                yield Loading(origin, SideFile("excluded", origin))
            elif not is_included and (root := hidden_root(origin)):
                yield Loading(root, Message("unread.hidden"))
            else:
                file_progress = within(on_progress, number, len(files))
                yield from load_each([file], self._load_source, file_progress)

    def lexed(self, given: Loading | Document) -> Loading:
        """Lex a text that was given in memory."""
        if self.language is None:
            raise SettingsError('name the language of a text, as in code="java"')
        outcome = given if isinstance(given, Document) else given.outcome()
        if isinstance(outcome, Document):
            outcome = lexing.read(_request(self.language, outcome.text))
        return Loading(given.origin, outcome)

    def _load_source(
        self, file: File, stream: IO[bytes], on_progress: ProgressCallback
    ) -> list[Loading]:
        origin, name = file.origin, file.origin.parts[-1]
        known, head = FORMATS[format_of(stream, name)], stream.read(HEAD_BYTES)
        if known.role == "archive" and not name.endswith((".jar", ".war")):
            return self.unpack(stream, origin, on_progress)
        if known.role == "refused":
            raise UnreadableError(known.reader)
        if known.magic or (b"\0" in head and not head.startswith((BOM_UTF16_LE, BOM_UTF16_BE))):
            raise UnreadableError("unread.binary")
        is_notebook = name.lower().endswith(".ipynb")
        is_plain = name.lower().endswith(".txt") or "." not in name
        language = language_by_name(name) or (self.language if is_plain else None)
        if not language and not is_notebook:
            raise UnreadableError("unread.not_source")
        limit = limits.MAX_TEXT_BYTES if is_notebook else limits.MAX_SOURCE_BYTES
        texts = {"": read_text(read_within(stream, limit), self.fields.encoding)}
        if is_notebook:
            language, cells = cells_of(texts[""])
            texts = {f" [{number}]": text for number, text in cells.items()}
        return [
            Loading(origin, self.workers.submit(LEXER, _request(str(language), text)), cell=cell)
            for cell, text in texts.items()
            if text.strip()
        ] or [Loading(origin, SideFile("excluded", origin))]


def _programs(
    given: Given, loader: SourceLoader, seen: set[str | None], on_progress: ProgressCallback
) -> Iterator[tuple[Origin, list[Loading]]]:
    is_lone = len(given.paths) == 1
    for path in given.paths:
        if files := list(unseen(on_disk(path), seen)):
            root = len(files[0].origin.parts) - files[0].origin.below_root + (not path.is_dir())
            # Of several archives each is a student's, but a lone one holds the class.
            depth = root + (given.level != "whole" and (path.is_dir() or is_lone))
            pieces = list(replace(loader, depth=depth).load(files, on_progress))
            yield from _grouped(pieces, depth, given.level == "unwrapped" and is_lone)


def _request(language: str, text: str) -> bytes:
    return f"{language}\n{text}".encode("utf-8", "surrogatepass")


def _grouped(
    pieces: list[Loading], depth: int, unwraps: bool
) -> Iterator[tuple[Origin, list[Loading]]]:
    by_top = defaultdict(list)
    for piece in pieces:
        by_top[piece.origin.up_to(depth)].append(piece)
    with_code = [
        top
        for top, some in by_top.items()
        if not all(isinstance(p.answer, Message | SideFile) for p in some)
    ]
    for top, some in by_top.items():
        if unwraps and with_code == [top] and len(some[0].origin.parts) > depth:
            yield from _grouped(some, depth + 1, unwraps)
        else:
            yield top, some


def _assemble(id_: str, origin: Origin, pieces: list[Loading], batch: Batch) -> None:
    """Join a program's files into one document. A side file is passed over in silence."""
    texts, styles, parts, skipped, size = list[str](), list[str](), list[Span](), list[Skipped](), 0
    for piece in pieces:
        inside = printable("/".join(piece.origin.parts[len(origin.parts) :]))
        answer = piece.answer.result() if isinstance(piece.answer, Future) else piece.answer
        if not isinstance(answer, Document):
            name = f"{id_}/{inside}" if inside else id_
            skipped += [Skipped(name, answer, piece.origin)] if isinstance(answer, Message) else []
            continue
        ending = "\n" * (len(pieces) > 1 and not answer.text.endswith("\n"))
        texts.append(answer.text + ending)
        styles.append(answer.styles.ljust(len(texts[-1])))
        title = (inside or printable(origin.parts[-1])) + piece.cell
        parts.append(Span(size, size := size + len(texts[-1]), CODE_FILE, title))
    if parts:
        tops = (part.title.split("/")[0] for part in parts)
        numbers = {found[0] for top in tops if (found := STUDENT_NUMBER.search(top))}
        warnings = (Message("warning.several_students"),) * (len(numbers) > 1)
        text, style = "".join(texts), "".join(styles)
        program = Document(id_, text, origin, tuple(parts), warnings=warnings, styles=style)
        batch.documents.append(program)
    elif not any(file.id == id_ for file in skipped):
        batch.skipped.append(Skipped(id_, Message("unread.no_source"), origin))
    batch.skipped.extend(dict.fromkeys(skipped))
