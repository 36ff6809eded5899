"""The measures. Each says how rows are encoded, which keys propose a pair, and what it scores."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from leitong.index.join import ROUNDING, CandidateIndex, Keys
from leitong.methods import hyperplanes, minhash, simhash
from leitong.methods.bags import Bags, intersect
from leitong.methods.bands import MIN_RECALL, band_keys, choose_banding
from leitong.methods.idf import Idf
from leitong.runtime.arrays import F64, I32, U64, Array, blocks, join, rows_of
from leitong.runtime.errors import SettingsError
from leitong.runtime.settings import Settings
from leitong.runtime.threads import thread_map
from leitong.text.features import map_shingles
from leitong.text.items import Items, checked

BLOCK_TERMS = 1 << 17


def count_features(items: Items, settings: Settings) -> Bags:
    rows, kind = checked(items)
    counts = Bags.join(map_shingles(rows, settings, Bags.of))
    if kind == "weighted features":
        if (settings.ngram or 1) > 1:
            raise SettingsError(
                f"weighted features have no order, so take no ngram {settings.ngram}"
            )
        counts.weights[:] = [weight for row in rows for weight in row.values() or [1]]
    return counts


def by_blocks(rows: Bags, work: Callable[[Bags], Array]) -> Array:
    def work_on(block: slice) -> Array:
        return work(rows._replace(bounds=rows.bounds[block.start : block.stop + 1]))

    return join(thread_map(work_on, blocks(rows.bounds, BLOCK_TERMS)))


class Measure(ABC):
    def __init__(self, settings: Settings, idf: Idf | None = None) -> None:
        self.settings, self.threshold, self.idf = settings, settings.min_similarity, idf

    def encode(self, counts: Bags) -> Bags:
        """The rows that `keys` and `score` take. The first call fixes the IDF, if one is used."""
        return counts

    def keys(self, rows: Bags) -> Keys:
        if self.threshold <= 0:
            return Keys.any_of(np.zeros((rows.rows, 1), np.uint64))
        return self._keys(rows)

    def postings(self, rows: Bags) -> CandidateIndex:
        """For joining the rows with themselves."""
        return CandidateIndex(self.keys(rows), min_entries=2)

    @abstractmethod
    def score(self, ours: Bags, a: I32, theirs: Bags, b: I32) -> F64: ...

    @abstractmethod
    def _keys(self, rows: Bags) -> Keys: ...

    def weigh(self, counts: Bags) -> Bags:
        if self.idf is None:
            self.idf = Idf.fit(counts)
        return self.idf.weigh(counts)

    def _overlap_keys(self, rows: Bags) -> Keys:
        """Every feature, so that no pair is missed."""
        needs = (self.threshold - ROUNDING) * np.diff(rows.bounds)
        return Keys.counted(rows.terms, rows.bounds, needs)


class Jaccard(Measure):
    def score(self, ours: Bags, a: I32, theirs: Bags, b: I32) -> F64:
        shared, _ = intersect(ours, a, theirs, b)
        return np.asarray(shared / (ours.sizes(a) + theirs.sizes(b) - shared))

    def _keys(self, rows: Bags) -> Keys:
        chosen = self.settings
        banding = choose_banding(self.threshold, chosen.num_perm, chosen.bands, chosen.rows)
        if banding.probability(self.threshold) < MIN_RECALL and not (chosen.bands or chosen.rows):
            return self._overlap_keys(rows)

        def keys_of(block: Bags) -> U64:
            return banding.keys(
                minhash.signatures(block.terms, block.bounds, chosen.num_perm, chosen.seed)
            )

        return Keys.any_of(by_blocks(rows, keys_of))


class Containment(Measure):
    """Bands cannot propose these pairs, since a short text in a long one has a low Jaccard."""

    def score(self, ours: Bags, a: I32, theirs: Bags, b: I32) -> F64:
        shared, _ = intersect(ours, a, theirs, b)
        return np.asarray(shared / np.minimum(ours.sizes(a), theirs.sizes(b)))

    def _keys(self, rows: Bags) -> Keys:
        return self._overlap_keys(rows)


class Hamming(Measure):
    """A row is encoded as its fingerprint: one or two terms."""

    def encode(self, counts: Bags) -> Bags:
        chosen = self.settings
        bags = self.weigh(counts) if chosen.weights == "tfidf" else counts
        bags = bags.heaviest(chosen.heaviest) if chosen.heaviest else bags
        prints = by_blocks(
            bags, lambda block: simhash.fingerprints(*block, chosen.bits, chosen.seed)
        )
        return Bags(*Keys.any_of(prints)[:3])

    def fingerprints(self, rows: Bags) -> U64:
        return rows.terms.reshape(rows.rows, self.settings.bits // 64)

    def score(self, ours: Bags, a: I32, theirs: Bags, b: I32) -> F64:
        distances = simhash.distances(self.fingerprints(ours)[a], self.fingerprints(theirs)[b])
        return np.asarray(1 - distances / self.settings.bits)

    def _keys(self, rows: Bags) -> Keys:
        # Fingerprints that differ in d bits are equal in one of d + 1 blocks.
        bits = self.settings.bits
        parts = int((1 - self.threshold) * bits + ROUNDING) + 1
        edges = np.arange(parts + 1) * bits // parts
        return Keys.any_of(band_keys(simhash.unpacked(self.fingerprints(rows)), edges))


class DenseCosine(Measure):
    """The cosine of the rows as they are given."""

    def __init__(self, settings: Settings, idf: Idf | None = None) -> None:
        super().__init__(settings, idf)
        self.banding = choose_banding(hyperplanes.agreement(self.threshold), hyperplanes.PLANES)

    def score(self, ours: Bags, a: I32, theirs: Bags, b: I32) -> F64:
        return intersect(ours, a, theirs, b)[1]

    def _keys(self, rows: Bags) -> Keys:
        planes, seed = self.banding.bands * self.banding.rows, self.settings.seed
        return Keys.any_of(
            by_blocks(
                rows, lambda block: self.banding.keys(hyperplanes.sides(*block, planes, seed))
            )
        )


class Cosine(DenseCosine):
    """The cosine of TF-IDF vectors."""

    UNINDEXED = 0.7  # Of the threshold. More leaves fewer postings to visit, and more candidates.
    TYPICAL_COSINE = 0.1
    PLANES_PER_VISIT = 12  # Projections made in the time it takes to visit one posting.

    def encode(self, counts: Bags) -> Bags:
        return self.weigh(counts)

    def postings(self, rows: Bags) -> CandidateIndex:
        """By hyperplanes where they prune, else by terms."""
        by_terms = super().postings(rows)
        projecting = (
            len(rows.terms) * self.banding.bands * self.banding.rows / self.PLANES_PER_VISIT
        )
        by_chance = self.banding.probability(hyperplanes.agreement(self.TYPICAL_COSINE))
        if projecting + by_chance * rows.rows * len(rows.terms) >= by_terms.join_cost:
            return by_terms
        return CandidateIndex(super()._keys(rows), min_entries=2)

    def _keys(self, rows: Bags) -> Keys:
        """Each row's rarer terms.

        The commoner ones that it leaves out add at most their norm to any cosine (Bayardo et al.
        2007), so the rarer ones must make up the rest of the threshold. No pair is missed.
        """
        assert self.idf is not None
        owners = rows_of(rows.bounds)
        squares = np.square(rows.weights, dtype=np.float64)
        squares /= np.bincount(owners, squares, rows.rows)[owners]
        levels = (2 * self.idf.of(rows.terms)).astype(np.int64)
        width = levels.max(initial=0) + 1
        by_level = np.bincount(owners * width + levels, squares, rows.rows * width)
        norms = np.sqrt(by_level.reshape(rows.rows, width).cumsum(axis=1))
        norms[norms > self.UNINDEXED * self.threshold] = np.nan
        rarer = rows._replace(weights=np.sqrt(squares, dtype=np.float32)).where(
            np.isnan(norms[owners, levels])
        )
        needs = self.threshold - ROUNDING - np.nanmax(norms, axis=1, initial=0)
        return Keys(*rarer, needs.astype(np.float32))


def measure_for(settings: Settings, idf: Idf | None = None) -> Measure:
    by_method: dict[str, type[Measure]] = {
        "minhash": Containment if settings.containment else Jaccard,
        "simhash": Hamming,
        "cosine": Cosine,
    }
    return by_method[settings.method](settings, idf)
