"""Apply a method to a block of rows, as `dedup` does, to get their keys and their scores.

A document is a row of one part. A record may have several, which are compared part by part.
"""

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
    """The parts of row `r` are `bounds[r]:bounds[r + 1]`."""
    salts: U64
    """A part's salt is a hash of its record's shape and its place there, or 0 for a document."""
    is_system: Bool

    @classmethod
    def of(cls, rows: Texts) -> "Parts":
        count, filled = len(rows.sizes), np.flatnonzero(rows.sizes)
        opened = filled[rows.data[rows.bounds[filled]] == PART[0]]
        if not len(opened):
            salts, is_system = np.zeros(count, np.uint64), np.zeros(count, bool)
            return cls(rows, np.arange(count + 1), salts, is_system)
        marks = np.flatnonzero(rows.data >= SYSTEM_PART[0])
        firsts = marks.searchsorted(rows.bounds)
        sizes = np.ones(count, np.int64)
        # A document may begin with a bad byte that looks like a record's first byte.
        records = opened[np.diff(firsts)[opened] > 1]
        sizes[records] = np.diff(firsts)[records] - 1
        bounds = bounds_of(sizes)
        starts, ends = rows.bounds[:-1].repeat(sizes), rows.bounds[1:].repeat(sizes)
        parts = ranges(bounds[records], sizes[records])
        openings = ranges(firsts[records] + 1, sizes[records])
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
        """Return each row as one text, without the system prompt that a data set may share."""
        if not self.salts.any():
            return self.texts
        texts = [
            "" if is_system else text
            for text, is_system in zip(self.texts.strings(), self.is_system, strict=True)
        ]
        spans = pairwise(self.bounds.tolist())
        return Texts.utf8("\n".join(filter(None, texts[a:b])) for a, b in spans)


class Shingled(NamedTuple):
    parts: Tokens
    bounds: I64
    """The parts of row `r` are `bounds[r]:bounds[r + 1]`."""
    is_whole: Bool
    """A row is whole if each of its parts is a single hash, so that a duplicate must equal it."""

    def by_row(self, parts: Tokens) -> Tokens:
        return Tokens(parts.ids, parts.bounds[self.bounds])


@dataclass(frozen=True)
class Comparer:
    method: Method
    frequencies: tuple[Path, int] | None = None
    """TF-IDF needs the folder of the terms' document frequencies, and the number of rows."""

    def shingles(self, texts: Texts) -> Shingled:
        """Shingle each part, salted with its place so that it matches only its counterpart."""
        parts, is_cautious = Parts.of(texts), self.method.settings.short_text > 1
        wholes = (parts.salts != 0) & is_cautious
        shingles, is_whole = shingles_or_wholes(parts.texts, self.method.settings, wholes)
        if parts.salts.any():
            shingles.ids[:] ^= parts.salts.repeat(np.diff(shingles.bounds))
        is_row_whole = np.logical_and.reduceat(is_whole, parts.bounds[:-1])
        return Shingled(shingles, parts.bounds, is_row_whole)

    def bags(self, texts: Texts) -> Bags:
        """Return a bag for each row. If every part of a pair reaches the threshold, the bags do."""
        shingled = self.shingles(texts)
        return Bags.of(shingled.by_row(self._with_idf().sets(shingled.parts)))

    def keys(self, texts: Texts) -> RowKeys:
        shingled = self.shingles(texts)
        (ids, bounds), counts = shingled.by_row(shingled.parts), np.diff(shingled.bounds)
        whole, banded = np.flatnonzero(shingled.is_whole), np.flatnonzero(~shingled.is_whole)
        single = hash_runs(ids, bounds[whole], bounds[whole + 1])
        parts = shingled.parts
        if len(whole):
            chosen = ranges(shingled.bounds[banded], counts[banded])
            sizes = np.diff(parts.bounds)[chosen]
            parts = Tokens(parts.ids[ranges(parts.bounds[chosen], sizes)], bounds_of(sizes))
        slots, counts = self._with_idf().sketch(parts), counts[banded, None]
        if len(slots) > len(banded):
            # The parts fill the slots in rotation, so that one long shared part proposes nothing.
            slot = np.arange(slots.shape[1])
            slots = slots[bounds_of(counts[:, 0])[:-1, None] + slot % counts, slot]
        return RowKeys(whole, single, banded, self.method.lsh.banding.keys(slots))

    def scores(self, texts: Texts, a: I32, b: I32) -> F64:
        """Score each pair by its least similar parts.

        Many duplicates are the same bytes, and those are scored without shingling.
        """
        scores, differ = np.ones(len(a)), ~_are_equal(*texts, a, b)
        if differ.any():
            rows, places = np.unique(np.r_[a[differ], b[differ]], return_inverse=True)
            shingles, bounds, _ = self.shingles(texts.take(rows))
            sides = places.reshape(2, -1)
            counts = np.diff(bounds)[sides].min(axis=0)
            ours, theirs = (ranges(bounds[side], counts).astype(np.int32) for side in sides)
            by_part = self._with_idf().score_shingles(shingles, ours, theirs)
            scores[differ] = np.minimum.reduceat(by_part, bounds_of(counts)[:-1])
        return scores

    def _with_idf(self) -> Method:
        """Return the method with its IDF, which is mapped only while it is in use."""
        if self.frequencies is None:
            return self.method
        (folder, documents), method = self.frequencies, copy(self.method)
        terms = columns.mapped(folder / "terms", np.uint64)
        method.idf = Idf(terms, columns.mapped(folder / "frequencies", np.int32), documents, 1)
        return method


class ExactComparer(Comparer):
    """This comparer checks the bytes, since among a billion rows two hashes may well collide."""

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
