"""A quick test of whether a key may be one of a set."""

import numpy as np

from leitong.runtime.arrays import I64, U8, U64
from leitong.runtime.kernels import kernel

BITS_PER_KEY = 64  # So about one other key in a hundred is taken for one of the set.


class BloomFilter:
    def __init__(self, keys: U64) -> None:
        bits = max((BITS_PER_KEY * len(keys)).bit_length(), 3)
        self._shift, self._table = np.uint64(64 - bits), np.zeros(1 << (bits - 3), np.uint8)
        places = keys >> self._shift
        np.bitwise_or.at(self._table, places >> 3, (1 << (places & 7)).astype(np.uint8))

    def sifted(self, keys: U64, bounds: I64) -> tuple[U64, I64]:
        """Rows of keys with only those that may be held."""
        kept, kept_bounds = np.empty(len(keys), np.uint64), np.zeros_like(bounds)
        _sift(self._table, self._shift, keys, bounds, kept, kept_bounds)
        return kept[: kept_bounds[-1]], kept_bounds


@kernel
def _sift(table: U8, shift: np.uint64, keys: U64, bounds: I64, kept: U64, kept_bounds: I64) -> None:
    count = 0
    for row in range(len(bounds) - 1):
        for key in keys[bounds[row] : bounds[row + 1]]:
            place, kept[np.uint64(count)] = key >> shift, key
            count += table[place >> np.uint64(3)] >> (place & np.uint64(7)) & np.uint64(1) > 0
        kept_bounds[row + 1] = count
