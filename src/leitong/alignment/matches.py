"""From scored spans to whole passages: overlaps resolved, and fragments joined."""

from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

from leitong.alignment.weights import Weights
from leitong.arrays import F64

EXPLAINED = 0.8  # A reworded span with this much copied text in it adds only doubtful edges.


class Match(NamedTuple):
    """A passage, in token positions of the batch."""

    source: int
    start: int
    end: int
    source_start: int
    source_end: int
    evidence: float
    matched: int
    """Tokens in tiles."""

    def trimmed(self, start: int, end: int) -> "Match":
        """The part from `start` to `end`, with the source side and the scores in proportion."""
        length, source_length = self.end - self.start, self.source_end - self.source_start
        share = (end - start) / length
        source_start = self.source_start + (start - self.start) * source_length // length
        source_end = self.source_end - (self.end - end) * source_length // length
        source_start = min(source_start, self.source_end - 1)
        source_end = max(source_end, source_start + 1)
        evidence, matched = self.evidence * share, int(self.matched * share)
        return Match(self.source, start, end, source_start, source_end, evidence, matched)


def settle(copied: F64, reworded: F64, weights: Weights) -> list[Match]:
    """The passages of one document, by source and position. One source's never overlap."""
    all_copied, all_reworded = _by_source(copied), _by_source(reworded)
    matches = []
    for source in sorted(all_copied.keys() | all_reworded.keys()):
        plain = _joined(all_copied[source], weights)
        faint = [match for match in all_reworded[source] if not _is_explained(match, plain)]
        matches += _joined(plain + faint, weights) if faint else plain
    return matches


def _by_source(spans: F64) -> defaultdict[int, list[Match]]:
    matches = defaultdict(list)
    for source, start, end, low, high, evidence, matched in spans.tolist():
        match = Match(
            int(source), int(start), int(end), int(low), int(high), evidence, int(matched)
        )
        matches[match.source].append(match)
    return matches


def _is_explained(match: Match, disjoint: list[Match]) -> bool:
    first = bisect_right(disjoint, match.start, key=lambda other: other.end)
    last = bisect_right(disjoint, match.end, key=lambda other: other.start)
    under = sum(min(m.end, match.end) - max(m.start, match.start) for m in disjoint[first:last])
    return under >= EXPLAINED * (match.end - match.start)


def _joined(fragments: list[Match], weights: Weights) -> list[Match]:
    """Neighbours on both sides become one. Of two claims to the same text, the stronger wins."""
    kept: list[Match] = []
    for fragment in sorted(fragments):
        while kept and fragment.start < fragment.end:
            if _continues(kept[-1], fragment, weights):
                fragment = _union(kept.pop(), fragment)
            elif fragment.start >= kept[-1].end:
                break
            elif fragment.evidence <= kept[-1].evidence and fragment.start >= kept[-1].start:
                fragment = fragment.trimmed(kept[-1].end, fragment.end)
            elif (last := kept.pop()).start < fragment.start:
                kept.append(last.trimmed(last.start, fragment.start))
                break
        if fragment.start < fragment.end:
            kept.append(fragment)
    return kept


def _continues(first: Match, second: Match, weights: Weights) -> bool:
    gap = second.start - first.end
    source_gap = max(second.source_start - first.source_end, first.source_start - second.source_end)
    # One source passage used twice in a row is two passages.
    repeats = gap >= 0 and source_gap < -weights.join_gap
    return gap <= weights.join_gap and source_gap <= weights.join_source_gap and not repeats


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
        first.evidence + second.evidence - twice * min(first.evidence, second.evidence),
        first.matched + second.matched - int(twice * lesser.matched),
    )
