"""A library as a reader finds it at one moment. A writer may go on meanwhile."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leitong.library.catalogue import Catalogue
from leitong.library.keys import band_keys
from leitong.library.segment import Segment, fault_of
from leitong.library.writer import writing
from leitong.runtime.arrays import I64, U64
from leitong.runtime.errors import LeitongError
from leitong.runtime.messages import Message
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
                raise LeitongError(Message("error.library_empty", folder=folder))
            yield cls(catalogue, segments)

    @property
    def size(self) -> int:
        return sum(segment.layout.documents for segment in self.segments)

    def documents(self) -> Iterator[Document]:
        return self.catalogue.documents(self.catalogue.numbers())

    def programs(self) -> dict[int, Document]:
        """By number. Any two programs share something, so no key could rule one out."""
        numbers = self.catalogue.numbers(only_code=True)
        if not numbers:
            raise LeitongError(Message("error.no_programs", folder=self.catalogue.folder))
        return {n: document for n in numbers if (document := self.catalogue.document(n))}

    def frequencies(self, terms: U64) -> I64:
        """How many documents have each of the terms."""
        return np.asarray(sum(segment.frequencies(terms) for segment in self.segments))

    def sharing_a_band(self, texts: Texts) -> set[int]:
        """The numbers of the documents that may be near-duplicates of any of the texts."""
        keys = np.sort(band_keys(texts), axis=None)
        return {
            number for segment in self.segments for number in segment.documents_with(keys).tolist()
        }


def _segments(catalogue: Catalogue) -> list[Segment] | None:
    """None if any must be made again. No writer can commit while they are being opened."""
    with catalogue.transaction():
        layouts = catalogue.layouts()
        if any(fault_of(catalogue.folder, layout) for layout in layouts):
            return None
        return [Segment(catalogue.folder, layout) for layout in layouts]
