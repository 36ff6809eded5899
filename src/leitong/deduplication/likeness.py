"""The methods: which keys propose a pair of rows, and what the pair scores."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from leitong.arrays import F64, I32, I64, U8, U64, Bool, bounds_of, rows_of
from leitong.index import columns
from leitong.kernels import chain, kernel, mix
from leitong.scoring.bags import Bags, intersect, jaccards
from leitong.scoring.idf import Idf
from leitong.settings import Settings
from leitong.sketches import hyperplanes, minhash, simhash
from leitong.sketches.bands import Banding, choose_banding
from leitong.texts import Texts
from leitong.tokens.features import shingles_of, units_of
from leitong.tokens.shingles import hash_rows, shingle
from leitong.tokens.stream import Tokens


@dataclass(frozen=True)
class Likeness:
    """Jaccard similarity, proposed by MinHash. The other methods change parts of this."""

    settings: Settings

    @property
    def threshold(self) -> float:
        return self.settings.least_similarity

    @property
    def least_jaccard(self) -> float:
        """Of the `sets` of two rows at the threshold."""
        return self.threshold

    @cached_property
    def banding(self) -> Banding:
        chosen = self.settings
        return choose_banding(self.least_jaccard, chosen.num_perm, chosen.bands, chosen.rows)

    def sets(self, shingles: Tokens) -> Tokens:
        return shingles

    def bags(self, texts: Texts) -> Bags:
        return Bags.of(self.sets(shingles_of(texts, self.settings)))

    def keys(self, texts: Texts) -> tuple[U64, Bool]:
        """A row of keys for each text, and which texts are shorter than a shingle."""
        units, size = units_of(texts, self.settings), self.settings.shingle_size
        return self._keys(shingle(units, size, texts)), np.diff(units.bounds) < size

    def scores(self, texts: Texts, a: I32, b: I32) -> F64:
        """Many duplicates are the same bytes, and those need no shingles."""
        scores, differ = np.ones(len(a)), ~_are_equal(*texts, a, b)
        if differ.any():
            rows, places = np.unique(np.r_[a[differ], b[differ]], return_inverse=True)
            texts = Texts.cut(texts.data, texts.bounds[rows], texts.sizes[rows])
            sides = places.astype(np.int32).reshape(2, -1)
            scores[differ] = jaccards(shingles_of(texts, self.settings), *sides)
        return scores

    def _keys(self, shingles: Tokens) -> U64:
        slots = self.banding.bands * self.banding.rows
        return self.banding.keys(
            minhash.signatures(*self.sets(shingles), slots, self.settings.seed)
        )


class Fingerprinted(Likeness):
    """Proposed by SimHash. A band is some of a fingerprint's bits, drawn at random.

    Copies at Jaccard 0.8 differ in 15% of the bits: too many for blocks of one short fingerprint.
    """

    BITS, BANDS, MOST_ROWS = 256, 64, 48

    @cached_property
    def banding(self) -> Banding:
        agreement = hyperplanes.agreement(2 * self.threshold / (1 + self.threshold))
        return choose_banding(agreement, self.BANDS * self.MOST_ROWS, self.BANDS)

    def _keys(self, shingles: Tokens) -> U64:
        terms, counts, bounds = Bags.of(shingles)
        prints = simhash.fingerprints(
            terms, counts.clip(max=1), bounds, self.BITS, self.settings.seed
        )
        draws = self.banding.bands * self.banding.rows
        chosen = hash_rows(np.arange(draws), np.ones(draws, np.int64)) % np.uint64(self.BITS)
        return self.banding.keys(np.ascontiguousarray(simhash.unpacked(prints)[:, chosen]))


@dataclass(frozen=True)
class Weighted(Likeness):
    """The cosine of TF-IDF vectors, proposed by MinHash on samples drawn by squared weight.

    Hyperplanes would make candidates of a fixed share of all pairs, which no large corpus can bear.
    """

    counts: Path
    """The folder with every term, in order, and how many rows hold it."""
    documents: int

    SAMPLE = 256

    @property
    def least_jaccard(self) -> float:
        """Where one row is part of the other. Rows of one length have more in common."""
        return self.threshold**2 / (2 - self.threshold**2)

    def sets(self, shingles: Tokens) -> Tokens:
        bags = self._weighed(shingles)
        rows, squares = rows_of(bags.bounds), np.square(bags.weights, dtype=np.float64)
        due = self.SAMPLE * squares / np.bincount(rows, squares)[rows]
        # A term's own hash rounds its share, so that rows round alike.
        copies = (due + (bags.terms & np.uint64(0xFFFF)) / 65536).astype(np.int64)
        bounds = bounds_of(copies)
        copy = (np.arange(bounds[-1]) - np.repeat(bounds[:-1], copies)).astype(np.uint64)
        drawn = np.column_stack([np.repeat(bags.terms, copies), copy])
        return Tokens(hash_rows(drawn.ravel(), np.full(len(drawn), 2)), bounds[bags.bounds])

    def scores(self, texts: Texts, a: I32, b: I32) -> F64:
        bags = self._weighed(shingles_of(texts, self.settings))
        return intersect(bags, a, bags, b)[1]

    def _weighed(self, shingles: Tokens) -> Bags:
        terms = columns.mapped(self.counts / "terms", np.uint64)
        holders = columns.mapped(self.counts / "holders", np.int32)
        return Idf(terms, holders, self.documents, unlisted=1).weigh(Bags.of(shingles))


class Exact(Likeness):
    """The same bytes."""

    def keys(self, texts: Texts) -> tuple[U64, Bool]:
        return _hash_bytes(*texts)[:, None], np.zeros(len(texts.sizes), np.bool_)

    def scores(self, texts: Texts, a: I32, b: I32) -> F64:
        return _are_equal(*texts, a, b).astype(np.float64)


@kernel
def _hash_bytes(data: U8, bounds: I64) -> U64:
    keys = np.empty(len(bounds) - 1, np.uint64)
    for row in range(len(keys)):
        text = data[bounds[row] : bounds[row + 1]]
        state, whole = mix(np.uint64(len(text))), len(text) - len(text) % 8
        for start in range(0, whole, 8):
            word = np.uint64(0)
            for at in range(8):
                word |= np.uint64(text[np.uint64(start + at)]) << np.uint64(8 * at)
            state = chain(state, word)
        for byte in text[whole:]:
            state = chain(state, np.uint64(byte))
        keys[row] = mix(state)
    return keys


@kernel
def _are_equal(data: U8, bounds: I64, a: I32, b: I32) -> Bool:
    equal = np.empty(len(a), np.bool_)
    for pair in range(len(a)):
        ours = data[bounds[a[pair]] : bounds[a[pair] + 1]]
        theirs = data[bounds[b[pair]] : bounds[b[pair] + 1]]
        is_equal = len(ours) == len(theirs)
        for at in range(len(ours) if is_equal else 0):
            is_equal &= ours[at] == theirs[at]
        equal[pair] = is_equal
    return equal
