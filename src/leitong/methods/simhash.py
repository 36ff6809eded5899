"""SimHash (Charikar 2002): each bit of a fingerprint is a weighted vote of the features' hash bits.

In every command, a distance counts bits of fingerprints, and a threshold is a Jaccard similarity.
"""

from functools import cached_property

import numpy as np

from leitong.index.join import ROUNDING, Keys
from leitong.methods import hyperplanes
from leitong.methods.bags import Bags, Idf
from leitong.methods.bands import Banding, Lsh, choose_banding
from leitong.methods.base import Method
from leitong.methods.jaccard import Jaccard
from leitong.runtime.arrays import F32, F64, I32, I64, U8, U64
from leitong.runtime.kernels import chain, kernel, mix
from leitong.runtime.settings import Settings
from leitong.text.shingles import hash_rows
from leitong.text.tokenizer import Tokens

VOTES_PER_WEIGHT = 65536.0  # Whole votes add up the same in any order.


def fingerprints(terms: U64, weights: F32, bounds: I64, bits: int, seed: int) -> U64:
    values = np.zeros((len(bounds) - 1, bits // 64), np.uint64)
    _vote(terms, weights, bounds, np.uint64(seed), values)
    return values


def distances(a: U64, b: U64) -> I64:
    return np.asarray(np.bitwise_count(a ^ b).sum(axis=-1, dtype=np.int64))


def unpacked(values: U64) -> U8:
    """Unpack the fingerprints into a column for each bit."""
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


class SimHash(Method):
    """A row is encoded as its fingerprint, and scored by the share of the bits that agree."""

    options = ("bits", "distance", "weights", "heaviest")

    def __init__(self, settings: Settings, idf: Idf | None = None) -> None:
        super().__init__(settings, idf)
        self.uses_idf = settings.weights == "tfidf"

    @cached_property
    def lsh(self) -> Lsh:
        """Fingerprints d bits apart are equal in one of d + 1 blocks (Manku et al. 2007)."""
        bits = self.settings.bits
        count = int((1 - self.threshold) * bits + ROUNDING) + 1
        banding = Banding(count, bits // count)
        return Lsh(banding, lambda rows: unpacked(rows.terms.reshape(rows.rows, bits // 64)))

    def score(self, ours: Bags, a: I32, theirs: Bags, b: I32) -> F64:
        differing = distances(self.fingerprints(ours)[a], self.fingerprints(theirs)[b])
        return np.asarray(1 - differing / self.settings.bits)

    def encode(self, counts: Bags) -> Bags:
        chosen, bags = self.settings, super().encode(counts)
        bags = bags.heaviest(chosen.heaviest) if chosen.heaviest else bags
        prints = bags.by_blocks(lambda block: fingerprints(*block, chosen.bits, chosen.seed))
        return Bags(*Keys.any_of(prints)[:3])

    def fingerprints(self, rows: Bags) -> U64:
        return rows.terms.reshape(rows.rows, self.settings.bits // 64)


class JaccardBySimHash(Jaccard):
    """Bit sampling proposes the pairs: a band is some of a fingerprint's bits, drawn at random.

    Copies at Jaccard 0.8 differ in 15% of the bits: too many for blocks of one short fingerprint.
    """

    options = ()
    BITS, BANDS, MAX_ROWS = 256, 64, 48

    @cached_property
    def lsh(self) -> Lsh:
        agreement = hyperplanes.agreement(2 * self.threshold / (1 + self.threshold))
        banding = choose_banding(agreement, self.BANDS * self.MAX_ROWS, self.BANDS)
        draws = hash_rows(np.arange(banding.slots), np.ones(banding.slots, np.int64))

        def sampled_bits(rows: Bags) -> U8:
            terms, counts, bounds = Bags.of(Tokens(rows.terms, rows.bounds))
            prints = fingerprints(terms, counts.clip(max=1), bounds, self.BITS, self.settings.seed)
            return np.ascontiguousarray(unpacked(prints)[:, draws % np.uint64(self.BITS)])

        return Lsh(banding, sampled_bits)

    def candidate_keys(self, rows: Bags) -> Keys:
        return self.lsh.keys(rows)

    def __str__(self) -> str:
        return "simhash with a threshold, which scores Jaccard; give a distance"


def for_settings(settings: Settings, idf: Idf | None) -> Method:
    return (SimHash if settings.threshold is None else JaccardBySimHash)(settings, idf)
