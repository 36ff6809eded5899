"""Read a segment: one key file of the inverted index, which never changes once it is written.

docs/library.md describes its sections.
"""

import mmap
import zlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leitong.library.keys import PAYLOAD, ROSTER, scheme
from leitong.runtime.arrays import I64, U64, Array, bounds_of, ranges

KEY_FOLDER, VALUE = "keys", np.dtype("<u8")
# Pages that were touched count as memory, so those of a large file are given back as work goes on.
LARGE_FILE, KEYS_AT_A_TIME = 1 << 26, 192
CHECKED_AT_A_TIME, SMALL_FILE, SAMPLES = 1 << 24, 1 << 23, 32


class Layout(NamedTuple):
    """A layout is what the catalogue knows of a key file."""

    name: str
    scheme: str
    seeds: int
    terms: int
    vocabulary: int
    documents: int
    checksum: int

    @property
    def values(self) -> int:
        return self.seeds + self.terms + self.vocabulary

    def path(self, library: Path) -> Path:
        return library / KEY_FOLDER / Path(self.name).name


class Postings(NamedTuple):
    values: U64
    release: Callable[[], None]

    def places(self, keys: U64) -> tuple[I64, I64]:
        """Return where each key's values begin, and how many it has. Sorted keys are quickest."""
        starts, stops = np.empty((2, len(keys)), np.int64)
        for first in range(0, len(keys), KEYS_AT_A_TIME):
            some = slice(first, first + KEYS_AT_A_TIME)
            starts[some] = self.values.searchsorted(keys[some] & ~PAYLOAD)
            stops[some] = self.values.searchsorted(keys[some] | PAYLOAD, "right")
            self.release()
        return starts, stops - starts


class Segment:
    """A segment maps a key file into memory, and stays readable after a writer replaces it."""

    def __init__(self, library: Path, layout: Layout) -> None:
        self.layout = layout
        with layout.path(library).open("rb") as file:
            self._mapping = mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

        def release() -> None:
            if len(mapping) > LARGE_FILE and hasattr(mmap, "MADV_DONTNEED"):
                mapping.madvise(mmap.MADV_DONTNEED)

        values = np.frombuffer(mapping, VALUE, layout.values)
        section_ends = [layout.seeds, layout.seeds + layout.terms]
        seeds, terms, self.vocabulary = np.split(values, section_ends)
        self.seeds, self.terms = Postings(seeds, release), Postings(terms, release)
        self.roster: Array = np.frombuffer(mapping, ROSTER, offset=values.nbytes)

    @cached_property
    def stretch_bounds(self) -> I64:
        return bounds_of(self.roster["stretches"])

    def documents_with(self, keys: U64) -> I64:
        """Return the numbers of the documents with any of these keys among their seeds."""
        stretches = (self.seeds.values[ranges(*self.seeds.places(keys))] & PAYLOAD).view(np.int64)
        owners = self.stretch_bounds[1:-1].searchsorted(stretches, "right")
        return np.unique(self.roster["number"][owners])

    def frequencies(self, terms: U64) -> I64:
        """Return the document frequency of each term."""
        if not len(self.vocabulary):
            return np.zeros(len(terms), np.int64)
        found = self.vocabulary.take(self.vocabulary.searchsorted(terms & ~PAYLOAD), mode="clip")
        return np.where(found ^ terms <= PAYLOAD, found & PAYLOAD, 0).astype(np.int64)

    def is_intact(self) -> bool:
        checksum = 0
        for start in range(0, len(self._mapping), CHECKED_AT_A_TIME):
            checksum = zlib.crc32(self._mapping[start : start + CHECKED_AT_A_TIME], checksum)
            self.seeds.release()
        return checksum == self.layout.checksum


def fault_of(library: Path, layout: Layout) -> str | None:
    """Say what is wrong with a key file, as far as a few milliseconds can tell.

    A broken-off copy leaves a file short or blank.
    """
    if not (path := layout.path(library)).is_file():
        return "is missing"
    size = path.stat().st_size
    if size != VALUE.itemsize * layout.values + ROSTER.itemsize * layout.documents:
        return "has the wrong size"
    if layout.scheme != scheme():
        return "was made with other hashes or word lists"
    segment = Segment(library, layout)
    if size <= SMALL_FILE:
        is_sound = segment.is_intact()
    else:
        sections = segment.seeds.values, segment.terms.values
        samples = (values[:: len(values) // SAMPLES + 1] for values in sections)
        is_sound = all((s[1:] >= s[:-1]).all() and s.all() for s in samples)
    return None if is_sound and segment.roster["number"].all() else "is damaged"
