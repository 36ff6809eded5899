"""Call pdfium quickly. A page has thousands of objects, and a checked call costs a microsecond.

Pdfium's handles are kept as addresses, so that a kernel can call a function for a column of them.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium

from leitong.runtime.arrays import F64, I32, I64
from leitong.runtime.kernels import kernel

ARGUMENTS = 5  # On every 64-bit system, a C function ignores the arguments that it does not take.
ANY_FUNCTION = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * ARGUMENTS)


def unchecked(function: Any) -> Any:
    """Return a pdfium function without argument checks or release of the GIL, which cost most."""
    return ctypes.cast(function, ctypes.PYFUNCTYPE(function.restype))


def outputs(kind: Any, count: int) -> tuple[Any, list[Any]]:
    """Return an array for a function's results, and a pointer to each of its items."""
    values = (kind * count)()
    return values, [ctypes.byref(values, at * ctypes.sizeof(kind)) for at in range(count)]


def address(handle: Any) -> int:
    return ctypes.addressof(handle.contents)


def page_object(handle: int) -> Any:
    return ctypes.cast(int(handle), pdfium.FPDF_PAGEOBJECT)


def handles_from(function: Any, *columns: Any) -> I64:
    """Call a function for each row of these integers or addresses. The last column is an array."""
    arguments = np.zeros((ARGUMENTS, len(columns[-1])), np.int64)
    for at, column in enumerate(columns):
        arguments[at] = column
    return _call_each(_entry(function.__name__), arguments)


def numbers_from(function: Any, handles: I64) -> I32:
    return handles_from(function, handles).astype(np.int32)


def written_by(function: Any, handles: I64, kind: Any, count: int = 1, pointers: int = 0) -> F64:
    """Return the `count` values that a function writes for each handle.

    It takes a pointer to each of them, or so many `pointers` as are stated.
    """
    table = np.zeros((len(handles), count), kind)
    rows = table.ctypes.data + table.itemsize * count * np.arange(len(handles))
    places = (rows + at * table.itemsize for at in range(pointers or count))
    handles_from(function, handles, *places)
    return np.where(np.isfinite(table), table, 0).astype(float)  # An absurd matrix overflows.


@cache
def _entry(name: str) -> Any:
    return ctypes.cast(getattr(pdfium, name), ANY_FUNCTION)


@kernel
def _call_each(function: Any, arguments: I64) -> I64:
    results = np.empty(arguments.shape[1], np.int64)
    for row in range(len(results)):
        given = arguments[:, row]
        results[row] = function(given[0], given[1], given[2], given[3], given[4])
    return results
