"""Gathering anchors that lie close together on both sides. Most lie alone, and are dropped."""

from typing import NamedTuple

import numpy as np

from leitong.alignment.weights import Weights
from leitong.arrays import F32, I32, I64, U8
from leitong.kernels import kernel
from leitong.seeds.anchors import Anchors

LOOK_BACK = 32  # Anchors tried as neighbours, which bounds the time on repetitive text.
NEAR_DIAGONAL = 20  # An anchor this far off a neighbour's diagonal gets half the bonus.


class Regions(NamedTuple):
    """Region `r` pairs the document with `sources[r]`, by anchors `bounds[r]:bounds[r + 1]`."""

    sources: I32
    bounds: I64
    starts: I32
    source_starts: I32


def find_regions(anchors: Anchors, bounds: I64, weights: Weights, demand: float) -> Regions:
    return Regions(*_gather(*anchors, bounds, int(weights.reach), weights.diagonal_bonus, demand))


@kernel
def _gather(
    source_starts: I32,
    starts: I32,
    lengths: U8,
    weights: F32,
    bounds: I64,
    reach: int,
    diagonal_bonus: float,
    fewest_weight: float,
) -> tuple[I32, I64, I32, I32]:
    # A region is known by its first anchor.
    count = len(starts)
    region_of, sizes = np.zeros(count, np.int32), np.zeros(count, np.int32)
    sources, covered = np.zeros(count, np.int32), np.zeros(count, np.int32)
    totals = np.zeros(count, np.float32)
    source = 0
    for anchor, there in enumerate(source_starts):
        while bounds[source + 1] <= there:
            source += 1
        region, here, jump, repeated = anchor, starts[anchor], reach, False
        for earlier in range(anchor - 1, max(anchor - LOOK_BACK, 0) - 1, -1):
            if source_starts[earlier] < max(there - reach, bounds[source]):
                break
            if abs(starts[earlier] - here) > reach:
                continue
            if region == anchor or totals[region_of[earlier]] > totals[region]:
                region = region_of[earlier]
            if source_starts[earlier] + lengths[earlier] <= there:
                jump = min(jump, abs(starts[earlier] - here - source_starts[earlier] + there))
                repeated |= abs(starts[earlier] - here) < 2
        fresh = there + lengths[anchor] - max(there, covered[region])
        if fresh > 0 and not repeated:  # Overlapping seeds count for what they add.
            in_order = 1 + diagonal_bonus * NEAR_DIAGONAL / (NEAR_DIAGONAL + jump)
            totals[region] += weights[anchor] * in_order * fresh / lengths[anchor]
            covered[region] = there + lengths[anchor]
        region_of[anchor], sources[anchor] = region, source
        sizes[region] += 1

    region_bounds, next_free = np.zeros(count + 1, np.int64), np.zeros(count, np.int32)
    kept_starts, kept_source_starts = np.zeros(count, np.int32), np.zeros(count, np.int32)
    kept = 0
    for anchor, region in enumerate(region_of):
        if totals[region] < fewest_weight:
            continue
        if region == anchor:
            sources[kept], next_free[region] = sources[anchor], region_bounds[kept]
            region_bounds[kept + 1] = region_bounds[kept] + sizes[region]
            kept += 1
        kept_starts[next_free[region]] = starts[anchor]
        kept_source_starts[next_free[region]] = source_starts[anchor]
        next_free[region] += 1
    return sources[:kept], region_bounds[: kept + 1], kept_starts, kept_source_starts
