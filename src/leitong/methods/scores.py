"""Score two bags exactly: by Jaccard similarity, containment, overlap coefficient or cosine."""

from typing import NamedTuple

import numpy as np

from leitong.methods.bags import Bags, empty_table, slot_for
from leitong.runtime.arrays import F64, I32, I64, U64, Array
from leitong.runtime.kernels import kernel
from leitong.text.tokenizer import Tokens


class Intersection(NamedTuple):
    """An intersection counts the features that each pair of rows shares, and those of each row."""

    shared: Array
    ours: Array
    theirs: Array

    @property
    def jaccard(self) -> F64:
        return np.asarray(self.shared / (self.ours + self.theirs - self.shared))

    @property
    def containment(self) -> F64:
        """Return the share of our features that they have."""
        return np.asarray(self.shared / self.ours)

    @property
    def mirrored(self) -> "Intersection":
        return Intersection(self.shared, self.theirs, self.ours)

    @property
    def overlap_coefficient(self) -> F64:
        """Return the containment of the smaller row in the larger."""
        return np.maximum(self.containment, self.mirrored.containment)


def intersect(ours: Bags, a: I32, theirs: Bags, b: I32) -> Intersection:
    """Compare our rows `a` with their rows `b`, pair by pair. It is fastest with `a` in order."""
    return Intersection(_intersect(ours, a, theirs, b)[0], ours.sizes(a), theirs.sizes(b))


def cosines(ours: Bags, a: I32, theirs: Bags, b: I32) -> F64:
    return _intersect(ours, a, theirs, b)[1].round(12)  # Equal rows must reach a threshold of 1.


def intersect_shingles(shingles: Tokens, a: I32, b: I32) -> Intersection:
    """Intersect rows of shingles. If each is in few pairs, this is twice as fast as using bags."""
    return Intersection(*_intersect_shingles(*shingles, a, b))


@kernel
def _intersect(ours: Bags, a: I32, theirs: Bags, b: I32) -> tuple[I64, F64]:
    shared, cosines, pair = np.empty(len(a), np.int64), np.empty(len(a), np.float64), 0
    while pair < len(a):
        row = a[pair]
        terms = ours.terms[ours.bounds[row] : ours.bounds[row + 1]]
        weights = np.zeros(len(terms) + 1, np.float64)  # An empty slot leads to the 0 in front.
        table, our_square = empty_table(len(terms)), 0.0
        for at, term in enumerate(terms):
            table[slot_for(table, terms, term)] = at + 1
            weights[at + 1] = ours.weights[ours.bounds[row] + at]
            our_square += weights[at + 1] ** 2
        while pair < len(a) and a[pair] == row:
            count, product, their_square = 0, 0.0, 0.0
            for at in range(theirs.bounds[b[pair]], theirs.bounds[b[pair] + 1]):
                entry = table[slot_for(table, terms, theirs.terms[np.uint64(at)])]
                weight = np.float64(theirs.weights[np.uint64(at)])
                count += entry > 0
                product += weight * weights[np.uint32(entry)]
                their_square += weight * weight
            shared[pair] = count
            cosines[pair] = product / np.sqrt(our_square * their_square) if product else 0.0
            pair += 1
    return shared, cosines


@kernel
def _intersect_shingles(shingles: U64, bounds: I64, a: I32, b: I32) -> I64:
    counts = np.empty((3, len(a)), np.int64)
    for pair in range(len(a)):
        ours, theirs = bounds[a[pair] : a[pair] + 2], bounds[b[pair] : b[pair] + 2]
        table, union, shared = empty_table(max(ours[1] - ours[0], theirs[1] - theirs[0])), 0, 0
        for at in range(ours[0], ours[1]):
            slot = slot_for(table, shingles, shingles[np.uint64(at)])
            union += table[slot] == 0
            table[slot] = at + 1
        our_size = union
        for at in range(theirs[0], theirs[1]):
            slot = slot_for(table, shingles, shingles[np.uint64(at)])
            # A slot names the shingle's last use, so it tells whether the second row has had it.
            union += table[slot] == 0
            shared += (table[slot] > ours[0]) & (table[slot] <= ours[1])
            table[slot] = at + 1
        counts[0, pair], counts[1, pair] = shared, our_size
        counts[2, pair] = union - our_size + shared
    return counts
