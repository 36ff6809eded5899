"""Record whether each row is kept, pending or dropped, and which row a dropped one duplicates.

Deciding that is the one step that must take the rows in order. A row's "position" is its place in
the keep order, which equals its number unless `--keep` says otherwise.
"""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from leitong.deduplication.corpus import Corpus
from leitong.index import columns
from leitong.runtime.arrays import F64, I32, U8, Array
from leitong.runtime.kernels import kernel

KEPT, PENDING, DROPPED, CONTAMINATED = range(4)
NO_KEEPER = -1
DUPLICATE_OF = np.dtype([("keeper", np.int32), ("score", np.float64)])
EDGE = np.dtype([("position", np.int32), ("earlier", np.int32), ("score", np.float64)])
"""An edge is a verified pair. A last edge to `MORE` says that its row has candidates left."""
MORE = -1


@dataclass(frozen=True)
class RowStates:
    """The states lie in files that only the driver writes. Repeating a step changes nothing."""

    folder: Path
    is_reordered: bool

    @staticmethod
    def create(folder: Path, corpus: Corpus, is_reordered: bool) -> None:
        columns.fill(folder / "states", corpus.rows, np.uint8(KEPT))
        columns.fill(folder / "duplicate_of", corpus.rows, np.array((NO_KEEPER, 0), DUPLICATE_OF))
        if is_reordered:
            _write_order(folder, corpus)

    def positions(self, rows: Array) -> I32:
        return self._looked_up("positions", rows)

    def rows(self, positions: Array) -> I32:
        return self._looked_up("rows", positions)

    def states(self, positions: Array) -> U8:
        return np.asarray(columns.mapped(self.folder / "states", np.uint8)[positions])

    def duplicate_of(self, rows: slice) -> Array:
        """Return the row that each row duplicates, or `NO_KEEPER`, with the pair's score."""
        return columns.read(self.folder / "duplicate_of", DUPLICATE_OF, rows)

    def drop_contaminated(self, edges: Array) -> None:
        states = columns.mapped(self.folder / "states", np.uint8, "r+")
        states[edges["position"]] = CONTAMINATED
        self._record(edges)

    def begin_round(self, rows: int) -> None:
        """Mark pending rows as kept. One that gets no edge in this round has no candidates left."""
        for window in columns.windows(rows):
            states = columns.mapped(self.folder / "states", np.uint8, "r+")[window]
            states[states == PENDING] = KEPT

    def decide(self, edges: Array) -> int:
        """Apply the next edges, in order. Return how many of their rows are still pending."""
        states = columns.mapped(self.folder / "states", np.uint8, "r+")
        drops = np.zeros(len(edges), np.bool_)
        pending = _decide(edges["position"].copy(), edges["earlier"].copy(), states, drops)
        self._record(edges[drops])
        return pending

    def _record(self, edges: Array) -> None:
        duplicate_of = columns.mapped(self.folder / "duplicate_of", DUPLICATE_OF, "r+")
        rows = self.rows(edges["position"])
        duplicate_of["keeper"][rows] = self.rows(edges["earlier"])
        duplicate_of["score"][rows] = edges["score"]

    def _looked_up(self, name: str, numbers: Array) -> I32:
        if not self.is_reordered:
            return numbers
        return np.asarray(columns.mapped(self.folder / name, np.int32)[numbers])


def edges_of(positions: Array, earlier: Array, scores: F64) -> Array:
    edges = np.empty(len(positions), EDGE)
    edges["position"], edges["earlier"], edges["score"] = positions, earlier, scores
    return edges


def _write_order(folder: Path, corpus: Corpus) -> None:
    """Write the keep order: the rows of `against` first, and then the others by rank.

    The sort keys are complex numbers, which NumPy sorts in place by their two parts.
    """
    (folder / "order").touch()
    for part, (first, last) in zip(corpus.parts, pairwise(corpus.part_bounds), strict=True):
        for window in columns.windows(last - first):
            ranks = np.nan_to_num(columns.read(part / "ranks", np.float64, window), nan=-np.inf)
            keys = 1j * (first + np.arange(window.start, window.stop))
            keys.real = -ranks if first >= corpus.first_own else -np.inf
            columns.append(folder / "order", keys)
    columns.mapped(folder / "order", np.complex128, "r+").sort()
    columns.fill(folder / "positions", corpus.rows, np.int32(0))
    for window in columns.windows(corpus.rows):
        rows = columns.read(folder / "order", np.complex128, window).imag.astype(np.int32)
        columns.append(folder / "rows", rows)
        positions = np.arange(window.start, window.stop)
        columns.mapped(folder / "positions", np.int32, "r+")[rows] = positions
    (folder / "order").unlink()


@kernel
def _decide(positions: I32, earlier: I32, states: U8, drops: Array) -> int:
    pending = 0
    for edge, position in enumerate(positions):
        if states[position] == CONTAMINATED:
            continue
        if edge == 0 or positions[edge - 1] != position:
            states[position] = KEPT
        if states[position] == KEPT:
            theirs = PENDING if earlier[edge] == MORE else states[earlier[edge]]
            if theirs == KEPT:
                states[position], drops[edge] = DROPPED, True
            elif theirs == PENDING:  # That row may yet be kept, and be the earliest match.
                states[position] = PENDING
                pending += 1
    return pending
