"""LSH banding makes two sketches candidates if they agree in every row of some band."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from leitong.index.join import Keys
from leitong.methods.bags import Bags
from leitong.runtime.arrays import U32, U64, Array
from leitong.runtime.kernels import chain, kernel, mix

MIN_RECALL = 0.99  # A pair at the threshold should be a candidate with at least this chance.
TARGET_RECALL = 0.999  # Spare bands are used up to this; beyond it they only add candidates.


class Banding(NamedTuple):
    bands: int
    rows: int

    def probability(self, agreement: float) -> float:
        """Return the chance that two sketches share a band, given their chance to share a slot."""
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
    """This function gives each row a sketch with as many slots as the bands have."""

    def keys(self, rows: Bags) -> Keys:
        return Keys.any_of(rows.by_blocks(lambda block: self.banding.keys(self.sketch(block))))


def choose_banding(
    agreement: float, slots: int, bands: int | None = None, rows: int | None = None
) -> Banding:
    """Choose the most rows per band that reach `MIN_RECALL`, since more rows prune more pairs.

    A value given for `bands` or `rows` is kept.
    """
    if rows is None:
        options = (Banding(bands or slots // r, r) for r in range(slots // (bands or 1), 1, -1))
        rows = next((o.rows for o in options if o.probability(agreement) >= MIN_RECALL), 1)
    if bands is None:
        options = (Banding(b, rows) for b in range(1, slots // rows))
        enough = (o.bands for o in options if o.probability(agreement) >= TARGET_RECALL)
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
