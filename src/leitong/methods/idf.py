"""Inverse document frequency, smoothed so that it is never below 1."""

from typing import NamedTuple

import numpy as np

from leitong.index.inverted import InvertedIndex, find
from leitong.methods.bags import Bags
from leitong.runtime.arrays import F32, I32, I64, U64, Array


def idf_of(frequencies: Array, documents: int) -> F32:
    return np.asarray(1 + np.log((1 + documents) / (1 + frequencies)), np.float32)


class Idf(NamedTuple):
    """Frozen counts: a text weighed with them later gets the same weights."""

    terms: U64
    frequencies: I32
    documents: int
    unlisted: int = 0
    """The holders of any other term."""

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
