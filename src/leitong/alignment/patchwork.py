"""Text stitched from short pieces of one source. One may be a stock phrase; a row is not."""

import numpy as np

from leitong.alignment.matches import Match
from leitong.alignment.stream import Stream
from leitong.alignment.tiles import Tiling

SHORTEST, FEWEST_BITS = 13, 45  # Of one piece.
FEWEST_PIECES, WITHIN = 4, 300  # So many, within so many tokens.


def patches(stream: Stream, tiling: Tiling) -> list[Match]:
    long = np.flatnonzero(tiling.tiles[:, 2] >= SHORTEST)
    if len(long) < FEWEST_PIECES:
        return []
    sources = tiling.windows[tiling.bounds.searchsorted(long, side="right") - 1, 0]
    by_place = {
        (source, start): Match(source, start, start + length, there, there + length, length)
        for source, (start, there, length) in zip(
            sources.tolist(), tiling.tiles[long].tolist(), strict=True
        )
        if stream.following[start : start + length].sum() >= 2 * FEWEST_BITS
    }
    pieces, found = sorted(by_place.values()), set[Match]()
    for number, (first, last) in enumerate(zip(pieces, pieces[FEWEST_PIECES - 1 :], strict=False)):
        if first.source == last.source and last.start - first.start <= WITHIN:
            found.update(pieces[number : number + FEWEST_PIECES])
    return sorted(found)
