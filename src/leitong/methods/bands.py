"""Banding: two sketches are candidates if they agree in every row of some band."""

from typing import NamedTuple

import numpy as np

from leitong.runtime.arrays import I64, U32, U64, Array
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
        return band_keys(sketches, np.arange(self.bands + 1) * self.rows)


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


def band_keys(sketches: Array, edges: I64) -> U64:
    """A key for the columns between each two edges."""
    keys = np.empty((len(sketches), len(edges) - 1), np.uint64)
    _hash_bands(sketches.astype(np.uint32, copy=False), edges, keys)
    return keys


@kernel
def _hash_bands(sketches: U32, edges: I64, keys: U64) -> None:
    for row in range(len(keys)):
        for band in range(len(edges) - 1):
            state = mix(np.uint64(band + 1))
            for column in range(edges[band], edges[band + 1]):
                state = chain(state, np.uint64(sketches[row, column]))
            keys[row, band] = mix(state)
