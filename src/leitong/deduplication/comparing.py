"""A method as `dedup` applies it: to rows of one part or several, a block at a time."""

from copy import copy
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leitong.deduplication.keys import RowKeys
from leitong.index import columns
from leitong.methods.bags import Bags, Idf
from leitong.methods.base import Method
from leitong.reading.records.schemas import PART, SYSTEM_PART
from leitong.runtime.arrays import F64, I32, I64, U8, U64, Bool, bounds_of, ranges
from leitong.runtime.kernels import kernel
from leitong.text.features import shingles_or_wholes
from leitong.text.shingles import hash_rows, hash_runs
from leitong.text.texts import Texts
from leitong.text.tokenizer import Tokens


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


class Shingled(NamedTuple):
    parts: Tokens
    bounds: I64
    """Of each row's parts."""
    is_whole: Bool
    """For each row, whether every part is a single hash, so that a duplicate must be equal."""

    def by_row(self, parts: Tokens) -> Tokens:
        return Tokens(parts.ids, parts.bounds[self.bounds])


@dataclass(frozen=True)
class Comparer:
    method: Method
    frequencies: tuple[Path, int] | None = None
    """For TF-IDF, it is the folder of every term's document frequency, and the number of rows."""

    def shingles(self, texts: Texts) -> Shingled:
        """A part's shingles are salted with its place, so that it is like only its counterpart."""
        parts, is_cautious = Parts.of(texts), self.method.settings.short_text > 1
        shingles, is_whole = shingles_or_wholes(
            parts.texts, self.method.settings, (parts.salts != 0) & is_cautious
        )
        if parts.salts.any():
            shingles.ids[:] ^= parts.salts.repeat(np.diff(shingles.bounds))
        return Shingled(
            shingles, parts.bounds, np.logical_and.reduceat(is_whole, parts.bounds[:-1])
        )

    def bags(self, texts: Texts) -> Bags:
        """Of whole rows. Where each part reaches the threshold, so do these."""
        shingled = self.shingles(texts)
        return Bags.of(shingled.by_row(self._weighing().sets(shingled.parts)))

    def keys(self, texts: Texts) -> RowKeys:
        shingled = self.shingles(texts)
        (ids, bounds), counts = shingled.by_row(shingled.parts), np.diff(shingled.bounds)
        whole, loose = np.flatnonzero(shingled.is_whole), np.flatnonzero(~shingled.is_whole)
        single = hash_runs(ids, bounds[whole], bounds[whole + 1])
        parts = shingled.parts
        if len(whole):
            chosen = ranges(shingled.bounds[loose], counts[loose])
            sizes = np.diff(parts.bounds)[chosen]
            parts = Tokens(parts.ids[ranges(parts.bounds[chosen], sizes)], bounds_of(sizes))
        slots, counts = self._weighing().sketch(parts), counts[loose, None]
        if len(slots) > len(loose):
            # The parts take turns to fill the slots, so that one long shared part proposes nothing.
            turns = np.arange(slots.shape[1])
            slots = slots[bounds_of(counts[:, 0])[:-1, None] + turns % counts, turns]
        return RowKeys(whole, single, loose, self.method.lsh.banding.keys(slots))

    def scores(self, texts: Texts, a: I32, b: I32) -> F64:
        """That of the parts which are least alike. Many duplicates are the same bytes."""
        scores, differ = np.ones(len(a)), ~_are_equal(*texts, a, b)
        if differ.any():
            rows, places = np.unique(np.r_[a[differ], b[differ]], return_inverse=True)
            shingles, bounds, _ = self.shingles(texts.take(rows))
            sides = places.reshape(2, -1)
            counts = np.diff(bounds)[sides].min(axis=0)
            ours, theirs = (ranges(bounds[side], counts).astype(np.int32) for side in sides)
            scores[differ] = np.minimum.reduceat(
                self._weighing().score_shingles(shingles, ours, theirs), bounds_of(counts)[:-1]
            )
        return scores

    def _weighing(self) -> Method:
        """Return the method with its IDF, which is mapped only while it is in use."""
        if self.frequencies is None:
            return self.method
        (folder, documents), method = self.frequencies, copy(self.method)
        terms = columns.mapped(folder / "terms", np.uint64)
        method.idf = Idf(terms, columns.mapped(folder / "frequencies", np.int32), documents, 1)
        return method


class ExactComparer(Comparer):
    """It compares the bytes, since among a billion rows two hashes may well collide."""

    def keys(self, texts: Texts) -> RowKeys:
        nothing = np.empty(0, np.int64), np.empty((0, 1), np.uint64)
        return RowKeys(np.arange(len(texts.sizes)), texts.hashes(), *nothing)

    def scores(self, texts: Texts, a: I32, b: I32) -> F64:
        return _are_equal(*texts, a, b).astype(np.float64)


@kernel
def _are_equal(data: U8, bounds: I64, a: I32, b: I32) -> Bool:
    equal = np.empty(len(a), np.bool_)
    for pair in range(len(a)):
        ours = data[bounds[a[pair]] : bounds[a[pair] + 1]]
        theirs = data[bounds[b[pair]] : bounds[b[pair] + 1]]
        is_equal = len(ours) == len(theirs)
        for at in range(len(ours) if is_equal else 0):
            is_equal &= ours[at] == theirs[at]
        equal[pair] = is_equal
    return equal
