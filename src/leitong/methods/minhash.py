"""Make MinHash signatures by Fast Similarity Sketching (Dahlgaard, Knudsen and Thorup 2017).

Each round throws every shingle into one slot, where the least hash of the earliest round wins. A
long text fills all slots in one round, so it costs one hash a shingle, not one for each slot. Two
signatures agree in a slot with probability exactly the Jaccard similarity of their sets.
"""

import numpy as np

from leitong.methods.bands import Lsh, choose_banding
from leitong.runtime.arrays import I64, U32, U64
from leitong.runtime.kernels import kernel, mix
from leitong.runtime.settings import Settings

EMPTY = np.uint64(2**64 - 1)
ROUND_SHIFT = np.uint64(50)
WITHIN_ROUND = np.uint64(2**50 - 1)
GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def lsh(min_jaccard: float, settings: Settings) -> Lsh:
    banding = choose_banding(min_jaccard, settings.num_perm, settings.bands, settings.rows)
    slots, seed = banding.slots, settings.seed
    return Lsh(banding, lambda rows: signatures(rows.terms, rows.bounds, slots, seed))


def signatures(shingles: U64, bounds: I64, num_perm: int, seed: int) -> U32:
    values = np.empty((len(bounds) - 1, num_perm), np.uint32)
    _sketch(shingles, bounds, np.uint64(seed), values)
    return values


@kernel
def _sketch(shingles: U64, bounds: I64, seed: np.uint64, values: U32) -> None:
    size, half = values.shape[1], np.uint64(32)
    slots, salts = np.empty(size, np.uint64), np.empty(2 * size, np.uint64)
    for round_ in range(len(salts)):
        seed = salts[round_] = mix(seed + np.uint64(1))
    for row in range(len(values)):
        keys = shingles[bounds[row] : bounds[row + 1]]
        slots[:] = EMPTY
        thrown, is_full = 0, False
        for round_, salt in enumerate(salts[:size]):
            rank = np.uint64(round_) << ROUND_SHIFT
            for key in keys:
                hashed = (key ^ salt) * GOLDEN  # This suffices, as shingles are well mixed.
                slot = (hashed >> half) * np.uint64(size) >> half
                slots[slot] = min(slots[slot], rank | hashed & WITHIN_ROUND)
            thrown += len(keys)
            if thrown >= size:  # A check for empty slots costs as much as `size` throws.
                thrown, empty = 0, 0
                for at in range(size):
                    empty += slots[at] == EMPTY
                is_full = empty == 0
                if is_full:
                    break
        for at in range(0 if is_full else size):  # A slot still empty gets a round of its own.
            if slots[at] == EMPTY:
                for key in keys:
                    slots[at] = min(slots[at], (key ^ salts[size + at]) * GOLDEN >> np.uint64(1))
        for at in range(size):
            values[row, at] = mix(slots[at]) >> half
