"""Cover each region by greedy string tiling (Wise 1993), near the diagonal of its anchors.

A tile is a run of tokens that is equal on both sides. Longer runs are laid first, in any order,
and no token is used twice, so swapped clauses match and a repeated term counts only once.

While a region is worked on, each of its tokens has a mate: one more than the position of its
match in the source, or 0.
"""

from typing import NamedTuple

import numpy as np

from leitong.passages.prose.rarity import Stream
from leitong.passages.prose.regions import Regions
from leitong.runtime.arrays import I32, I64, U8, U32
from leitong.runtime.kernels import allocating_step, kernel, step

PASSES = (6, 3, 2, 1)  # Each pass lays runs of at least this length.
UNSET = -(2**31)
CERTAIN = 12  # A run this long is a tile even if its source is in use: a passage can be used twice.
COMMON, RARE = 20, 40  # A run adds its rarity between these half bits to its region's total.


class Tiling(NamedTuple):
    """Region `r` has `tiles[bounds[r]:bounds[r + 1]]`, in the order of the document."""

    windows: I32
    """A row holds the source, start, end, source start and source end."""
    bounds: I64
    tiles: I32
    """A row holds the start, source start and length."""

    def of_source(self, source: int) -> I32:
        first, last = self.windows[:, 0].searchsorted([source, source + 1])
        return self.tiles[self.bounds[first] : self.bounds[last]]


def tile_regions(
    stream: Stream,
    bounds: I64,
    document: int,
    regions: Regions,
    margin: int,
    min_region_bits: float,
) -> Tiling:
    """Tile each region, but give up one whose longer runs have under `min_region_bits`."""
    return Tiling(*_tile(stream, bounds, document, regions, margin, min_region_bits))


@kernel
def _tile(
    stream: Stream,
    bounds: I64,
    document: int,
    regions: Regions,
    margin: int,
    min_region_bits: float,
) -> tuple[I32, I64, I32]:
    offset = bounds[document]
    ours = stream.symbols[offset : bounds[document + 1]]
    mates, settled = np.zeros(len(ours), np.int32), np.zeros(len(ours), np.int32)
    windows = np.zeros((len(regions.sources), 5), np.int32)
    tile_bounds, tiles = np.zeros(len(regions.sources) + 1, np.int64), np.zeros((1024, 3), np.int32)
    count = 0
    for region, source in enumerate(regions.sources):
        source_offset = bounds[source]
        theirs = stream.symbols[source_offset : bounds[source + 1]]
        heres = regions.starts[regions.bounds[region] : regions.bounds[region + 1]]
        theres = regions.source_starts[regions.bounds[region] : regions.bounds[region + 1]]

        start, end, low, high, is_certain = len(ours), 0, len(theirs), 0, False
        for anchor in range(len(heres)):
            here, there = heres[anchor] - offset, theres[anchor] - source_offset
            if settled[here] == source + 1:  # Else repetitive text would take quadratic time.
                continue
            here, there, length = _extend(ours, theirs, mates, here, there)
            for at in range(length if length >= CERTAIN else 0):
                mates[here + at], settled[here + at], is_certain = there + at + 1, source + 1, True
            start, end = min(start, here), max(end, here + length)
            low, high = min(low, there), max(high, there + length)
        if start >= end:
            continue
        start, end = max(start - margin, 0), min(end + margin, len(ours))
        low, high = max(low - margin, 0), min(high + margin, len(theirs))

        window, diagonals = mates[start:end], np.zeros(end - start, np.int32)
        for here, mate in enumerate(window):
            window[here], diagonals[here] = mate - low if mate else 0, UNSET
        start, end, low = offset + start, offset + end, source_offset + low
        high = source_offset + high
        for anchor, here in enumerate(heres):
            if start <= here < end:
                diagonals[here - start] = theres[anchor] - low - (here - start)
        ours_there, theirs_there = stream.symbols[start:end], stream.symbols[low:high]
        lay_runs(ours_there, theirs_there, window, diagonals, margin, 2)
        alone, following = stream.alone[start:end], stream.following[start:end]
        if is_certain or _region_bits(window, alone, following) >= min_region_bits:
            lay_runs(ours_there, theirs_there, window, diagonals, margin, 1)
            tiles, tile_bounds[count + 1] = _collect(window, start, low, tiles, tile_bounds[count])
            row = windows[count]
            row[0], row[1], row[2], row[3], row[4] = source, start, end, low, high
            count += 1
        window[:] = 0
    return windows[:count], tile_bounds[: count + 1], tiles[: tile_bounds[count]]


@step
def _extend(ours: U32, theirs: U32, mates: I32, here: int, there: int) -> tuple[int, int, int]:
    """Extend an anchor both ways, short of other tiles. Return both starts and the length."""
    while here and there and not mates[here - 1] and ours[here - 1] == theirs[there - 1]:
        here, there = here - 1, there - 1
    length, limit = 0, min(len(ours) - here, len(theirs) - there)
    while (
        length < limit
        and ours[here + length] == theirs[there + length]
        and not mates[here + length]
    ):
        length += 1
    return here, there, length


