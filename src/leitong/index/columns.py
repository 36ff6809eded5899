"""A column is an array stored as a bare file.

Columns are always written out, never only given a size, so a full disk is an error at once.
"""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike

from leitong.runtime.arrays import Array

WINDOW = 1 << 17  # A pass over a column takes this many rows at a time.
MAX_MAPPED_BYTES = 1 << 24  # `take` touches no more than this much of one mapping.


def append(path: Path, values: Array) -> None:
    with path.open("ab") as file:
        file.write(np.ascontiguousarray(values).reshape(-1).view(np.uint8).data)


def concatenate(path: Path, pieces: Iterable[Path]) -> None:
    with path.open("wb") as whole:
        for piece in pieces:
            with piece.open("rb") as file:
                shutil.copyfileobj(file, whole)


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
    """Map the column into memory. Release the array soon, since touched pages count as memory."""
    return np.asarray(np.memmap(path, dtype, mode)) if path.stat().st_size else np.empty(0, dtype)


def take(path: Path, dtype: DTypeLike, rows: Array) -> Array:
    """Read the given rows, which must ascend."""
    cuts = np.flatnonzero(np.diff(rows // (MAX_MAPPED_BYTES // np.dtype(dtype).itemsize))) + 1
    pieces = [mapped(path, dtype).take(near) for near in np.split(rows, cuts)]
    return np.concatenate(pieces, dtype=dtype)


def windows(stop: int, start: int = 0) -> Iterator[slice]:
    return (slice(first, min(first + WINDOW, stop)) for first in range(start, stop, WINDOW))
