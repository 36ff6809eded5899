"""Build an inverted index by sorting, which gives each distinct key its postings.

NumPy sorts plain integers with SIMD, ten times faster than it sorts indices. So each entry's number
is packed into the low bits of its key before the sort, and the few keys that only those bits told
apart are separated afterwards.
"""

from typing import NamedTuple

import numpy as np

from leitong.runtime.arrays import I32, I64, U64, join, join_bounds
from leitong.runtime.errors import JobError
from leitong.runtime.kernels import kernel
from leitong.runtime.threads import thread_map

MAX_ENTRIES = 2**31 - 1
PARTITION_SIZE = 1 << 21  # Larger partitions take more memory; each one costs a pass over the keys.
MAX_PARTITION_BITS = 4


class InvertedIndex(NamedTuple):
    """The postings of `keys[k]` are `entries[bounds[k]:bounds[k + 1]]`, in ascending order."""

    keys: U64
    bounds: I64
    entries: I32

    @classmethod
    def build(cls, keys: U64, min_entries: int = 1) -> "InvertedIndex":
        """Index well-mixed keys, leaving out those with under `min_entries` entries.

        An entry is a position in `keys`.
        """
        if len(keys) > MAX_ENTRIES:
            raise JobError("error.too_many_keys", limit=MAX_ENTRIES)
        partition_bits = min((len(keys) // PARTITION_SIZE).bit_length(), MAX_PARTITION_BITS)
        entry_mask = np.uint64((1 << len(keys).bit_length()) - 1)

        def build_partition(partition: int) -> InvertedIndex:
            packed = _pack(keys, partition, partition_bits, entry_mask)
            packed.sort()
            return cls(*_group(packed, keys, entry_mask, min_entries))

        parts = thread_map(build_partition, range(1 << partition_bits))
        return cls(
            join([part.keys for part in parts]),
            join_bounds([part.bounds for part in parts]),
            join([part.entries for part in parts]),
        )


def find(sorted_keys: U64, keys: U64) -> I64:
    """Return each key's index among the sorted keys, or -1 if it is missing."""
    if not len(sorted_keys):
        return np.full(len(keys), -1)
    places = np.minimum(sorted_keys.searchsorted(keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[places] == keys, places, -1)


@kernel
def _pack(keys: U64, partition: int, partition_bits: int, entry_mask: np.uint64) -> U64:
    shift, wanted = np.uint64(63 - partition_bits), np.uint64(partition)
    count = 0
    for key in keys:
        count += key >> np.uint64(1) >> shift == wanted
    packed = np.empty(count + 1, np.uint64)
    count = 0
    for entry, key in enumerate(keys):  # Always writing is faster than an unpredictable branch.
        packed[np.uint64(count)] = key & ~entry_mask | np.uint64(entry)
        count += key >> np.uint64(1) >> shift == wanted
    return packed[:count]


@kernel
def _group(packed: U64, keys: U64, entry_mask: np.uint64, min_entries: int) -> tuple[U64, I64, I32]:
    distinct = np.empty(len(packed) // min_entries, np.uint64)
    bounds = np.zeros(len(distinct) + 1, np.int64)
    entries = np.empty(len(packed), np.int32)
    groups, start = 0, 0
    while start < len(packed):
        stop = start + 1
        while stop < len(packed) and packed[stop] ^ packed[start] <= entry_mask:
            stop += 1
        left = stop
        while left - start >= min_entries:  # This nearly always runs once, as a run has one key.
            key = keys[packed[start] & entry_mask]
            for at in range(start + 1, left):
                key = min(key, keys[packed[at] & entry_mask])
            filled, others = bounds[groups], start
            for at in range(start, left):
                if keys[packed[at] & entry_mask] == key:
                    entries[filled] = packed[at] & entry_mask
                    filled += 1
                else:
                    packed[others] = packed[at]
                    others += 1
            left = others
            if filled - bounds[groups] >= min_entries:
                distinct[groups], bounds[groups + 1] = key, filled
                groups += 1
        start = stop
    return distinct[:groups], bounds[: groups + 1], entries[: bounds[groups]]