@step
def _continues(mates: I32, here: int) -> bool:
    return bool(here and mates[here] > 1 and mates[here] == mates[here - 1] + 1)


@step
def _region_bits(mates: I32, alone: U8, following: U8) -> float:
    total, run = 0, 0
    for here, mate in enumerate(mates):
        if mate and _continues(mates, here):
            run += following[here]
        elif mate:
            total, run = total + min(max(run, COMMON), RARE) - COMMON, int(alone[here])
    return (total + min(max(run, COMMON), RARE) - COMMON) / 2


@allocating_step
def _collect(mates: I32, start: int, source_start: int, tiles: I32, used: int) -> tuple[I32, int]:
    """Append a window's tiles, in a larger array if need be."""
    if used + len(mates) > len(tiles):
        full, tiles = tiles, np.zeros((2 * (used + len(mates)), 3), np.int32)
        for row in range(used):
            tiles[row, 0], tiles[row, 1], tiles[row, 2] = full[row, 0], full[row, 1], full[row, 2]
    for here, mate in enumerate(mates):
        if mate and _continues(mates, here):
            tiles[used - 1, 2] += 1
        elif mate:
            tiles[used, 0], tiles[used, 1] = start + here, source_start + mate - 1
            tiles[used, 2] = 1
            used += 1
    return tiles, used


@allocating_step
def lay_runs(ours: U32, theirs: U32, mates: I32, diagonals: I32, band: int, width: int) -> None:
    """Mate free runs: lone tokens if `width` is 1, longer runs if it is 2.

    Each token is sought within `band` of the nearest diagonal that is set. Of equally long runs,
    the nearest wins.
    """
    taken = np.zeros(len(theirs), np.uint8)
    for here, mate in enumerate(mates):
        if mate:
            taken[mate - 1], diagonals[here] = 1, mate - 1 - here
    buckets, places = _occurrences(theirs, width)
    guide = _nearest(diagonals)
    open_, count = np.zeros(len(ours), np.int32), 0  # These tokens may yet begin a tile.
    for here in range(len(ours) - width + 1):
        bucket = _bucket(ours, here, width, len(buckets) - 2)
        open_[count] = here
        count += (buckets[bucket] < buckets[bucket + 1]) & (mates[here] == 0)
    for shortest in PASSES:
        if min(shortest, 2) != width:
            continue
        waiting, count = count, 0
        for here in open_[:waiting]:
            if mates[here]:
                continue
            bucket, expected = _bucket(ours, here, width, len(buckets) - 2), here + guide[here]
            low, high = buckets[bucket], buckets[bucket + 1]
            while high - low > 8:
                middle = (low + high) // 2
                low, high = (middle, high) if places[middle] < expected - band else (low, middle)
            best, best_length = 0, 0
            for at in range(low, buckets[bucket + 1]):
                there = places[at]
                if there > expected + band:
                    break
                length, limit = 0, min(len(ours) - here, len(theirs) - there)
                while (
                    length < limit
                    and ours[here + length] == theirs[there + length]
                    and not (mates[here + length] | taken[there + length])
                ):
                    length += 1
                nearer = abs(there - expected) < abs(best - expected)
                if there >= expected - band and length + nearer > best_length and length:
                    best, best_length = there, length
            if best_length >= shortest:
                for at in range(best_length):
                    mates[here + at], taken[best + at] = best + at + 1, 1
            elif best_length >= width:
                open_[count] = here
                count += 1


@step
def _bucket(symbols: U32, at: int, width: int, mask: int) -> np.int64:
    return np.int64(symbols[np.uint64(at)] * 40502 + symbols[np.uint64(at + width - 1)]) & mask


@allocating_step
def _occurrences(symbols: U32, width: int) -> tuple[I32, I32]:
    """Group the positions of the runs of `width` tokens by bucket, with a counting sort."""
    size, runs = 64, max(len(symbols) - width + 1, 0)
    while size < 3 * runs:
        size *= 2
    buckets, places = np.zeros(size + 1, np.int32), np.zeros(runs, np.int32)
    for place in range(runs):
        buckets[_bucket(symbols, place, width, size - 1)] += 1
    total = 0
    for number, count in enumerate(buckets):
        total += int(count)
        buckets[number] = total
    for place in range(runs - 1, -1, -1):
        bucket = _bucket(symbols, place, width, size - 1)
        buckets[bucket] -= 1
        places[np.uint32(buckets[bucket])] = place
    return buckets, places


@allocating_step
def _nearest(diagonals: I32) -> I32:
    """Return, for each position, the nearest diagonal that is set."""
    guide, last, current = np.zeros(len(diagonals), np.int32), -1, 0
    for here, diagonal in enumerate(diagonals):
        if diagonal != UNSET:
            for at in range((last + here) // 2 + 1 if last >= 0 else 0, here):
                guide[at] = diagonal
            last, current = here, diagonal
        guide[here] = current
    return guide
