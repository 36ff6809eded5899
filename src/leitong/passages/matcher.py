"""A matcher finds what some documents share. `check` and `compare` use this interface."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from leitong.methods.base import Method
from leitong.results.check import Attribution, CommonPassage, SharedSpan
from leitong.runtime.arrays import I32, I64, U8, U64, Bool, Stretch, runs_of
from leitong.runtime.progress import ProgressCallback
from leitong.text.document import Document


class Match(NamedTuple):
    """A match places one shared passage by token positions in the batch."""

    source: int
    start: int
    end: int
    source_start: int
    source_end: int
    matched: int
    """This many of the passage's tokens lie in tiles."""

    @property
    def density(self) -> float:
        return self.matched / (self.end - self.start)

    def mirrored(self, document: int) -> "Match":
        """Return the match from its source's side, given the document that it was found in."""
        matched = min(self.matched, self.source_end - self.source_start)
        return Match(document, self.source_start, self.source_end, self.start, self.end, matched)

    def trimmed(self, start: int, end: int) -> "Match":
        """Cut the match to `start:end`, with the source side and the count in proportion."""
        length, source_length = self.end - self.start, self.source_end - self.source_start
        share = (end - start) / length
        source_start = self.source_start + (start - self.start) * source_length // length
        source_end = self.source_end - (self.end - end) * source_length // length
        source_start = min(source_start, self.source_end - 1)
        source_end = max(source_end, source_start + 1)
        return Match(self.source, start, end, source_start, source_end, int(self.matched * share))


class Repeats(NamedTuple):
    tokens: Bool
    """The mask marks the tokens that an earlier document of the same author has too."""
    is_version: bool


class SourceOverlap(NamedTuple):
    """This records what one document shares with each source.

    Stretches count from the document's first token.
    """

    ratios: dict[int, float]
    """Every source that was found has a ratio, and the largest comes first."""
    distinctive: dict[int, list[Stretch]]
    """Each document by another author shares these stretches, apart from common text."""
    common: list[Stretch]
    listed: list[Match]
    """These matches cover all the matched text, and all the text matched to other authors."""
    source_count: int
    """The count includes the sources that are not listed."""
    scores: Mapping[int, float] = {}
    """A matcher may score its sources, the closest other author's first, to rank them so."""


class Placement(Protocol):
    """A placement numbers a batch's tokens in one run, and finds each of them in its text."""

    bounds: list[int]

    def sizes(self, document: int) -> U8:
        """Return the characters that each of the document's tokens counts for."""

    def starts(self, document: int) -> I32: ...

    def span(self, document: int, first: int, last: int) -> Stretch:
        """Return the code points of tokens `first` to `last`."""

    def is_verbatim(self, match: Match) -> bool: ...


class Matcher(ABC):
    """A subclass sets `placement`, and implements the four abstract methods.

    The first `checked` documents are checked, and the rest are only sources.
    """

    placement: Placement
    repeats: Mapping[int, Repeats] = {}
    """This maps a document to the tokens that its author handed in before."""
    uses_seeds = True
    """If true, a library proposes sources by their seeds. Otherwise it gives all its programs."""
    ranks_short_documents = False
    han_weight = 1
    """In choosing the report's language, a Han character counts as so many words."""

    def __init__(self, documents: Sequence[Document], checked: int, authors: list[str]) -> None:
        self.documents, self.checked, self.authors = documents, checked, authors
        self.author_numbers: I64 = np.unique(np.array(authors, object), return_inverse=True)[1]

    @staticmethod
    @abstractmethod
    def accepts(document: Document) -> bool: ...

    @staticmethod
    @abstractmethod
    def tokens(document: Document) -> tuple[U64, I32, I32]:
        """Return the ids, starts and ends of the tokens by which a template's text is known."""

    @staticmethod
    @abstractmethod
    def alike_pairs(
        documents: Sequence[Document], method: Method
    ) -> Iterable[tuple[int, int, float]]:
        """Return the pairs that are alike as wholes, each with its score."""

    @abstractmethod
    def overlaps(self, on_progress: ProgressCallback) -> list[SourceOverlap]:
        """Return each checked document's overlap. Call this once, before the methods below."""

    def overlap_from(
        self, document: int, matches: Iterable[Match], common: Bool | None = None
    ) -> SourceOverlap:
        """Sum up a document's matches by source, and list them all."""
        sizes, offset = self.placement.sizes(document), self.placement.bounds[document]
        common = np.zeros(len(sizes), np.bool_) if common is None else common
        listed = sorted(matches, key=lambda match: match.start)
        shared = defaultdict[int, Bool](lambda: np.zeros_like(common))
        for match in listed:
            shared[match.source][match.start - offset : match.end - offset] = True
        ratios = {s: int(sizes[at].sum()) / max(int(sizes.sum()), 1) for s, at in shared.items()}
        ratios = dict(sorted(ratios.items(), key=lambda item: -item[1]))
        others = (s for s in ratios if self.authors[s] != self.authors[document])
        distinctive = {source: runs_of(shared[source] & ~common) for source in others}
        return SourceOverlap(ratios, distinctive, runs_of(common), listed, len(ratios))

    def closest_source(self, document: int, overlap: SourceOverlap) -> int | None:
        """Return the other author's document with the best score, or else the largest ratio."""
        sources = overlap.scores or overlap.ratios
        return next((s for s in sources if self.authors[s] != self.authors[document]), None)

    def attributed(self, document: int) -> dict[Attribution, list[Stretch]]:
        """Return the code points that the writer marked as someone else's."""
        return {}

    def shared_spans(self) -> Iterable[SharedSpan]:
        return ()

    def common_passages(self, overlaps: list[SourceOverlap]) -> Iterable[CommonPassage]:
        return ()
