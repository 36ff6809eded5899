"""Splitting rows into the parts that `reading.records.schemas` joined. A document is one part."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from leitong.reading.records.schemas import PART, SYSTEM_PART
from leitong.runtime.arrays import I64, U64, Bool, bounds_of, ranges
from leitong.text.shingles import hash_rows
from leitong.text.texts import Texts


class Parts(NamedTuple):
    texts: Texts
    bounds: I64
    """Of each row's parts."""
    salts: U64
    """For each part, a hash of its record's shape and its place there. 0 for a document."""
    is_system: Bool

    @classmethod
    def of(cls, rows: Texts) -> "Parts":
        count, filled = len(rows.sizes), np.flatnonzero(rows.sizes)
        opened = filled[rows.data[rows.bounds[filled]] == PART[0]]
        if not len(opened):
            return cls(
                rows, np.arange(count + 1), np.zeros(count, np.uint64), np.zeros(count, bool)
            )
        marks = np.flatnonzero(rows.data >= SYSTEM_PART[0])
        firsts = marks.searchsorted(rows.bounds)
        sizes = np.ones(count, np.int64)
        # A document may begin with a bad byte that looks like a record's first.
        records = opened[np.diff(firsts)[opened] > 1]
        sizes[records] = np.diff(firsts)[records] - 1
        bounds = bounds_of(sizes)
        starts, ends = rows.bounds[:-1].repeat(sizes), rows.bounds[1:].repeat(sizes)
        parts, openings = (
            ranges(at, sizes[records]) for at in (bounds[records], firsts[records] + 1)
        )
        starts[parts] = marks[openings] + 1
        ends[parts] = np.minimum(ends[parts], np.r_[marks, len(rows.data)][openings + 1])

        heads = rows.bounds[records]
        shapes = Texts.cut(rows.data, heads, marks[firsts[records] + 1] - heads).hashes()
        places = (parts - bounds[records].repeat(sizes[records])).astype(np.uint64)
        salts, is_system = np.zeros(len(starts), np.uint64), np.zeros(len(starts), bool)
        salted = np.column_stack([shapes.repeat(sizes[records]), places])
        salts[parts] = hash_rows(salted.ravel(), np.full(len(parts), 2))
        is_system[parts] = rows.data[marks[openings]] == SYSTEM_PART[0]
        return cls(Texts.cut(rows.data, starts, ends - starts), bounds, salts, is_system)

    def joined(self) -> Texts:
        """Each row as one text, without the system prompt that a whole data set may share."""
        if not self.salts.any():
            return self.texts
        texts = [
            "" if is_system else text
            for text, is_system in zip(self.texts.strings(), self.is_system, strict=True)
        ]
        return Texts.utf8(
            "\n".join(filter(None, texts[a:b])) for a, b in pairwise(self.bounds.tolist())
        )
