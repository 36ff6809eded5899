"""Who holds each seed and where, and what a match on it is worth."""

from typing import NamedTuple

import numpy as np

from leitong.arrays import F32, I32, I64, U8, U64, Bool, rows_of
from leitong.index.sorted_keys import Index
from leitong.kernels import kernel, step
from leitong.seeds.selection import LONG

SHORT_REPEATS, LONG_REPEATS = 6, 3  # Uses posted for one document. More follow repeats further.
NO_KEY = -1


class Worth(NamedTuple):
    """What a matching seed adds to its region, where 1 earns a closer look."""

    long: float
    short: float
    crowd_decay: float
    """The power by which a short seed's worth falls with the other documents that hold it,"""
    own_decay: float
    """and with its uses in its own."""
    most_short_uses: int
    """A short seed that the batch uses more often is dropped."""


class SeedIndex(NamedTuple):
    """A batch's seeds, by document and by key."""

    bounds: I64
    positions: I32
    lengths: U8
    weights: F32
    keys: I32
    """The number of each seed's key, or `NO_KEY` if it leads to no other document."""
    is_long: U8
    """For each key."""
    posting_bounds: I64
    posted_documents: I32
    posted_positions: I32

    @classmethod
    def build(
        cls,
        index: Index,
        positions: I32,
        lengths: U8,
        is_posted: Bool,
        checked: int,
        bounds: I64,
        worth: Worth,
    ) -> "SeedIndex":
        """From the `index` of `Seeds.keys`. `bounds` are those of the documents' tokens.

        A seed that is not posted leads to other documents, but none leads to it. The documents
        after the first `checked` are only sources.
        """
        seed_bounds = positions.searchsorted(bounds.astype(np.int32))
        keys, weights = (
            np.full(len(positions), NO_KEY, np.int32),
            np.zeros(len(positions), np.float32),
        )
        postings = _post(
            *index, rows_of(seed_bounds), positions, is_posted, checked, worth, keys, weights
        )
        is_long = (index.keys & LONG).astype(np.uint8)
        return cls(seed_bounds, positions, lengths, weights, keys, is_long, *postings)


@step
def _holders(entries: I32, documents: I32, is_posted: Bool, below: int) -> tuple[int, int]:
    """How many documents below that number post a key, and how often they use it."""
    holders, uses, latest = 0, 0, -1
    for entry in entries:
        if is_posted[entry] and documents[entry] < below:
            holders, uses = holders + (documents[entry] != latest), uses + 1
            latest = documents[entry]
    return holders, uses


@kernel
def _post(
    distinct: U64,
    entry_bounds: I64,
    all_entries: I32,
    documents: I32,
    positions: I32,
    is_posted: Bool,
    checked: int,
    worth: Worth,
    keys: I32,
    weights: F32,
) -> tuple[I64, I32, I32]:
    bounds = np.zeros(len(entry_bounds), np.int64)
    posted_documents = np.empty(len(all_entries), np.int32)
    posted_positions = np.empty(len(all_entries), np.int32)
    count = 0
    for key, hashed in enumerate(distinct):
        entries, is_long = all_entries[entry_bounds[key] : entry_bounds[key + 1]], hashed & LONG > 0
        holders, all_uses = _holders(entries, documents, is_posted, documents[-1] + 1)
        is_useful = holders > 1 or 0 < all_uses < len(entries)
        is_rare = is_long or all_uses <= worth.most_short_uses
        # Between two checked documents, a seed is worth the same whatever the sources.
        rivals, rival_uses = _holders(entries, documents, is_posted, checked)
        if rivals < 2:
            rivals, rival_uses = holders, all_uses
        is_useful &= is_long or rival_uses <= worth.most_short_uses
        weight = worth.long if is_long else worth.short * max(rivals - 1, 1) ** -worth.crowd_decay
        first = 0
        while (
            is_useful and first < len(entries) and (is_rare or documents[entries[first]] < checked)
        ):
            document, last = documents[entries[first]], first + 1
            while last < len(entries) and documents[entries[last]] == document:
                last += 1
            uses = 1 if is_long else last - first
            own_weight = weight if uses == 1 else weight * uses**-worth.own_decay
            for use, entry in enumerate(entries[first:last]):
                if holders > 1 or not is_posted[entry]:
                    keys[entry], weights[entry] = key, own_weight
                if is_posted[entry] and use < (LONG_REPEATS if is_long else SHORT_REPEATS):
                    posted_documents[count], posted_positions[count] = document, positions[entry]
                    count += 1
            first = last
        bounds[key + 1] = count
    return bounds, posted_documents[:count], posted_positions[:count]
