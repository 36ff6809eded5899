"""Every `Method` has a way to propose candidates and, apart from that, an exact score.

This module also builds a method, its settings and its features from what a caller gives.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from leitong.index.join import CandidateIndex, Keys
from leitong.methods import METHODS
from leitong.methods.bags import Bags, Idf
from leitong.methods.bands import Lsh
from leitong.reading.decoding import read_text_file
from leitong.runtime.arrays import F64, I32, I64, Array, join
from leitong.runtime.errors import SettingsError
from leitong.runtime.settings import Settings, WordList, require_choice
from leitong.text.features import map_shingles
from leitong.text.items import Items, checked
from leitong.text.tokenizer import Tokens

METHOD_OPTIONS = (
    "containment",
    "num_perm",
    "bands",
    "rows",
    "bits",
    "distance",
    "weights",
    "heaviest",
)
BINS = 20


class ScoredPairs(NamedTuple):
    a: I32
    b: I32
    scores: F64
    candidates: I64
    """This histogram counts all candidates by their scores, from 0 to 1."""

    @classmethod
    def join(cls, parts: list["ScoredPairs"]) -> "ScoredPairs":
        a, b, scores, candidates = zip(*parts, strict=True)
        return cls(join(a), join(b), join(scores), np.sum(candidates, axis=0))


NO_PAIRS = ScoredPairs(
    np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0), np.zeros(BINS, np.int64)
)


class Method(ABC):
    """A subclass defines `lsh` and `score`. It may override the other defaults to be faster."""

    options: ClassVar[tuple[str, ...]] = ()
    """The method accepts these of the `METHOD_OPTIONS`."""
    uses_idf = False

    def __init__(self, settings: Settings, idf: Idf | None = None) -> None:
        self.settings, self.threshold, self.idf = settings, settings.min_similarity, idf

    @property
    @abstractmethod
    def lsh(self) -> Lsh:
        """Return the LSH scheme that proposes candidates among encoded rows."""

    @abstractmethod
    def score(self, ours: Bags, a: I32, theirs: Bags, b: I32) -> F64:
        """Score our encoded rows `a` with their rows `b`, pair by pair, from 0 to 1."""

    def require_options(self, tolerated: Iterable[str] = ()) -> Self:
        for name in METHOD_OPTIONS:
            is_chosen = getattr(self.settings, name) != getattr(Settings, name)
            if is_chosen and name not in (*self.options, *tolerated):
                raise SettingsError(f"{name.replace('_', '-')} does not apply to method {self}")
        return self

    def __str__(self) -> str:
        return self.settings.method

    def __getstate__(self) -> dict[str, Any]:
        """A cached `lsh` holds closures, which cannot be pickled, so it is made again."""
        return {name: value for name, value in vars(self).items() if name != "lsh"}

    def count(self, items: Items) -> Bags:
        return count_features(items, self.settings)

    def encode(self, counts: Bags) -> Bags:
        """Return the rows that `lsh` and `score` take. The first call fixes any IDF."""
        if not self.uses_idf:
            return counts
        self.idf = self.idf or Idf.fit(counts)
        return self.idf.weigh(counts)

    # These serve rows that are all in memory.

    def keys(self, rows: Bags) -> Keys:
        if self.threshold <= 0:
            return Keys.any_of(np.zeros((rows.rows, 1), np.uint64))
        return self.candidate_keys(rows)

    def candidate_keys(self, rows: Bags) -> Keys:
        return self.lsh.keys(rows)

    def self_join_index(self, rows: Bags) -> CandidateIndex:
        return CandidateIndex(self.keys(rows), min_entries=2)

    def verify(self, ours: Bags, a: I32, theirs: Bags, b: I32) -> ScoredPairs:
        scores = self.score(ours, a, theirs, b)
        kept, bins = scores >= self.threshold, (scores * BINS).astype(np.int64).clip(0, BINS - 1)
        return ScoredPairs(a[kept], b[kept], scores[kept], np.bincount(bins, minlength=BINS))

    def find_pairs(self, counts: Bags) -> ScoredPairs:
        """Return the pairs that reach the threshold, in order, each with its earlier row first."""
        index = self.self_join_index(rows := self.encode(counts))
        return ScoredPairs.join(index.join_itself(lambda a, b: self.verify(rows, a, rows, b)))

    # These serve `dedup`, which sees each block of shingles once and keeps no bags.

    @property
    def min_jaccard(self) -> float:
        """Return the lowest Jaccard similarity of the `sets` of two rows at the threshold."""
        return 0.0

    def sets(self, shingles: Tokens) -> Tokens:
        return shingles

    def sketch(self, shingles: Tokens) -> Array:
        return self.lsh.sketch(self.encode(Bags.of(shingles)))

    def score_shingles(self, shingles: Tokens, a: I32, b: I32) -> F64:
        rows = self.encode(Bags.of(shingles))
        return self.score(rows, a, rows, b)


def method_for(settings: Settings, idf: Idf | None = None, tolerated: Iterable[str] = ()) -> Method:
    require_choice("method", settings.method, tuple(METHODS))
    method: Method = resolve_name(METHODS[settings.method])(settings, idf)
    return method.require_options(tolerated)


def count_features(items: Items, settings: Settings) -> Bags:
    rows, kind = checked(items)
    counts = Bags.join(map_shingles(rows, settings, Bags.of))
    if kind == "weighted features":
        if (settings.ngram or 1) > 1:
            raise SettingsError(
                f"weighted features have no order, so take no ngram {settings.ngram}"
            )
        counts.weights[:] = [weight for row in rows for weight in row.values() or [1]]
    return counts


def settings_from(options: Mapping[str, Any], **defaults: Any) -> Settings:
    values: dict[str, Any] = {**defaults, **options}
    for name in ("stopwords", "user_dict"):
        values[name] = _lines(name, values.get(name, ()))
    return Settings(**values)


def _lines(name: str, words: WordList | None) -> tuple[str, ...]:
    if words is None:
        return ()
    if isinstance(words, str):
        raise SettingsError(f"{name} takes a Path or a list of words, not the str {words!r}")
    if not isinstance(words, os.PathLike):
        return tuple(map(str, words))
    text = read_text_file(Path(words))
    return tuple(text.split() if name == "stopwords" else text.splitlines())
