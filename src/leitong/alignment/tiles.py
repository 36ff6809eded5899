"""Greedy string tiling (Wise 1993) within each region, kept near the diagonal of its anchors.

A tile is a run of tokens that is equal on both sides. Longer runs are laid first, in any order,
and no token is used twice, so swapped clauses match and a repeated term counts only once.
"""

from typing import NamedTuple

import numpy as np

from leitong.alignment.regions import Regions
from leitong.alignment.batch import Prepared
from leitong.arrays import I32, I64, U32
from leitong.kernels import kernel, step

CERTAIN = 12  # A run this long is a tile even if its source is in use: a passage can be used twice.
PASSES = (6, 3, 2, 1)  # The shortest run that each pass lays.
UNSET = -(2**31)


class Tiling(NamedTuple):
    """Region `r` has `tiles[bounds[r]:bounds[r + 1]]`, in the order of the document."""

    windows: I32
    """Rows of source, start, end, source start, source end."""
    bounds: I64
    tiles: I32
    """Rows of start, source start, length."""


def tile_regions(batch: Prepared, document: int, regions: Regions, margin: int) -> Tiling:
    return Tiling(*_tile(batch.stream.symbols, batch.bounds, document, regions, margin))


@kernel
def _tile(
    symbols: U32, bounds: I64, document: int, regions: Regions, margin: int
) -> tuple[I32, I64, I32]:
    offset = bounds[document]
    ours = symbols[offset : bounds[document + 1]]
    mates = np.zeros(len(ours), np.int32)  # One more than the matching position in the source.
    settled = np.zeros(len(ours), np.int32)  # One more than the source with a certain tile here.
    windows = np.zeros((len(regions.sources), 5), np.int32)
    tile_bounds = np.zeros(len(regions.sources) + 1, np.int64)
    tiles = np.zeros((1024, 3), np.int32)
    count = 0
    for region, source in enumerate(regions.sources):
        source_offset = bounds[source]
        theirs = symbols[source_offset : bounds[source + 1]]
        anchors = range(regions.bounds[region], regions.bounds[region + 1])
        start, end, source_start, source_end = len(ours), 0, len(theirs), 0
        for anchor in anchors:
            here, there = (
                regions.starts[anchor] - offset,
                regions.source_starts[anchor] - source_offset,
            )
            if settled[here] == source + 1:
                continue
            while here and there and not mates[here - 1] and ours[here - 1] == theirs[there - 1]:
                here, there = here - 1, there - 1
            length = _run(ours[here:], theirs[there:], mates[here:])
            if length >= CERTAIN:
                for step_ in range(length):
                    mates[here + step_], settled[here + step_] = there + step_ + 1, source + 1
            start, end = min(start, here), max(end, here + length)
            source_start, source_end = min(source_start, there), max(source_end, there + length)
        if start >= end:
            continue
        start, end = max(start - margin, 0), min(end + margin, len(ours))
        source_start, source_end = (
            max(source_start - margin, 0),
            min(source_end + margin, len(theirs)),
        )

        window = mates[start:end]
        diagonals = np.zeros(end - start, np.int32)
        for here in range(len(window)):
            diagonals[here] = UNSET
            window[here] = window[here] - source_start if window[here] else 0
        for anchor in anchors:
            here = regions.starts[anchor] - offset - start
            if 0 <= here < len(window):
                diagonals[here] = (
                    regions.source_starts[anchor] - source_offset - source_start - here
                )
        _fill_window(ours[start:end], theirs[source_start:source_end], window, diagonals, margin)

        used = tile_bounds[count]
        if used + len(window) > len(tiles):
            tiles = _grown(tiles, 2 * (used + len(window)))
        for here, mate in enumerate(window):
            if mate and here and mate > 1 and mate == window[here - 1] + 1:
                tiles[used - 1, 2] += 1
            elif mate:
                tiles[used, 0] = offset + start + here
                tiles[used, 1], tiles[used, 2] = source_offset + source_start + mate - 1, 1
                used += 1
        window[:] = 0
        row = windows[count]
        row[0], row[1], row[2] = source, offset + start, offset + end
        row[3], row[4] = source_offset + source_start, source_offset + source_end
        count += 1
        tile_bounds[count] = used
    return windows[:count], tile_bounds[: count + 1], tiles


