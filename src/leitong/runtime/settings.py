"""What a user may choose about whole-document similarity, its defaults, and what is impossible."""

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
    method: str = "minhash"
    threshold: float | None = None
    """The least similarity, 0.6 by default. With SimHash, it is one of Jaccard."""
    unit: Unit = "word"
    ngram: int | None = None
    """Units in a shingle; by default 5 tokens, 2 characters or 1 word."""
    stopwords: tuple[str, ...] = ()
    """Words to drop, besides the built-in ones."""
    user_dict: tuple[str, ...] = ()
    """Lines of a jieba dictionary: a word to keep whole, and optionally its frequency."""
    containment: bool = False
    """Score the share of the shorter text that is in the longer, in place of Jaccard."""
    num_perm: int = NUM_PERM
    bands: int | None = None
    rows: int | None = None
    seed: int = 0
    bits: int = 64
    distance: int | None = None
    """The most bits in which two SimHash fingerprints differ; 3 by default."""
    weights: Weighting = "tfidf"
    heaviest: int | None = None
    """Make each SimHash fingerprint from only so many features."""
    short_text: int = 0
    """A text of fewer tokens is like only those that differ in nothing but case, width, script,
    spacing and sentence punctuation. In a sentence, one sign or one word changes the meaning."""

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
    """Return how `dedup` judges. A threshold that the user gives holds for short texts too."""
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
    if (
        not hasattr(value, "__index__")
        or value < minimum
        or (maximum is not None and value > maximum)
    ):
        extent = f"{minimum} or more" if maximum is None else f"from {minimum} to {maximum}"
        raise SettingsError(f"{name} must be a whole number, {extent}, not {value!r}")
