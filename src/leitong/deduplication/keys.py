"""Rows' keys on their way to disk: the top of each key, above its row's number within the run."""

from typing import NamedTuple

import numpy as np

from leitong.index.external_sort import RunWriter
from leitong.index.inverted import InvertedIndex
from leitong.runtime.arrays import I32, I64, U64, Array, Bool

ROW_BITS = 20
ROW_MASK = np.uint64((1 << ROW_BITS) - 1)
ODD = np.uint64(0x9E3779B97F4A7C15)


class RowKeys(NamedTuple):
    """Of a block of rows. A row whose duplicates must equal it needs only one key."""

    whole: I64
    hashes: U64
    banded: I64
    bands: U64

    def of(self, numbers: Array, has_text: Bool) -> tuple[Array, U64]:
        """As `add_keys` takes them, given each row's number."""
        whole, banded = has_text[self.whole], has_text[self.banded]
        if not whole.any():
            return numbers[self.banded[banded]], self.bands[banded]
        rows = np.r_[self.whole[whole], self.banded[banded].repeat(self.bands.shape[1])]
        order = np.argsort(rows, kind="stable")
        return numbers[rows[order]], np.r_[self.hashes[whole], self.bands[banded].ravel()][
            order, None
        ]


class KeyWriter(RunWriter):
    def add_keys(self, rows: Array, keys: U64) -> None:
        """A row of keys for each of the rows, which ascend from call to call."""
        while len(rows):
            count = int(rows.searchsorted(self.first_row + (1 << ROW_BITS)))
            within = (rows[:count, None] - self.first_row).astype(np.uint64)
            self.add((keys[:count] & ~ROW_MASK | within).ravel())
            rows, keys = rows[count:], keys[count:]
            if len(rows):
                self.flush()
                self.first_row = int(rows[0])


def collisions(pieces: list[tuple[U64, int]]) -> tuple[I32, I64]:
    """The rows that share each key, and their bounds. `pieces` come from `Runs.read`."""
    rows = np.concatenate(
        [(values & ROW_MASK).astype(np.int32) + first for values, first in pieces]
    )
    keys = np.concatenate([values for values, _ in pieces])
    pieces.clear()
    keys >>= np.uint64(ROW_BITS)
    keys *= ODD  # The keys of one range begin alike, and the index wants them spread.
    index = InvertedIndex.build(keys, min_entries=2)
    return rows[index.entries], index.bounds
