"""`LSHIndex` is an in-memory index that a caller adds to, removes from and queries."""

import threading
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self, TypeAlias, Unpack

import numpy as np

from leitong.index.join import CandidateIndex, Keys
from leitong.methods import storage
from leitong.methods.bags import Bags, Idf
from leitong.methods.base import NO_PAIRS, Method, ScoredPairs, method_for, settings_from
from leitong.methods.cosine import DenseCosine
from leitong.results.similarity import Hit
from leitong.runtime.arrays import I64, Array
from leitong.runtime.errors import SettingsError
from leitong.runtime.settings import Options, Settings, dedup_defaults, require_whole
from leitong.text.items import Items, checked
from leitong.text.shingles import hash_rows

Rows: TypeAlias = Items | Array
"""Rows are texts, lists of tokens, or a matrix with a vector in each row."""
MAX_AT_ONCE = 256  # `add_unseen` works in batches, since items all alike take quadratic time.


class IndexSegment(NamedTuple):
    first: int
    rows: Bags
    keys: Keys
    postings: CandidateIndex


class Segments:
    """Segments hold a growing set of rows, which can be queried between additions.

    Rows are numbered as they are added. As in a log-structured merge tree, a new segment merges
    with the one before until that is twice its size. So there are few segments, and adding rows one
    by one takes n log n in all.
    """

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
        rows = Bags.join([Bags.empty(), *(segment.rows for segment in self._segments)])
        return rows.take(numbers)

    def query(self, queries: Bags) -> ScoredPairs:
        """Pair each query with the numbers of the rows that reach the threshold."""
        keys = self.method.keys(queries)
        found = [self._ask(segment, queries, keys) for segment in self._segments]
        return ScoredPairs.join([NO_PAIRS, *found])

    def _ask(self, segment: IndexSegment, queries: Bags, keys: Keys) -> ScoredPairs:
        blocks = segment.postings.join(
            keys, lambda a, b: self.method.verify(queries, a, segment.rows, b)
        )
        found = ScoredPairs.join(blocks)
        return found._replace(b=found.b + segment.first)


