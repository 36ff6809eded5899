"""Rows of distinct features with weights, and what two rows have in common."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from leitong.runtime.arrays import (
    F32,
    F64,
    I32,
    I64,
    U64,
    Array,
    bounds_of,
    join,
    join_bounds,
    ranges,
    rows_of,
)
from leitong.runtime.kernels import allocating_step, kernel, step
from leitong.text.tokenizer import Tokens

SPARSENESS = 8  # Slots for each feature in a table. More means fewer probes, and more cache.


class Bags(NamedTuple):
    terms: U64
    weights: F32
    bounds: I64

    @classmethod
    def of(cls, shingles: Tokens) -> "Bags":
        """Each distinct shingle, weighted by how often it occurs."""
        terms, counts = np.empty_like(shingles.ids), np.zeros(len(shingles.ids), np.float32)
        bounds = np.zeros_like(shingles.bounds)
        _count(*shingles, terms, counts, bounds)
        return cls(terms[: bounds[-1]].copy(), counts[: bounds[-1]].copy(), bounds)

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

    def where(self, kept: Array) -> "Bags":
        return Bags(self.terms[kept], self.weights[kept], bounds_of(kept)[self.bounds])

    def heaviest(self, limit: int) -> "Bags":
        """Each row's `limit` heaviest features. Ties go by hash, not by place in the text."""
        rows = rows_of(self.bounds)
        kept = np.empty(len(rows), np.bool_)
        kept[np.lexsort((self.terms, -self.weights, rows))] = (
            np.arange(len(rows)) - self.bounds[rows] < limit
        )
        return self.where(kept)


def intersect(ours: Bags, a: I32, theirs: Bags, b: I32) -> tuple[I64, F64]:
    """For each pair of rows, their shared features and their cosine. Fastest with `a` in order."""
    shared, cosines = np.empty(len(a), np.int64), np.empty(len(a), np.float64)
    _intersect(ours, a, theirs, b, shared, cosines)
    return shared, cosines.round(12)  # Equal rows must reach a threshold of 1.


def jaccards(shingles: Tokens, a: I32, b: I32) -> F64:
    """Of pairs of rows. Where each row is in few pairs, this is twice as fast as making bags."""
    scores = np.empty(len(a), np.float64)
    _jaccards(*shingles, a, b, scores)
    return scores


@allocating_step
def _table(features: int) -> I32:
    """An empty hash table, whose slots will hold one more than an entry's number."""
    size = 16
    while size < SPARSENESS * features:
        size *= 2
    return np.zeros(size, np.int32)


@step
def _slot(table: I32, terms: U64, term: np.uint64) -> np.uint64:
    """Where the term is, or would go."""
    mask = np.uint64(len(table) - 1)
    slot = term & mask
    while table[slot] and terms[np.uint64(table[slot] - 1)] != term:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def _count(shingles: U64, shingle_bounds: I64, terms: U64, counts: F32, bounds: I64) -> None:
    for row in range(len(bounds) - 1):
        ours, our_counts, size = terms[bounds[row] :], counts[bounds[row] :], 0
        table = _table(shingle_bounds[row + 1] - shingle_bounds[row])
        for term in shingles[shingle_bounds[row] : shingle_bounds[row + 1]]:
            slot = _slot(table, ours, term)
            if not table[slot]:
                ours[size] = term
                size += 1
                table[slot] = size
            our_counts[table[slot] - 1] += 1
        bounds[row + 1] = bounds[row] + size


@kernel
def _intersect(ours: Bags, a: I32, theirs: Bags, b: I32, shared: I64, cosines: F64) -> None:
    pair = 0
    while pair < len(a):
        row = a[pair]
        terms = ours.terms[ours.bounds[row] : ours.bounds[row + 1]]
        weights = np.zeros(len(terms) + 1, np.float64)  # An empty slot leads to the 0 in front.
        table, our_square = _table(len(terms)), 0.0
        for at, term in enumerate(terms):
            table[_slot(table, terms, term)] = at + 1
            weights[at + 1] = ours.weights[ours.bounds[row] + at]
            our_square += weights[at + 1] ** 2
        while pair < len(a) and a[pair] == row:
            count, product, their_square = 0, 0.0, 0.0
            for at in range(theirs.bounds[b[pair]], theirs.bounds[b[pair] + 1]):
                entry = table[_slot(table, terms, theirs.terms[np.uint64(at)])]
                weight = np.float64(theirs.weights[np.uint64(at)])
                count += entry > 0
                product += weight * weights[np.uint32(entry)]
                their_square += weight * weight
            shared[pair] = count
            cosines[pair] = product / np.sqrt(our_square * their_square) if product else 0.0
            pair += 1


@kernel
def _jaccards(shingles: U64, bounds: I64, a: I32, b: I32, scores: F64) -> None:
    for pair in range(len(a)):
        ours, theirs = bounds[a[pair] : a[pair] + 2], bounds[b[pair] : b[pair] + 2]
        table, union, shared = _table(max(ours[1] - ours[0], theirs[1] - theirs[0])), 0, 0
        for at in range(ours[0], ours[1]):
            slot = _slot(table, shingles, shingles[np.uint64(at)])
            union += table[slot] == 0
            table[slot] = at + 1
        for at in range(theirs[0], theirs[1]):
            slot = _slot(table, shingles, shingles[np.uint64(at)])
            # A slot names the shingle's last use, so it tells whether the second row has had it.
            union += table[slot] == 0
            shared += (table[slot] > ours[0]) & (table[slot] <= ours[1])
            table[slot] = at + 1
        scores[pair] = shared / union
