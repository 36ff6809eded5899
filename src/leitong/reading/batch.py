"""Read a job's inputs into batches of documents, and note the files that were skipped."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count, islice
from typing import Any

from leitong.reading.files import File, on_disk
from leitong.reading.ids import distinct_ids, id_of
from leitong.reading.inputs import Given, Reading
from leitong.reading.loading import Loader, Loading
from leitong.reading.memory import InMemory
from leitong.reading.records.fields import Fields
from leitong.reading.records.tables import BLOCK_BYTES, records_in
from leitong.reading.submissions.side_files import SideFile
from leitong.reading.workers import Workers
from leitong.results import Skipped
from leitong.runtime.errors import JobError
from leitong.runtime.messages import Message
from leitong.runtime.progress import ProgressCallback, no_progress
from leitong.text.document import Document, Origin

DOCUMENTS_AT_A_TIME = 128


@dataclass(frozen=True)
class Batch:
    documents: list[Document]
    skipped: list[Skipped]
    side_files: list[SideFile] = field(default_factory=list)

    def required(self, purpose: str) -> "Batch":
        """Return this batch, unless it is empty: an empty answer would look like a clean one."""
        if self.documents:
            return self
        what = Message(purpose)
        if self.side_files and not self.skipped:
            raise JobError("error.only_side_files", what=what)
        if not self.skipped:
            raise JobError("error.no_files", what=what)
        first, others = self.skipped[0], len(self.skipped) - 1

        raise JobError(
            "error.none_readable_of_many" if others else "error.none_readable",
            what=what,
            id=first.id,
            cause=first.reason,
            count=others,
        )

    def single(self, purpose: str) -> Document:
        if (count := len(self.required(purpose).documents) + len(self.skipped)) > 1:
            raise JobError("error.not_single", what=Message(purpose), count=count)
        return self.documents[0]


def read_batches(*groups: Given, reading: Reading) -> list[Batch]:
    """Read groups of inputs, with ids distinct across them. A file named twice is read once."""
    numbers, seen = count(), set[str | None]()
    with Workers() as workers:
        loader = Loader(workers, reading.fields, reading.selection, recall=reading.recall)
        loadings = []
        for number, given in enumerate(groups):
            on_progress = no_progress if number else reading.on_progress
            loadings.append(list(_load_all(given, numbers, seen, loader, on_progress)))
    origins = [one.origin for group in loadings for one in group if not _is_side(one)]
    ids = iter(distinct_ids(origins))
    return [_batch(group, ids) for group in loadings]


def read_gradually(given: Given, reading: Reading) -> Iterator[Batch]:
    """Yield a few documents at a time, for inputs larger than memory. Ids may repeat."""
    with Workers() as workers:
        loader = Loader(
            workers, reading.fields, reading.selection, is_gradual=True, recall=reading.recall
        )
        loadings = _load_all(given, count(), set(), loader, reading.on_progress)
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
        elif isinstance(outcome, Message):
            batch.skipped.append(Skipped(next(ids), outcome, loading.origin))
        else:
            batch.documents.append(replace(outcome, id=next(ids), origin=loading.origin))
    return batch


def _load_all(
    given: Given,
    numbers: Iterator[int],
    seen: set[str | None],
    loader: Loader,
    on_progress: ProgressCallback,
) -> Iterator[Loading | Document]:
    # Paths are loaded together, so that `*.tex` is one project as its folder would be.
    files = unseen((file for path in given.paths for file in on_disk(path)), seen)
    yield from loader.load(list(files), on_progress)
    if given.urls:
        from leitong.reading.websites.crawling import Crawler  # Few runs need an HTTP client.

        urls = []
        for url in given.urls:
            if url.key not in seen:
                seen.add(url.key)
                urls.append(url)
        yield from Crawler(loader, given.crawl).load(urls, on_progress)
    yield from in_memory(given.data, loader.fields, numbers)


def in_memory(data: Any, fields: Fields, numbers: Iterator[int]) -> Iterator[Loading | Document]:
    """Load the data that was given in memory. An item that has no id takes the next number."""
    if data is None:
        return
    memory = InMemory.of(data, fields)
    if memory.texts is None:
        for _, id_, outcome in records_in(memory.rows(BLOCK_BYTES), fields):
            number = str(next(numbers))
            yield Loading(_origin(id_ or number), outcome)
        return
    for text, id_ in zip(memory.texts, memory.ids or map(str, numbers), strict=False):
        if text is None:
            yield Loading(_origin(id_), Message("unread.no_text"))
        else:
            yield Document(id_, text.removeprefix("\ufeff"), _origin(id_))


def _origin(id_: str) -> Origin:
    return Origin(tuple(id_.split("/")), id_.count("/") + 1)


def unseen(files: Iterable[File], seen: set[str | None]) -> Iterator[File]:
    for file in files:
        if file.real_path is None or file.real_path not in seen:
            seen.add(file.real_path)
            yield file
