"""SimHash fingerprints (Charikar 2002): each bit is a weighted vote of the features' hash bits."""

import numpy as np

from leitong.runtime.arrays import F32, I64, U8, U64
from leitong.runtime.kernels import chain, kernel, mix

VOTES_PER_WEIGHT = 65536.0  # Whole votes add up the same in any order.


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
    # A feature adds its weight to one tally for each byte of its hash, not to one for each bit.
    tallies, byte = np.empty((8, 256), np.int64), np.uint64(255)
    for row in range(len(values)):
        ours = weights[bounds[row] : bounds[row + 1]]
        for word in range(values.shape[1]):
            tallies[:] = 0
            salt = mix(chain(seed, np.uint64(word + 1)))
            for at, term in enumerate(terms[bounds[row] : bounds[row + 1]]):
                hashed, vote = mix(term ^ salt), np.int64(ours[at] * VOTES_PER_WEIGHT)
                for place in range(8):
                    tallies[place, hashed >> np.uint64(8 * place) & byte] += vote
            for place in range(8):
                for bit in range(7, -1, -1):  # Folding the tallies in half leaves the lower bits.
                    noes, ayes, margin = tallies[place, : 1 << bit], tallies[place, 1 << bit :], 0
                    for at in range(len(noes)):
                        margin += ayes[at] - noes[at]
                        noes[at] += ayes[at]
                    values[row, word] |= np.uint64(margin > 0) << np.uint64(8 * place + bit)
