"""Changing a library: new key files first, then one commit, and then the old files go."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

import numpy as np

from leitong.library.catalogue import Catalogue, ExactCopy, NewDocument, digest_of, explained
from leitong.library.keys import Keyed
from leitong.library.merging import MAX_THREADS, due_for_merging, merge, write_segment
from leitong.library.segment import KEY_FOLDER, Layout, Segment, fault_of
from leitong.reading.files import LIBRARY_CATALOGUE, is_vacant
from leitong.reading.ids import printable
from leitong.results.library import AddedDocument
from leitong.runtime.errors import JobError, is_full_disk
from leitong.runtime.threads import lazy_map, thread_count
from leitong.text.document import Document

WAIT_SECONDS = 600
COMMIT_CHARACTERS, DOCUMENT_COST = 1 << 23, 400  # A commit holds up readers for a moment.
MAX_SEGMENTS = 120  # A reader keeps each one open.
IDF_SAMPLE = 2  # The largest segments stand for all.

TAG = r" \([0-9a-f]{4,}\)$"

log = logging.getLogger("leitong")


def ensure_usable(folder: Path) -> None:
    """Never begin a library among someone's own files."""
    if folder.is_file() or not ((folder / LIBRARY_CATALOGUE).exists() or is_vacant(folder)):
        raise JobError("error.not_a_library", folder=folder)


@contextmanager
def writing(folder: Path, create: bool = False) -> Iterator["LibraryWriter"]:
    if create:
        ensure_usable(folder)
        with explained(folder):
            folder.mkdir(parents=True, exist_ok=True)
    if not create or (folder / LIBRARY_CATALOGUE).exists():
        with Catalogue.opened(folder):  # What is no library of ours gets no lock file.
            pass
    with explained(folder), _locked(folder):
        if not (folder / LIBRARY_CATALOGUE).exists():
            Catalogue.create(folder)
        with Catalogue.opened(folder) as catalogue:
            writer = LibraryWriter(catalogue)
            try:
                writer.sweep()
                yield writer
            finally:
                writer.sweep()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout  # It brings asyncio, which a reader need not wait for.

    lock = FileLock(folder / ".lock")
    try:
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.info("Waiting for another run that is writing to the library.")
            lock.acquire(timeout=WAIT_SECONDS)
    except Timeout as error:
        raise JobError("error.library_busy", folder=folder) from error
    except PermissionError as error:
        raise JobError("error.library_read_only", folder=folder) from error
    try:
        yield
    finally:
        lock.release()


