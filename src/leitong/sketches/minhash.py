"""MinHash signatures by Fast Similarity Sketching (Dahlgaard, Knudsen and Thorup 2017).

Each round throws every shingle into one slot, where the least hash of the earliest round wins. A
long text fills all slots in one round, so it costs one hash a shingle, not one for each slot. Two
signatures agree in a slot with probability exactly the Jaccard similarity of their sets.
"""

import numpy as np

from leitong.arrays import I64, U32, U64
from leitong.kernels import kernel, mix

EMPTY = np.uint64(2**64 - 1)
ROUND_SHIFT = np.uint64(50)
GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def signatures(shingles: U64, bounds: I64, num_perm: int, seed: int) -> U32:
    values = np.empty((len(bounds) - 1, num_perm), np.uint32)
    _sketch(shingles, bounds, np.uint64(seed), values)
    return values


@kernel
def _sketch(shingles: U64, bounds: I64, seed: np.uint64, values: U32) -> None:
    size, half = np.uint64(values.shape[1]), np.uint64(32)
    slots = np.empty(values.shape[1], np.uint64)
    for row in range(len(values)):
        keys, salt = shingles[bounds[row] : bounds[row + 1]], mix(seed)
        slots[:] = EMPTY
        filled = 0
        for round_ in range(2 * len(slots)):
            salt += GOLDEN
            rank = np.uint64(round_) << ROUND_SHIFT
            if round_ < len(slots):
                for key in keys:
                    hashed = mix(key ^ salt)
                    slot = np.uint64(np.uint32(hashed)) * size >> half
                    filled += slots[slot] == EMPTY
                    slots[slot] = min(slots[slot], rank | hashed >> (np.uint64(64) - ROUND_SHIFT))
            elif slots[round_ - len(slots)] == EMPTY:  # Each late round fills a slot of its own.
                least = EMPTY
                for key in keys:
                    least = min(least, mix(key ^ salt))
                slots[round_ - len(slots)] = least >> np.uint64(1)
                filled += 1
            if filled == len(slots):
                break
        for at, winner in enumerate(slots):
            values[row, at] = mix(winner) >> half
