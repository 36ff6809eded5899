"""Inverse document frequency, smoothed so that it is never below 1."""

from typing import NamedTuple

import numpy as np

from leitong.arrays import F32, I32, I64, U64, Array
from leitong.index.sorted_keys import Index, find
from leitong.scoring.bags import Bags


def idf_of(holders: Array, documents: int) -> F32:
    return np.asarray(1 + np.log((1 + documents) / (1 + holders)), np.float32)


class Idf(NamedTuple):
    """Frozen counts: a text weighed with them later gets the same weights."""

    terms: U64
    holders: I32
    documents: int
    unlisted: int = 0
    """The holders of any other term."""

    @classmethod
    def fit(cls, bags: Bags) -> "Idf":
        index = Index.build(bags.terms)
        return cls(index.keys, np.diff(index.bounds).astype(np.int32), bags.rows)

    def holders_of(self, terms: U64) -> I64:
        found = find(self.terms, terms)
        holders = np.full(len(terms), self.unlisted)
        holders[found >= 0] = self.holders[found[found >= 0]]
        return holders

    def of(self, terms: U64) -> F32:
        return idf_of(self.holders_of(terms), self.documents)

    def weigh(self, bags: Bags) -> Bags:
        return bags._replace(weights=bags.weights * self.of(bags.terms))

    def equals(self, other: "Idf") -> bool:
        return self is other or all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in self._fields
        )
