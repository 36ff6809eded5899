"""Laying tiles between a window's anchors."""

import numpy as np

from leitong.arrays import I32, U32
from leitong.kernels import allocating_step, step

PASSES = (6, 3, 2, 1)  # The shortest run that each pass lays.
UNSET = -(2**31)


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
    open_, count = np.zeros(len(ours), np.int32), 0  # The tokens that may yet begin a tile.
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
    """The positions of each run of `width` tokens, by its bucket: a counting sort."""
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
    """For each position, the nearest diagonal that is set."""
    guide, last, current = np.zeros(len(diagonals), np.int32), -1, 0
    for here, diagonal in enumerate(diagonals):
        if diagonal != UNSET:
            for at in range((last + here) // 2 + 1 if last >= 0 else 0, here):
                guide[at] = diagonal
            last, current = here, diagonal
        guide[here] = current
    return guide
