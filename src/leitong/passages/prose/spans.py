"""Score tiles, and cut the maximum-scoring segments, called spans, out of each region.

Each tile gains its rarity less the cost of pointing at its source, which is small when it continues
the diagonal of a neighbour. Each token costs a little. What remains is, roughly, the bits saved by
describing the text as a copy.
"""

from typing import NamedTuple

import numpy as np

from leitong.passages.prose.evidence import MEASUREMENTS, measure
from leitong.passages.prose.rarity import Stream
from leitong.passages.prose.tiles import Tiling
from leitong.passages.prose.weights import Profile
from leitong.runtime.arrays import F32, F64, I32, U8
from leitong.runtime.kernels import allocating_step, kernel, step

NEIGHBOURS = 3  # A tile may continue the diagonal of so many tiles on each side.
CLEAN_EDGE = 16  # Cutting at the end of a tile this long is as natural as at a full stop.
OWN_SIDE = 0.75  # The checked text gives this share of a tile's rarity, the source the rest.
SOURCE_SLACK = 32  # A source span may look this far past its last tile for a full stop.


class Spans(NamedTuple):
    extents: I32
    """A row holds the source, start, end, source start and source end."""
    measurements: F64
    """A row holds a span's measurements, in the order of `Evidence`."""


def find_spans(stream: Stream, tiling: Tiling, profile: Profile, min_score: float) -> Spans:
    return Spans(*_cut_spans(stream, tiling, profile, min_score))


@kernel
def _cut_spans(
    stream: Stream, tiling: Tiling, profile: Profile, min_score: float
) -> tuple[I32, F64]:
    limit = tiling.bounds[-1]
    extents = np.empty((limit, 5), np.int32)
    measurements = np.empty((limit, MEASUREMENTS), np.float64)
    count = 0
    for region in range(len(tiling.windows)):
        window = tiling.windows[region]
        offset, source_offset = window[1], window[3]
        tiles = tiling.tiles[tiling.bounds[region] : tiling.bounds[region + 1]]
        rarities, gains, best = _gains(stream.alone, stream.following, tiles, profile)
        if best < min_score:
            continue
        ours, our_cuts = _side(stream.pauses, offset, window[2], tiles, 0, profile)
        theirs, their_cuts = _side(stream.pauses, source_offset, window[4], tiles, 1, profile)
        _spread(ours, offset, tiles, gains, 0, source_offset, window[4])

        done, first = 0, 0
        while done < len(ours) and count < limit:
            start, done, score = _next_span(
                ours, our_cuts, done, len(ours), profile.drift, profile.patience
            )
            if score <= 0:
                break
            if score < min_score:
                continue
            # The span's tiles show where its source is; those from there alone then trim it.
            while tiles[first, 0] + tiles[first, 2] <= offset + start:
                first += 1
            last, low, high = first, len(theirs), 0
            while last < len(tiles) and tiles[last, 0] < offset + done:
                low = min(low, tiles[last, 1] - source_offset)
                high = max(high, tiles[last, 1] + tiles[last, 2] - source_offset)
                last += 1
            inside, inside_gains = tiles[first:last], gains[first:last]
            low, high = max(low - SOURCE_SLACK, 0), min(high + SOURCE_SLACK, len(theirs))
            theirs[low:high] = 0
            _spread(theirs, source_offset, inside, inside_gains, 1, offset + start, offset + done)
            low, high = _best_span(theirs, their_cuts, low, high, profile.source_drift)
            low, high = source_offset + low, source_offset + high
            _spread(ours, offset, inside, inside_gains, 0, low, high)
            start, end = _best_span(ours, our_cuts, start, done, profile.drift)
            if start < end and low < high:
                extent = (offset + start, offset + end, low, high)
                measure(
                    stream, inside, rarities[first:last], inside_gains, extent, measurements[count]
                )
                row = extents[count]
                row[0] = window[0]
                row[1], row[2], row[3], row[4] = extent
                count += 1
    return extents[:count], measurements[:count]


