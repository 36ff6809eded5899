"""Build the inverted index of a batch's seeds, and weigh each seed by its document frequency."""

from typing import NamedTuple

import numpy as np

from leitong.index.inverted import InvertedIndex
from leitong.passages.prose.seeds import LONG
from leitong.runtime.arrays import F32, I32, I64, U8, U64, Bool, rows_of
from leitong.runtime.kernels import kernel, step

# One document posts at most so many uses of a seed. More follow repeats further.
MAX_SHORT_REPEATS, MAX_LONG_REPEATS = 6, 3
NO_KEY = -1


class SeedWeights(NamedTuple):
    """A matching seed adds its weight to its region, and a total of 1 earns a closer look."""

    long: float
    short: float
    frequency_decay: float
    """A short seed's weight falls by this power of the number of other documents that have it."""
    own_decay: float
    """The weight also falls by this power of the seed's uses in its own document."""
    max_short_uses: int
    """A short seed that the batch uses more often is dropped."""


class SeedIndex(NamedTuple):
    """The index finds a batch's seeds by document and by key."""

    bounds: I64
    positions: I32
    lengths: U8
    weights: F32
    keys: I32
    """Each seed has its key's number, or `NO_KEY` if it leads to no other document."""
    is_long: U8
    """This has one flag for each key."""
    posting_bounds: I64
    posted_documents: I32
    posted_positions: I32

    @classmethod
    def build(
        cls,
        index: InvertedIndex,
        positions: I32,
        lengths: U8,
        is_posted: Bool,
        checked: int,
        bounds: I64,
        seed_weights: SeedWeights,
    ) -> "SeedIndex":
        """Build on the `index` of `Seeds.keys`. `bounds` are those of the documents' tokens.

        A seed that is not posted leads to other documents, but none leads to it. The documents
        after the first `checked` are only sources.
        """
        seed_bounds = positions.searchsorted(bounds.astype(np.int32))
        keys = np.full(len(positions), NO_KEY, np.int32)
        weights = np.zeros(len(positions), np.float32)
        postings = _post(
            *index, rows_of(seed_bounds), positions, is_posted, checked, seed_weights, keys, weights
        )
        is_long = (index.keys & LONG).astype(np.uint8)
        return cls(seed_bounds, positions, lengths, weights, keys, is_long, *postings)


@step
def _frequency(entries: I32, documents: I32, is_posted: Bool, below: int) -> tuple[int, int]:
    """Count the documents numbered under `below` that post a key, and their uses of it."""
    frequency, uses, latest = 0, 0, -1
    for entry in entries:
        if is_posted[entry] and documents[entry] < below:
            frequency, uses = frequency + (documents[entry] != latest), uses + 1
            latest = documents[entry]
    return frequency, uses


@kernel
def _post(
    distinct: U64,
    entry_bounds: I64,
    all_entries: I32,
    documents: I32,
    positions: I32,
    is_posted: Bool,
    checked: int,
    seed_weights: SeedWeights,
    keys: I32,
    weights: F32,
) -> tuple[I64, I32, I32]:
    bounds = np.zeros(len(entry_bounds), np.int64)
    posted_documents = np.empty(len(all_entries), np.int32)
    posted_positions = np.empty(len(all_entries), np.int32)
    count = 0
    for key, hashed in enumerate(distinct):
        entries, is_long = all_entries[entry_bounds[key] : entry_bounds[key + 1]], hashed & LONG > 0
        frequency, all_uses = _frequency(entries, documents, is_posted, documents[-1] + 1)
        is_useful = frequency > 1 or 0 < all_uses < len(entries)
        is_rare = is_long or all_uses <= seed_weights.max_short_uses
        # Between two checked documents, a seed weighs the same whatever the sources.
        rivals, rival_uses = _frequency(entries, documents, is_posted, checked)
        if rivals < 2:
            rivals, rival_uses = frequency, all_uses
        is_useful &= is_long or rival_uses <= seed_weights.max_short_uses
        weight = (
            seed_weights.long
            if is_long
            else seed_weights.short * max(rivals - 1, 1) ** -seed_weights.frequency_decay
        )
        first = 0
        while (
            is_useful and first < len(entries) and (is_rare or documents[entries[first]] < checked)
        ):
            document, last = documents[entries[first]], first + 1
            while last < len(entries) and documents[entries[last]] == document:
                last += 1
            uses = 1 if is_long else last - first
            own_weight = weight if uses == 1 else weight * uses**-seed_weights.own_decay
            for use, entry in enumerate(entries[first:last]):
                if frequency > 1 or not is_posted[entry]:
                    keys[entry], weights[entry] = key, own_weight
                if is_posted[entry] and use < (MAX_LONG_REPEATS if is_long else MAX_SHORT_REPEATS):
                    posted_documents[count], posted_positions[count] = document, positions[entry]
                    count += 1
            first = last
        bounds[key + 1] = count
    return bounds, posted_documents[:count], posted_positions[:count]
