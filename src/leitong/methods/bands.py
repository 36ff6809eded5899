"""Banding: two sketches are candidates if they agree in every row of some band."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from leitong.index.join import Keys
from leitong.methods.bags import Bags
from leitong.runtime.arrays import U32, U64, Array
from leitong.runtime.kernels import chain, kernel, mix

MIN_RECALL = 0.99  # The chance that a pair at the threshold is a candidate.
TARGET_RECALL = 0.999  # Spare bands are used up to this; beyond it they only add candidates.


class Banding(NamedTuple):
    bands: int
    rows: int

    def probability(self, agreement: float) -> float:
        """The chance of being a candidate, for sketches that agree in a slot with this chance."""
        return 1 - (1 - agreement**self.rows) ** self.bands

    def keys(self, sketches: Array) -> U64:
        keys = np.empty((len(sketches), self.bands), np.uint64)
        _hash_bands(sketches.astype(np.uint32, copy=False), self.rows, keys)
        return keys

    @property
    def slots(self) -> int:
        return self.bands * self.rows


class Lsh(NamedTuple):
    """A scheme of locality-sensitive hashing proposes the pairs whose sketches share a band."""

    banding: Banding
    sketch: Callable[[Bags], Array]
    """It gives each row as many slots as the bands have."""

    def keys(self, rows: Bags) -> Keys:
        return Keys.any_of(rows.by_blocks(lambda block: self.banding.keys(self.sketch(block))))


def choose_banding(
    agreement: float, slots: int, bands: int | None = None, rows: int | None = None
) -> Banding:
    """The most rows that keep the promise, since rows are what prunes. Given values stand."""
    if rows is None:
        options = (Banding(bands or slots // r, r) for r in range(slots // (bands or 1), 1, -1))
        rows = next((o.rows for o in options if o.probability(agreement) >= MIN_RECALL), 1)
    if bands is None:
        enough = (
            b
            for b in range(1, slots // rows)
            if Banding(b, rows).probability(agreement) >= TARGET_RECALL
        )
        bands = next(enough, slots // rows)
    return Banding(bands, rows)


@kernel
def _hash_bands(sketches: U32, rows: int, keys: U64) -> None:
    for row in range(len(keys)):
        for band in range(keys.shape[1]):
            state = mix(np.uint64(band + 1))
            for column in range(band * rows, (band + 1) * rows):
                state = chain(state, np.uint64(sketches[row, column]))
            keys[row, band] = mix(state)
