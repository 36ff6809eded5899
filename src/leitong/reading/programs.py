"""Reading programs. A submission is one document, with a part for each of its files."""

import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from leitong.reading import limits
from leitong.reading.batch import Batch, Inputs, each_of, from_text, unseen
from leitong.reading.files import HIDDEN, Allowance, File, hidden_root, in_archive, on_disk
from leitong.reading.formats import code as lexing
from leitong.reading.ids import distinct_ids, printable
from leitong.reading.kinds import BINARY_KINDS, HEAD_BYTES, kind_of
from leitong.reading.languages import cells_of, language_by_name, require_language
from leitong.reading.plain import read_text
from leitong.reading.submissions.side_files import USUAL_SELECTION, Selection
from leitong.reading.workers import Workers
from leitong.results import Skipped
from leitong.runtime.errors import SettingsError, UnreadableError
from leitong.runtime.progress import ProgressCallback, no_progress
from leitong.text.document import CODE_FILE, Document, Origin, Span

Level: TypeAlias = Literal["whole", "entries", "unwrapped"]
"""What one submission is: each path given, each entry of it, or each below any lone wrapper."""

# Paths within a submission. Below `src`, a folder such as `vendor` is the student's own.
NOT_HANDWRITTEN = re.compile(
    r"(?:.*/)?(?:node_modules|bower_components|site-packages|__pycache__|CMakeFiles)/.*"
    r"|(?:(?!src/)[^/]*/)*(?:vendor|third[_-]?party|venv|build|cmake-build-[^/]*|dist|target|out|obj"
    r"|Debug|Release)/.*"
    r"|(?:.*/)?(?:bin/.*\.(?:class|exe|dll|pdb|o)|(?:bin|Scripts)/(?:de)?(?i:activate)[^/]*"
    r"|[^/]*[.-]min\.(?:js|css)|(?:gradlew|mvnw)(?:\.bat|\.cmd)?)"
)
STUDENT_NUMBER = re.compile(r"\d{6,}")
BINARY = "a binary file, not source code"


class Piece(NamedTuple):
    """A file or a notebook's cell, on its way."""

    origin: Origin
    answer: Document | str | Future[Document | str]
    cell: str = ""


def read_programs(
    groups: Sequence[tuple[Inputs, Level]],
    code: bool | str,
    selection: Selection = USUAL_SELECTION,
    on_progress: ProgressCallback = no_progress,
) -> list[Batch]:
    """`code` may name the language of texts, and of files whose extension names none."""
    language = code if isinstance(code, str) else None
    if language is not None:
        require_language(language)
    numbers, seen = count(), set[str | None]()
    with Workers() as workers:
        reader = _Reader(workers, language, selection)
        found = [
            (group, *submission)
            for group, (inputs, level) in enumerate(groups)
            for submission in reader.submissions(
                inputs, level, numbers, seen, on_progress if group == 0 else no_progress
            )
        ]
    batches = [Batch([], []) for _ in groups]
    for id_, (group, origin, pieces) in zip(
        distinct_ids([one[1] for one in found]), found, strict=True
    ):
        _assemble(id_, origin, pieces, batches[group])
    return batches


