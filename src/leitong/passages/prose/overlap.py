"""One document's matches to its sources, and the passages worth listing."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from leitong.passages.matcher import Match, SourceOverlap
from leitong.passages.prose.aligner import Aligner
from leitong.passages.prose.anchors import LISTED_SOURCES
from leitong.passages.prose.joining import join_fragments
from leitong.passages.prose.tiles import Tiling
from leitong.passages.prose.widely_shared import Saturated
from leitong.runtime.arrays import I64, Bool, Stretch, bounds_of, covering, runs_of

MIN_MATCHED, MIN_DENSITY = 12, 0.45  # What a passage needs between stretches of common text.


def overlap_of(
    aligner: Aligner, document: int, authors: I64, common: Bool, known: Sequence[Match]
) -> tuple[SourceOverlap, Saturated]:
    """`known` are all the matches with some sources, which were found from their side."""
    tiling, offset = aligner.tiling(document), aligner.bounds[document]
    matches = aligner.judge(document, tiling, aligner.weights)
    if sources := {match.source for match in known}:
        matches = [match for match in matches if match.source not in sources]
        matches += join_fragments(list(known), [], aligner.weights)
    if not matches:
        return SourceOverlap({}, {}, runs_of(common), [], 0), Saturated(document, [], [])
    before = bounds_of(aligner.sizes(document))

    def size(stretches: list[Stretch]) -> int:
        return sum(int(before[end] - before[start]) for start, end in stretches)

    by_source = defaultdict[int, list[Match]](list)
    for match in matches:
        by_source[match.source].append(match)
    stretches = {
        s: [(m.start - offset, m.end - offset) for m in found] for s, found in by_source.items()
    }
    shared = {source: size(found) for source, found in stretches.items()}
    ranked = sorted(shared, key=lambda source: (-shared[source], source))
    distinctive = {s: stretches[s] for s in ranked if authors[s] != authors[document]}
    if common.any():
        distinctive = {
            s: _beyond(common, found, tiling, s, offset) for s, found in distinctive.items()
        }
    closest = sorted(distinctive, key=lambda source: -size(distinctive[source]))[:LISTED_SOURCES]
    in_full = {*ranked[:LISTED_SOURCES], *(source for source in closest if distinctive[source])}

    # The best sources are listed in full; the others, for text that is still short of sources.
    depth, listed = np.zeros(len(common), np.int32), []
    for source in ranked:
        for match, (start, end) in zip(by_source[source], stretches[source], strict=True):
            under = depth[start:end]
            if (
                source in in_full
                or not under.all()
                or under.sum() < (LISTED_SOURCES - 1) * len(under)
            ):
                under += source in distinctive
                listed.append(match)
    runs = runs_of(depth >= LISTED_SOURCES, offset) if len(ranked) >= LISTED_SOURCES else []
    overlap = SourceOverlap(
        {source: shared[source] / int(before[-1]) for source in ranked},
        {source: found for source, found in distinctive.items() if found},
        runs_of(common),
        sorted(listed, key=lambda match: match.start),
        len(ranked),
    )
    return overlap, Saturated(document, matches if runs else [], runs)


def _beyond(
    common: Bool, stretches: list[Stretch], tiling: Tiling, source: int, offset: int
) -> list[Stretch]:
    """A passage through a form spans the answers too, so each of those must match by itself."""
    pieces = []
    for start, end in stretches:
        if not common[start:end].any():
            pieces.append((start, end))
        elif end - start - common[start:end].sum() >= MIN_MATCHED:
            tiles = tiling.of_source(source)
            firsts, lasts = tiles[:, 0] - offset - start, tiles[:, 0] + tiles[:, 2] - offset - start
            several = tiles[:, 2] > 1
            matched = covering(end - start, firsts[several], lasts[several])
            for first, last in runs_of(~common[start:end]):
                if matched[first:last].sum() >= max(MIN_MATCHED, MIN_DENSITY * (last - first)):
                    pieces.append((start + first, start + last))
    return pieces
