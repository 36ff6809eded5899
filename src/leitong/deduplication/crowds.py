"""A second look at the rows that the first round left open.

Rows that share boilerplate fill a bucket without being duplicates. So what such crowds have in
common is set aside, and each row is sketched again from the rest. Two rows that reach the threshold
must then share a known part of their rests, unless one is thin: nearly all boilerplate. That holds
whatever is set aside, so a poor guess at the boilerplate costs time and no duplicate.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leitong.arrays import F64, I32, U8, U64, Array, Bool, bounds_of
from leitong.deduplication import columns
from leitong.deduplication.buckets import Buckets, Sieve
from leitong.deduplication.corpus import Corpus
from leitong.deduplication.likeness import Likeness
from leitong.index.key_filter import KeyFilter
from leitong.index.sorted_keys import Index
from leitong.scoring.bags import Bags
from leitong.sketches import minhash
from leitong.sketches.bands import Banding
from leitong.texts import Texts
from leitong.tokens.features import shingles_of

SMALLEST_CROWD, MOST_CROWDS = 32, 4096
SAMPLE_ROWS, SAMPLE_BYTES, FEWEST_HOLDERS = 6, 1 << 22, 3
SLOTS = 128
REST_BANDING = Banding(bands=64, rows=1)  # Rests may have little in common, so one slot is a key.
THIN = 0.04  # The Jaccard of two rests below which those bands would miss over one pair in 14.
DEVIATIONS = 3.7  # The sieve stops one pair in 10,000 that is at the threshold.
SKETCH = np.dtype([("signature", np.uint8, SLOTS), ("least", np.uint8), ("is_thin", np.bool_)])

Sample = tuple[int, list[int]]
"""A crowd's size, and some of its members."""


def samples_of(buckets: Buckets) -> list[Sample]:
    sizes = buckets.sizes
    crowds = np.flatnonzero(sizes >= SMALLEST_CROWD)
    places = (
        buckets.bounds[crowds, None] + sizes[crowds, None] * np.arange(SAMPLE_ROWS) // SAMPLE_ROWS
    )
    return list(zip(sizes[crowds].tolist(), buckets.turns[places].tolist(), strict=True))


def largest(samples: list[Sample]) -> list[Sample]:
    return sorted(samples, reverse=True)[:MOST_CROWDS]


def boilerplate_of(rows: I32, corpus: Corpus, likeness: Likeness) -> U64:
    """The shingles that several rows hold, of as many of these rows as are worth reading."""
    distinct, firsts = np.unique(rows, return_index=True)
    by_need = np.argsort(firsts)
    sizes = corpus.entries(distinct)["size"][by_need]
    affordable = max(int(bounds_of(sizes).searchsorted(SAMPLE_BYTES)), SAMPLE_ROWS)
    chosen = corpus.blocks(np.sort(distinct[by_need[:affordable]]), SAMPLE_BYTES // 8)
    terms = [_bags(texts, likeness).terms for _, texts in chosen]
    return Index.build(np.concatenate([np.empty(0, np.uint64), *terms]), FEWEST_HOLDERS).keys


class Sketcher:
    def __init__(self, boilerplate: U64, likeness: Likeness) -> None:
        self._boilerplate, self._likeness = KeyFilter(boilerplate), likeness
        self._seed = likeness.settings.seed ^ 1

    def sketch(self, texts: Texts) -> tuple[Array, U64]:
        """Each text's `SKETCH`, and its row of keys."""
        bags = _bags(texts, self._likeness)
        rests, bounds = self._boilerplate.sifted(bags.terms, bags.bounds, keep_held=False)
        jaccard = self._least_jaccard(np.diff(bags.bounds), np.diff(bounds))
        signatures = minhash.signatures(rests, bounds, SLOTS, self._seed)
        least = SLOTS * jaccard - DEVIATIONS * np.sqrt(SLOTS * jaccard * (1 - jaccard))
        sketches = np.empty(len(jaccard), SKETCH)
        sketches["signature"], sketches["least"] = signatures, least.clip(0)
        sketches["is_thin"] = jaccard < THIN
        return sketches, REST_BANDING.keys(signatures)

    def _least_jaccard(self, sizes: Array, rests: Array) -> F64:
        """Of two rows' rests, if the rows reach the threshold: at least the lower of their two."""
        whole = self._likeness.least_jaccard
        needed = (2 * whole / (1 + whole) * sizes - (sizes - rests)).clip(0)
        return np.asarray((needed / np.maximum(2 * rests - needed, 1)).clip(0, 1))


def _bags(texts: Texts, likeness: Likeness) -> Bags:
    return Bags.of(likeness.sets(shingles_of(texts, likeness.settings)))


class Sketches(NamedTuple):
    """The tasks' files of rows and their sketches, in the order of the rows."""

    folders: Sequence[Path]

    def sieve(self, rows: I32) -> tuple[Sieve, Bool]:
        """For these members, and which of them are thin."""
        distinct, places = np.unique(rows, return_inverse=True)
        found = [np.empty(0, SKETCH)]
        for folder in self.folders:
            if len(held := columns.mapped(folder / "rows", np.int32)):
                wanted = distinct[slice(*distinct.searchsorted([held[0], held[-1] + 1]))]
                found.append(columns.take(folder / "sketches", SKETCH, held.searchsorted(wanted)))
        sketches = np.concatenate(found)
        signatures: U8 = np.ascontiguousarray(sketches["signature"])
        return Sieve(places, signatures, sketches["least"].copy()), sketches["is_thin"][places]
