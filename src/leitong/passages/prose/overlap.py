"""Find one document's overlap with its sources, and choose the passages to list.

A widely shared passage is gathered once for all the documents that have it, since aligning every
pair of them would take quadratic time.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from leitong.passages.matcher import Match, SourceOverlap
from leitong.passages.prose.aligner import Aligner
from leitong.passages.prose.anchors import LISTED_SOURCES
from leitong.passages.prose.batch import PreparedBatch
from leitong.passages.prose.joining import join_fragments
from leitong.passages.prose.postings import NO_KEY
from leitong.passages.prose.tiles import Tiling
from leitong.runtime.arrays import I64, Bool, Stretch, bounds_of, covering, ranges, runs_of

MIN_SPAN_TOKENS = 20  # Fewer tokens are only the ragged edge of another span.
MIN_SHARE = 0.5  # A document has a span if it has this share of it.
SAME_PASSAGE = 0.1  # A span is an earlier passage if this share of its occurrences coincide.

Occurrences = dict[int, tuple[int, int]]
"""This maps each document that has a passage to the passage's tokens there."""

MIN_MATCHED, MIN_DENSITY = 12, 0.45  # A passage needs both between stretches of common text.


class Saturated(NamedTuple):
    """This holds a document's matches, and its runs of tokens with a full list of sources."""

    document: int
    matches: list[Match]
    runs: list[tuple[int, int]]


def gather_widely_shared(batch: PreparedBatch, documents: list[Saturated]) -> list[Occurrences]:
    widely_shared: list[Occurrences] = []
    memberships = defaultdict[int, list[int]](list)
    for document, matches, runs in documents:
        for start, end in runs:
            fresh = np.ones(end - start, np.bool_)
            for number in memberships[document]:
                first, last = widely_shared[number][document]
                fresh[max(first - start, 0) : max(last - start, 0)] = False
            if fresh.sum() < max(MIN_SPAN_TOKENS, MIN_SHARE * len(fresh)):
                continue
            occurrences = _occurrences_by_alignment(matches, start, end)
            occurrences |= _occurrences_by_seeds(batch, document, start, end)
            occurrences[document] = (start, end)
            if len(occurrences) <= LISTED_SOURCES:
                continue
            # Where every copy of the text was edited, each document sees only some of the others.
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
    return min(a[1], b[1]) - max(a[0], b[0]) >= MIN_SHARE * max(a[1] - a[0], b[1] - b[0])


def _occurrences_by_alignment(matches: list[Match], start: int, end: int) -> Occurrences:
    parts = (m.trimmed(max(m.start, start), min(m.end, end)) for m in matches)
    large = (part for part in parts if part.end - part.start >= MIN_SHARE * (end - start))
    return {part.source: (part.source_start, part.source_end) for part in large}


def _occurrences_by_seeds(batch: PreparedBatch, document: int, start: int, end: int) -> Occurrences:
    index = batch.seeds
    seeds = np.arange(index.bounds[document], index.bounds[document + 1])
    positions = index.positions[seeds]
    seeds = seeds[(positions >= start) & (positions + index.lengths[seeds] <= end)]
    seeds = seeds[index.keys[seeds] != NO_KEY]
    seeds = seeds[index.is_long[index.keys[seeds]] > 0]
    seeds = seeds[np.unique(index.keys[seeds], return_index=True)[1]]
    lows = index.posting_bounds[index.keys[seeds]]
    sizes = index.posting_bounds[index.keys[seeds] + 1] - lows
    saturated = sizes > LISTED_SOURCES
    if not saturated.any():
        return {}
    postings = ranges(lows[saturated], sizes[saturated])
    posted = index.posted_documents[postings]
    our_positions = index.positions[seeds[saturated]].repeat(sizes[saturated])
    shifts = index.posted_positions[postings] - our_positions
    order = np.lexsort((shifts, posted))
    found, firsts, counts = np.unique(posted[order], return_index=True, return_counts=True)
    enough, medians = counts >= MIN_SHARE * saturated.sum(), firsts + counts // 2
    found, shift = found[enough], shifts[order][medians[enough]]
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


def overlap_of(
    aligner: Aligner, document: int, authors: I64, common: Bool, known: Sequence[Match]
) -> tuple[SourceOverlap, Saturated]:
    """Align one document with its sources.

    `known` holds all the matches with some sources, which were found from their side.
    """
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
            s: _outside_common(common, found, tiling, s, offset) for s, found in distinctive.items()
        }
    closest = sorted(distinctive, key=lambda source: -size(distinctive[source]))[:LISTED_SOURCES]
    in_full = {*ranked[:LISTED_SOURCES], *(source for source in closest if distinctive[source])}

    # The best sources are listed in full; the others, for text that is still short of sources.
    depth, listed = np.zeros(len(common), np.int32), []
    for source in ranked:
        for match, (start, end) in zip(by_source[source], stretches[source], strict=True):
            under = depth[start:end]
            full_depth = (LISTED_SOURCES - 1) * len(under)
            if source in in_full or not under.all() or under.sum() < full_depth:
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


def _outside_common(
    common: Bool, stretches: list[Stretch], tiling: Tiling, source: int, offset: int
) -> list[Stretch]:
    """Return the parts of the stretches that lie outside common text.

    A passage through a form spans the answers too, so each of those must match by itself.
    """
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
