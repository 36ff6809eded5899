"""Read a library as it is at one moment, and verify it. A writer may go on meanwhile."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leitong.library.catalogue import Catalogue
from leitong.library.keys import band_keys
from leitong.library.segment import Layout, Segment, fault_of
from leitong.library.writer import writing
from leitong.runtime.arrays import I64, U64
from leitong.runtime.errors import JobError, LeitongError
from leitong.text.document import Document
from leitong.text.texts import Texts


class LibraryReader(NamedTuple):
    catalogue: Catalogue
    segments: list[Segment]

    @classmethod
    @contextmanager
    def opened(cls, folder: Path) -> Iterator["LibraryReader"]:
        with Catalogue.opened(folder) as catalogue:
            while (segments := _segments(catalogue)) is None:
                with writing(folder) as writer:
                    writer.refresh()
            if not segments:  # An empty answer would look like a clean one.
                raise JobError("error.library_empty", folder=folder)
            yield cls(catalogue, segments)

    @property
    def size(self) -> int:
        return sum(segment.layout.documents for segment in self.segments)

    def documents(self) -> Iterator[Document]:
        return self.catalogue.documents(self.catalogue.numbers())

    def programs(self) -> dict[int, Document]:
        """Return every program by number. Any two share something, so no key rules one out."""
        numbers = self.catalogue.numbers(only_code=True)
        if not numbers:
            raise JobError("error.no_programs", folder=self.catalogue.folder)
        return {n: document for n in numbers if (document := self.catalogue.document(n))}

    def frequencies(self, terms: U64) -> I64:
        """Return the document frequency of each term."""
        return np.asarray(sum(segment.frequencies(terms) for segment in self.segments))

    def sharing_a_band(self, texts: Texts) -> set[int]:
        """Return the numbers of the documents that may be near-duplicates of any text."""
        keys = np.sort(band_keys(texts), axis=None)
        return {n for segment in self.segments for n in segment.documents_with(keys).tolist()}


def _segments(catalogue: Catalogue) -> list[Segment] | None:
    """Open the key files, or return None if any must be rebuilt. No writer commits meanwhile."""
    with catalogue.transaction():
        layouts = catalogue.layouts()
        if any(fault_of(catalogue.folder, layout) for layout in layouts):
            return None
        return [Segment(catalogue.folder, layout) for layout in layouts]


class Faults(NamedTuple):
    documents: int
    of_catalogue: list[str]
    of_keys: list[str]
    """A rebuild puts these faults right."""
    unsound: list[Layout]


def examine(catalogue: Catalogue) -> Faults:
    with catalogue.transaction():
        numbers, layouts = catalogue.numbers(), catalogue.layouts()
        faults = {layout: fault_of(catalogue.folder, layout) for layout in layouts}
        segments = [Segment(catalogue.folder, one) for one in layouts if not faults[one]]
    faults |= {segment.layout: "is damaged" for segment in segments if not segment.is_intact()}
    unsound = [layout for layout in layouts if faults[layout]]
    of_keys = [f"the key file {layout.name} {faults[layout]}" for layout in unsound]
    keyed = sorted(n for segment in segments for n in segment.roster["number"].tolist())
    if not unsound and keyed != numbers:
        unsound, of_keys = layouts, ["the key files do not hold the catalogue's documents"]

    of_catalogue = [f"the catalogue is damaged: {fault}" for fault in catalogue.faults()]
    for number in numbers:
        try:
            catalogue.document(number)
        except LeitongError as error:
            of_catalogue.append(str(error))
    return Faults(len(numbers), of_catalogue, of_keys, unsound)
