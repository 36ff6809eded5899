"""Change a library safely: write new key files, commit once, and then delete the old files."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

import numpy as np

from leitong.library.catalogue import Catalogue, ExactCopy, NewDocument, digest_of, explained
from leitong.library.keys import SegmentContent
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
    from filelock import FileLock, Timeout  # This import brings asyncio, which slows a reader.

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
        """Add documents. Return the new ones, and those of which `earlier` finds a copy."""
        self.catalogue.upgrade()
        self.refresh()
        added, known = list[AddedDocument](), list[AddedDocument]()
        for entries, content in _keyed(self._entries(documents, earlier, known)):
            self.catalogue.insert(entries, self._written(content, self.catalogue.layouts()))
            added += [AddedDocument(entry.document.id, entry.given_id) for entry in entries]
            if len(self.catalogue.layouts()) >= MAX_SEGMENTS:
                self._tidy()
        self._tidy()
        return added, known

    def remove(self, numbers: Sequence[int]) -> None:
        """Remove documents and their keys, since keys could be guessed back into words."""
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
        """Merge the key files that are due. That only speeds reading, so a full disk defers it."""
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
            entries = (NewDocument(n, one.id, b"", one) for n, one in stored if one)
            new += [self._written(content, others) for _, content in _keyed(entries)]
        with self.catalogue.transaction():
            self.catalogue.delete(removed)
            self.catalogue.exchange([*merged, *unsound], new)

    def _written(self, content: SegmentContent, others: Sequence[Layout]) -> Layout:
        sample = self._sample(others)
        return write_segment(self._folder, [content.seeds], [content.terms], content.roster, sample)

    def _unsound(self) -> list[Layout]:
        return [layout for layout in self.catalogue.layouts() if fault_of(self._folder, layout)]

    def _sample(self, layouts: Sequence[Layout]) -> list[Segment]:
        return list(map(self._open, layouts[:IDF_SAMPLE]))

    def _open(self, layout: Layout) -> Segment:
        return Segment(self._folder, layout)


def _ids_for(document: Document, digest: bytes) -> Iterator[str]:
    """Yield ids to try: the document's own, then with the folder above, then with a digest tag."""
    parts, below_root, _ = document.origin
    has_folder = len(parts) > below_root + 1
    longer = [printable(f"{parts[-below_root - 1]}/{document.id}")] if has_folder else []
    tag = int.from_bytes(digest_of(digest.hex() + "/".join(parts))[:2])
    return chain([document.id], longer, (f"{document.id} ({n:04x})" for n in count(tag)))


def was_given_as(stored_id: str, name: str) -> bool:
    """Say whether one path ends in the other, ignoring any tag that `_ids_for` added."""
    shorter, longer = sorted(("/" + re.sub(TAG, "", stored_id), f"/{name}"), key=len)
    return longer.endswith(shorter)


def _keyed(entries: Iterable[NewDocument]) -> Iterator[tuple[list[NewDocument], SegmentContent]]:
    def batches() -> Iterator[list[NewDocument]]:
        batch, size = [], 0
        for entry in entries:
            batch.append(entry)
            if (size := size + len(entry.document.text) + DOCUMENT_COST) >= COMMIT_CHARACTERS:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def key(batch: list[NewDocument]) -> tuple[list[NewDocument], SegmentContent]:
        return batch, SegmentContent.of([e.number for e in batch], [e.document for e in batch])

    threads = min(thread_count(), MAX_THREADS)
    return lazy_map(key, batches(), threads, ahead=threads)
