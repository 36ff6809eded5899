"""Who holds each seed and where, and what a match on it is worth."""

from typing import NamedTuple

import numpy as np

from leitong.arrays import F32, I32, I64, U8, rows_of
from leitong.index.sorted_keys import Index
from leitong.kernels import kernel
from leitong.seeds.selection import Seeds


class Worth(NamedTuple):
    """A seed weighs `weight * other holders ** -crowd_decay * own uses ** -own_decay`."""

    weight: float
    crowd_decay: float = 0.0
    own_decay: float = 0.0


class SeedIndex(NamedTuple):
    """The seeds that several documents of a batch hold, by document and by key."""

    bounds: I64
    positions: I32
    lengths: U8
    weights: F32
    keys: I32
    """The number of each seed's key in the postings."""
    posting_bounds: I64
    posted_documents: I32
    posted_positions: I32
    repeats: int
    """No more occurrences of a seed than this are posted for one document."""

    @classmethod
    def build(cls, seeds: Seeds, bounds: I64, worth: Worth, repeats: int, most: int) -> "SeedIndex":
        """`bounds` are those of the documents' tokens. Seeds that occur over `most` times go."""
        index = Index.build(seeds.keys, fewest=2, most=most)
        first_tokens = bounds.astype(np.int32)
        documents = rows_of(seeds.positions.searchsorted(first_tokens))
        keys, weights = np.full(len(documents), -1, np.int32), np.zeros(len(documents), np.float32)
        postings = _post(
            index.bounds, index.entries, documents, seeds.positions, worth, repeats, keys, weights
        )
        shared = keys >= 0
        positions = seeds.positions[shared]
        return cls(
            positions.searchsorted(first_tokens),
            positions,
            seeds.lengths[shared],
            weights[shared],
            keys[shared],
            *postings,
            repeats,
        )


@kernel
def _post(
    entry_bounds: I64,
    all_entries: I32,
    documents: I32,
    positions: I32,
    worth: Worth,
    repeats: int,
    keys: I32,
    weights: F32,
) -> tuple[I64, I32, I32]:
    bounds = np.zeros(len(entry_bounds), np.int64)
    posted_documents = np.zeros(len(all_entries), np.int32)
    posted_positions = np.zeros(len(all_entries), np.int32)
    count = 0
    for key in range(len(entry_bounds) - 1):
        entries = all_entries[entry_bounds[key] : entry_bounds[key + 1]]
        others = 0
        for at in range(1, len(entries)):
            others += documents[entries[at]] != documents[entries[at - 1]]
        weight = worth.weight * max(others, 1) ** -worth.crowd_decay
        first = 0
        while others and first < len(entries):
            document, last = documents[entries[first]], first + 1
            while last < len(entries) and documents[entries[last]] == document:
                last += 1
            own = weight if last == first + 1 else weight * (last - first) ** -worth.own_decay
            for use, entry in enumerate(entries[first:last]):
                keys[entry], weights[entry] = key, own
                if use < repeats:
                    posted_documents[count], posted_positions[count] = document, positions[entry]
                    count += 1
            first = last
        bounds[key + 1] = count
    return bounds, posted_documents[:count], posted_positions[:count]
