"""What the jobs return. Offsets count code points, end excluded; ratios run from 0 to 1."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Literal

from leitong.document import Document
from leitong.settings import Settings


class Result:
    def to_json(self) -> str:
        """One JSON object, with the fields that `repr` shows."""
        return json.dumps(self, default=_as_dict, ensure_ascii=False)


@cache
def _shown_fields(kind: type) -> list[str]:
    return [shown.name for shown in fields(kind) if shown.repr]


def _as_dict(value: Any) -> dict[str, Any]:
    return {name: getattr(value, name) for name in _shown_fields(value.__class__)}


@dataclass(frozen=True, slots=True)
class Skipped:
    id: str
    reason: str


@dataclass(frozen=True, slots=True)
class Passage:
    source: str
    start: int
    end: int
    source_start: int
    source_end: int
    kind: Literal["verbatim", "edited"]
    """Verbatim: the same tokens, whatever the spacing, punctuation, case or script."""
    similarity: float
    """The share of the longer side's tokens that have a match on the other."""


@dataclass(frozen=True, slots=True)
class Source:
    id: str
    ratio: float
    """The share of the checked document that it shares with this one."""


@dataclass(frozen=True, slots=True)
class CheckedDocument:
    id: str
    ratio: float
    """`matched_characters` over `counted_characters`."""
    counted_characters: int
    matched_characters: int
    sources: tuple[Source, ...]
    """Largest first."""
    more_sources: int
    """Documents that share passages which already have ten sources listed."""
    passages: tuple[Passage, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Holder:
    id: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class SharedSpan:
    """Text with too many holders to list under each of them."""

    holders: tuple[Holder, ...]


@dataclass(frozen=True, slots=True)
class Pair:
    a: str
    b: str
    similarity: float


@dataclass(frozen=True)
class CheckResult(Result):
    documents: tuple[CheckedDocument, ...]
    """Highest ratio first."""
    pairs: tuple[Pair, ...]
    """Each document with its largest source, by the `similarity` of `compare`."""
    shared: tuple[SharedSpan, ...]
    compared_with: int
    """The documents that each was compared with."""
    skipped: tuple[Skipped, ...]
    read: Mapping[str, Document] = field(repr=False, compare=False)
    """Every document by id, with the text that offsets refer to."""


@dataclass(frozen=True, slots=True)
class Scores:
    """Two documents as wholes."""

    jaccard: float
    containment: float
    """The share of the first one's features that the second has."""
    source_containment: float
    cosine: float
    simhash_distance: int
    """Of 64 bits. Unrelated texts differ in about 32."""


@dataclass(frozen=True)
class Comparison(Result):
    a: str
    b: str
    similarity: float
    """The larger of the two ratios."""
    ratio: float
    """The share of `a` that it shares with `b`."""
    source_ratio: float
    """The share of `b` that it shares with `a`."""
    passages: tuple[Passage, ...]
    """In `a`, with `b` as their source."""
    scores: Scores
    read: Mapping[str, Document] = field(repr=False, compare=False)
    settings: Settings = field(repr=False)


@dataclass(frozen=True)
class PairsResult(Result):
    pairs: tuple[Pair, ...]
    """Most alike first."""
    documents: int
    skipped: tuple[Skipped, ...]
    settings: Settings = field(repr=False)


@dataclass(frozen=True, slots=True)
class Paragraph:
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Hit:
    id: str
    similarity: float
    paragraph: Paragraph | None = None
    """From `search`: the one that is most like the query."""


@dataclass(frozen=True)
class SearchResult(Result):
    hits: tuple[Hit, ...]
    """Most alike first."""
    documents: int
    skipped: tuple[Skipped, ...]
    settings: Settings = field(repr=False)
