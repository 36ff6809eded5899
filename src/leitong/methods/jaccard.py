"""These methods score two rows' sets of features by Jaccard similarity or by containment."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from leitong.index.join import ROUNDING, Keys
from leitong.methods import minhash
from leitong.methods.bags import Bags, Idf
from leitong.methods.bands import MIN_RECALL, Lsh
from leitong.methods.base import Method
from leitong.methods.scores import intersect, intersect_shingles
from leitong.runtime.arrays import F64, I32, Array
from leitong.runtime.settings import Settings
from leitong.text.tokenizer import Tokens


class Jaccard(Method):
    """MinHash proposes the pairs. At a threshold too low for its bands, every feature does."""

    options: ClassVar[tuple[str, ...]] = ("containment", "num_perm", "bands", "rows")

    @cached_property
    def lsh(self) -> Lsh:
        return minhash.lsh(self.threshold, self.settings)

    def score(self, ours: Bags, a: I32, theirs: Bags, b: I32) -> F64:
        return intersect(ours, a, theirs, b).jaccard

    def candidate_keys(self, rows: Bags) -> Keys:
        is_chosen = self.settings.bands or self.settings.rows
        if is_chosen or self.lsh.banding.probability(self.threshold) >= MIN_RECALL:
            return self.lsh.keys(rows)
        return every_feature(rows, self.threshold)

    @property
    def min_jaccard(self) -> float:
        return self.threshold

    def sketch(self, shingles: Tokens) -> Array:
        return self.lsh.sketch(Bags.uncounted(shingles))

    def score_shingles(self, shingles: Tokens, a: I32, b: I32) -> F64:
        return intersect_shingles(shingles, a, b).jaccard


class Containment(Jaccard):
    """Bands cannot propose these pairs, since a short text in a long one has a low Jaccard."""

    def score(self, ours: Bags, a: I32, theirs: Bags, b: I32) -> F64:
        return intersect(ours, a, theirs, b).overlap_coefficient

    def candidate_keys(self, rows: Bags) -> Keys:
        return every_feature(rows, self.threshold)


def for_settings(settings: Settings, idf: Idf | None) -> Method:
    return (Containment if settings.containment else Jaccard)(settings, idf)


def every_feature(rows: Bags, share: float) -> Keys:
    """Return keys by which two rows meet if either has this share of its features in the other."""
    return Keys.counted(rows.terms, rows.bounds, (share - ROUNDING) * np.diff(rows.bounds))
