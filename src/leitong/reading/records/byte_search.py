"""Looking through bytes sixteen at a time, which Numba does not do for a loop that may stop."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from leitong.runtime.arrays import U8
from leitong.runtime.kernels import step

LANES = 16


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
            spread = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), LANES)(None))
            sought = builder.or_(sought, builder.icmp_unsigned(test, loaded, spread))
        marks = builder.bitcast(builder.sext(sought, lanes), words)
        halves = [builder.extract_element(marks, ir.IntType(32)(half)) for half in range(2)]
        return context.make_tuple(builder, signature.return_type, halves)

    byte = types.uint8
    return types.UniTuple(types.int64, 2)(data, types.int64, byte, byte, byte), generate


@step
def next_of(data: U8, at: int, first: int, second: int, below: int) -> int:
    """Where the next byte is that equals either value or is under `below`; or else the end."""
    while at + LANES <= len(data):
        low, high = _marks(data, at, np.uint8(first), np.uint8(second), np.uint8(below))
        if low | high:
            return at + int(trailing_zeros(low) if low else 64 + trailing_zeros(high)) // 8
        at += LANES
    while at < len(data):
        byte = data[np.uint64(at)]
        if (byte == first) | (byte == second) | (byte < below):
            break
        at += 1
    return at