class LSHIndex:
    """The index finds the stored items that are similar to a query.

    It holds each item's features, so that every score is exact, and hashes queries itself, so that
    they can never be hashed differently. By default it judges as `dedup` does. Any thread may call
    any method.

    With `dimensions` it holds dense vectors, and scores by cosine. A TF-IDF index takes its IDF
    from the first batch added, unless given one. For the other options, see `Settings`.
    """

    def __init__(
        self, *, dimensions: int | None = None, idf: Idf | None = None, **options: Unpack[Options]
    ) -> None:
        require_whole("dimensions", dimensions, 1)
        method = options.get("method", "cosine" if dimensions else Settings.method)
        chosen: dict[str, Any] = {**options, "method": method}
        if method == "minhash" and not options.get("containment") and "short_text" not in options:
            unit = "word" if options.get("stopwords") or options.get("user_dict") else "token"
            chosen = {"unit": unit} | chosen | dedup_defaults(options)
        settings = settings_from(chosen)
        if dimensions and settings.method != "cosine":
            raise SettingsError(f"dimensions applies to method cosine, not {settings.method}")
        self.settings, self.dimensions = settings, dimensions and int(dimensions)
        self._method = (
            DenseCosine(settings).require_options() if dimensions else method_for(settings, idf)
        )
        self._kind: str | None = None
        self._provenance, self._lock = storage.Provenance(), threading.RLock()
        self._fill([], Bags.empty())

    def __len__(self) -> int:
        return len(self._numbers)

    def __contains__(self, id_: object) -> bool:
        return id_ in self._numbers

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    def add(self, ids: Iterable[str], items: Rows) -> None:
        """Add all the items or, if an id is taken, none."""
        with self._lock:
            self._append(*self._admitted(ids, items))

    def add_unseen(self, ids: Iterable[str], items: Rows) -> list[Hit | None]:
        """In one step, add each item unless it is like one that the index holds by then.

        Return for each item the earliest such match, or None if it was added.
        """
        with self._lock:
            (ids, rows), seen = self._admitted(ids, items), list[Hit | None]()
            for first in range(0, len(ids), MAX_AT_ONCE):
                some = ids[first : first + MAX_AT_ONCE]
                seen += self._add_unseen(some, rows.take(first + np.arange(len(some))))
            return seen

    def remove(self, ids: Iterable[str]) -> None:
        """Remove all the ids or, if one is missing, none."""
        with self._lock:
            numbers = {id_: self._numbers[id_] for id_ in _id_list(ids)}
            for id_, number in numbers.items():
                del self._numbers[id_]
                self._ids[number] = None
            if 2 * len(self) < len(self._ids):
                self._fill(list(self._numbers), self._rows())

    def query(self, items: Rows, top: int | None = None) -> list[list[Hit]]:
        """Return for each item the hits that reach the threshold, most similar first."""
        require_whole("top", top, 1)
        with self._lock:
            batch, _ = self._batch(items)
            if not len(batch) or not self._numbers:
                return [[] for _ in batch]
            found = _hits(self._segments, self._ids, self._encode(batch))
        return [sorted(hits, key=lambda hit: -hit.similarity)[:top] for hits in found]

    def save(self, file: storage.File) -> None:
        with self._lock:
            notes = {"ids": list(self._numbers), "dimensions": self.dimensions, "items": self._kind}
            idf, arrays = self._method.idf, self._rows()._asdict()
            stored = storage.SavedFile(self.settings, idf, notes, arrays, self._provenance)
            storage.save(file, "LSHIndex", stored)

    @classmethod
    def load(cls, file: storage.File) -> Self:
        settings, idf, notes, arrays, provenance = storage.load(file, "LSHIndex")
        index = cls(dimensions=notes["dimensions"], idf=idf, **vars(settings))
        index._fill(notes["ids"], Bags(*(arrays[name] for name in Bags._fields)))
        index._kind, index._provenance = notes["items"], provenance
        return index

    def _admitted(self, ids: Iterable[str], items: Rows) -> tuple[list[str], Bags]:
        """Return the ids and the encoded items, or raise if any of them cannot be added."""
        ids, (batch, kind) = _id_list(ids), self._batch(items)
        if len(ids) != len(batch):
            raise SettingsError(f"{len(ids)} ids were given for {len(batch)} items")
        seen = set[str]()
        for id_ in ids:
            if id_ in seen or id_ in self:
                raise SettingsError(f"the id {id_!r} is taken; remove it first")
            seen.add(id_)
        if not ids:
            return ids, Bags.empty()
        had_idf, rows = self._method.idf is not None, self._encode(batch)
        self._kind = kind
        if not had_idf and self._method.idf is not None and len(ids) == 1:
            warnings.warn("an IDF of one item weighs words alike; add many first", stacklevel=3)
        return ids, rows

    def _add_unseen(self, ids: list[str], rows: Bags) -> list[Hit | None]:
        among, added, seen = Segments(self._method), dict[str, int](), list[Hit | None]()
        among.add(rows)
        found = zip(_hits(self._segments, self._ids, rows), _hits(among, ids, rows), strict=True)
        for number, (held, alike) in enumerate(found):
            seen.append(held[0] if held else next((hit for hit in alike if hit.id in added), None))
            if seen[-1] is None:
                added[ids[number]] = number
        self._append(list(added), rows.take(np.array(list(added.values()), np.int64)))
        return seen

    def _fill(self, ids: list[str], rows: Bags) -> None:
        self._segments = Segments(self._method)
        self._ids: list[str | None] = list(ids)
        self._numbers = {id_: number for number, id_ in enumerate(ids)}
        if ids:
            self._segments.add(rows)

    def _append(self, ids: list[str], rows: Bags) -> None:
        if ids:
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
        if kind == "weighted features":
            batch = batch if self._provenance.has_weights else list(map(list, batch))
            kind = "token lists"
        if batch and self._kind not in (None, kind):
            raise SettingsError(f"this index holds {self._kind}, not {kind}")
        return batch, kind

    def _encode(self, batch: Any) -> Bags:
        if self.dimensions:
            return _dense_rows(batch, self.dimensions)
        self._provenance.require_comparable(storage.Provenance())
        return self._method.encode(self._method.count(batch))


def _hits(segments: Segments, ids: Sequence[str | None], queries: Bags) -> list[list[Hit]]:
    """Return each query's hits, oldest first. A removed item has no id, and is skipped."""
    found, hits = segments.query(queries), [list[Hit]() for _ in range(queries.rows)]
    order = np.argsort(found.b, kind="stable")
    for query, number, score in zip(*(column[order].tolist() for column in found[:3]), strict=True):
        if (id_ := ids[number]) is not None:
            hits[query].append(Hit(id_, score))
    return hits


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
