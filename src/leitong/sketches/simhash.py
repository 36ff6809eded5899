"""SimHash fingerprints (Charikar 2002): each bit is a weighted vote of the features' hash bits."""

import numpy as np

from leitong.arrays import F32, I64, U8, U64
from leitong.kernels import chain, kernel, mix


def fingerprints(terms: U64, weights: F32, bounds: I64, bits: int, seed: int) -> U64:
    values = np.zeros((len(bounds) - 1, bits // 64), np.uint64)
    _vote(terms, weights, bounds, np.uint64(seed), values)
    return values


def distances(a: U64, b: U64) -> I64:
    return np.asarray(np.bitwise_count(a ^ b).sum(axis=-1, dtype=np.int64))


def unpacked(values: U64) -> U8:
    """A column for each bit."""
    return np.unpackbits(values.astype("<u8").view(np.uint8), axis=1)


@kernel
def _vote(terms: U64, weights: F32, bounds: I64, seed: np.uint64, values: U64) -> None:
    for row in range(len(values)):
        ours = weights[bounds[row] : bounds[row + 1]]
        # Whole votes add up the same in any order, and four at a time.
        total = 0.0
        for weight in ours:
            total += weight
        scale = 2.0 ** np.floor(30 - np.log2(total))
        votes, halves = np.empty(len(ours), np.int32), np.empty(len(ours), np.uint32)
        all_votes = 0
        for at, weight in enumerate(ours):
            votes[at] = weight * scale
            all_votes += votes[at]
        for half in range(2 * values.shape[1]):
            salt = mix(chain(seed, np.uint64(half + 1)))
            for at, term in enumerate(terms[bounds[row] : bounds[row + 1]]):
                halves[at] = mix(term ^ salt)
            for bit in range(32):
                ayes, mask = np.int32(0), np.uint32(1 << bit)
                for at in range(len(votes)):
                    ayes = np.int32(ayes + (votes[at] if np.uint32(halves[at] & mask) else 0))
                if 2 * ayes > all_votes:
                    values[row, half // 2] |= np.uint64(1) << np.uint64(half % 2 * 32 + bit)
