"""Text with many holders: gathering them once, where aligning every two would be quadratic."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from leitong.passages.matcher import Match, SourceOverlap
from leitong.passages.prose.anchors import LISTED_SOURCES
from leitong.passages.prose.batch import Prepared
from leitong.passages.prose.postings import NO_KEY
from leitong.runtime.arrays import ranges

SHORTEST = 20  # Tokens. Less is the ragged edge of another span.
HELD = 0.5  # The share of a span that makes a document one of its holders.
SAME_PASSAGE = 0.1  # The share of a span's holders by which it is known for an earlier one.

Occurrences = dict[int, tuple[int, int]]
"""The tokens of each holder."""


class Saturated(NamedTuple):
    """A document's matches, and the runs of its tokens that have a full list of sources."""

    document: int
    matches: list[Match]
    runs: list[tuple[int, int]]


def gather_widely_shared(batch: Prepared, documents: list[Saturated]) -> list[Occurrences]:
    widely_shared: list[Occurrences] = []
    memberships = defaultdict[int, list[int]](list)
    for document, matches, runs in documents:
        for start, end in runs:
            fresh = np.ones(end - start, np.bool_)
            for first, last in (
                widely_shared[number][document] for number in memberships[document]
            ):
                fresh[max(first - start, 0) : max(last - start, 0)] = False
            if fresh.sum() < max(SHORTEST, HELD * len(fresh)):
                continue
            occurrences = _occurrences_by_alignment(matches, start, end)
            occurrences |= _occurrences_by_seeds(batch, document, start, end) | {
                document: (start, end)
            }
            if len(occurrences) <= LISTED_SOURCES:
                continue
            # Where every holder has edited the text, each sees only some of the others.
            same = Counter(
                number
                for other, tokens in occurrences.items()
                for number in memberships[other]
                if _coincide(tokens, widely_shared[number][other])
            )
            number, votes = same.most_common(1)[0] if same else (0, 0)
            if votes < SAME_PASSAGE * len(occurrences):
                number = len(widely_shared)
                widely_shared.append({})
            for other in occurrences.keys() - widely_shared[number].keys():
                widely_shared[number][other] = occurrences[other]
                memberships[other].append(number)
    return widely_shared


def _coincide(a: tuple[int, int], b: tuple[int, int]) -> bool:
    return min(a[1], b[1]) - max(a[0], b[0]) >= HELD * max(a[1] - a[0], b[1] - b[0])


def _occurrences_by_alignment(matches: list[Match], start: int, end: int) -> Occurrences:
    parts = (m.trimmed(max(m.start, start), min(m.end, end)) for m in matches)
    held = (part for part in parts if part.end - part.start >= HELD * (end - start))
    return {part.source: (part.source_start, part.source_end) for part in held}


def _occurrences_by_seeds(batch: Prepared, document: int, start: int, end: int) -> Occurrences:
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
    saturated = highs - lows > LISTED_SOURCES
    if not saturated.any():
        return {}
    postings = ranges(lows[saturated], (highs - lows)[saturated])
    posted = index.posted_documents[postings]
    shifts = index.posted_positions[postings] - np.repeat(
        index.positions[seeds[saturated]], (highs - lows)[saturated]
    )
    order = np.lexsort((shifts, posted))
    found, firsts, counts = np.unique(posted[order], return_index=True, return_counts=True)
    held = counts >= HELD * saturated.sum()
    found, shift = found[held], shifts[order][(firsts + counts // 2)[held]]  # The median shift.
    starts = np.maximum(start + shift, batch.bounds[found])
    ends = np.minimum(end + shift, batch.bounds[found + 1])
    return dict(zip(found.tolist(), zip(starts.tolist(), ends.tolist(), strict=True), strict=True))


def with_source_counts(
    overlaps: list[SourceOverlap], widely_shared: list[Occurrences]
) -> Iterator[SourceOverlap]:
    """Count as a source, too, each document that has one of its widely shared passages."""
    sharers = [0] * len(overlaps)  # Each is a set of documents, as bits.
    for occurrences in widely_shared:
        members = _as_bits(occurrences)
        for document in (document for document in occurrences if document < len(overlaps)):
            sharers[document] |= members
    for overlap, members in zip(overlaps, sharers, strict=True):
        count = (members | _as_bits(overlap.ratios)).bit_count() - 1 if members else None
        yield overlap._replace(source_count=count or overlap.source_count)


def _as_bits(documents: Iterable[int]) -> int:
    return sum(1 << document for document in documents)
