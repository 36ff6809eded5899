"""Reading all of a job's inputs. A file that fails costs only itself."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import TypeAlias

from leitong.document import Document
from leitong.errors import LeitongError, UnreadableError
from leitong.reading.folders import find_files
from leitong.reading.ids import Name, distinct_ids
from leitong.reading.plain import read_text
from leitong.results import Skipped

Input: TypeAlias = str | os.PathLike[str]
Inputs: TypeAlias = Input | Iterable[Input] | Mapping[str, str]
"""Texts and paths, or texts by id. A text without an id is numbered from 0."""

MOST_FILE_BYTES = 512 << 20


@dataclass(frozen=True)
class Batch:
    documents: list[Document]
    skipped: list[Skipped]

    def required(self, what: str) -> "Batch":
        """This batch, unless it is empty: an empty answer would look like a clean one."""
        if self.documents:
            return self
        if not self.skipped:
            raise LeitongError(f"no files {what}")
        first, others = self.skipped[0], len(self.skipped) - 1
        more = f" (and {others} more)" if others else ""
        raise LeitongError(f"no readable file {what}: {first.id}: {first.reason}{more}")

    def single(self, what: str) -> Document:
        if (count := len(self.required(what).documents) + len(self.skipped)) > 1:
            raise LeitongError(f"give one document {what}, not {count}")
        return self.documents[0]


def read_batch(inputs: Inputs) -> Batch:
    return read_batches(inputs)[0]


def read_batches(*groups: Inputs) -> list[Batch]:
    """Read groups of inputs, with ids distinct across them. A file named twice is read once."""
    numbers, seen = count(), set[Path]()
    entries = [
        (group, name, content)
        for group, inputs in enumerate(groups)
        for name, content in _entries(inputs, numbers, seen)
    ]
    batches = [Batch([], []) for _ in groups]
    ids = distinct_ids([name for _, name, _ in entries])
    for id_, (group, _, content) in zip(ids, entries, strict=True):
        try:
            document = Document(id_, content) if isinstance(content, str) else _read_file(content)
        except UnreadableError as error:
            batches[group].skipped.append(Skipped(id_, str(error)))
        else:
            batches[group].documents.append(replace(document, id=id_))
    return batches


def _entries(
    inputs: Inputs, numbers: Iterator[int], seen: set[Path]
) -> Iterator[tuple[Name, str | Path]]:
    if isinstance(inputs, Mapping):
        yield from ((Name((str(id_),), 1), _text(text)) for id_, text in inputs.items())
        return
    for item in [inputs] if isinstance(inputs, str | bytes | os.PathLike) else inputs:
        if not isinstance(item, os.PathLike):
            yield Name((str(next(numbers)),), 1), _text(item)
            continue
        for path, shown in find_files(Path(item)):
            if (real := Path(os.path.realpath(path))) not in seen:
                seen.add(real)
                yield Name((path.anchor.rstrip("\\/"), *path.parts[1:]), shown), path


def _text(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"an input is a str (text) or a Path (file), not {type(text).__name__}")
    return text.removeprefix("\ufeff")


def _read_file(path: Path) -> Document:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) and not stat.S_ISDIR(status.st_mode):
            raise UnreadableError("not a regular file")
        if status.st_size > MOST_FILE_BYTES:
            raise UnreadableError(f"larger than the limit of {MOST_FILE_BYTES >> 20} MB")
        data = path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"cannot be opened: {error.strerror}") from error
    text = read_text(data)
    if not text.strip():
        raise UnreadableError("the file is empty")
    return Document("", text)