class LibraryWriter:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, self._folder = catalogue, catalogue.folder

    def add(
        self, documents: Iterable[Document], earlier: Callable[[Document], list[ExactCopy]]
    ) -> tuple[list[AddedDocument], list[AddedDocument]]:
        """Returns those that are new, and those of which `earlier` finds a filing."""
        self.catalogue.upgrade()
        self.refresh()
        added, known = list[AddedDocument](), list[AddedDocument]()
        for entries, keyed in _keyed(self._entries(documents, earlier, known)):
            self.catalogue.insert(entries, self._written(keyed, self.catalogue.layouts()))
            added += [AddedDocument(entry.document.id, entry.given_id) for entry in entries]
            if len(self.catalogue.layouts()) >= MAX_SEGMENTS:
                self._tidy()
        self._tidy()
        return added, known

    def remove(self, numbers: Sequence[int]) -> None:
        """Their keys go too, since keys could be guessed back into words."""
        unsound = self._unsound()
        holding = [
            layout
            for layout in self.catalogue.layouts()
            if layout not in unsound and np.isin(self._open(layout).roster["number"], numbers).any()
        ]
        self._rewrite(holding, unsound, numbers)

    def refresh(self) -> None:
        if unsound := self._unsound():
            self.rebuild(unsound)

    def rebuild(self, unsound: Sequence[Layout]) -> None:
        self._rewrite([], unsound, [])
        self._tidy()

    def sweep(self) -> None:
        """Delete the key files that are not in use. Windows keeps one that a reader has open."""
        used = {layout.path(self._folder) for layout in self.catalogue.layouts()}
        for path in set((self._folder / KEY_FOLDER).glob("*.keys")) - used:
            with suppress(PermissionError):
                path.unlink()

    def _entries(
        self,
        documents: Iterable[Document],
        earlier: Callable[[Document], list[ExactCopy]],
        known: list[AddedDocument],
    ) -> Iterator[NewDocument]:
        numbers, ids = count(self.catalogue.next_number()), set[str]()
        for document in documents:
            # Two files of one batch are two copies, even under one name.
            if copy := next((copy for copy in earlier(document) if copy.id not in ids), None):
                self.catalogue.describe(copy.number, document.author, document.year)
                known.append(AddedDocument(copy.id, document.id))
                ids.add(copy.id)
                continue
            digest = digest_of(document.text)
            id_ = next(
                id_
                for id_ in _ids_for(document, digest)
                if id_ not in ids and self.catalogue.number_of(id_) is None
            )
            ids.add(id_)
            yield NewDocument(next(numbers), document.id, digest, replace(document, id=id_))

    def _tidy(self) -> None:
        """Merging only makes reading faster, so it can wait for room on the disk."""
        try:
            if due := due_for_merging(self.catalogue.layouts()):
                self._rewrite(due, [], [])
        except OSError as error:
            if not is_full_disk(error):
                raise
        self.sweep()

    def _rewrite(
        self, merged: Sequence[Layout], unsound: Sequence[Layout], removed: Sequence[int]
    ) -> None:
        """Merge some key files, and make others anew from the catalogue, in one commit."""
        # Damage must not pass into a file with a new checksum.
        unsound = [*unsound, *(one for one in merged if not self._open(one).is_intact())]
        merged = [layout for layout in merged if layout not in unsound]
        others = [one for one in self.catalogue.layouts() if one not in (*merged, *unsound)]
        new = []
        if merged:
            new += merge(self._folder, list(map(self._open, merged)), removed, self._sample(others))
        rosters = (self._open(layout).roster["number"] for layout in [*others, *new])
        if unsound or not (merged or removed):
            log.warning("Making key files again from the catalogue: they are damaged or outdated.")
            numbers = np.setdiff1d(self.catalogue.numbers(), np.concatenate([removed, *rosters]))
            stored = ((n, self.catalogue.document(n)) for n in numbers.tolist())
            entries = (
                NewDocument(n, document.id, b"", document) for n, document in stored if document
            )
            new += [self._written(keyed, others) for _, keyed in _keyed(entries)]
        with self.catalogue.transaction():
            self.catalogue.delete(removed)
            self.catalogue.exchange([*merged, *unsound], new)

    def _written(self, keyed: Keyed, others: Sequence[Layout]) -> Layout:
        sample = self._sample(others)
        return write_segment(self._folder, [keyed.seeds], [keyed.terms], keyed.roster, sample)

    def _unsound(self) -> list[Layout]:
        return [layout for layout in self.catalogue.layouts() if fault_of(self._folder, layout)]

    def _sample(self, layouts: Sequence[Layout]) -> list[Segment]:
        return list(map(self._open, layouts[:IDF_SAMPLE]))

    def _open(self, layout: Layout) -> Segment:
        return Segment(self._folder, layout)


def _ids_for(document: Document, digest: bytes) -> Iterator[str]:
    """Its own, then with the folder above, and then with a tag from its digest."""
    parts, below_root, _ = document.origin
    longer = (
        [printable(f"{parts[-below_root - 1]}/{document.id}")]
        if len(parts) > below_root + 1
        else []
    )
    tag = int.from_bytes(digest_of(digest.hex() + "/".join(parts))[:2])
    return chain([document.id], longer, (f"{document.id} ({n:04x})" for n in count(tag)))


def was_given_as(stored_id: str, name: str) -> bool:
    """Whether one path ends in the other, but for what `_ids_for` may have put after the id."""
    shorter, longer = sorted(("/" + re.sub(TAG, "", stored_id), f"/{name}"), key=len)
    return longer.endswith(shorter)


def _keyed(entries: Iterable[NewDocument]) -> Iterator[tuple[list[NewDocument], Keyed]]:
    def batches() -> Iterator[list[NewDocument]]:
        batch, size = [], 0
        for entry in entries:
            batch.append(entry)
            if (size := size + len(entry.document.text) + DOCUMENT_COST) >= COMMIT_CHARACTERS:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def key(batch: list[NewDocument]) -> tuple[list[NewDocument], Keyed]:
        return batch, Keyed.of([e.number for e in batch], [e.document for e in batch])

    threads = min(thread_count(), MAX_THREADS)
    return lazy_map(key, batches(), threads, ahead=threads)
