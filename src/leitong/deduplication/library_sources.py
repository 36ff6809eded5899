"""Read a library's documents as rows."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from leitong.deduplication.budget import Budget
from leitong.deduplication.inputs import parts_of
from leitong.deduplication.sources import RowSource, Verdicts, kept_path
from leitong.deduplication.workspace import Task
from leitong.library.catalogue import Catalogue
from leitong.library.keys import BANDING, SHINGLES
from leitong.library.reader import LibraryReader
from leitong.methods.bands import TARGET_RECALL
from leitong.methods.base import Method
from leitong.reading.records.rows import Rows
from leitong.reading.records.tables import Extent, extents_of
from leitong.runtime.arrays import blocks, bounds_of
from leitong.runtime.errors import LeitongError
from leitong.runtime.progress import ProgressCallback, no_progress
from leitong.runtime.threads import lazy_map
from leitong.text.texts import Texts


@dataclass(frozen=True)
class LibrarySource(RowSource):
    """This source holds some or all of a library's documents."""

    folder: Path
    numbers: list[int]
    sizes: list[int]
    total: int

    @classmethod
    def of(cls, folder: Path, own: Sequence[RowSource] | None, budget: Budget) -> "LibrarySource":
        """Take all documents or, given `own`, only those that share a band with one of its rows."""
        with LibraryReader.opened(folder) as reader:
            sizes = reader.catalogue.sizes()
            size, numbers = sum(sizes.values()), sorted(sizes)
            if own is not None and sum(source.size for source in own) < size:
                pieces = (piece for part in parts_of(own, range(len(own))) for piece in part)
                texts = (
                    rows.texts
                    for n, extent in pieces
                    for rows in own[n].read(extent, budget.block, no_progress)
                )
                near = set[int]().union(*lazy_map(reader.sharing_a_band, texts, budget.threads))
                numbers = sorted(near & sizes.keys())
        folder = folder.resolve()
        return cls(folder.name, size, folder, numbers, [sizes[n] for n in numbers], len(sizes))

    @property
    def unread(self) -> int:
        return self.total - len(self.numbers)

    def extents(self, size: int) -> list[Extent]:
        return extents_of(bounds_of(self.sizes), size)

    def read(self, extent: Extent, block: int, on_progress: ProgressCallback) -> Iterator[Rows]:
        some = slice(extent.start, extent.stop)
        numbers = self.numbers[some]
        with Catalogue.opened(self.folder) as catalogue:
            for run in blocks(bounds_of(self.sizes[some]), block // 2):
                if len(documents := list(catalogue.documents(numbers[run]))) < len(numbers[run]):
                    raise LeitongError(f"{self.name} changed during the run; run it again")
                texts = Texts.utf8(d.text for d in documents)
                ids = Texts.utf8(d.id for d in documents)
                yield Rows(texts, ids, np.zeros(len(documents), np.uint8))

    def label(self, row: int, id_: str) -> tuple[str, str, int]:
        return id_, self.name, self.numbers[row]

    def write_kept(self, task: Task, verdicts: Verdicts) -> None:
        """Write the kept documents as lines of JSON."""
        kept = compress(self.numbers, (flag for flags, _ in verdicts for flag in flags))
        with (
            Catalogue.opened(self.folder) as catalogue,
            kept_path(task.folder, f"{self.name}.jsonl").open("wb") as file,
        ):
            for d in catalogue.documents(kept):
                record = {"id": d.id, "text": d.text, "author": d.author, "year": d.year}
                line = json.dumps(record, ensure_ascii=False)
                file.write(line.encode(errors="backslashreplace") + b"\n")


def bands_suffice(method: Method) -> bool:
    """Say whether a library's stored bands propose all that this method would drop."""
    chosen = method.settings
    is_alike = (chosen.unit, chosen.shingle_size) == (SHINGLES.unit, SHINGLES.shingle_size)
    is_comparable = is_alike and not method.uses_idf
    return is_comparable and BANDING.probability(method.min_jaccard) >= TARGET_RECALL
