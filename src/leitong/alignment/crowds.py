"""Text with many holders: gathering them once, where aligning every two would be quadratic."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from leitong.alignment.batch import Prepared
from leitong.alignment.matches import Match
from leitong.arrays import ranges
from leitong.seeds.anchors import LISTED_SOURCES
from leitong.seeds.postings import NO_KEY

SHORTEST = 20  # Tokens. Less is the ragged edge of another span.
HELD = 0.5  # The share of a span that makes a document one of its holders.
SAME_CROWD = 0.1  # The share of a span's holders by which it is known for an earlier one.

Crowd = dict[int, tuple[int, int]]
"""The tokens of each holder."""


class Crowded(NamedTuple):
    """A document's matches, and the runs of its tokens that have a full list of sources."""

    document: int
    matches: list[Match]
    runs: list[tuple[int, int]]


def gather_crowds(batch: Prepared, documents: list[Crowded]) -> list[Crowd]:
    crowds: list[Crowd] = []
    memberships = defaultdict[int, list[int]](list)
    for document, matches, runs in documents:
        for start, end in runs:
            fresh = np.ones(end - start, np.bool_)
            for first, last in (crowds[number][document] for number in memberships[document]):
                fresh[max(first - start, 0) : max(last - start, 0)] = False
            if fresh.sum() < max(SHORTEST, HELD * len(fresh)):
                continue
            crowd = _holders_by_alignment(matches, start, end)
            crowd |= _holders_by_seeds(batch, document, start, end) | {document: (start, end)}
            if len(crowd) <= LISTED_SOURCES:
                continue
            # Where every holder has edited the text, each sees only some of the others.
            same = Counter(
                number
                for holder, tokens in crowd.items()
                for number in memberships[holder]
                if _coincide(tokens, crowds[number][holder])
            )
            number, votes = same.most_common(1)[0] if same else (0, 0)
            if votes < SAME_CROWD * len(crowd):
                number = len(crowds)
                crowds.append({})
            for holder in crowd.keys() - crowds[number].keys():
                crowds[number][holder] = crowd[holder]
                memberships[holder].append(number)
    return crowds


def _coincide(a: tuple[int, int], b: tuple[int, int]) -> bool:
    return min(a[1], b[1]) - max(a[0], b[0]) >= HELD * max(a[1] - a[0], b[1] - b[0])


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
