"""Looking up one document's seeds in all the others, at a cost that no crowd can make quadratic.

A long seed with many holders is followed to `LISTED_SOURCES` of them: first those that share the
most with the document overall, then the next ones in the batch.
"""

from typing import NamedTuple

import numpy as np

from leitong.arrays import F32, I32, I64, U8
from leitong.kernels import allocating_step, kernel, step
from leitong.seeds.postings import LONG_REPEATS, NO_KEY, SeedIndex

LISTED_SOURCES = 10
VOTING_HOLDERS = 256  # A crowded seed votes for this many holders. More is slower, and more exact.


class Anchors(NamedTuple):
    """Runs of one document's tokens, in order, and where each is also found.

    Run `r` is at `source_starts[bounds[r]:bounds[r + 1]]`.
    """

    starts: I32
    lengths: U8
    weights: F32
    bounds: I64
    sources: I32
    source_starts: I32


def find_anchors(index: SeedIndex, document: int) -> Anchors:
    seeds = slice(*index.bounds[document : document + 2])
    keys = index.keys[seeds]
    most, is_crowded = _room(index, keys)
    closest = _closest(index, document, keys) if is_crowded else np.empty(0, np.int64)
    bounds, found = np.zeros(len(keys) + 1, np.int64), np.empty((2, most), np.int32)
    _follow(index, document, keys, closest, bounds, *found)
    return Anchors(
        index.positions[seeds], index.lengths[seeds], index.weights[seeds], bounds, *found
    )


def _closest(index: SeedIndex, document: int, keys: I32) -> I64:
    votes = np.zeros(len(index.bounds) - 1, np.float32)
    _vote(index, document, keys, votes)
    voted = (votes > 0).nonzero()[0]
    return voted[np.argsort(-votes[voted], kind="stable")[:LISTED_SOURCES]]


@step
def _first_from(documents: I32, low: int, high: int, document: int) -> int:
    while low < high:
        middle = (low + high) // 2
        if documents[middle] < document:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _room(index: SeedIndex, keys: I32) -> tuple[int, bool]:
    """The most anchors there can be, and whether any seed has too many holders to follow."""
    most, is_crowded = 0, False
    for key in keys:
        if key != NO_KEY:
            size = index.posting_bounds[key + 1] - index.posting_bounds[key]
            most += min(size, LISTED_SOURCES * LONG_REPEATS) if index.is_long[key] else size
            is_crowded |= index.is_long[key] > 0 and size > LISTED_SOURCES
    return most, is_crowded


@kernel
def _vote(index: SeedIndex, document: int, keys: I32, votes: F32) -> None:
    """Each long seed shares one vote among its holders."""
    holders = index.posted_documents
    for key in keys:
        if key != NO_KEY and index.is_long[key]:
            low, high = index.posting_bounds[key], index.posting_bounds[key + 1]
            at = _first_from(holders, low, high, document)
            for _ in range(min(high - low, VOTING_HOLDERS)):
                votes[holders[at]] += 1 / (high - low)
                at = at + 1 if at + 1 < high else low
    votes[document] = 0


@kernel
def _follow(
    index: SeedIndex,
    document: int,
    keys: I32,
    closest: I64,
    bounds: I64,
    sources: I32,
    source_starts: I32,
) -> None:
    holders, positions = index.posted_documents, index.posted_positions
    count = 0
    for seed, key in enumerate(keys):
        low = index.posting_bounds[max(key, 0)]
        high = index.posting_bounds[key + 1]  # Equal to `low` for `NO_KEY`.
        if high - low <= LISTED_SOURCES or not index.is_long[key]:
            for posting in range(low, high):
                taken, free = np.uint64(posting), np.uint64(count)
                sources[free], source_starts[free] = holders[taken], positions[taken]
                count += holders[taken] != document
        else:
            for other in _chosen(holders, low, high, document, closest):
                at = _first_from(holders, low, high, other)
                while at < high and holders[at] == other:
                    sources[count], source_starts[count] = other, positions[at]
                    count, at = count + 1, at + 1
        bounds[seed + 1] = count


@allocating_step
def _chosen(holders: I32, low: int, high: int, document: int, closest: I64) -> I64:
    """Which holders of a crowded seed to follow."""
    chosen, count = np.zeros(LISTED_SOURCES, np.int64), 0
    for other in closest:
        at = _first_from(holders, low, high, other)
        if at < high and holders[at] == other:
            chosen[count] = other
            count += 1
    other, first = document, -1
    while count < LISTED_SOURCES:
        at = _first_from(holders, low, high, other + 1)
        other = holders[at if at < high else low]
        if other in (document, first):  # It has gone round. A repeat is not among the holders.
            break
        first = other if first < 0 else first
        is_new = True
        for earlier in chosen[:count]:
            is_new &= earlier != other
        chosen[count] = other
        count += is_new
    return chosen[:count]
