"""The methods: which keys propose a pair of rows, and what the pair scores."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leitong.deduplication.keys import RowKeys
from leitong.deduplication.parts import Parts
from leitong.index import columns
from leitong.methods import hyperplanes, minhash, simhash
from leitong.methods.bags import Bags, intersect, jaccards
from leitong.methods.bands import Banding, choose_banding
from leitong.methods.idf import Idf
from leitong.runtime.arrays import F64, I32, I64, U8, Array, Bool, bounds_of, ranges, rows_of
from leitong.runtime.kernels import kernel
from leitong.runtime.settings import Settings
from leitong.text.features import shingles_or_wholes
from leitong.text.shingles import hash_rows, hash_runs
from leitong.text.texts import Texts
from leitong.text.tokenizer import Tokens


class Shingled(NamedTuple):
    parts: Tokens
    bounds: I64
    """Of each row's parts."""
    is_whole: Bool
    """For each row, whether every part is a single hash, so that a duplicate must be equal."""

    def by_row(self, parts: Tokens) -> Tokens:
        return Tokens(parts.ids, parts.bounds[self.bounds])


@dataclass(frozen=True)
class Likeness:
    """Jaccard similarity, proposed by MinHash. The other methods change parts of this."""

    settings: Settings

    @property
    def threshold(self) -> float:
        return self.settings.min_similarity

    @property
    def min_jaccard(self) -> float:
        """Of the `sets` of two rows at the threshold."""
        return self.threshold

    @cached_property
    def banding(self) -> Banding:
        chosen = self.settings
        return choose_banding(self.min_jaccard, chosen.num_perm, chosen.bands, chosen.rows)

    def sets(self, shingles: Tokens) -> Tokens:
        return shingles

    def shingles(self, texts: Texts) -> Shingled:
        """A part's shingles are salted with its place, so that it is like only its counterpart."""
        parts, is_cautious = Parts.of(texts), self.settings.short_text > 1
        shingles, is_whole = shingles_or_wholes(
            parts.texts, self.settings, (parts.salts != 0) & is_cautious
        )
        if parts.salts.any():
            shingles.ids[:] ^= parts.salts.repeat(np.diff(shingles.bounds))
        return Shingled(
            shingles, parts.bounds, np.logical_and.reduceat(is_whole, parts.bounds[:-1])
        )

    def bags(self, texts: Texts) -> Bags:
        """Of whole rows. Where each part reaches the threshold, so do these."""
        shingled = self.shingles(texts)
        return Bags.of(shingled.by_row(self.sets(shingled.parts)))

    def keys(self, texts: Texts) -> RowKeys:
        shingled = self.shingles(texts)
        (ids, bounds), counts = shingled.by_row(shingled.parts), np.diff(shingled.bounds)
        whole, loose = np.flatnonzero(shingled.is_whole), np.flatnonzero(~shingled.is_whole)
        single = hash_runs(ids, bounds[whole], bounds[whole + 1])
        parts = shingled.parts
        if len(whole):
            chosen = ranges(shingled.bounds[loose], counts[loose])
            sizes = np.diff(parts.bounds)[chosen]
            parts = Tokens(parts.ids[ranges(parts.bounds[chosen], sizes)], bounds_of(sizes))
        slots, counts = self._slots(parts), counts[loose, None]
        if len(slots) > len(loose):
            # The parts take turns to fill the slots, so that one long shared part proposes nothing.
            turns = np.arange(slots.shape[1])
            slots = slots[bounds_of(counts[:, 0])[:-1, None] + turns % counts, turns]
        return RowKeys(whole, single, loose, self.banding.keys(slots))

    def scores(self, texts: Texts, a: I32, b: I32) -> F64:
        """That of the parts which are least alike. Many duplicates are the same bytes."""
        scores, differ = np.ones(len(a)), ~_are_equal(*texts, a, b)
        if differ.any():
            rows, places = np.unique(np.r_[a[differ], b[differ]], return_inverse=True)
            shingles, bounds, _ = self.shingles(texts.take(rows))
            sides = places.reshape(2, -1)
            counts = np.diff(bounds)[sides].min(axis=0)
            ours, theirs = (ranges(bounds[side], counts).astype(np.int32) for side in sides)
            scores[differ] = np.minimum.reduceat(
                self._scores(shingles, ours, theirs), bounds_of(counts)[:-1]
            )
        return scores

    def _slots(self, shingles: Tokens) -> Array:
        slots = self.banding.bands * self.banding.rows
        return minhash.signatures(*self.sets(shingles), slots, self.settings.seed)

    def _scores(self, shingles: Tokens, a: I32, b: I32) -> F64:
        return jaccards(shingles, a, b)


class Fingerprinted(Likeness):
    """Proposed by SimHash. A band is some of a fingerprint's bits, drawn at random.

    Copies at Jaccard 0.8 differ in 15% of the bits: too many for blocks of one short fingerprint.
    """

    BITS, BANDS, MAX_ROWS = 256, 64, 48

    @cached_property
    def banding(self) -> Banding:
        agreement = hyperplanes.agreement(2 * self.threshold / (1 + self.threshold))
        return choose_banding(agreement, self.BANDS * self.MAX_ROWS, self.BANDS)

    def _slots(self, shingles: Tokens) -> Array:
        terms, counts, bounds = Bags.of(shingles)
        prints = simhash.fingerprints(
            terms, counts.clip(max=1), bounds, self.BITS, self.settings.seed
        )
        draws = self.banding.bands * self.banding.rows
        chosen = hash_rows(np.arange(draws), np.ones(draws, np.int64)) % np.uint64(self.BITS)
        return np.ascontiguousarray(simhash.unpacked(prints)[:, chosen])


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
    def min_jaccard(self) -> float:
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

    def _scores(self, shingles: Tokens, a: I32, b: I32) -> F64:
        bags = self._weighed(shingles)
        return intersect(bags, a, bags, b)[1]

    def _weighed(self, shingles: Tokens) -> Bags:
        terms = columns.mapped(self.counts / "terms", np.uint64)
        frequencies = columns.mapped(self.counts / "frequencies", np.int32)
        return Idf(terms, frequencies, self.documents, unlisted=1).weigh(Bags.of(shingles))


class Exact(Likeness):
    """The same bytes."""

    def keys(self, texts: Texts) -> RowKeys:
        return RowKeys(
            np.arange(len(texts.sizes)),
            texts.hashes(),
            np.empty(0, np.int64),
            np.empty((0, 1), np.uint64),
        )

    def scores(self, texts: Texts, a: I32, b: I32) -> F64:
        return _are_equal(*texts, a, b).astype(np.float64)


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
