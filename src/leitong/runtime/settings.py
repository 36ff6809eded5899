"""This module defines the settings of whole-document similarity, their defaults and limits."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict, get_args

from leitong.runtime.errors import SettingsError

Unit: TypeAlias = Literal["token", "word", "char"]
Weighting: TypeAlias = Literal["tfidf", "count"]
WordList: TypeAlias = os.PathLike[str] | Iterable[str]

NGRAMS = {"token": 5, "char": 2, "word": 1}
THRESHOLD = 0.6
DEDUP_THRESHOLD = 0.8
SHORT_TEXT, EVERY_TEXT = 100, 2**62
DISTANCE = 3
NUM_PERM = 128
MAX_NUM_PERM = 4096
MAX_NGRAM = 64
TOP = 10
SAMPLE = 20


class Options(TypedDict, total=False):
    """These keyword arguments choose a method and its features. `Settings` explains each."""

    method: str
    threshold: float | None
    unit: Unit
    ngram: int | None
    stopwords: WordList
    user_dict: WordList
    containment: bool
    num_perm: int
    bands: int | None
    rows: int | None
    seed: int
    bits: int
    distance: int | None
    weights: Weighting
    heaviest: int | None


@dataclass(frozen=True)
class Settings:
    """These settings choose how documents are compared as wholes.

    `pairs`, `search` and `dedup` take all but `short_text` as keyword arguments. An impossible
    value raises `SettingsError`.
    """

    method: str = "minhash"
    """The method is "minhash", "simhash", "cosine" or "exact"."""
    threshold: float | None = None
    """A pair needs at least this similarity, 0.6 by default. With SimHash, it is Jaccard."""
    unit: Unit = "word"
    """Shingles are made of this unit. A token is a Han character or a spaced word."""
    ngram: int | None = None
    """A shingle has this many units: by default 5 tokens, 2 characters or 1 word."""
    stopwords: tuple[str, ...] = ()
    """These words are dropped, besides the built-in ones."""
    user_dict: tuple[str, ...] = ()
    """Each line has a word to keep whole and optionally its frequency, as in jieba."""
    containment: bool = False
    """Score the share of the shorter text that is in the longer, in place of Jaccard."""
    num_perm: int = NUM_PERM
    """A MinHash signature has this many hashes."""
    bands: int | None = None
    """A signature is cut into this many bands. By default, the threshold decides."""
    rows: int | None = None
    """A band has this many hashes. By default, the threshold decides."""
    seed: int = 0
    """The seed chooses the random hashes and samples."""
    bits: int = 64
    """A SimHash fingerprint has 64 or 128 bits."""
    distance: int | None = None
    """The SimHash fingerprints of a pair differ in at most this many bits, 3 by default."""
    weights: Weighting = "tfidf"
    """SimHash weighs each feature by its TF-IDF or by its count."""
    heaviest: int | None = None
    """Make each SimHash fingerprint from only this many of the heaviest features."""
    short_text: int = 0
    """A text of fewer tokens than this matches only texts that differ in nothing but case, width,
    script, spacing and sentence punctuation. In a sentence, one sign or word changes the
    meaning."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():  # NumPy's numbers could not be saved as JSON.
            object.__setattr__(self, name, value.item() if hasattr(value, "item") else value)

        require_choice("unit", self.unit, get_args(Unit))
        require_choice("weights", self.weights, get_args(Weighting))
        require_choice("bits", self.bits, (64, 128))
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise SettingsError(f"threshold must be from 0 to 1, not {self.threshold}")
        require_whole("ngram", self.ngram, 1, MAX_NGRAM)
        require_whole("num-perm", self.num_perm, 1, MAX_NUM_PERM)
        require_whole("bands", self.bands, 1, self.num_perm)
        require_whole("rows", self.rows, 1, self.num_perm)
        require_whole("seed", self.seed, 0, 2**64 - 1)
        require_whole("distance", self.distance, 0, self.bits)
        require_whole("short-text", self.short_text, 0)
        require_whole("heaviest", self.heaviest, 1)
        if self.bands and self.rows and self.bands * self.rows > self.num_perm:
            product = f"{self.bands} × {self.rows} = {self.bands * self.rows}"
            raise SettingsError(f"bands × rows is {product}, above num-perm {self.num_perm}")
        if self.distance is not None and self.threshold is not None:
            raise SettingsError(
                f"give distance {self.distance} or threshold {self.threshold}, not both"
            )
        if (self.stopwords or self.user_dict) and self.unit != "word":
            option = "stopwords" if self.stopwords else "user-dict"
            raise SettingsError(f"{option} applies to unit word, not {self.unit}")

    @property
    def shingle_size(self) -> int:
        return self.ngram or NGRAMS[self.unit]

    @property
    def min_similarity(self) -> float:
        if self.threshold is not None:
            return self.threshold
        if self.method == "simhash":
            return 1 - (DISTANCE if self.distance is None else self.distance) / self.bits
        return THRESHOLD


def dedup_defaults(options: Options) -> dict[str, Any]:
    """Return the defaults of `dedup`. A threshold that the user gives holds for short texts too."""
    if (threshold := options.get("threshold")) is not None:
        return {"threshold": threshold, "short_text": EVERY_TEXT if threshold == 1 else 1}
    threshold = DEDUP_THRESHOLD if options.get("distance") is None else None
    return {"threshold": threshold, "short_text": SHORT_TEXT}


def require_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise SettingsError(f"{name} must be {' or '.join(map(str, choices))}, not {value!r}")


def require_whole(name: str, value: int | None, minimum: int, maximum: int | None = None) -> None:
    if value is None:
        return
    is_whole = hasattr(value, "__index__")
    if not is_whole or value < minimum or (maximum is not None and value > maximum):
        extent = f"{minimum} or more" if maximum is None else f"from {minimum} to {maximum}"
        raise SettingsError(f"{name} must be a whole number, {extent}, not {value!r}")
