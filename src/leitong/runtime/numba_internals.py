"""Every use of Numba's private interfaces, each with what it gains.

They are used only up to the last release that the tests passed with. Any later one gets the public
interfaces instead, with the same results, so a new Numba never blocks an installation. Each gain
was measured on two Arm cores with Numba 0.68, by switching off that one alone.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numba
import numpy as np

from leitong.runtime.arrays import U8

LAST_TESTED = (0, 68)
IS_TESTED = tuple(map(int, numba.__version__.split(".")[:2])) <= LAST_TESTED
LANES = 16


def compiled(function: Callable[..., Any], is_step: bool, allocates: bool) -> Any:
    """Compile a function with a cache, or without one where no folder can be written."""
    options: dict[str, Any] = {"error_model": "numpy", "forceinline" if is_step else "nogil": True}
    if not IS_TESTED:
        with suppress(RuntimeError):
            return numba.njit(function, cache=True, **options)
        return numba.njit(function, **options)
    # Without wrappers that nothing calls, the first `check` compiles in 12.0 s, not 13.9 s.
    options |= {"no_cfunc_wrapper": True, "no_cpython_wrapper": is_step}
    # Threads fight over reference counts. Without them, `dedup` takes 1.85 s for 256 MB, not 2.0 s,
    # and 2.8 s on heavy boilerplate, not 3.75 s.
    dispatcher = numba.njit(function, **options, **({} if allocates else {"_nrt": False}))
    with suppress(RuntimeError):
        dispatcher._cache = _QuickCache(function)
    return dispatcher


@cache
def _announce_compiling() -> None:
    notice = "Compiling for this machine. This takes up to 20 seconds, the first time only."
    logging.getLogger("leitong").info(notice)


def _skip_nothing(data: U8, at: int, first: int, second: int, below: int) -> int:
    return at


if IS_TESTED:
    from llvmlite import ir
    from numba.core import event
    from numba.core.caching import FunctionCache
    from numba.core.runtime import rtsys
    from numba.cpython.unsafe.numbers import trailing_zeros
    from numba.extending import intrinsic

    class _QuickCache(FunctionCache):  # type: ignore[misc]
        """It loads a kernel without readying the compiler, which saves 0.15 s of every run."""

        def load_overload(self, signature: Any, context: Any) -> Any:
            rtsys.initialize(context)
            with self._guard_against_spurious_io_errors():
                return self._load_overload(signature, context)

    class _CompileListener(event.Listener):  # type: ignore[misc]
        """It gains no time, but tells the user why a first run is slow."""

        def on_start(self, started: Any) -> None:
            if started.data["dispatcher"].py_func.__module__.startswith("leitong."):
                _announce_compiling()

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", _CompileListener())

    @intrinsic  # type: ignore[untyped-decorator]
    def _marks(_: Any, data: Any, at: Any, first: Any, second: Any, below: Any) -> Any:
        """Sixteen bytes as two words, with all bits set in the bytes that are sought."""

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            lanes, words = ir.VectorType(ir.IntType(8), LANES), ir.VectorType(ir.IntType(64), 2)
            array = context.make_array(signature.args[0])(context, builder, arguments[0])
            place = builder.bitcast(builder.gep(array.data, [arguments[1]]), lanes.as_pointer())
            loaded, sought = builder.load(place, align=1), ir.VectorType(ir.IntType(1), LANES)(None)
            for test, byte in zip(("==", "==", "<"), arguments[2:], strict=True):
                one = builder.insert_element(lanes(None), byte, ir.IntType(32)(0))
                spread = builder.shuffle_vector(
                    one, one, ir.VectorType(ir.IntType(32), LANES)(None)
                )
                sought = builder.or_(sought, builder.icmp_unsigned(test, loaded, spread))
            marks = builder.bitcast(builder.sext(sought, lanes), words)
            halves = [builder.extract_element(marks, ir.IntType(32)(half)) for half in range(2)]
            return context.make_tuple(builder, signature.return_type, halves)

        byte = numba.types.uint8
        return numba.types.UniTuple(numba.types.int64, 2)(
            data, numba.types.int64, byte, byte, byte
        ), generate


def _skip_by_lanes(data: U8, at: int, first: int, second: int, below: int) -> int:
    """Pass over bytes that are not sought, sixteen at a time.

    Numba does not vectorise a loop that may stop. With this, `dedup` takes 1.85 s for 256 MB of
    JSONL, not 2.05 s.
    """
    while at + LANES <= len(data):
        low, high = _marks(data, at, np.uint8(first), np.uint8(second), np.uint8(below))
        if low | high:
            return at + int(trailing_zeros(low) if low else 64 + trailing_zeros(high)) // 8
        at += LANES
    return at


skip_unsought = _skip_by_lanes if IS_TESTED else _skip_nothing
