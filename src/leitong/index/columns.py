"""Arrays as bare files. They are written, never only sized, so a full disk is an error at once."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike

from leitong.runtime.arrays import Array

WINDOW = 1 << 17  # Rows that a pass over a column takes at a time.
MAPPED_BYTES = 1 << 24  # At a time, since the pages that were touched count as memory.


def append(path: Path, values: Array) -> None:
    with path.open("ab") as file:
        file.write(np.ascontiguousarray(values).reshape(-1).view(np.uint8).data)


def fill(path: Path, count: int, value: np.generic | Array) -> None:
    path.write_bytes(b"")
    for window in windows(count):
        append(path, np.full(window.stop - window.start, value))


def read(path: Path, dtype: DTypeLike, rows: slice | None = None) -> Array:
    if rows is None:
        return np.fromfile(path, dtype)
    offset = rows.start * np.dtype(dtype).itemsize
    return np.fromfile(path, dtype, rows.stop - rows.start, offset=offset)


def mapped(path: Path, dtype: DTypeLike, mode: Literal["r", "r+"] = "r") -> Array:
    """Drop it soon."""
    return np.asarray(np.memmap(path, dtype, mode)) if path.stat().st_size else np.empty(0, dtype)


def take(path: Path, dtype: DTypeLike, rows: Array) -> Array:
    """Of rows in ascending order."""
    cuts = np.flatnonzero(np.diff(rows // (MAPPED_BYTES // np.dtype(dtype).itemsize))) + 1
    return np.concatenate(
        [mapped(path, dtype).take(near) for near in np.split(rows, cuts)], dtype=dtype
    )


def windows(stop: int, start: int = 0) -> Iterator[slice]:
    return (slice(first, min(first + WINDOW, stop)) for first in range(start, stop, WINDOW))
