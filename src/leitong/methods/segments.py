"""A growing set of rows that can be queried between additions.

Rows sit in segments, each with its own postings. A new segment merges with the one before until
that is twice its size, so there are few, and adding rows one by one takes n log n in all.
"""

from typing import NamedTuple

from leitong.index.join import CandidateIndex, Keys
from leitong.methods.bags import Bags
from leitong.methods.base import NOTHING, Method, ScoredPairs
from leitong.runtime.arrays import I64


class IndexSegment(NamedTuple):
    first: int
    rows: Bags
    keys: Keys
    postings: CandidateIndex


class Segments:
    """Rows are numbered as they are added."""

    def __init__(self, method: Method) -> None:
        self.method, self.added = method, 0
        self._segments: list[IndexSegment] = []

    def add(self, rows: Bags) -> None:
        first, keys = self.added, self.method.keys(rows)
        self.added += rows.rows
        while self._segments and self._segments[-1].rows.rows < 2 * rows.rows:
            last = self._segments.pop()
            first, rows, keys = last.first, Bags.join([last.rows, rows]), last.keys.extended(keys)
        if rows.rows:
            self._segments.append(IndexSegment(first, rows, keys, CandidateIndex(keys)))

    def take(self, numbers: I64) -> Bags:
        return Bags.join([Bags.empty(), *(segment.rows for segment in self._segments)]).take(
            numbers
        )

    def query(self, queries: Bags) -> ScoredPairs:
        """Each query with the numbers of the rows that reach the threshold."""
        keys = self.method.keys(queries)
        return ScoredPairs.join(
            [NOTHING, *(self._ask(segment, queries, keys) for segment in self._segments)]
        )

    def _ask(self, segment: IndexSegment, queries: Bags, keys: Keys) -> ScoredPairs:
        blocks = segment.postings.join(
            keys, lambda a, b: self.method.verify(queries, a, segment.rows, b)
        )
        found = ScoredPairs.join(blocks)
        return found._replace(b=found.b + segment.first)
