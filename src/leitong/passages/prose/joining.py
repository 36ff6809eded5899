"""Turn scored spans into whole passages, by resolving overlaps and joining fragments."""

from bisect import bisect_right
from collections import defaultdict

import numpy as np

from leitong.passages.matcher import Match
from leitong.passages.prose.evidence import Evidence
from leitong.passages.prose.rarity import Stream
from leitong.passages.prose.spans import Spans
from leitong.passages.prose.tiles import Tiling
from leitong.passages.prose.weights import Weights

# Text may be stitched from short pieces of one source. One may be a stock phrase; a row is not.
MIN_PIECE_TOKENS, MIN_PIECE_BITS = 13, 45  # One piece needs both of these.
MIN_PIECES, WITHIN = 4, 300  # A row needs so many pieces within so many tokens.

EXPLAINED = 0.8  # A reworded span with this much copied text in it adds only doubtful edges.
FAINT = 0.7  # Below this density, a gap is more likely rewording than the author's own text.


def convincing(spans: Spans, *tests: Evidence) -> list[Match]:
    """Return the spans that pass every test."""
    totals = (spans.measurements[:, None] * np.array(tests)).sum(axis=2).min(axis=1)
    matched = spans.measurements[:, Evidence._fields.index("matched")].astype(np.int64)
    kept = (totals > 0) & (matched > 0)
    return [Match(*row) for row in np.c_[spans.extents[kept], matched[kept]].tolist()]


def join_fragments(copied: list[Match], fainter: list[Match], weights: Weights) -> list[Match]:
    """Return one document's passages, by source and position.

    The passages from one source never overlap.
    """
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
    """Join fragments that are neighbours on both sides. Where two overlap, the fuller wins."""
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


def patches(stream: Stream, tiling: Tiling) -> list[Match]:
    """Return the short pieces from which text was stitched together out of one source."""
    long = np.flatnonzero(tiling.tiles[:, 2] >= MIN_PIECE_TOKENS)
    if len(long) < MIN_PIECES:
        return []
    sources = tiling.windows[tiling.bounds.searchsorted(long, side="right") - 1, 0]
    by_place = {
        (source, start): Match(source, start, start + length, there, there + length, length)
        for source, (start, there, length) in zip(
            sources.tolist(), tiling.tiles[long].tolist(), strict=True
        )
        if stream.following[start : start + length].sum() >= 2 * MIN_PIECE_BITS
    }
    pieces, found = sorted(by_place.values()), set[Match]()
    for number, (first, last) in enumerate(zip(pieces, pieces[MIN_PIECES - 1 :], strict=False)):
        if first.source == last.source and last.start - first.start <= WITHIN:
            found.update(pieces[number : number + MIN_PIECES])
    return sorted(found)
