"""This module names the array types, and works with ranges and ragged arrays.

Every ragged array has one layout: the values are flat, and row `i` is `bounds[i]:bounds[i + 1]`.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Bool: TypeAlias = NDArray[np.bool_]
U8: TypeAlias = NDArray[np.uint8]
U16: TypeAlias = NDArray[np.uint16]
U32: TypeAlias = NDArray[np.uint32]
U64: TypeAlias = NDArray[np.uint64]
I32: TypeAlias = NDArray[np.int32]
I64: TypeAlias = NDArray[np.int64]
F32: TypeAlias = NDArray[np.float32]
F64: TypeAlias = NDArray[np.float64]
Stretch: TypeAlias = tuple[int, int]
"""A stretch is a start and an end, of which the end is excluded."""
Columns = TypeVar("Columns", bound=tuple[Any, ...])


def bounds_of(lengths: ArrayLike) -> I64:
    """Return the bounds of rows that have these lengths."""
    lengths = np.asarray(lengths, np.int64)
    bounds = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=bounds[1:])
    return bounds


def join_bounds(parts: Sequence[I64]) -> I64:
    """Return the bounds of several ragged arrays laid end to end."""
    return parts[0] if len(parts) == 1 else bounds_of(join([np.diff(part) for part in parts]))


def join(parts: Sequence[Array]) -> Array:
    """Concatenate the parts. A lone part is not copied."""
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def head(columns: Columns, count: int) -> Columns:
    """Copy the first `count` rows of a named tuple of arrays into arrays of just that size."""
    return type(columns)(*(column[:count].copy() for column in columns))


def rows_of(bounds: I64) -> I32:
    """Return the row that each value belongs to."""
    return np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))


def ranges(starts: Array, lengths: Array) -> I64:
    """Return every position in the given ranges, one range after another."""
    bounds = bounds_of(lengths)
    return np.repeat(starts - bounds[:-1], lengths) + np.arange(bounds[-1])


def covering(size: int, starts: Array, ends: Array) -> Bool:
    """Say which of `size` positions lie in any of the ranges."""
    opened, closed = (np.bincount(at.clip(0, size), minlength=size + 1) for at in (starts, ends))
    return np.asarray((opened - closed).cumsum()[:size] > 0)


def runs_of(flags: Bool, offset: int = 0) -> list[tuple[int, int]]:
    """Return the ranges in which the flags are set."""
    padded = np.zeros(len(flags) + 2, np.bool_)
    padded[1:-1] = flags
    edges = ((padded[1:] != padded[:-1]).nonzero()[0] + offset).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def blocks(bounds: I64, size: int) -> list[slice]:
    """Cut the rows into blocks of about `size` values each. There is always at least one block."""
    rows = len(bounds) - 1
    if bounds[-1] - bounds[0] <= size:
        return [slice(0, rows)]
    cuts = np.searchsorted(bounds, np.arange(bounds[0], bounds[-1], size)).tolist()
    return [slice(first, last) for first, last in pairwise(sorted({0, *cuts, rows}))]
