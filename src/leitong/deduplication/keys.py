"""Write the rows' keys for an external sort, and find the rows that share a key.

Each value packs the top bits of a key above its row's number within the sorted run.
"""

from typing import NamedTuple

import numpy as np

from leitong.index.external_sort import RunWriter
from leitong.index.inverted import InvertedIndex
from leitong.runtime.arrays import I32, I64, U64, Array, Bool

ROW_BITS = 20
ROW_MASK = np.uint64((1 << ROW_BITS) - 1)
ODD = np.uint64(0x9E3779B97F4A7C15)


class RowKeys(NamedTuple):
    """These are the keys of a block of rows.

    A `whole` row's duplicates must equal it, so it needs one hash. Other rows have a key per band.
    """

    whole: I64
    hashes: U64
    banded: I64
    bands: U64

    def of(self, numbers: Array, has_text: Bool) -> tuple[Array, U64]:
        """Return the rows and keys in the form that `add_keys` takes, given each row's number."""
        whole, banded = has_text[self.whole], has_text[self.banded]
        if not whole.any():
            return numbers[self.banded[banded]], self.bands[banded]
        rows = np.r_[self.whole[whole], self.banded[banded].repeat(self.bands.shape[1])]
        order = np.argsort(rows, kind="stable")
        keys = np.r_[self.hashes[whole], self.bands[banded].ravel()]
        return numbers[rows[order]], keys[order, None]


class KeyWriter(RunWriter):
    def add_keys(self, rows: Array, keys: U64) -> None:
        """Add `keys[n]` as the keys of `rows[n]`. The rows must ascend, also from call to call."""
        while len(rows):
            count = int(rows.searchsorted(self.first_row + (1 << ROW_BITS)))
            within = (rows[:count, None] - self.first_row).astype(np.uint64)
            self.add((keys[:count] & ~ROW_MASK | within).ravel())
            rows, keys = rows[count:], keys[count:]
            if len(rows):
                self.flush()
                self.first_row = int(rows[0])


def collisions(pieces: list[tuple[U64, int]]) -> tuple[I32, I64]:
    """Return the rows that share each key, and their bounds. `pieces` come from `Runs.read`."""
    rows = np.concatenate([(run & ROW_MASK).astype(np.int32) + first for run, first in pieces])
    keys = np.concatenate([run for run, _ in pieces])
    pieces.clear()
    keys >>= np.uint64(ROW_BITS)
    keys *= ODD  # The keys of one range begin alike, and the index wants them spread.
    index = InvertedIndex.build(keys, min_entries=2)
    return rows[index.entries], index.bounds