@allocating_step
def _gains(alone: U8, following: U8, tiles: I32, profile: Profile) -> tuple[F32, F32, float]:
    """Return each tile's rarity and gain per token, and a score that no span can exceed."""
    rarities, gains = np.zeros(len(tiles), np.float32), np.zeros(len(tiles), np.float32)
    best = running = 0.0
    for tile in range(len(tiles)):
        here, there, length = tiles[tile, 0], tiles[tile, 1], tiles[tile, 2]
        later = 0.0
        for at in range(1, length):
            later += OWN_SIDE * following[here + at] + (1 - OWN_SIDE) * following[there + at]
        first = OWN_SIDE * alone[here] + (1 - OWN_SIDE) * alone[there]
        rarities[tile] = (first + later) / 2
        jump = 1 << 20
        for other in range(max(tile - NEIGHBOURS, 0), min(tile + NEIGHBOURS + 1, len(tiles))):
            if other != tile:
                gap = max(tiles[other, 0] - here - length, here - tiles[other, 0] - tiles[other, 2])
                jump = min(jump, abs(tiles[other, 1] - tiles[other, 0] - there + here) + gap // 4)
        pointer = profile.pointer_base + profile.pointer_slope * np.log2(np.float32(1 + jump))
        gain = (first + profile.following_scale * later) / 2 - min(pointer, profile.max_pointer)
        gain = min(max(gain, 0.0), profile.max_tile_gain) + profile.following_floor * (length - 1)
        gains[tile] = gain / length if length > 1 else gain * profile.single_scale
        since = here - tiles[tile - 1, 0] - tiles[tile - 1, 2] if tile else 0
        running = max(running - profile.drift * since, 0.0) + (gains[tile] - profile.drift) * length
        best = max(best, running)
    return rarities, gains, best


@allocating_step
def _side(
    pauses: U8, start: int, end: int, tiles: I32, side: int, profile: Profile
) -> tuple[F32, F32]:
    """Return zeroed scores for one side, and the cost of cutting before each of its tokens."""
    by_pause = (profile.word_cut, profile.word_cut, profile.clause_cut, 0.0)
    cuts = np.zeros(end - start + 1, np.float32)
    for at in range(start, min(end + 1, len(pauses))):
        cuts[at - start] = by_pause[pauses[at]]
    for tile in range(len(tiles)):
        if tiles[tile, 2] >= CLEAN_EDGE:
            cuts[tiles[tile, side] - start] = cuts[tiles[tile, side] + tiles[tile, 2] - start] = 0
    return np.zeros(end - start, np.float32), cuts


@step
def _spread(
    scores: F32, offset: int, tiles: I32, gains: F32, side: int, low: int, high: int
) -> None:
    """Put gains on one side's tokens, where their mates lie between `low` and `high`."""
    for tile in range(len(tiles)):
        for at in range(tiles[tile, 2]):
            counts = low <= tiles[tile, 1 - side] + at < high
            scores[tiles[tile, side] - offset + at] = gains[tile] if counts else 0


@step
def _next_span(
    scores: F32, cuts: F32, low: int, high: int, drift: float, patience: float
) -> tuple[int, int, float]:
    """Return the first span of positive score from `low`, extended as far as it pays."""
    start, running = low, -np.inf
    best_start, best_end, best = low, low, 0.0
    for at in range(low, high):
        if running < -cuts[at]:
            if best > 0:
                break
            start, running = at, -cuts[at]
        running += scores[at] - drift
        if running - cuts[at + 1] > best:
            best_start, best_end, best = start, at + 1, running - cuts[at + 1]
        elif best > 0 and running < best - patience:
            break
    return best_start, best_end, best


@step
def _best_span(scores: F32, cuts: F32, low: int, high: int, drift: float) -> tuple[int, int]:
    best_start, best_end, best = low, low, 0.0
    while low < high:
        start, low, score = _next_span(scores, cuts, low, high, drift, np.inf)
        if score <= 0:
            break
        if score > best:
            best_start, best_end, best = start, low, score
    return best_start, best_end
