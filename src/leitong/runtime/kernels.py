"""How kernels are compiled, and the hash that they share.

Numba's cache notices a change only in a kernel's own file. Here the cache is also keyed by this
file and by the kernel's whole folder, so a kernel may use steps, constants and tuples of those,
but of nowhere else.
"""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from leitong.runtime import numba_internals

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _digest(folder: Path) -> int:
    shared = [Path(__file__), Path(numba_internals.__file__)]
    return zlib.crc32(b"".join(path.read_bytes() for path in shared + sorted(folder.glob("*.py"))))


def _compile(function: Function, is_step: bool, allocates: bool) -> Function:
    # The name is part of the cache file's name.
    function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename).parent):08x}"
    return cast(Function, numba_internals.compiled(function, is_step, allocates))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL."""
    return _compile(function, is_step=False, allocates=True)


def allocating_step(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return _compile(function, is_step=True, allocates=True)


def step(function: Function) -> Function:
    """Compile a function that only kernels call, and that makes no array."""
    return _compile(function, is_step=True, allocates=False)


@step
def mix(value: np.uint64) -> np.uint64:
    """Spread every bit over the whole word, one to one (the SplitMix64 finaliser)."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@step
def chain(state: np.uint64, value: np.uint64) -> np.uint64:
    """Take one more value into the hash of a sequence. `mix` the last state."""
    state = (state ^ value) * np.uint64(0x9E3779B97F4A7C15)
    return state ^ (state >> np.uint64(32))
