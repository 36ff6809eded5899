"""A library as `against`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from leitong.deduplication.budget import Budget
from leitong.deduplication.inputs import parts_of
from leitong.deduplication.sources import Extent, Reading, RowSource
from leitong.library.catalogue import Catalogue
from leitong.library.keys import BANDING, SHINGLES
from leitong.library.reader import LibraryReader
from leitong.methods.bands import TARGET_RECALL
from leitong.reading.records.fields import Fields
from leitong.reading.records.rows import Rows
from leitong.runtime.arrays import blocks, bounds_of
from leitong.runtime.errors import LeitongError
from leitong.runtime.progress import no_progress
from leitong.runtime.settings import Settings
from leitong.runtime.threads import lazy_map
from leitong.text.texts import Texts


@dataclass(frozen=True)
class StoredTexts(RowSource):
    """Some of a library's documents."""

    folder: Path
    numbers: list[int]
    sizes: list[int]
    total: int

    @classmethod
    def of(
        cls, folder: Path, own: Sequence[RowSource] | None, fields: Fields, budget: Budget
    ) -> "StoredTexts":
        """Given the `own` sources, only the documents that share a band with one of their rows."""
        with LibraryReader.opened(folder) as reader:
            sizes = reader.catalogue.sizes()
            size, numbers = sum(sizes.values()), sorted(sizes)
            if own is not None and sum(source.size for source in own) < size:
                reading = Reading(fields, budget.block, no_progress)
                pieces = (piece for part in parts_of(own, range(len(own))) for piece in part)
                texts = (
                    rows.texts for n, extent in pieces for rows in own[n].read(extent, reading)
                )
                near = set[int]().union(*lazy_map(reader.sharing_a_band, texts, budget.threads))
                numbers = sorted(near & sizes.keys())
        folder = folder.resolve()
        return cls(folder.name, size, folder, numbers, [sizes[n] for n in numbers], len(sizes))

    @property
    def unread(self) -> int:
        return self.total - len(self.numbers)

    def extents(self, size: int) -> list[Extent]:
        bounds = bounds_of(self.sizes)
        return [Extent(r.start, r.stop, sum(self.sizes[r])) for r in blocks(bounds, size)]

    def read(self, extent: Extent, reading: Reading) -> Iterator[Rows]:
        some = slice(extent.start, extent.stop)
        numbers = self.numbers[some]
        with Catalogue.opened(self.folder) as catalogue:
            for block in blocks(bounds_of(self.sizes[some]), reading.block // 2):
                if len(documents := list(catalogue.documents(numbers[block]))) < len(
                    numbers[block]
                ):
                    raise LeitongError(f"{self.name} changed during the run; run it again")
                texts, ids = (
                    Texts.utf8(d.text for d in documents),
                    Texts.utf8(d.id for d in documents),
                )
                yield Rows(texts, ids, np.zeros(len(documents), np.uint8))

    def label(self, row: int, id_: str) -> tuple[str, str, int]:
        return id_, self.name, self.numbers[row]


def bands_suffice(method: str, settings: Settings, containment: bool) -> bool:
    """Whether a library's stored bands propose all that this job would drop."""
    is_alike = (settings.unit, settings.shingle_size) == (SHINGLES.unit, SHINGLES.shingle_size)
    is_likely = BANDING.probability(settings.min_similarity) >= TARGET_RECALL
    return method != "cosine" and not containment and is_alike and is_likely
