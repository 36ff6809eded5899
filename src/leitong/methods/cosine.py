"""These methods score by cosine similarity, of dense vectors or of TF-IDF vectors."""

from functools import cached_property

import numpy as np

from leitong.index.join import ROUNDING, CandidateIndex, Keys
from leitong.methods import hyperplanes, minhash
from leitong.methods.bags import Bags
from leitong.methods.bands import Lsh
from leitong.methods.base import Method
from leitong.methods.scores import cosines
from leitong.runtime.arrays import F64, I32, Array, bounds_of, rows_of
from leitong.text.shingles import hash_rows
from leitong.text.tokenizer import Tokens


class DenseCosine(Method):
    """Random hyperplanes propose the pairs, and the rows are scored as they were given."""

    @cached_property
    def lsh(self) -> Lsh:
        return hyperplanes.lsh(self.threshold, self.settings.seed)

    def score(self, ours: Bags, a: I32, theirs: Bags, b: I32) -> F64:
        return cosines(ours, a, theirs, b)


class TfidfCosine(DenseCosine):
    """In memory, a prefix filter or hyperplanes propose the pairs, whichever is cheaper.

    In a stream, MinHash does, on samples drawn by squared weight. Hyperplanes would make candidates
    of a fixed share of all pairs, which no large corpus can bear.
    """

    uses_idf = True
    # A row's unindexed terms may have a norm of this share of the threshold. More leaves fewer
    # postings to visit, and more candidates.
    UNINDEXED = 0.7
    TYPICAL_COSINE = 0.1  # Unrelated texts score about this.
    PLANES_PER_VISIT = 12  # This many projections take as long as visiting one posting.
    SAMPLE = 256  # A larger sample of a row's terms is slower, and proposes more surely.

    @cached_property
    def lsh(self) -> Lsh:
        return minhash.lsh(self.min_jaccard, self.settings)

    @property
    def min_jaccard(self) -> float:
        """Return the bound for a row that is part of the other. Rows of equal length share more."""
        return self.threshold**2 / (2 - self.threshold**2)

    def sets(self, shingles: Tokens) -> Tokens:
        bags = self.encode(Bags.of(shingles))
        due = self.SAMPLE * _squared_shares(bags)
        # A term's own hash rounds its share, so that rows round alike.
        copies = (due + (bags.terms & np.uint64(0xFFFF)) / 65536).astype(np.int64)
        bounds = bounds_of(copies)
        copy = (np.arange(bounds[-1]) - np.repeat(bounds[:-1], copies)).astype(np.uint64)
        drawn = np.column_stack([np.repeat(bags.terms, copies), copy])
        return Tokens(hash_rows(drawn.ravel(), np.full(len(drawn), 2)), bounds[bags.bounds])

    def sketch(self, shingles: Tokens) -> Array:
        return self.lsh.sketch(Bags.uncounted(self.sets(shingles)))

    def self_join_index(self, rows: Bags) -> CandidateIndex:
        by_terms = super().self_join_index(rows)
        planes = hyperplanes.lsh(self.threshold, self.settings.seed)
        projecting = len(rows.terms) * planes.banding.slots / self.PLANES_PER_VISIT
        by_chance = planes.banding.probability(hyperplanes.agreement(self.TYPICAL_COSINE))
        if projecting + by_chance * rows.rows * len(rows.terms) >= by_terms.join_cost:
            return by_terms
        return CandidateIndex(planes.keys(rows), min_entries=2)

    def candidate_keys(self, rows: Bags) -> Keys:
        """Index each row's rarer terms, as a prefix filter.

        The commoner ones that it leaves out add at most their norm to any cosine (Bayardo et al.
        2007), so the rarer ones must make up the rest of the threshold. No pair is missed.
        """
        assert self.idf is not None
        owners, squares = rows_of(rows.bounds), _squared_shares(rows)
        levels = (2 * self.idf.of(rows.terms)).astype(np.int64)
        width = levels.max(initial=0) + 1
        by_level = np.bincount(owners * width + levels, squares, rows.rows * width)
        norms = np.sqrt(by_level.reshape(rows.rows, width).cumsum(axis=1))
        norms[norms > self.UNINDEXED * self.threshold] = np.nan
        is_indexed = np.isnan(norms[owners, levels])
        rarer = rows._replace(weights=np.sqrt(squares, dtype=np.float32)).where(is_indexed)
        needs = self.threshold - ROUNDING - np.nanmax(norms, axis=1, initial=0)
        return Keys(*rarer, needs.astype(np.float32))


def _squared_shares(rows: Bags) -> F64:
    """Return each weight's square, as a share of its row's squared norm."""
    owners, squares = rows_of(rows.bounds), np.square(rows.weights, dtype=np.float64)
    return np.asarray(squares / np.bincount(owners, squares, rows.rows)[owners])
