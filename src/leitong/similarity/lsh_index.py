"""An index to add to, remove from and query, with exact scores."""

import warnings
from collections.abc import Iterable
from typing import Any, Self, TypeAlias, Unpack

import numpy as np

from leitong.arrays import Array
from leitong.errors import SettingsError
from leitong.items import Items, checked
from leitong.results import Hit
from leitong.scoring.bags import Bags
from leitong.scoring.idf import Idf
from leitong.settings import Options, Settings, require_whole
from leitong.similarity import storage
from leitong.similarity.measures import DenseCosine, count_features, measure_for
from leitong.similarity.options import settings_from
from leitong.similarity.segments import Segments
from leitong.tokens.shingles import hash_rows

Rows: TypeAlias = Items | Array
"""Texts, lists of tokens, or a matrix with a vector in each row."""


class LSHIndex:
    """Holds each item's features, so that every score is exact, and hashes queries itself, so
    that they can never be hashed differently.

    With `dimensions` it holds dense vectors, by cosine. A TF-IDF index takes its IDF from the first
    batch added, unless given one. For the other options, see `Settings`.
    """

    def __init__(
        self, *, dimensions: int | None = None, idf: Idf | None = None, **options: Unpack[Options]
    ) -> None:
        require_whole("dimensions", dimensions, 1)
        settings = settings_from(options, method="cosine" if dimensions else Settings.method)
        if dimensions and settings.method != "cosine":
            raise SettingsError(f"dimensions applies to method cosine, not {settings.method}")
        self.settings, self.dimensions = settings, dimensions and int(dimensions)
        self._measure = DenseCosine(settings) if dimensions else measure_for(settings, idf)
        self._kind: str | None = None
        self._fill([], Bags.empty())

    def __len__(self) -> int:
        return len(self._numbers)

    def __contains__(self, id_: object) -> bool:
        return id_ in self._numbers

    def add(self, ids: Iterable[str], items: Rows) -> None:
        """Add all the items or, if an id is taken, none."""
        ids, (batch, kind) = _id_list(ids), self._batch(items)
        if len(ids) != len(batch):
            raise SettingsError(f"{len(ids)} ids were given for {len(batch)} items")
        seen = set[str]()
        for id_ in ids:
            if id_ in seen or id_ in self:
                raise SettingsError(f"the id {id_!r} is taken; remove it first")
            seen.add(id_)
        if ids:
            had_idf = self._measure.idf is not None
            self._append(ids, self._encode(batch))
            self._kind = kind
            if not had_idf and self._measure.idf is not None and len(ids) == 1:
                warnings.warn("an IDF of one item weighs words alike; add many first", stacklevel=2)

    def remove(self, ids: Iterable[str]) -> None:
        """Remove all the ids or, if one is missing, none."""
        numbers = {id_: self._numbers[id_] for id_ in _id_list(ids)}
        for id_, number in numbers.items():
            del self._numbers[id_]
            self._ids[number] = None
        if 2 * len(self) < len(self._ids):
            self._fill(list(self._numbers), self._rows())

    def query(self, items: Rows, top: int | None = None) -> list[list[Hit]]:
        """For each item, what reaches the threshold, most alike first."""
        require_whole("top", top, 1)
        batch, _ = self._batch(items)
        hits: list[list[Hit]] = [[] for _ in batch]
        if hits and self._numbers:
            found = self._segments.query(self._encode(batch))
            order = np.lexsort((found.b, -found.scores))
            for query, number, score in zip(*(c[order].tolist() for c in found[:3]), strict=True):
                if (id_ := self._ids[number]) is not None and len(hits[query]) != top:
                    hits[query].append(Hit(id_, score))
        return hits

    def save(self, file: storage.File) -> None:
        notes = {"ids": list(self._numbers), "dimensions": self.dimensions, "items": self._kind}
        stored = storage.Stored(self.settings, self._measure.idf, notes, self._rows()._asdict())
        storage.save(file, "LSHIndex", stored)

    @classmethod
    def load(cls, file: storage.File) -> Self:
        settings, idf, notes, arrays = storage.load(file, "LSHIndex")
        index = cls(dimensions=notes["dimensions"], idf=idf, **vars(settings))
        index._fill(notes["ids"], Bags(*(arrays[name] for name in Bags._fields)))
        index._kind = notes["items"]
        return index

    def _fill(self, ids: list[str], rows: Bags) -> None:
        self._segments = Segments(self._measure)
        self._ids: list[str | None] = []
        self._numbers: dict[str, int] = {}
        if ids:
            self._append(ids, rows)

    def _append(self, ids: list[str], rows: Bags) -> None:
        self._segments.add(rows)
        self._numbers |= {id_: number for number, id_ in enumerate(ids, len(self._ids))}
        self._ids += ids

    def _rows(self) -> Bags:
        return self._segments.take(np.fromiter(self._numbers.values(), np.int64))

    def _batch(self, items: Rows) -> tuple[Any, str]:
        if self.dimensions:
            vectors = items if isinstance(items, np.ndarray) else list(items)
            return np.asarray(vectors, np.float32), "vectors"
        batch, kind = checked(items)
        if batch and self._kind not in (None, kind):
            raise SettingsError(f"this index holds {self._kind}, not {kind}")
        return batch, kind

    def _encode(self, batch: Any) -> Bags:
        if self.dimensions:
            return _dense_rows(batch, self.dimensions)
        return self._measure.encode(count_features(batch, self.settings))


def _id_list(ids: Iterable[str]) -> list[str]:
    listed = list(ids)
    if isinstance(ids, str) or not all(isinstance(id_, str) for id_ in listed):
        raise TypeError("give a list of ids, each a str")
    return listed


def _dense_rows(vectors: Array, dimensions: int) -> Bags:
    if vectors.ndim != 2 or vectors.shape[1] != dimensions:
        raise SettingsError(f"vectors must have shape (n, {dimensions}), not {vectors.shape}")
    if not np.isfinite(vectors).all():
        raise SettingsError("vectors must not hold NaN or infinity")
    terms = np.tile(hash_rows(np.arange(dimensions), np.ones(dimensions, np.int64)), len(vectors))
    return Bags(terms, vectors.flatten(), np.arange(len(vectors) + 1) * dimensions)
