"""Looking up one document's seeds in all the others, at a cost that no crowd can make quadratic.

A seed with many holders is followed to `LISTED_SOURCES` of them: first those that share the most
with the document overall, then the next ones in the batch. The latter link all holders of a
passage in a ring, through which it is later gathered as one shared span.
"""

from typing import NamedTuple

import numpy as np

from leitong.arrays import F32, I32, I64, U8, U64
from leitong.kernels import kernel, step
from leitong.seeds.postings import SeedIndex

LISTED_SOURCES = 10
VOTING_HOLDERS = 256  # A crowded seed votes for this many holders. More is slower, and more exact.

# An anchor sorts as one integer: source position, position, length, weight.
WEIGHT_BITS, LENGTH_BITS, POSITION_BITS = 6, 4, 23
LENGTH_SHIFT = WEIGHT_BITS
POSITION_SHIFT = LENGTH_SHIFT + LENGTH_BITS
SOURCE_SHIFT = POSITION_SHIFT + POSITION_BITS
MOST_TOKENS = 1 << POSITION_BITS
WEIGHT_STEPS = 64


class Anchors(NamedTuple):
    """Equal runs of tokens in one document and its sources, in the order of the sources."""

    source_starts: I32
    starts: I32
    lengths: U8
    weights: F32
    """What each is worth, where 1 earns a closer look."""


def find_anchors(document: int, start: int, short: SeedIndex, long: SeedIndex) -> Anchors:
    """The anchors of the document whose tokens begin at `start`."""
    votes = np.zeros(len(long.bounds) - 1, np.float32)
    _vote(document, long, votes)
    voted = votes.nonzero()[0]
    closest = voted[np.argsort(-votes[voted], kind="stable")[:LISTED_SOURCES]]
    packed = np.concatenate(
        [
            _follow(document, start, short, closest[:0], len(votes) * short.repeats),
            _follow(document, start, long, closest, LISTED_SOURCES),
        ]
    )
    packed.sort()
    return Anchors(*_unpack(packed, start))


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
def _vote(document: int, index: SeedIndex, votes: F32) -> None:
    """Each seed shares one vote among its holders, so that what few share counts most."""
    holders = index.posted_documents
    for key in index.keys[index.bounds[document] : index.bounds[document + 1]]:
        low, high = index.posting_bounds[key], index.posting_bounds[key + 1]
        at = _first_from(holders, low, high, document)
        for _ in range(min(high - low, VOTING_HOLDERS)):
            votes[holders[at]] += 1 / (high - low)
            at = at + 1 if at + 1 < high else low
    votes[document] = 0


@kernel
def _follow(document: int, start: int, index: SeedIndex, closest: I64, quota: int) -> U64:
    """Packed anchors to `quota` holders of each seed, the closest first, and always one more."""
    holders = index.posted_documents
    seeds = range(index.bounds[document], index.bounds[document + 1])
    most = 0
    for seed in seeds:
        postings = (
            index.posting_bounds[index.keys[seed] + 1] - index.posting_bounds[index.keys[seed]]
        )
        most += min(postings, (quota + 1) * index.repeats) * (2 if len(closest) else 1)
    anchors, count = np.empty(most, np.uint64), 0
    for seed in seeds:
        low, high = (
            index.posting_bounds[index.keys[seed]],
            index.posting_bounds[index.keys[seed] + 1],
        )
        ours = np.uint64(
            (index.positions[seed] - start) << POSITION_SHIFT
            | index.lengths[seed] << LENGTH_SHIFT
            | min(int(index.weights[seed] * WEIGHT_STEPS + 0.5), (1 << WEIGHT_BITS) - 1)
        )
        at, found = low, 0
        if high - low > quota:
            for other in closest:
                at = _first_from(holders, low, high, other)
                found += at < high and holders[at] == other
                while at < high and holders[at] == other:
                    anchors[count] = np.uint64(index.posted_positions[at]) << SOURCE_SHIFT | ours
                    count, at = count + 1, at + 1
            at = _first_from(holders, low, high, document + 1)
        # A holder reached both ways gives equal anchors, which `_unpack` drops.
        wanted, previous = max(quota - found, 1), document
        for _ in range(high - low):
            at = at if at < high else low
            if holders[at] != document:
                wanted -= holders[at] != previous
                if wanted < 0:
                    break
                anchors[count] = np.uint64(index.posted_positions[at]) << SOURCE_SHIFT | ours
                count, previous = count + 1, holders[at]
            at += 1
    return anchors[:count]


@kernel
def _unpack(packed: U64, start: int) -> tuple[I32, I32, U8, F32]:
    source_starts, starts = np.zeros(len(packed), np.int32), np.zeros(len(packed), np.int32)
    lengths, weights = np.zeros(len(packed), np.uint8), np.zeros(len(packed), np.float32)
    count = 0
    for at, anchor in enumerate(packed):
        if at and anchor == packed[at - 1]:
            continue
        low_bits = np.int64(anchor & np.uint64((1 << SOURCE_SHIFT) - 1))
        source_starts[count] = anchor >> np.uint64(SOURCE_SHIFT)
        starts[count] = start + (low_bits >> POSITION_SHIFT)
        lengths[count] = low_bits >> LENGTH_SHIFT & (1 << LENGTH_BITS) - 1
        weights[count] = (low_bits & (1 << WEIGHT_BITS) - 1) / WEIGHT_STEPS
        count += 1
    return source_starts[:count], starts[:count], lengths[:count], weights[:count]
