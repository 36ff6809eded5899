"""Copying spans of one file to another in half the time of reading and writing them."""

import mmap
import os
from typing import IO

from leitong.runtime.arrays import I64

CAN_COPY_SPANS = hasattr(os, "writev")  # Windows cannot.
MAX_SPANS = 1024  # In one call, which is the limit on Linux and macOS.


def copy_spans(source: IO[bytes], target: IO[bytes], starts: I64, stops: I64) -> None:
    """Only the system touches the mapped bytes, so a file that shrinks is an error, not a crash."""
    if not len(starts):
        return
    first = int(starts[0] - starts[0] % mmap.ALLOCATIONGRANULARITY)
    size = int(stops[-1]) - first
    window = memoryview(mmap.mmap(source.fileno(), size, access=mmap.ACCESS_READ, offset=first))
    spans = zip((starts - first).tolist(), (stops - first).tolist(), strict=True)
    pieces = [window[start:stop] for start, stop in spans]
    target.flush()
    for at in range(0, len(pieces), MAX_SPANS):
        _write_all(target.fileno(), pieces[at : at + MAX_SPANS])


def _write_all(file: int, pieces: list[memoryview]) -> None:
    due = sum(map(len, pieces))
    while due := due - (written := os.writev(file, pieces)):
        while written >= len(pieces[0]):
            written -= len(pieces.pop(0))
        pieces[0] = pieces[0][written:]
