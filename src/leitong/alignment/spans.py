"""Scoring tiles, and cutting the best-scoring spans out of each region.

Each tile gains its rarity less the cost of pointing at its source, which is small when it continues
the diagonal of a neighbour. Each token costs a little. What remains is, roughly, the bits saved by
describing the text as a copy.
"""

import numpy as np

from leitong.alignment.batch import Stream
from leitong.alignment.tiles import Tiling
from leitong.alignment.weights import Profile
from leitong.arrays import F32, F64, I32, U8
from leitong.kernels import kernel, step

NEIGHBOURS = 3  # Tiles on each side whose diagonal a tile may continue.
CLEAN_EDGE = 16  # Cutting at the end of a tile this long is as natural as at a full stop.
OWN_SIDE = 0.75  # Rarity in the checked text, against rarity in the source.
COMMON_BITS = 10  # A token is rare by what it has above this.
SOURCE_SLACK = 32  # How far past its last tile a source span may look for a full stop.
REPEAT_SLOTS = 1024


@kernel
def score_spans(stream: Stream, tiling: Tiling, profile: Profile, fewest_bits: float) -> F64:
    """Rows of source, start, end, source start, source end, evidence and tokens matched."""
    spans = np.zeros((tiling.bounds[-1], 7), np.float64)
    count = 0
    for region in range(len(tiling.windows)):
        window = tiling.windows[region]
        offset, source_offset = window[1], window[3]
        tiles = tiling.tiles[tiling.bounds[region] : tiling.bounds[region + 1]]
        gains = _gains(stream.alone, stream.following, tiles, profile)
        ours, our_cuts = _side(stream.pauses, offset, window[2], tiles, 0, profile)
        theirs, their_cuts = _side(stream.pauses, source_offset, window[4], tiles, 1, profile)
        _spread(ours, offset, tiles, gains, 0, source_offset, window[4])

        done, first = 0, 0
        while done < len(ours):
            start, done, score = _next_span(
                ours, our_cuts, done, len(ours), profile.drift, profile.patience
            )
            if score <= 0:
                break
            if score + profile.drift * (done - start) < fewest_bits:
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
            start, end = offset + start, offset + end

            evidence, matched = _weigh(stream, inside, inside_gains, start, end, low, high, profile)
            if matched and evidence >= fewest_bits and count < len(spans):
                span = spans[count]
                span[0], span[1], span[2], span[3], span[4] = window[0], start, end, low, high
                span[5], span[6] = evidence, matched
                count += 1
    return spans[:count]


@step
def _gains(alone: U8, following: U8, tiles: I32, profile: Profile) -> F32:
    """Each tile's gain, for each of its tokens."""
    gains = np.zeros(len(tiles), np.float32)
    for tile in range(len(tiles)):
        here, there, length = tiles[tile, 0], tiles[tile, 1], tiles[tile, 2]
        later = 0.0
        for at in range(1, length):
            later += OWN_SIDE * following[here + at] + (1 - OWN_SIDE) * following[there + at]
        first = OWN_SIDE * alone[here] + (1 - OWN_SIDE) * alone[there]
        bits = (first + profile.following_scale * later) / 2
        jump = 1 << 20
        for other in range(max(tile - NEIGHBOURS, 0), min(tile + NEIGHBOURS + 1, len(tiles))):
            if other != tile:
                gap = max(tiles[other, 0] - here - length, here - tiles[other, 0] - tiles[other, 2])
                jump = min(jump, abs(tiles[other, 1] - tiles[other, 0] - there + here) + gap // 4)
        pointer = profile.pointer_base + profile.pointer_slope * np.log2(np.float32(1 + jump))
        gain = min(max(bits - min(pointer, profile.pointer_most), 0.0), profile.tile_most)
        gain += profile.following_floor * (length - 1)
        gains[tile] = gain / length if length > 1 else gain * profile.single_scale
    return gains


@step
def _side(
    pauses: U8, start: int, end: int, tiles: I32, side: int, profile: Profile
) -> tuple[F32, F32]:
    """Room for one side's scores, and the cost of cutting before each of its tokens."""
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
    """The first span of positive score from `low`, as far as it pays to go."""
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


@step
def _weigh(
    stream: Stream,
    tiles: I32,
    gains: F32,
    start: int,
    end: int,
    low: int,
    high: int,
    profile: Profile,
) -> tuple[float, int]:
    """The evidence that `start:end` comes from `low:high`, and the tokens matched."""
    seen = np.zeros(REPEAT_SLOTS, np.int64)
    stretch, width = (high - low) / max(end - start, 1), profile.order_width + (end - start) / 50
    misses = _miss_cost(stream.alone[start:end], profile) + _miss_cost(
        stream.alone[low:high], profile
    )
    evidence, matched = 0.0, 0
    for tile in range(len(tiles)):
        here, there, length = tiles[tile, 0], tiles[tile, 1], tiles[tile, 2]
        skip, stop = max(0, start - here, low - there), min(length, end - here, high - there)
        if skip >= stop:
            continue
        astray = abs(low + (here + skip - start) * stretch - there - skip)
        gain = gains[tile] * (stop - skip)
        gain *= 1 - profile.order_share * astray / (astray + width)
        key = (stream.symbols[here] * 31 + stream.symbols[here + length - 1]) * 31 + length
        evidence += gain * profile.repeat_scale if seen[key % REPEAT_SLOTS] == key else gain
        seen[key % REPEAT_SLOTS] = key
        misses -= _miss_cost(stream.alone[here + skip : here + stop], profile)
        misses -= _miss_cost(stream.alone[there + skip : there + stop], profile)
        matched += stop - skip
    return evidence - max(misses, 0.0), matched


@step
def _miss_cost(alone: U8, profile: Profile) -> float:
    rare = 0
    for half_bits in alone:
        rare += max(half_bits - 2 * COMMON_BITS, 0)
    return profile.miss_cost * len(alone) + profile.rare_miss_cost * rare / 2
