"""Decontamination drops the rows that contain an item of `against`, such as a test question."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from leitong.deduplication.budget import Budget
from leitong.deduplication.comparing import Parts
from leitong.deduplication.corpus import ROW_COST, Corpus
from leitong.deduplication.row_states import EDGE, RowStates, edges_of
from leitong.deduplication.workspace import Task, Workspace
from leitong.index import columns
from leitong.index.join import CandidateIndex, Keys
from leitong.methods.bags import Bags
from leitong.methods.jaccard import every_feature
from leitong.methods.scores import intersect
from leitong.runtime.arrays import F64, I32, I64, U8, U64, Array, blocks, bounds_of
from leitong.runtime.kernels import kernel
from leitong.runtime.settings import Settings
from leitong.text.features import shingles_of
from leitong.text.texts import Texts
from leitong.text.tokenizer import Tokens

BITS_PER_KEY = 64  # This gives about one false positive in a hundred.


class BloomFilter:
    def __init__(self, keys: U64) -> None:
        bits = max((BITS_PER_KEY * len(keys)).bit_length(), 3)
        self._shift, self._table = np.uint64(64 - bits), np.zeros(1 << (bits - 3), np.uint8)
        places = keys >> self._shift
        np.bitwise_or.at(self._table, places >> 3, (1 << (places & 7)).astype(np.uint8))

    def filtered(self, keys: U64, bounds: I64) -> tuple[U64, I64]:
        """Return the rows of keys, without the keys that are surely not in the set."""
        kept, kept_bounds = np.empty(len(keys), np.uint64), np.zeros_like(bounds)
        _keep(self._table, self._shift, keys, bounds, kept, kept_bounds)
        return kept[: kept_bounds[-1]], kept_bounds


@kernel
def _keep(table: U8, shift: np.uint64, keys: U64, bounds: I64, kept: U64, kept_bounds: I64) -> None:
    count = 0
    for row in range(len(bounds) - 1):
        for key in keys[bounds[row] : bounds[row + 1]]:
            place, kept[np.uint64(count)] = key >> shift, key
            count += table[place >> np.uint64(3)] >> (place & np.uint64(7)) & np.uint64(1) > 0
        kept_bounds[row + 1] = count


def _shingles(rows: Texts, settings: Settings) -> Tokens:
    """Shingle even the short rows, since an item may stand anywhere in a row."""
    return shingles_of(Parts.of(rows).joined(), replace(settings, short_text=0))


class ItemIndex:
    """This inverted index holds every shingle of some items, so no contained item is missed."""

    def __init__(self, rows: I32, bags: Bags, settings: Settings) -> None:
        self._rows, self._bags, self._settings = rows, bags, settings
        self._postings = CandidateIndex(every_feature(bags, settings.min_similarity))
        self._filter = BloomFilter(bags.terms)

    def first_in(self, texts: Texts) -> tuple[I32, I32, F64]:
        """Return the texts that contain an item, the earliest such item, and its containment."""
        ids, bounds = _shingles(texts, self._settings)
        bags = Bags.of(Tokens(*self._filter.filtered(ids, bounds)))

        def verify(a: I32, b: I32) -> Array:
            shares = intersect(bags, a, self._bags, b).mirrored.containment
            found = np.sort(edges_of(a, b, shares)[shares >= self._settings.min_similarity])
            return np.asarray(found[np.diff(found["position"], prepend=-1) > 0])

        queries = Keys.counted(bags.terms, bags.bounds, np.full(bags.rows, np.inf))
        found = np.concatenate(self._postings.join(queries, verify))
        return found["position"], self._rows[found["earlier"]], found["score"]


@dataclass(frozen=True)
class Decontaminator:
    corpus: Corpus
    row_states: RowStates
    settings: Settings
    budget: Budget

    def drop_rows(self, workspace: Workspace) -> None:
        own = np.flatnonzero(self.corpus.part_bounds[:-1] >= self.corpus.first_own).tolist()
        found = workspace.run("contain", "Seeking the items", self.search, own)

        def drop(_: Path) -> None:
            for task in found:
                for batch in range(task.result, 0, -1):  # The earliest item comes last, and wins.
                    self.row_states.drop_contaminated(columns.read(task.folder / str(batch), EDGE))

        workspace.once("decontaminate", drop)

    def search(self, task: Task, part: int) -> int:
        """Write a file of edges for each batch of items, and return the number of files."""
        batches = 0
        for batches, items in enumerate(self._items(), 1):
            (path := task.folder / str(batches)).touch()
            for rows, texts in self.corpus.part_blocks(part, self.budget.block):
                which, item, shares = items.first_in(texts)
                columns.append(path, edges_of(self.row_states.positions(rows[which]), item, shares))
        return batches

    def _items(self) -> Iterator[ItemIndex]:
        """Index the items in batches, each as large as memory allows."""
        for window in columns.windows(self.corpus.first_own):
            numbers = np.arange(window.start, window.stop)
            sizes = self.corpus.window(window)["size"]
            for batch in blocks(bounds_of(sizes + ROW_COST), 4 * self.budget.values):
                if read := list(self.corpus.blocks(numbers[batch], self.budget.block)):
                    bags = Bags.join([Bags.of(_shingles(t, self.settings)) for _, t in read])
                    yield ItemIndex(np.concatenate([rows for rows, _ in read]), bags, self.settings)
