"""From scored spans to whole passages: overlaps resolved, and fragments joined."""

from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from leitong.alignment.evidence import Evidence
from leitong.alignment.spans import Spans
from leitong.alignment.weights import Weights

EXPLAINED = 0.8  # A reworded span with this much copied text in it adds only doubtful edges.
FAINT = 0.7  # Below this density, a gap is more likely rewording than the author's own text.


class Match(NamedTuple):
    """A passage, in token positions of the batch."""

    source: int
    start: int
    end: int
    source_start: int
    source_end: int
    matched: int
    """Tokens in tiles."""

    @property
    def density(self) -> float:
        return self.matched / (self.end - self.start)

    def mirrored(self, document: int) -> "Match":
        """As its source has it, given the document that it was found in."""
        matched = min(self.matched, self.source_end - self.source_start)
        return Match(document, self.source_start, self.source_end, self.start, self.end, matched)

    def trimmed(self, start: int, end: int) -> "Match":
        """The part from `start` to `end`, with the source side and the count in proportion."""
        length, source_length = self.end - self.start, self.source_end - self.source_start
        share = (end - start) / length
        source_start = self.source_start + (start - self.start) * source_length // length
        source_end = self.source_end - (self.end - end) * source_length // length
        source_start = min(source_start, self.source_end - 1)
        source_end = max(source_end, source_start + 1)
        return Match(self.source, start, end, source_start, source_end, int(self.matched * share))


def convincing(spans: Spans, *tests: Evidence) -> list[Match]:
    """The spans that pass every test."""
    totals = (spans.measurements[:, None] * np.array(tests)).sum(axis=2).min(axis=1)
    matched = spans.measurements[:, Evidence._fields.index("matched")].astype(np.int64)
    kept = (totals > 0) & (matched > 0)
    return [Match(*row) for row in np.c_[spans.extents[kept], matched[kept]].tolist()]


def settle(copied: list[Match], fainter: list[Match], weights: Weights) -> list[Match]:
    """The passages of one document, by source and position. One source's never overlap."""
    by_source = defaultdict[int, tuple[list[Match], list[Match]]](lambda: ([], []))
    for kind, found in enumerate((copied, fainter)):
        for match in found:
            by_source[match.source][kind].append(match)
    matches = []
    for _, (plain, faint) in sorted(by_source.items()):
        plain = _joined(plain, weights)
        faint = [match for match in faint if not _is_explained(match, plain)]
        matches += _joined(plain + faint, weights) if faint else plain
    return matches


def _is_explained(match: Match, disjoint: list[Match]) -> bool:
    first = bisect_right(disjoint, match.start, key=lambda other: other.end)
    last = bisect_right(disjoint, match.end, key=lambda other: other.start)
    under = sum(min(m.end, match.end) - max(m.start, match.start) for m in disjoint[first:last])
    return under >= EXPLAINED * (match.end - match.start)


def _joined(fragments: list[Match], weights: Weights) -> list[Match]:
    """Neighbours on both sides become one. Of two claims to the same text, the fuller wins."""
    kept: list[Match] = []
    for fragment in sorted(fragments):
        while kept and fragment.start < fragment.end:
            if _continues(kept[-1], fragment, weights):
                fragment = _union(kept.pop(), fragment)
            elif fragment.start >= kept[-1].end:
                break
            elif fragment.matched <= kept[-1].matched and fragment.start >= kept[-1].start:
                fragment = fragment.trimmed(kept[-1].end, fragment.end)
            elif (last := kept.pop()).start < fragment.start:
                kept.append(last.trimmed(last.start, fragment.start))
                break
        if fragment.start < fragment.end:
            kept.append(fragment)
    return kept


def _continues(first: Match, second: Match, weights: Weights) -> bool:
    gap = second.start - first.end
    onward = second.source_start - first.source_end
    source_gap = max(onward, first.source_start - second.source_end)
    if max(first.density, second.density) < FAINT:
        return gap <= weights.faint_gap and source_gap <= weights.faint_source_gap
    # Whole passages that were swapped, or one used twice in a row, stay two passages.
    goes_back = gap >= 0 and onward < -weights.gap and min(first.density, second.density) == 1
    return gap <= weights.gap and source_gap <= weights.source_gap and not goes_back


def _union(first: Match, second: Match) -> Match:
    overlap = max(0, min(first.end, second.end) - max(first.start, second.start))
    lesser = min(first, second, key=lambda match: match.matched)
    twice = overlap / (lesser.end - lesser.start)
    return Match(
        first.source,
        min(first.start, second.start),
        max(first.end, second.end),
        min(first.source_start, second.source_start),
        max(first.source_end, second.source_end),
        first.matched + second.matched - int(twice * lesser.matched),
    )
