"""Scoring candidates, and keeping those that reach the threshold."""

from typing import NamedTuple

import numpy as np

from leitong.methods.bags import Bags
from leitong.methods.base import Measure
from leitong.runtime.arrays import F64, I32, I64, join

BINS = 20


class ScoredPairs(NamedTuple):
    a: I32
    b: I32
    scores: F64
    candidates: I64
    """A histogram of all candidates' scores, from 0 to 1."""

    @classmethod
    def join(cls, parts: list["ScoredPairs"]) -> "ScoredPairs":
        a, b, scores, candidates = zip(*parts, strict=True)
        return cls(join(a), join(b), join(scores), np.sum(candidates, axis=0))


NOTHING = ScoredPairs(
    np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0), np.zeros(BINS, np.int64)
)


def verify(measure: Measure, ours: Bags, a: I32, theirs: Bags, b: I32) -> ScoredPairs:
    scores = measure.score(ours, a, theirs, b)
    kept = scores >= measure.threshold
    bins = (scores * BINS).astype(np.int64).clip(0, BINS - 1)
    return ScoredPairs(a[kept], b[kept], scores[kept], np.bincount(bins, minlength=BINS))


def find_pairs(measure: Measure, rows: Bags) -> ScoredPairs:
    """Pairs of rows, the earlier one first and in order."""
    postings = measure.postings(rows)
    return ScoredPairs.join(postings.join_itself(lambda a, b: verify(measure, rows, a, rows, b)))
