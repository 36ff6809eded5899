"""Make MinHash signatures and SimHash fingerprints for callers who build on them."""

from dataclasses import dataclass, replace
from typing import Self, Unpack

import numpy as np

from leitong.methods import storage
from leitong.methods.bags import Bags, Idf
from leitong.methods.base import count_features, method_for, settings_from
from leitong.methods.minhash import signatures
from leitong.methods.simhash import SimHash, distances
from leitong.runtime.arrays import F64, I64, U32, U64, Array, join
from leitong.runtime.errors import SettingsError
from leitong.runtime.settings import Options, Settings, Unit
from leitong.text.features import map_shingles
from leitong.text.items import Items, Kind, checked

HASH_SETTINGS = (
    *("method", "unit", "shingle_size", "stopwords", "user_dict"),
    *("seed", "num_perm", "bits", "weights", "heaviest", "short_text"),
)


@dataclass(frozen=True, eq=False)
class Sketches:
    """Each text has a row of `values`. Indexing gives a smaller batch, and one row broadcasts."""

    values: Array
    settings: Settings
    kind: Kind
    idf: Idf | None = None
    provenance: storage.Provenance = storage.Provenance()  # noqa: RUF009 (it is a tuple)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: int | slice | list[int] | Array) -> Self:
        return replace(self, values=np.atleast_2d(self.values[rows]))

    def save(self, file: storage.File) -> None:
        notes, arrays = {"items": self.kind}, {"values": self.values}
        stored = storage.SavedFile(self.settings, self.idf, notes, arrays, self.provenance)
        storage.save(file, type(self).__name__, stored)

    @classmethod
    def load(cls, file: storage.File) -> Self:
        settings, idf, notes, arrays, provenance = storage.load(file, cls.__name__)
        return cls(arrays["values"], settings, notes["items"], idf, provenance)

    def _require_comparable(self, other: "Sketches") -> None:
        if len(self) != len(other) and 1 not in (len(self), len(other)):
            raise SettingsError(f"cannot compare {len(self)} rows with {len(other)}, row by row")
        # A list of tokens is the same as its counts, but format 1 took a dict for its keys alone.
        have_weights = self.provenance.has_weights and other.provenance.has_weights
        mixes = have_weights and "texts" not in (self.kind, other.kind)
        if self.kind != other.kind and not mixes:
            raise SettingsError(f"cannot compare {self.kind} with {other.kind}")
        self.provenance.require_comparable(other.provenance)
        for name in HASH_SETTINGS:
            ours, theirs = getattr(self.settings, name), getattr(other.settings, name)
            if ours != theirs:
                raise SettingsError(f"cannot compare {name} {ours!r} with {name} {theirs!r}")
        if self.idf and other.idf and not self.idf.equals(other.idf):
            raise SettingsError("these were weighed with different IDFs; pass idf=earlier.idf")


class Signatures(Sketches):
    values: U32

    def jaccard(self, other: "Signatures") -> F64:
        """Return an unbiased estimate of the Jaccard similarity, row by row."""
        self._require_comparable(other)
        return np.asarray((self.values == other.values).mean(axis=1))


class Fingerprints(Sketches):
    values: U64

    def distance(self, other: "Fingerprints") -> I64:
        """Return the Hamming distance, which is the number of bits that differ, row by row."""
        self._require_comparable(other)
        return distances(self.values, other.values)


def minhash(items: Items, **options: Unpack[Options]) -> Signatures:
    """Return a signature for each text (of token 5-grams, by default) or list of tokens."""
    items, kind = checked(items)
    settings = _settings({**options, "method": "minhash"}, kind, "token")
    method_for(settings)  # This refuses the options of other methods.
    parts = map_shingles(
        items, settings, lambda s: signatures(*s, settings.num_perm, settings.seed)
    )
    return Signatures(join(parts), settings, "texts" if kind == "texts" else "token lists")


def simhash(items: Items, *, idf: Idf | None = None, **options: Unpack[Options]) -> Fingerprints:
    """Return a fingerprint for each text (of words, by default), or for each list of tokens.

    TF-IDF weights come from these items, unless the `idf` of earlier fingerprints is given.
    """
    items, kind = checked(items)
    settings = _settings({**options, "method": "simhash"}, kind, Settings.unit)
    method = SimHash(settings, idf).require_options()
    if settings.weights == "count" and not settings.heaviest and kind != "weighted features":
        # Each occurrence votes for itself.
        parts = map_shingles(
            items,
            settings,
            lambda s: method.encode(Bags(s.ids, np.ones(len(s.ids), np.float32), s.bounds)),
        )
        rows = Bags.join(parts)
    else:
        rows = method.encode(count_features(items, settings))
    return Fingerprints(method.fingerprints(rows), settings, kind, method.idf)


def _settings(options: Options, kind: Kind, unit: Unit) -> Settings:
    return settings_from(options, unit=unit, ngram=1 if kind != "texts" else None)
