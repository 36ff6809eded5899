"""Reading all of a job's inputs."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count, groupby
from pathlib import Path
from typing import TypeAlias

from leitong.document import Document, Origin
from leitong.errors import LeitongError
from leitong.items import is_null, listed
from leitong.reading.files import File, on_disk
from leitong.reading.ids import distinct_ids
from leitong.reading.loading import Loading, load
from leitong.reading.records.fields import USUAL_FIELDS, Fields
from leitong.reading.workers import Workers
from leitong.results import Skipped

Input: TypeAlias = str | os.PathLike[str]
Inputs: TypeAlias = Input | Iterable[Input] | Mapping[str, str]
"""Texts and paths, or texts by id. A text without an id is numbered from 0."""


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


def read_batch(inputs: Inputs, fields: Fields = USUAL_FIELDS) -> Batch:
    return read_batches(inputs, fields=fields)[0]


def read_batches(*groups: Inputs, fields: Fields = USUAL_FIELDS) -> list[Batch]:
    """Read groups of inputs, with ids distinct across them. A file named twice is read once."""
    numbers, seen = count(), set[str | None]()
    with Workers() as workers:
        loadings = [
            (group, loading)
            for group, inputs in enumerate(groups)
            for loading in _load_all(inputs, numbers, seen, workers, fields)
        ]
    batches = [Batch([], []) for _ in groups]
    ids = distinct_ids([loading.origin for _, loading in loadings])
    for id_, (group, loading) in zip(ids, loadings, strict=True):
        outcome = loading if isinstance(loading, Document) else loading.outcome()
        if isinstance(outcome, str):
            batches[group].skipped.append(Skipped(id_, outcome))
        else:
            batches[group].documents.append(replace(outcome, id=id_, origin=loading.origin))
    return batches


def _load_all(
    inputs: Inputs, numbers: Iterator[int], seen: set[str | None], workers: Workers, fields: Fields
) -> Iterator[Loading | Document]:
    if isinstance(inputs, Mapping):
        yield from (_from_text(str(id_), text) for id_, text in inputs.items())
        return
    items = [inputs] if isinstance(inputs, str | bytes | os.PathLike) else listed(inputs)
    # Paths in a row are loaded together, so that `*.tex` is one project as its folder would be.
    for are_paths, run in groupby(items, key=lambda item: isinstance(item, os.PathLike)):
        if are_paths:
            found = (file for path in run for file in on_disk(Path(path)))
            yield from load(list(_unseen(found, seen)), workers, fields)
        else:
            yield from (_from_text(str(next(numbers)), text) for text in run)


def _unseen(files: Iterable[File], seen: set[str | None]) -> Iterator[File]:
    for file in files:
        if file.real_path not in seen:
            seen.add(file.real_path)
            yield file


def _from_text(id_: str, text: object) -> Loading | Document:
    origin = Origin(tuple(id_.split("/")), id_.count("/") + 1)
    if is_null(text):
        return Loading(origin, "it has no text")
    if not isinstance(text, str):
        raise TypeError(f"an input is a str (text) or a Path (file), not {type(text).__name__}")
    return Document(id_, text.removeprefix("\ufeff"), origin)
