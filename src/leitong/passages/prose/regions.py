"""Cluster the anchors that lie close together on both sides. Most lie alone, and are dropped.

Anchors come in the order of the document. A table remembers the latest one in each stretch of the
sources, so an anchor finds its neighbours in three look-ups and only those kept are sorted.
"""

from typing import NamedTuple

import numpy as np

from leitong.passages.prose.anchors import Anchors
from leitong.passages.prose.weights import Weights
from leitong.runtime.arrays import F32, I32, I64, U8, Bool, bounds_of
from leitong.runtime.kernels import kernel

STRETCH_BITS = 6  # Neighbours are within 64 to 128 tokens in the source.
NEAR_DIAGONAL = 20  # An anchor this far off a neighbour's diagonal gets half the bonus.


class Regions(NamedTuple):
    """Region `r` pairs the document with `sources[r]`, by anchors `bounds[r]:bounds[r + 1]`."""

    sources: I32
    bounds: I64
    starts: I32
    source_starts: I32


def stretch_shifts(bounds: I64, is_secondary: Bool) -> I64:
    """Return what to add to each document's positions to place them in the table of stretches.

    Documents lie there in order of size, and secondary ones last. So neither their names nor one
    more copy or source changes which anchors are neighbours.
    """
    order = np.lexsort((sizes := np.diff(bounds), is_secondary))
    firsts = np.empty(len(sizes), np.int64)
    # Odd sizes keep equal documents from meeting in the same slots all along.
    firsts[order] = bounds_of(sizes[order] | 1)[:-1]
    return firsts - bounds[:-1]


def find_regions(anchors: Anchors, shifts: I64, weights: Weights, min_weight: float) -> Regions:
    """Return the regions that weigh at least `min_weight`, source by source."""
    kept, regions = _gather(*anchors, shifts, weights.reach, weights.diagonal_bonus, min_weight)
    keys = anchors.sources[kept].astype(np.int64) << 32 | regions
    order = np.argsort(keys, kind="stable")
    kept, keys = kept[order], keys[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    starts = anchors.starts[anchors.bounds.searchsorted(kept, side="right") - 1]
    bounds = np.append(firsts, len(keys))
    return Regions(anchors.sources[kept[firsts]], bounds, starts, anchors.source_starts[kept])


@kernel
def _gather(
    starts: I32,
    lengths: U8,
    weights: F32,
    bounds: I64,
    sources: I32,
    source_starts: I32,
    shifts: I64,
    reach: int,
    diagonal_bonus: float,
    min_weight: float,
) -> tuple[I32, I32]:
    """Return the anchors to keep, and their regions. A region is known by its first anchor."""
    count, size = bounds[-1], 64
    while size < min(count, 1 << 18):
        size *= 2
    latest = np.zeros(size + 2, np.int32)  # A slot holds an anchor's number plus one.
    region_of, totals = np.empty(count, np.int32), np.empty(count, np.float32)
    heres, covered = np.empty(count, np.int32), np.empty(count, np.int32)
    oldest = 0
    for run, here in enumerate(starts):
        while starts[oldest] < here - reach:
            oldest += 1
        within_reach, end = bounds[oldest], here + lengths[run]
        for number in range(bounds[run], bounds[run + 1]):
            anchor = np.uint64(number)
            there = source_starts[anchor]
            slot = np.uint64(there + shifts[np.uint32(sources[anchor])] >> STRETCH_BITS & size - 1)
            region_of[anchor], totals[anchor] = number, weights[run]
            heres[anchor], covered[anchor] = here, end
            neighbours = (latest[slot], latest[slot + np.uint64(1)], latest[slot + np.uint64(2)])
            latest[slot + np.uint64(1)] = number + 1
            if max(neighbours) <= within_reach:
                continue

            region, jump, repeats = number, reach, False
            for neighbour in neighbours:
                other = neighbour - 1
                if other < within_reach or sources[other] != sources[anchor]:
                    continue
                if abs(source_starts[other] - there) > reach:
                    continue
                if region == number or totals[region_of[other]] > totals[region]:
                    region = region_of[other]
                jump = min(jump, abs(source_starts[other] - heres[other] - there + here))
                repeats |= source_starts[other] == there
            fresh = end - max(here, covered[region])  # Overlapping seeds count for what they add.
            if fresh > 0 and not repeats:
                bonus = diagonal_bonus * NEAR_DIAGONAL / (NEAR_DIAGONAL + jump)
                is_apart = fresh == lengths[run]
                totals[region] += weights[run] * (1 + bonus if is_apart else fresh / lengths[run])
                covered[region] = end
            region_of[anchor] = region

    kept = 0
    for number, region in enumerate(region_of):  # Two spent arrays take the answer.
        heres[kept], covered[kept] = number, region
        kept += totals[np.uint32(region)] >= min_weight
    return heres[:kept], covered[:kept]