@step
def _run(ours: U32, theirs: U32, mates: I32) -> int:
    """How many tokens are equal from the start, and not yet in a tile."""
    length, most = 0, min(len(ours), len(theirs))
    while length < most and ours[length] == theirs[length] and not mates[length]:
        length += 1
    return length


@step
def _grown(tiles: I32, rows: int) -> I32:
    grown = np.zeros((rows, 3), np.int32)
    for row in range(len(tiles)):
        grown[row, 0], grown[row, 1], grown[row, 2] = tiles[row, 0], tiles[row, 1], tiles[row, 2]
    return grown


@step
def _fill_window(ours: U32, theirs: U32, mates: I32, diagonals: I32, band: int) -> None:
    """Lay the remaining tiles. Of equally long runs, the nearest to the diagonal wins."""
    taken = np.zeros(len(theirs), np.uint8)
    for here, mate in enumerate(mates):
        if mate:
            taken[mate - 1], diagonals[here] = 1, mate - 1 - here
    buckets, places = _occurrences(theirs)
    guide, longest = np.zeros(len(ours), np.int32), np.zeros(len(ours), np.int32)
    longest[:] = len(ours)
    for shortest in PASSES:
        _nearest(diagonals, guide)
        for here, symbol in enumerate(ours):
            if mates[here] or longest[here] < shortest:
                continue
            bucket, expected = symbol & (len(buckets) - 2), here + guide[here]
            low, high = buckets[bucket], buckets[bucket + 1]
            while high - low > 8:
                middle = (low + high) // 2
                low, high = (middle, high) if places[middle] < expected - band else (low, middle)
            best, best_length = 0, 0
            for at in range(low, buckets[bucket + 1]):
                there = places[at]
                if there > expected + band:
                    break
                length, most = 0, min(len(ours) - here, len(theirs) - there)
                while (
                    length < most
                    and ours[here + length] == theirs[there + length]
                    and not (mates[here + length] | taken[there + length])
                ):
                    length += 1
                nearer = abs(there - expected) < abs(best - expected)
                if there >= expected - band and length + nearer > best_length and length:
                    best, best_length = there, length
            longest[here] = best_length
            if best_length >= shortest:
                for at in range(best_length):
                    mates[here + at], taken[best + at] = best + at + 1, 1
                    if shortest > 1:
                        diagonals[here + at] = best - here


@step
def _occurrences(symbols: U32) -> tuple[I32, I32]:
    """Positions by the low bits of their symbol: a counting sort."""
    size = 64
    while size < 2 * len(symbols):
        size *= 2
    buckets, places = np.zeros(size + 1, np.int32), np.zeros(len(symbols), np.int32)
    for symbol in symbols:
        buckets[symbol & (size - 1)] += 1
    for bucket in range(size):
        buckets[bucket + 1] += buckets[bucket]
    for place in range(len(symbols) - 1, -1, -1):
        bucket = symbols[place] & (size - 1)
        buckets[bucket] -= 1
        places[buckets[bucket]] = place
    return buckets, places


@step
def _nearest(diagonals: I32, guide: I32) -> None:
    """Give each position the nearest diagonal that is set."""
    last = -1
    for here, diagonal in enumerate(diagonals):
        if diagonal == UNSET:
            guide[here] = guide[last] if last >= 0 else 0
            continue
        for at in range((last + here) // 2 + 1 if last >= 0 else 0, here):
            guide[at] = diagonal
        guide[here], last = diagonal, here
