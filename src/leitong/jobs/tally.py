"""One document's matches to its figures, and the passages worth listing."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from leitong.alignment.aligner import Aligner
from leitong.alignment.crowds import Crowded, runs_of
from leitong.alignment.matches import Match
from leitong.arrays import bounds_of
from leitong.results import Passage
from leitong.seeds.anchors import LISTED_SOURCES


class Tally(NamedTuple):
    counted: int
    matched: int
    ratios: dict[int, float]
    """Of every source found, largest first."""
    listed: list[Match]
    crowded: Crowded


def tally(aligner: Aligner, document: int) -> Tally:
    matches, offset = aligner.matches(document), aligner.bounds[document]
    sizes = aligner.sizes(document)
    before = bounds_of(sizes)
    by_source, shared = defaultdict(list), defaultdict[int, int](int)
    for match in matches:
        by_source[match.source].append(match)
        shared[match.source] += int(before[match.end - offset] - before[match.start - offset])
    ranked = sorted(shared, key=lambda source: (-shared[source], source))

    # The best sources are listed in full; the others, for text that is still short of sources.
    depth, listed = np.zeros(len(sizes), np.int32), []
    for rank, source in enumerate(ranked):
        for match in by_source[source]:
            under = depth[match.start - offset : match.end - offset]
            if rank < LISTED_SOURCES or not under.all() or under.mean() < LISTED_SOURCES - 1:
                under += 1
                listed.append(match)
    runs = runs_of(depth >= LISTED_SOURCES, offset) if len(ranked) >= LISTED_SOURCES else []
    counted = int(before[-1])
    return Tally(
        counted,
        int(sizes[depth > 0].sum()),
        {source: shared[source] / counted for source in ranked},
        sorted(listed, key=lambda match: match.start),
        Crowded(document, matches if runs else [], runs),
    )


def passages_of(
    aligner: Aligner, document: int, matches: list[Match], ids: Sequence[str]
) -> tuple[Passage, ...]:
    passages = []
    for match in matches:
        verbatim = aligner.is_verbatim(match)
        longer = max(match.end - match.start, match.source_end - match.source_start)
        passages.append(
            Passage(
                ids[match.source],
                *aligner.extent(document, match),
                "verbatim" if verbatim else "edited",
                1.0 if verbatim else min(round(match.matched / longer, 3), 0.999),
            )
        )
    return tuple(passages)
