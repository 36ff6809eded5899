"""Reading all of a job's inputs."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count, groupby, islice
from pathlib import Path
from typing import Any, TypeAlias

from leitong.reading.files import File, on_disk
from leitong.reading.ids import distinct_ids, id_of
from leitong.reading.loading import Loader, Loading
from leitong.reading.records.fields import USUAL_FIELDS, Fields
from leitong.reading.submissions.side_files import Selection, SideFile
from leitong.reading.workers import Workers
from leitong.results import Skipped
from leitong.runtime.errors import LeitongError
from leitong.runtime.progress import ProgressCallback, no_progress
from leitong.text.document import Document, Origin
from leitong.text.items import is_null, listed

DOCUMENTS_AT_A_TIME = 128

Input: TypeAlias = str | os.PathLike[str]
Inputs: TypeAlias = Input | Iterable[Input] | Mapping[str, str]
"""Texts and paths, or texts by id. A text without an id is numbered from 0."""


@dataclass(frozen=True)
class Batch:
    documents: list[Document]
    skipped: list[Skipped]
    side_files: list[SideFile] = field(default_factory=list)

    def required(self, what: str) -> "Batch":
        """This batch, unless it is empty: an empty answer would look like a clean one."""
        if self.documents:
            return self
        if self.side_files and not self.skipped:
            raise LeitongError(
                f"only side files {what}; use --code for programs, or --include for other files"
            )
        if not self.skipped:
            raise LeitongError(f"no files {what}")
        first, others = self.skipped[0], len(self.skipped) - 1
        more = f" (and {others} more)" if others else ""
        raise LeitongError(f"no readable file {what}: {first.id}: {first.reason}{more}")

    def single(self, what: str) -> Document:
        if (count := len(self.required(what).documents) + len(self.skipped)) > 1:
            raise LeitongError(f"give one document {what}, not {count}")
        return self.documents[0]


def each_of(inputs: Input | Iterable[Input]) -> list[Any]:
    return [inputs] if isinstance(inputs, str | bytes | os.PathLike) else listed(inputs)


def read_batch(inputs: Inputs, fields: Fields = USUAL_FIELDS) -> Batch:
    return read_batches(inputs, fields=fields)[0]


def read_batches(
    *groups: Inputs,
    fields: Fields = USUAL_FIELDS,
    selection: Selection | None = None,
    on_progress: ProgressCallback = no_progress,
) -> list[Batch]:
    """Read groups of inputs, with ids distinct across them. A file named twice is read once."""
    numbers, seen = count(), set[str | None]()
    with Workers() as workers:
        loader = Loader(workers, fields, selection)
        loadings = [
            list(
                _load_all(inputs, numbers, seen, loader, on_progress if group == 0 else no_progress)
            )
            for group, inputs in enumerate(groups)
        ]
    ids = iter(
        distinct_ids([one.origin for group in loadings for one in group if not _is_side(one)])
    )
    return [_batch(group, ids) for group in loadings]


def read_gradually(
    inputs: Inputs, fields: Fields, selection: Selection, on_progress: ProgressCallback
) -> Iterator[Batch]:
    """For more than memory holds. Ids may repeat."""
    with Workers() as workers:
        loadings = _load_all(
            inputs, count(), set(), Loader(workers, fields, selection, is_gradual=True), on_progress
        )
        while some := list(islice(loadings, DOCUMENTS_AT_A_TIME)):
            yield _batch(some, (id_of(one.origin) for one in some if not _is_side(one)))


def _is_side(loading: Loading | Document) -> bool:
    return isinstance(loading, Loading) and isinstance(loading.answer, SideFile)


def _batch(loadings: list[Loading | Document], ids: Iterator[str]) -> Batch:
    """Side files take no id, so that they never make a document's id longer."""
    batch = Batch([], [])
    for loading in loadings:
        outcome = loading if isinstance(loading, Document) else loading.outcome()
        if isinstance(outcome, SideFile):
            batch.side_files.append(outcome)
        elif isinstance(outcome, str):
            batch.skipped.append(Skipped(next(ids), outcome, loading.origin))
        else:
            batch.documents.append(replace(outcome, id=next(ids), origin=loading.origin))
    return batch


def _load_all(
    inputs: Inputs,
    numbers: Iterator[int],
    seen: set[str | None],
    loader: Loader,
    on_progress: ProgressCallback,
) -> Iterator[Loading | Document]:
    if isinstance(inputs, Mapping):
        yield from (from_text(str(id_), text) for id_, text in inputs.items())
        return
    # Paths in a row are loaded together, so that `*.tex` is one project as its folder would be.
    for are_paths, run in groupby(each_of(inputs), key=lambda item: isinstance(item, os.PathLike)):
        if are_paths:
            found = (file for path in run for file in on_disk(Path(path)))
            yield from loader.load(list(unseen(found, seen)), on_progress)
        else:
            yield from (from_text(str(next(numbers)), text) for text in run)


def unseen(files: Iterable[File], seen: set[str | None]) -> Iterator[File]:
    for file in files:
        if file.real_path not in seen:
            seen.add(file.real_path)
            yield file


def from_text(id_: str, text: object) -> Loading | Document:
    origin = Origin(tuple(id_.split("/")), id_.count("/") + 1)
    if is_null(text):
        return Loading(origin, "it has no text")
    if not isinstance(text, str):
        raise TypeError(f"an input is a str (text) or a Path (file), not {type(text).__name__}")
    return Document(id_, text.removeprefix("\ufeff"), origin)