@dataclass(frozen=True)
class _Reader:
    workers: Workers
    language: str | None
    selection: Selection

    def submissions(
        self,
        inputs: Inputs,
        level: Level,
        numbers: Iterator[int],
        seen: set[str | None],
        on_progress: ProgressCallback,
    ) -> Iterator[tuple[Origin, list[Piece]]]:
        items = [] if isinstance(inputs, Mapping) else each_of(inputs)
        paths = [Path(item) for item in items if isinstance(item, os.PathLike)]
        texts = (
            inputs.items()
            if isinstance(inputs, Mapping)
            else ((next(numbers), i) for i in items if not isinstance(i, os.PathLike))
        )
        for id_, text in texts:
            if self.language is None:
                raise SettingsError('name the language of a text, as in code="java"')
            given = from_text(str(id_), text)
            answer = (
                lexing.read(_request(self.language, given.text))
                if isinstance(given, Document)
                else str(given.outcome())
            )
            yield given.origin, [Piece(given.origin, answer)]
        for path in paths:
            files, pieces = list(unseen(on_disk(path), seen)), list[Piece]()
            if not files:
                continue
            root = len(files[0].origin.parts) - files[0].origin.below_root + (not path.is_dir())
            # Of several archives each is a student's, but a lone one holds the class.
            depth = root + (level != "whole" and (path.is_dir() or len(paths) == 1))
            for number, file in enumerate(files):
                on_progress(number / len(files))
                pieces += self._pieces(file, depth, None, 0)
            yield from _grouped(pieces, depth, level == "unwrapped" and len(paths) == 1)

    def _pieces(
        self, file: File, depth: int, allowance: Allowance | None, nesting: int
    ) -> list[Piece]:
        name = file.origin.parts[-1]
        if self.selection.is_excluded(file.origin):
            return [Piece(file.origin, "")]
        if not self.selection.is_included(file.origin):
            if NOT_HANDWRITTEN.fullmatch("/".join(file.origin.parts[depth:])):
                return [Piece(file.origin, "")]
            if root := hidden_root(file.origin):
                return [Piece(root, HIDDEN)]
        try:
            with file.open() as stream:
                if (kind := kind_of(stream, name)) == "zip" and not name.endswith((".jar", ".war")):
                    allowance = allowance or Allowance.for_archive(stream)
                    members = in_archive(stream, file.origin, allowance, nesting)
                    pieces = [
                        p
                        for one in members
                        for p in self._pieces(one, depth, allowance, nesting + 1)
                    ]
                    allowance.require_kept()
                    return pieces
            if kind in ("zip", *BINARY_KINDS):
                raise UnreadableError(BINARY)
            return self._source(file)
        except UnreadableError as error:
            return [Piece(file.origin, str(error))]
        except OSError as error:
            return [Piece(file.origin, f"cannot be read: {error.strerror}")]

    def _source(self, file: File) -> list[Piece]:
        name = file.origin.parts[-1]
        is_notebook = name.lower().endswith(".ipynb")
        is_plain = name.lower().endswith(".txt") or "." not in name
        language = language_by_name(name) or (self.language if is_plain else None)
        with file.open() as stream:
            head = stream.read(HEAD_BYTES)
        if b"\0" in head and not head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            raise UnreadableError(BINARY)
        if not language and not is_notebook:
            raise UnreadableError("not source code, by its extension")
        data = file.read(limits.MAX_TEXT_BYTES if is_notebook else limits.MAX_SOURCE_BYTES)
        texts = {"": read_text(data)}
        if is_notebook:
            language, cells = cells_of(texts[""])
            texts = {f" [{number}]": text for number, text in cells.items()}
        return [
            Piece(file.origin, self.workers.submit("code", _request(str(language), text)), cell)
            for cell, text in texts.items()
            if text.strip()
        ] or [Piece(file.origin, "")]


def _request(language: str, text: str) -> bytes:
    return f"{language}\n{text}".encode("utf-8", "surrogatepass")


def _grouped(
    pieces: list[Piece], depth: int, unwraps: bool
) -> Iterator[tuple[Origin, list[Piece]]]:
    by_top = defaultdict(list)
    for piece in pieces:
        by_top[piece.origin.up_to(depth)].append(piece)
    with_code = [
        top for top, some in by_top.items() if not all(isinstance(p.answer, str) for p in some)
    ]
    for top, some in by_top.items():
        if unwraps and with_code == [top] and len(some[0].origin.parts) > depth:
            yield from _grouped(some, depth + 1, unwraps)
        else:
            yield top, some


def _assemble(id_: str, origin: Origin, pieces: list[Piece], batch: Batch) -> None:
    """An empty reason passes a file over in silence."""
    texts, styles, parts, skipped, size = list[str](), list[str](), list[Span](), list[Skipped](), 0
    for piece in pieces:
        inside = printable("/".join(piece.origin.parts[len(origin.parts) :]))
        answer = piece.answer.result() if isinstance(piece.answer, Future) else piece.answer
        if isinstance(answer, str):
            name = f"{id_}/{inside}" if inside else id_
            skipped += [Skipped(name, answer, piece.origin)] if answer else []
            continue
        ending = "\n" * (len(pieces) > 1 and not answer.text.endswith("\n"))
        texts.append(answer.text + ending)
        styles.append(answer.styles.ljust(len(texts[-1])))
        title = (inside or printable(origin.parts[-1])) + piece.cell
        parts.append(Span(size, size := size + len(texts[-1]), CODE_FILE, title))
    if parts:
        numbers = {
            found[0] for part in parts if (found := STUDENT_NUMBER.search(part.title.split("/")[0]))
        }
        warnings = ("it may hold several students' work, which was not compared within it",) * (
            len(numbers) > 1
        )
        batch.documents.append(
            Document(
                id_, "".join(texts), origin, tuple(parts), warnings=warnings, styles="".join(styles)
            )
        )
    elif not any(file.id == id_ for file in skipped):
        batch.skipped.append(Skipped(id_, "it has no source code", origin))
    batch.skipped.extend(dict.fromkeys(skipped))
