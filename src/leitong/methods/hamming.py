"""The SimHash method. A distance is one of fingerprints, and a threshold is one of Jaccard."""

from functools import cached_property

import numpy as np

from leitong.index.join import ROUNDING, Keys
from leitong.methods import hyperplanes, simhash
from leitong.methods.bags import Bags
from leitong.methods.bands import Banding, Lsh, choose_banding
from leitong.methods.base import Method
from leitong.methods.idf import Idf
from leitong.methods.jaccard import Jaccard
from leitong.runtime.arrays import F64, I32, U8, U64
from leitong.runtime.settings import Settings
from leitong.text.shingles import hash_rows
from leitong.text.tokenizer import Tokens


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
        return Lsh(
            Banding(count, bits // count),
            lambda rows: simhash.unpacked(rows.terms.reshape(rows.rows, bits // 64)),
        )

    def score(self, ours: Bags, a: I32, theirs: Bags, b: I32) -> F64:
        distances = simhash.distances(self.fingerprints(ours)[a], self.fingerprints(theirs)[b])
        return np.asarray(1 - distances / self.settings.bits)

    def encode(self, counts: Bags) -> Bags:
        chosen, bags = self.settings, super().encode(counts)
        bags = bags.heaviest(chosen.heaviest) if chosen.heaviest else bags
        prints = bags.by_blocks(
            lambda block: simhash.fingerprints(*block, chosen.bits, chosen.seed)
        )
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
            prints = simhash.fingerprints(
                terms, counts.clip(max=1), bounds, self.BITS, self.settings.seed
            )
            return np.ascontiguousarray(simhash.unpacked(prints)[:, draws % np.uint64(self.BITS)])

        return Lsh(banding, sampled_bits)

    def candidate_keys(self, rows: Bags) -> Keys:
        return self.lsh.keys(rows)

    def __str__(self) -> str:
        return "simhash with a threshold, which scores Jaccard; give a distance"


def for_settings(settings: Settings, idf: Idf | None) -> Method:
    return (SimHash if settings.threshold is None else JaccardBySimHash)(settings, idf)
