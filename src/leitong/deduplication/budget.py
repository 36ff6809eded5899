"""The memory budget says how much a task may hold at a time. No result depends on it."""

import re
from typing import NamedTuple

from leitong.runtime.errors import SettingsError
from leitong.runtime.threads import thread_count

MB = 1 << 20
UNITS = {"K": 1 << 10, "M": MB, "G": 1 << 30, "T": 1 << 40}
SIZE = re.compile(r"(\d+(?:\.\d*)?) ?([KMGT])I?B?")
INTERPRETER = 200 * MB  # Python takes this much with NumPy, Numba and Arrow loaded.
MIN_PER_THREAD, USUAL_PER_THREAD, MIN_USUAL = 40 * MB, 256 * MB, 768 * MB
BYTES_PER_VALUE = 160  # The most demanding stage needs this much for each sorted value.
BLOCKS_PER_THREAD = 80  # A block's tokens, shingles and keys are many times its size.
MAX_BLOCK_BYTES = MB  # A larger block falls out of the processor's cache.


class Budget(NamedTuple):
    threads: int
    values: int
    """A task may hold this many keys or pairs."""
    block: int
    """A task reads this many bytes of text at a time."""

    @classmethod
    def of(cls, memory: int | str | None) -> "Budget":
        threads = thread_count()
        size = max(MIN_USUAL, threads * USUAL_PER_THREAD) if memory is None else _bytes(memory)
        if size < INTERPRETER + MIN_PER_THREAD:
            least = (INTERPRETER + MIN_PER_THREAD) // MB
            raise SettingsError(f"memory must be at least {least}M, not {memory}")
        threads = min(threads, (size - INTERPRETER) // MIN_PER_THREAD)
        share = (size - INTERPRETER) // threads
        block = min(share // BLOCKS_PER_THREAD, MAX_BLOCK_BYTES)
        return cls(threads, share // BYTES_PER_VALUE, block)


def _bytes(memory: int | str) -> int:
    if isinstance(memory, int) or memory.isdecimal():
        return int(memory)
    if not (size := SIZE.fullmatch(memory.strip().upper())):
        raise SettingsError(f"memory must be a size such as 500M or 4G, not {memory!r}")
    return int(float(size[1]) * UNITS[size[2]])
