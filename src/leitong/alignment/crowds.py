"""Text with many holders: gathering them once, where aligning every two would be quadratic."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from leitong.alignment.batch import Prepared
from leitong.alignment.matches import Match
from leitong.arrays import ranges
from leitong.seeds.anchors import LISTED_SOURCES
from leitong.seeds.postings import NO_KEY

SHORTEST = 20  # Tokens. Less is the ragged edge of another span.
HELD = 0.5  # The share of a span that makes a document one of its holders.

Crowd = dict[int, tuple[int, int]]
"""The tokens of each holder."""


class Crowded(NamedTuple):
    """A document's matches, and the runs of its tokens that have a full list of sources."""

    document: int
    matches: list[Match]
    runs: list[tuple[int, int]]


def gather_crowds(batch: Prepared, documents: list[Crowded]) -> list[Crowd]:
    crowds = []
    gathered = defaultdict[int, list[tuple[int, int]]](list)
    for document, matches, runs in documents:
        for start, end in runs:
            fresh = np.ones(end - start, np.bool_)
            for first, last in gathered[document]:
                fresh[max(first - start, 0) : max(last - start, 0)] = False
            if fresh.sum() < max(SHORTEST, HELD * len(fresh)):
                continue
            crowd = _holders_by_alignment(matches, start, end)
            crowd |= _holders_by_seeds(batch, document, start, end) | {document: (start, end)}
            if len(crowd) > LISTED_SOURCES:
                crowds.append(crowd)
                for holder, tokens in crowd.items():
                    gathered[holder].append(tokens)
    return crowds


def _holders_by_alignment(matches: list[Match], start: int, end: int) -> Crowd:
    parts = (m.trimmed(max(m.start, start), min(m.end, end)) for m in matches)
    held = (part for part in parts if part.end - part.start >= HELD * (end - start))
    return {part.source: (part.source_start, part.source_end) for part in held}


def _holders_by_seeds(batch: Prepared, document: int, start: int, end: int) -> Crowd:
    index = batch.seeds
    seeds = np.arange(index.bounds[document], index.bounds[document + 1])
    positions = index.positions[seeds]
    seeds = seeds[(positions >= start) & (positions + index.lengths[seeds] <= end)]
    seeds = seeds[index.keys[seeds] != NO_KEY]
    seeds = seeds[index.is_long[index.keys[seeds]] > 0]
    seeds = seeds[np.unique(index.keys[seeds], return_index=True)[1]]
    lows, highs = (
        index.posting_bounds[index.keys[seeds]],
        index.posting_bounds[index.keys[seeds] + 1],
    )
    crowded = highs - lows > LISTED_SOURCES
    if not crowded.any():
        return {}
    postings = ranges(lows[crowded], (highs - lows)[crowded])
    holders = index.posted_documents[postings]
    shifts = index.posted_positions[postings] - np.repeat(
        index.positions[seeds[crowded]], (highs - lows)[crowded]
    )
    order = np.lexsort((shifts, holders))
    found, firsts, counts = np.unique(holders[order], return_index=True, return_counts=True)
    held = counts >= HELD * crowded.sum()
    found, shift = found[held], shifts[order][(firsts + counts // 2)[held]]  # The median shift.
    starts = np.maximum(start + shift, batch.bounds[found])
    ends = np.minimum(end + shift, batch.bounds[found + 1])
    return dict(zip(found.tolist(), zip(starts.tolist(), ends.tolist(), strict=True), strict=True))
