"""A bag of features is a row of distinct terms with weights. `Idf` weighs bags by TF-IDF."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from leitong.index.inverted import InvertedIndex, find
from leitong.runtime.arrays import (
    F32,
    I32,
    I64,
    U64,
    Array,
    blocks,
    bounds_of,
    join,
    join_bounds,
    ranges,
    rows_of,
)
from leitong.runtime.kernels import allocating_step, kernel, step
from leitong.runtime.threads import thread_map
from leitong.text.tokenizer import Tokens

BLOCK_TERMS = 1 << 17  # A block of this many terms stays in the processor's cache.
SPARSENESS = 8  # A table has this many slots per feature. More take fewer probes, and more cache.


class Bags(NamedTuple):
    terms: U64
    weights: F32
    bounds: I64

    @classmethod
    def of(cls, shingles: Tokens) -> "Bags":
        """Return each row's distinct shingles, weighted by how often they occur."""
        terms, counts = np.empty_like(shingles.ids), np.zeros(len(shingles.ids), np.float32)
        bounds = np.zeros_like(shingles.bounds)
        _count(*shingles, terms, counts, bounds)
        return cls(terms[: bounds[-1]].copy(), counts[: bounds[-1]].copy(), bounds)

    @classmethod
    def uncounted(cls, shingles: Tokens) -> "Bags":
        """Take the shingles with their repeats and no weights, which is all that MinHash needs."""
        return cls(shingles.ids, np.empty(0, np.float32), shingles.bounds)

    @classmethod
    def empty(cls) -> "Bags":
        return cls(np.empty(0, np.uint64), np.empty(0, np.float32), np.zeros(1, np.int64))

    @classmethod
    def join(cls, parts: Sequence["Bags"]) -> "Bags":
        terms, weights, bounds = zip(*parts, strict=True)
        return cls(join(terms), join(weights), join_bounds(bounds))

    @property
    def rows(self) -> int:
        return len(self.bounds) - 1

    def sizes(self, rows: Array) -> I64:
        return np.asarray(self.bounds[1:][rows] - self.bounds[rows])

    def take(self, rows: Array) -> "Bags":
        entries = ranges(self.bounds[rows], self.sizes(rows))
        return Bags(self.terms[entries], self.weights[entries], bounds_of(self.sizes(rows)))

    def by_blocks(self, work: Callable[["Bags"], Array]) -> Array:
        """Apply `work` to blocks of rows on every core, and join its results."""

        def work_on(block: slice) -> Array:
            bounds = self.bounds[block.start : block.stop + 1]
            ours = slice(bounds[0], bounds[-1])
            return work(Bags(self.terms[ours], self.weights[ours], bounds - bounds[0]))

        return join(thread_map(work_on, blocks(self.bounds, BLOCK_TERMS)))

    def where(self, kept: Array) -> "Bags":
        return Bags(self.terms[kept], self.weights[kept], bounds_of(kept)[self.bounds])

    def heaviest(self, limit: int) -> "Bags":
        """Keep each row's `limit` heaviest features. Ties go by hash, not by place in the text."""
        rows = rows_of(self.bounds)
        kept = np.empty(len(rows), np.bool_)
        order = np.lexsort((self.terms, -self.weights, rows))
        kept[order] = np.arange(len(rows)) - self.bounds[rows] < limit
        return self.where(kept)


@allocating_step
def empty_table(features: int) -> I32:
    """Return an empty hash table. A slot will hold an entry's number plus 1, or 0 if it is free."""
    size = 16
    while size < SPARSENESS * features:
        size *= 2
    return np.zeros(size, np.int32)


@step
def slot_for(table: I32, terms: U64, term: np.uint64) -> np.uint64:
    """Find the slot where the term is, or would go, by linear probing."""
    mask = np.uint64(len(table) - 1)
    slot = term & mask
    while table[slot] and terms[np.uint64(table[slot] - 1)] != term:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def _count(shingles: U64, shingle_bounds: I64, terms: U64, counts: F32, bounds: I64) -> None:
    for row in range(len(bounds) - 1):
        ours, our_counts, size = terms[bounds[row] :], counts[bounds[row] :], 0
        table = empty_table(shingle_bounds[row + 1] - shingle_bounds[row])
        for term in shingles[shingle_bounds[row] : shingle_bounds[row + 1]]:
            slot = slot_for(table, ours, term)
            if not table[slot]:
                ours[size] = term
                size += 1
                table[slot] = size
            our_counts[table[slot] - 1] += 1
        bounds[row + 1] = bounds[row] + size


def idf_of(frequencies: Array, documents: int) -> F32:
    return np.asarray(1 + np.log((1 + documents) / (1 + frequencies)), np.float32)


class Idf(NamedTuple):
    """These document frequencies are frozen, so a text weighed later gets the same weights."""

    terms: U64
    frequencies: I32
    documents: int
    unlisted: int = 0
    """A term that is not in `terms` has this document frequency."""

    @classmethod
    def fit(cls, bags: Bags) -> "Idf":
        index = InvertedIndex.build(bags.terms)
        return cls(index.keys, np.diff(index.bounds).astype(np.int32), bags.rows)

    def frequencies_of(self, terms: U64) -> I64:
        found = find(self.terms, terms)
        frequencies = np.full(len(terms), self.unlisted)
        frequencies[found >= 0] = self.frequencies[found[found >= 0]]
        return frequencies

    def of(self, terms: U64) -> F32:
        return idf_of(self.frequencies_of(terms), self.documents)

    def weigh(self, bags: Bags) -> Bags:
        return bags._replace(weights=bags.weights * self.of(bags.terms))

    def equals(self, other: "Idf") -> bool:
        return self is other or all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in self._fields
        )
