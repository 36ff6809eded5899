"""Compute one document's ratios. Each is a share of its counted characters, none taken twice."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from leitong.passages.matcher import Match, Matcher, Repeats, SourceOverlap
from leitong.passages.submissions import DistinctText
from leitong.reading.structure.evasion import evasion_flags
from leitong.results.check import (
    Attribution,
    CheckedDocument,
    Closest,
    LeftOut,
    Part,
    Passage,
    Pieces,
    Source,
)
from leitong.runtime.arrays import Bool, Stretch, bounds_of, runs_of
from leitong.runtime.messages import Message
from leitong.text.document import Document, Span

UNCOUNTED = re.compile(r"[\W_]+")
ALL_COMMON, MOSTLY_COMMON = 0.9, 0.5  # These shares of common text each bring a warning.
ATTRIBUTED = 0.5  # A passage is marked as quoted or cited if this share of it is.


class DocumentScorer:
    """A scorer turns one document's overlap with its sources into ratios and passages."""

    def __init__(self, matcher: Matcher, number: int, found: SourceOverlap) -> None:
        self._matcher, self._placement = matcher, (placement := matcher.placement)
        self._documents, self._authors = matcher.documents, matcher.authors
        self._number, self._found = number, found
        self._offset, self._sizes = placement.bounds[number], placement.sizes(number)
        self._starts = placement.starts(number)
        self._counted = int(self._sizes.sum())

    def passages(self) -> tuple[Passage, ...]:
        return tuple(map(self._passage, self._found.listed))

    def describe(self) -> CheckedDocument:
        document, found = self._documents[self._number], self._found
        matched = self._under(map(self._stretch, found.listed))
        unmarked = self._unmarked(matched)
        listed = {match.source for match in found.listed} | found.scores.keys()
        warnings = document.warnings + evasion_flags(document.text)
        if (common := self._share(self._under(found.common))) >= ALL_COMMON:
            warnings += (Message("warning.all_common"),)
        elif common >= MOSTLY_COMMON:
            warnings += (Message(f"{document.kind}.mostly_common"),)
        return CheckedDocument(
            id=document.id,
            author=self._authors[self._number],
            ratio=self._share(matched),
            ratio_without_quotations=self._share(unmarked),
            ratio_without_own=self._share(self._by_others()),
            largest_source_ratio=max(found.ratios.values(), default=0.0),
            distinctive_ratio=self.distinctive(found.distinctive),
            closest=self._closest(),
            counted_characters=self._counted,
            matched_characters=int(self._sizes[matched].sum()),
            parts=self._parts(document, matched),
            left_out=_left_out(document),
            sources=tuple(self._source(s) for s in found.ratios if s in listed),
            more_sources=found.source_count - len(listed),
            passages=(passages := self.passages()),
            properties=document.properties,
            warnings=warnings,
            in_library=None,
            pieces=self._pieces(document, passages, matched, unmarked),
        )

    def distinctive(self, sources: Iterable[int]) -> float:
        stretches = [s for source in sources for s in self._found.distinctive.get(source, ())]
        return self._share(self._under(stretches)) if stretches else 0.0

    def distinct_text(self, repeats: Repeats) -> DistinctText:
        sizes = np.where(repeats.tokens, 0, self._sizes)
        stretches = self._by_author()
        by_author = {a: int(sizes[self._under(some)].sum()) for a, some in stretches.items()}
        shared = self._by_others()
        return DistinctText(
            counted=int(sizes.sum()),
            shared=int(sizes[shared].sum()),
            unquoted=int(sizes[self._unmarked(shared)].sum()),
            by_author=by_author,
            is_version=repeats.is_version,
        )

    def _unmarked(self, tokens: Bool) -> Bool:
        for marked in self._marked.values() if self._found.listed else ():
            tokens = tokens & ~marked
        return tokens

    def _by_others(self) -> Bool:
        matches = (match for match in self._found.listed if not self._is_own(match.source))
        return self._under(map(self._stretch, matches))

    def _by_author(self) -> dict[str, list[Stretch]]:
        """Return the stretches shared with each other author, apart from common text."""
        stretches = defaultdict[str, list[Stretch]](list)
        for source, some in self._found.distinctive.items():
            stretches[self._authors[source]] += some
        return stretches

    def _source(self, number: int) -> Source:
        source, ratio = self._documents[number], self._found.ratios[number]
        distinctive, own = self.distinctive([number]), self._is_own(number)
        score = self._found.scores.get(number)
        return Source(source.id, ratio, distinctive, score, own, source.author, source.year)

    def _closest(self) -> Closest | None:
        if scores := self._found.scores:
            source = self._matcher.closest_source(self._number, self._found)
            return None if source is None else Closest(self._authors[source], scores[source])
        stretches = self._by_author()
        shares = (Closest(a, self._share(self._under(some))) for a, some in stretches.items())
        return max(shares, key=lambda closest: closest.ratio, default=None)

    def _parts(self, document: Document, matched: Bool) -> tuple[Part, ...]:
        parts = []
        for part in document.parts:
            tokens = slice(*self._starts.searchsorted([part.start, part.end]))
            counted = int(self._sizes[tokens].sum())
            ratio = int(self._sizes[tokens][matched[tokens]].sum()) / counted if counted else None
            parts.append(Part(part.label, part.title, part.start, part.end, counted, ratio))
        return tuple(parts)

    def _pieces(
        self, document: Document, passages: Sequence[Passage], matched: Bool, unmarked: Bool
    ) -> Pieces:
        found = self._found
        spans: list[Passage | Span] = [*passages, *document.parts, *document.left_out]
        runs = (
            self._placement.span(self._number, self._offset + first, self._offset + last)
            for first, last in found.common + runs_of(matched & ~unmarked)
        )
        extents = ((span.start, span.end) for span in spans)
        edges = sorted({0, len(document.text), *chain(*runs, *extents)})
        tokens = self._starts.searchsorted(np.array(edges, np.int32))

        def characters(which: Bool | bool) -> list[int]:
            return list(np.diff(bounds_of(self._sizes * which)[tokens]).tolist())

        return Pieces(
            edges,
            characters(True),
            characters(unmarked),
            characters(self._under(chain(*found.distinctive.values()))),
            [count > 0 for count in characters(self._under(found.common))],
        )

    def _passage(self, match: Match) -> Passage:
        document, source = self._documents[self._number], self._documents[match.source]
        start, end = self._placement.span(self._number, match.start, match.end)
        source_start, source_end = self._placement.span(
            match.source, match.source_start, match.source_end
        )
        verbatim = self._placement.is_verbatim(match)
        longer = max(match.end - match.start, match.source_end - match.source_start)
        tokens, floor = slice(*self._stretch(match)), ATTRIBUTED * (match.end - match.start)
        masks = self._marked.items()
        marks = (name for name, mask in masks if np.count_nonzero(mask[tokens]) >= floor)
        return Passage(
            source.id,
            start,
            end,
            source_start,
            source_end,
            kind="verbatim" if verbatim else "edited",
            similarity=1.0 if verbatim else min(round(match.matched / longer, 3), 0.999),
            attribution=next(marks, None),
            page=document.page_at(start),
            source_page=source.page_at(source_start),
        )

    @cached_property
    def _marked(self) -> dict[Attribution, Bool]:
        def tokens(spans: list[Stretch]) -> Bool:
            return self._under(self._starts.searchsorted(np.array(spans, np.int32)).tolist())

        attributed = self._matcher.attributed(self._number)
        return {name: tokens(spans) for name, spans in attributed.items()}

    def _is_own(self, source: int) -> bool:
        return self._authors[source] == self._authors[self._number]

    def _stretch(self, match: Match) -> Stretch:
        return match.start - self._offset, match.end - self._offset

    def _under(self, stretches: Iterable[Stretch]) -> Bool:
        """Return a mask of the tokens in any of the stretches."""
        tokens = np.zeros(len(self._sizes), np.bool_)
        for start, end in stretches:
            tokens[start:end] = True
        return tokens

    def _share(self, tokens: Bool) -> float:
        return int(self._sizes[tokens].sum()) / max(self._counted, 1)


def _left_out(document: Document) -> tuple[LeftOut, ...]:
    characters = Counter[str]()
    for span in document.left_out:
        characters[span.label] += len(UNCOUNTED.sub("", document.text[span.start : span.end]))
    return tuple(LeftOut(reason, count) for reason, count in characters.items() if count)
