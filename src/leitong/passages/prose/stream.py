"""What the aligner reads of each token."""

from typing import NamedTuple

import numpy as np

from leitong.runtime.arrays import U8, U32, U64

NUMBER, WORD = 1 << 30, 1 << 31  # The top bits of a symbol, as of an id.


class Stream(NamedTuple):
    symbols: U32
    """Tokens that match have the same symbol."""
    alone: U8
    following: U8
    pauses: U8


def symbols_of(ids: U64) -> U32:
    """Half the size of ids, which is plenty within a region."""
    return np.asarray(ids >> 32 & (WORD | NUMBER) | ids & (NUMBER - 1), np.uint32)
