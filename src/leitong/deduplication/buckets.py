"""An LSH bucket holds the rows that share a key, and proposes candidate pairs among them.

Rows go by their positions in the keep order. A pair is packed into 64 bits: the later row's
position, the earlier row's, and a last bit that is 0 if the bucket has further candidates for the
later row. A round's "reach" limits how many candidates a bucket proposes for one row.
"""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leitong.deduplication.pair_filter import LIKELY, RULED_OUT, PairFilter, classify
from leitong.deduplication.row_states import PENDING
from leitong.index import columns
from leitong.runtime.arrays import I32, I64, U8, U64, Array, Bool, blocks, bounds_of, rows_of
from leitong.runtime.kernels import kernel

EARLIER_BITS = 32
MIN_OVERSIZED_ROWS, MAX_SAMPLES, SAMPLE_ROWS = 32, 4096, 6
Sample = tuple[int, list[int]]
"""A sample holds the size of an oversized bucket, and the positions of some of its rows."""
# The reach grows by this factor each round. More takes fewer rounds, and verifies more in vain.
REACH_GROWTH = 8
# In a bucket, a row is compared with at most this many pending rows, times the reach.
MAX_PENDING_PER_REACH = 64
# In a bucket, only the first so many pending rows, times the reach, may look past a pending one.
MAX_SPECULATIVE_PER_REACH = 4


class Buckets(NamedTuple):
    positions: I32
    """The positions ascend within each bucket."""
    bounds: I64

    @classmethod
    def load(cls, folder: Path, limit: int) -> Iterator["Buckets"]:
        """Yield the buckets that `save` wrote, about `limit` members at a time."""
        for number in count():
            if not (path := folder / f"positions-{number}").exists():
                return
            bounds = columns.read(folder / f"bounds-{number}", np.int64)
            for block in blocks(bounds, limit):
                first, last = bounds[block.start], bounds[block.stop]
                positions = columns.read(path, np.int32, slice(first, last))
                yield cls(positions, bounds[block.start : block.stop + 1] - first)

    def save(self, folder: Path, number: int) -> None:
        columns.append(folder / f"positions-{number}", self.positions)
        columns.append(folder / f"bounds-{number}", self.bounds)

    @property
    def sizes(self) -> I64:
        return np.diff(self.bounds)

    def in_order(self) -> "Buckets":
        packed = rows_of(self.bounds).astype(np.int64) << 32 | self.positions
        packed.sort()
        return Buckets(packed.astype(np.int32), self.bounds)

    def only(self, chosen: Bool) -> "Buckets":
        return Buckets(self.positions[np.repeat(chosen, self.sizes)], bounds_of(self.sizes[chosen]))

    def with_any_later(self, members: Bool) -> Bool:
        """Say which buckets have one of these members anywhere but in first place."""
        counts = bounds_of(members)
        seconds = np.minimum(self.bounds[:-1] + 1, self.bounds[1:])
        return np.asarray(counts[self.bounds[1:]] > counts[seconds])

    def where(self, members: Bool) -> "Buckets":
        return Buckets(self.positions[members], bounds_of(members)[self.bounds])

    def first_pairs(self, first_own: int) -> U64:
        """Pair each row from `first_own` on with the first row of each of its buckets."""
        starts = np.repeat(self.bounds[:-1], self.sizes)
        places = np.arange(len(self.positions)) - starts
        asks = (places > 0) & (self.positions >= first_own)
        later = self.positions[asks].astype(np.int64)
        earlier = self.positions[starts[asks]].astype(np.int64)
        pairs = later << EARLIER_BITS | earlier << 1 | (places[asks] == 1)
        return np.asarray(pairs).view(np.uint64)


class Members(NamedTuple):
    """These arrays describe each member of some buckets."""

    states: U8
    is_thin: Bool
    places: I64
    """Each member's sketch has this index in the pair filter."""


