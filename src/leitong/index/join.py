"""Join rows on their shared keys through an inverted index, to find every method's candidates."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from leitong.index.inverted import InvertedIndex, find
from leitong.runtime.arrays import (
    F32,
    I32,
    I64,
    U64,
    Array,
    blocks,
    bounds_of,
    join,
    join_bounds,
    rows_of,
)
from leitong.runtime.kernels import kernel
from leitong.runtime.threads import thread_map

Result = TypeVar("Result")

BLOCK_CANDIDATES = 1 << 18  # Candidates come in blocks, so memory does not grow with their number.
ROUNDING = 1e-5  # Candidates are proposed in single precision.


class Keys(NamedTuple):
    """Each row has weighted keys, and a total weight that it needs.

    Two rows are candidates if they share a key, and the products of the weights of their shared
    keys add up to what either row needs.
    """

    keys: U64
    weights: F32
    bounds: I64
    needs: F32

    @classmethod
    def any_of(cls, keys: U64) -> "Keys":
        """Take a matrix with a row of keys for each row. One shared key makes a candidate."""
        count, width = keys.shape
        bounds, needs = np.arange(count + 1) * width, np.zeros(count, np.float32)
        return cls(keys.ravel(), np.ones(keys.size, np.float32), bounds, needs)

    @classmethod
    def counted(cls, keys: U64, bounds: I64, needs: Array) -> "Keys":
        """Give every key a weight of 1, so that `needs` counts the keys that must be shared."""
        return cls(keys, np.ones(len(keys), np.float32), bounds, needs.astype(np.float32))

    def extended(self, later: "Keys") -> "Keys":
        keys, weights, bounds, needs = zip(*[self, later], strict=True)
        return Keys(join(keys), join(weights), join_bounds(bounds), join(needs))


class CandidateIndex:
    def __init__(self, rows: Keys, min_entries: int = 1) -> None:
        """Leave out keys that under `min_entries` rows have. A value of 2 suits `join_itself`."""
        self._rows = rows
        self._index = InvertedIndex.build(rows.keys, min_entries)
        self._posted_rows = rows_of(rows.bounds)[self._index.entries]
        self._weights = rows.weights[self._index.entries]

    @property
    def join_cost(self) -> float:
        """Estimate how many postings `join_itself` visits."""
        return float(np.square(np.diff(self._index.bounds), dtype=np.float64).sum() / 2)

    def join_itself(self, work: Callable[[I32, I32], Result]) -> list[Result]:
        """Call `work(rows, later_rows)` on each block of candidate pairs, with `rows` in order."""
        index = self._index
        starts, ends = np.zeros((2, len(self._rows.keys)), np.int64)
        starts[index.entries] = np.arange(1, len(index.entries) + 1)
        ends[index.entries] = np.repeat(index.bounds[1:], np.diff(index.bounds))
        return self._join(self._rows, starts, ends, work)

    def join(self, queries: Keys, work: Callable[[I32, I32], Result]) -> list[Result]:
        """Call `work(queries, rows)` on each block of candidate pairs, with `queries` in order."""
        found, bounds = find(self._index.keys, queries.keys), self._index.bounds
        return self._join(queries, bounds[np.maximum(found, 0)], bounds[found + 1], work)

    def _join(
        self, queries: Keys, starts: I64, ends: I64, work: Callable[[I32, I32], Result]
    ) -> list[Result]:
        visits = np.diff(bounds_of(ends - starts)[queries.bounds])
        room = bounds_of(np.minimum(visits, len(self._rows.needs)))

        def join_block(rows: slice) -> Result:
            found = np.empty((2, room[rows.stop] - room[rows.start] + 1), np.int32)
            postings = (self._posted_rows, self._weights, self._rows.needs)
            count = _collide(queries, rows.start, rows.stop, starts, ends, *postings, *found)
            return work(found[0, :count], found[1, :count])

        return thread_map(join_block, blocks(room, max(BLOCK_CANDIDATES, len(self._rows.needs))))


@kernel
def _collide(
    queries: Keys,
    first: int,
    last: int,
    starts: I64,
    ends: I64,
    posted_rows: I32,
    weights: F32,
    needs: F32,
    found_queries: I32,
    found_rows: I32,
) -> int:
    totals = np.zeros(len(needs), np.float64)
    count = 0
    for query in range(first, last):
        touched = count
        for key in range(queries.bounds[query], queries.bounds[query + 1]):
            weight = np.float64(queries.weights[key])
            for at in range(starts[key], ends[key]):
                row = np.uint32(posted_rows[np.uint64(at)])
                found_rows[np.uint64(touched)] = row
                touched += totals[row] == 0
                totals[row] += weight * weights[np.uint64(at)]
        for at in range(count, touched):
            row = found_rows[at]
            found_queries[count], found_rows[count] = query, row
            count += totals[row] >= min(queries.needs[query], needs[row])
            totals[row] = 0
    return count
