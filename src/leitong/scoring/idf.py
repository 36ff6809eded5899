"""Inverse document frequency, smoothed so that it is never below 1."""

from typing import NamedTuple

import numpy as np

from leitong.arrays import F32, I32, U64
from leitong.index.sorted_keys import Index, find
from leitong.scoring.bags import Bags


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

    def of(self, terms: U64) -> F32:
        found = find(self.terms, terms)
        holders = np.full(len(terms), self.unlisted)
        holders[found >= 0] = self.holders[found[found >= 0]]
        return np.asarray(1 + np.log((1 + self.documents) / (1 + holders)), np.float32)

    def weigh(self, bags: Bags) -> Bags:
        return bags._replace(weights=bags.weights * self.of(bags.terms))

    def equals(self, other: "Idf") -> bool:
        return self is other or all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in self._fields
        )