def later_pairs(
    buckets: Buckets,
    members: Members,
    is_oversized: Bool,
    pair_filter: PairFilter,
    reach: int,
    limit: int,
) -> Iterator[U64]:
    """Pair each pending row with up to `reach` earlier rows in each of its buckets.

    In an oversized bucket, one row of a pair must be thin (see `pair_filter`). The other rows meet
    in buckets of their own.
    """
    size, bucket = len(buckets.positions), rows_of(buckets.bounds)
    firsts, pending = buckets.bounds[bucket], bounds_of(members.states == PENDING)
    waits = pending[:-1] - pending[firsts] > MAX_SPECULATIVE_PER_REACH * reach
    next_thin = np.r_[np.flatnonzero(members.is_thin), size][bounds_of(members.is_thin)]
    rules = (firsts, waits, is_oversized[bucket] & ~members.is_thin, next_thin)
    done = 0
    while done < size:
        pairs = np.empty(max(limit, min(reach, size)), np.uint64)
        done, found = _propose(buckets.positions, members, *rules, pair_filter, reach, done, pairs)
        yield pairs[:found].copy()


def due_pairs(pairs: U64) -> tuple[I32, I32, Bool]:
    """Unpack sorted pairs into later positions, earlier positions, and whether more remain.

    Once a bucket with further candidates has made its last proposal for a row, that row's other
    pairs are left for the next round, since the bucket may still hold an earlier match.
    """
    return _due(pairs.view(np.int64))


@kernel
def _due(pairs: I64) -> tuple[I32, I32, Array]:
    later, earlier = np.empty(len(pairs), np.int32), np.empty(len(pairs), np.int32)
    has_more, size = np.empty(len(pairs), np.bool_), 0
    for pair in pairs:
        position, other = pair >> EARLIER_BITS, (pair & 0xFFFFFFFF) >> 1
        if (
            size == 0
            or later[size - 1] != position
            or not (has_more[size - 1] or earlier[size - 1] == other)
        ):
            later[size], earlier[size], has_more[size] = position, other, pair & 1 == 0
            size += 1
    return later[:size], earlier[:size], has_more[:size]


@kernel
def _propose(
    positions: I32,
    members: Members,
    firsts: I64,
    waits: Bool,
    wants_thin: Bool,
    next_thin: I64,
    pair_filter: PairFilter,
    reach: int,
    start: int,
    pairs: U64,
) -> tuple[int, int]:
    states, places, found = members.states, members.places, 0
    guess = int(np.sqrt(reach))  # A pending row costs this much, as it will likely be dropped.
    for member in range(start, len(positions)):
        if states[member] != PENDING:
            continue
        if found + min(reach, member - firsts[member]) > len(pairs):
            return member, found
        other, left = next_thin[firsts[member]] if wants_thin[member] else firsts[member], reach
        patience = MAX_PENDING_PER_REACH * reach
        while other < member and left > 0:
            following = next_thin[other + 1] if wants_thin[member] else other + 1
            chance = classify(pair_filter, np.uint64(places[member]), np.uint64(places[other]))
            patience -= states[other] == PENDING
            if chance != RULED_OUT or patience < 0:
                if patience < 0:  # Most of the pending rows will be gone by the next round.
                    left = 0
                elif states[other] == PENDING:
                    left -= reach if waits[member] else guess
                else:  # After a kept row that is likely to match, further ones are of little use.
                    left -= REACH_GROWTH if chance == LIKELY else 1
                pair = np.int64(positions[member]) << EARLIER_BITS | np.int64(positions[other]) << 1
                pairs[found] = pair | (left > 0 or following >= member)
                found += 1
            other = following
    return len(positions), found


def samples_of(buckets: Buckets) -> list[Sample]:
    sizes = buckets.sizes
    oversized = np.flatnonzero(sizes >= MIN_OVERSIZED_ROWS)
    steps = sizes[oversized, None] * np.arange(SAMPLE_ROWS) // SAMPLE_ROWS
    members = buckets.positions[buckets.bounds[oversized, None] + steps]
    return list(zip(sizes[oversized].tolist(), members.tolist(), strict=True))


def largest(samples: list[Sample]) -> list[Sample]:
    return sorted(samples, reverse=True)[:MAX_SAMPLES]
