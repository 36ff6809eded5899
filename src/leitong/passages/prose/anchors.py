"""Look up one document's seeds in the inverted index, without frequent seeds making it quadratic.

A long seed in many documents is followed to `LISTED_SOURCES` of them: first those that share the
most with the document overall, then the next ones in the batch.
"""

from typing import NamedTuple

import numpy as np

from leitong.passages.prose.postings import MAX_LONG_REPEATS, NO_KEY, SeedIndex
from leitong.runtime.arrays import F32, I32, I64, U8
from leitong.runtime.kernels import allocating_step, kernel, step

LISTED_SOURCES = 10
# A frequent seed votes for this many documents. More is slower, and more exact.
MAX_VOTED_DOCUMENTS = 256


class Anchors(NamedTuple):
    """Anchors pair runs of one document's tokens, in order, with their places in the sources.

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
    limit, is_frequent = _room(index, keys)
    closest = _closest(index, document, keys) if is_frequent else np.empty(0, np.int64)
    bounds, found = np.zeros(len(keys) + 1, np.int64), np.empty((2, limit), np.int32)
    _follow(index, document, keys, closest, bounds, *found)
    runs = index.positions[seeds], index.lengths[seeds], index.weights[seeds]
    return Anchors(*runs, bounds, *found)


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
    """Return the most anchors there can be, and whether any seed is too frequent to follow."""
    limit, is_frequent = 0, False
    for key in keys:
        if key != NO_KEY:
            size = index.posting_bounds[key + 1] - index.posting_bounds[key]
            limit += min(size, LISTED_SOURCES * MAX_LONG_REPEATS) if index.is_long[key] else size
            is_frequent |= index.is_long[key] > 0 and size > LISTED_SOURCES
    return limit, is_frequent


@kernel
def _vote(index: SeedIndex, document: int, keys: I32, votes: F32) -> None:
    """Each long seed shares one vote among the documents that have it."""
    posted = index.posted_documents
    for key in keys:
        if key != NO_KEY and index.is_long[key]:
            low, high = index.posting_bounds[key], index.posting_bounds[key + 1]
            at = _first_from(posted, low, high, document)
            for _ in range(min(high - low, MAX_VOTED_DOCUMENTS)):
                votes[posted[at]] += 1 / (high - low)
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
    posted, positions = index.posted_documents, index.posted_positions
    count = 0
    for seed, key in enumerate(keys):
        low = index.posting_bounds[max(key, 0)]
        high = index.posting_bounds[key + 1]  # This equals `low` for `NO_KEY`.
        if high - low <= LISTED_SOURCES or not index.is_long[key]:
            for posting in range(low, high):
                taken, free = np.uint64(posting), np.uint64(count)
                sources[free], source_starts[free] = posted[taken], positions[taken]
                count += posted[taken] != document
        else:
            for other in _chosen(posted, low, high, document, closest):
                at = _first_from(posted, low, high, other)
                while at < high and posted[at] == other:
                    sources[count], source_starts[count] = other, positions[at]
                    count, at = count + 1, at + 1
        bounds[seed + 1] = count


@allocating_step
def _chosen(posted: I32, low: int, high: int, document: int, closest: I64) -> I64:
    """Choose the documents to which a frequent seed is followed."""
    chosen, count = np.zeros(LISTED_SOURCES, np.int64), 0
    for other in closest:
        at = _first_from(posted, low, high, other)
        if at < high and posted[at] == other:
            chosen[count] = other
            count += 1
    other, first = document, -1
    while count < LISTED_SOURCES:
        at = _first_from(posted, low, high, other + 1)
        other = posted[at if at < high else low]
        if other in (document, first):  # The search has gone round. A repeat has no posting.
            break
        first = other if first < 0 else first
        is_new = True
        for earlier in chosen[:count]:
            is_new &= earlier != other
        chosen[count] = other
        count += is_new
    return chosen[:count]
