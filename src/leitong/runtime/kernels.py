"""How kernels are compiled, and the hash that they share.

Numba's cache notices a change only in a kernel's own file. Here the cache is also keyed by this
file and by the kernel's whole subpackage, so a kernel may use steps, constants and tuples of those,
but of nowhere else.
"""

import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _digest(folder: Path) -> int:
    sources = [Path(__file__), *sorted(folder.glob("*.py"))]
    return zlib.crc32(b"".join(source.read_bytes() for source in sources))


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads a kernel without readying the compiler, which imports SciPy and takes 0.25 s."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def _compiler(**options: object) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        # The name is part of the cache file's name.
        function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename).parent):08x}"
        compiled = numba.njit(function, error_model="numpy", **options)
        with suppress(RuntimeError):  # Neither the package's folder nor the user's can be written.
            compiled._cache = _QuickCache(function)
        compiled.is_leitong_kernel = True
        return cast(Function, compiled)

    return decorate


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL."""
    return _compiler(nogil=True, no_cfunc_wrapper=True)(function)


def allocating_step(function: Function, **options: object) -> Function:
    """Compile a function that only kernels call, which saves compiling its Python wrapper."""
    inner = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return _compiler(**inner, **options)(function)


def step(function: Function) -> Function:
    """Likewise, for one that makes no array. It counts no references, which threads fight over."""
    return allocating_step(function, _nrt=False)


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


@cache
def _announce_compiling() -> None:
    logging.getLogger("leitong").info(
        "Compiling for this machine. This takes up to 20 seconds, the first time only."
    )


class _CompileListener(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if hasattr(started.data["dispatcher"], "is_leitong_kernel"):
            _announce_compiling()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileListener())
