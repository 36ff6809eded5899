"""List what a PDF page paints, in the order of painting and in the page's own coordinates."""

import ctypes
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from math import hypot
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from leitong.reading.formats.draft import TINY_POINTS

TEXT, PATH, FORM = pdfium.FPDF_PAGEOBJ_TEXT, pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_FORM
FILLED = {pdfium.FPDF_TEXTRENDERMODE_FILL, pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE}
LAYER = "OC\0".encode("utf-16-le")  # Optional content has a mark of this name.
PATTERN = 0xBF  # Pdfium gives this grey for a tiled pattern, whatever its colours.
MAX_RULE_POINTS = 2  # A line that is no wider cannot cover text.
MIN_STRETCH = 0.2  # Letters that are squeezed to less of their width cannot be read.
MIN_SIDE, MAX_SIDE = 270, 1200  # Pages from a Beamer slide to A2 are read at their own size.
SPARE = 1.0  # Text that loses this many points to a clip is still legible.
NOWHERE = (0.0, 0.0, 0.0, 0.0)

Box = tuple[float, float, float, float]
Name = ctypes.c_char * len(LAYER)


class Painted(NamedTuple):
    handle: Any
    kind: int
    box: Box
    """A thin line or frame covers nothing, so its box is `NOWHERE`."""
    grey: int | None
    """This is the lightness, up to 255. It is None where only a rendering can tell the look."""
    is_tiny: bool


def is_within(box: Box, frame: Box) -> bool:
    return frame[0] <= box[0] and frame[1] <= box[1] and box[2] <= frame[2] and box[3] <= frame[3]


def unchecked(function: Any) -> Any:
    """Return a pdfium function without ctypes' argument checks, which take most of a call."""
    bare = type(function)(ctypes.cast(function, ctypes.c_void_p).value)
    bare.restype = function.restype
    return bare


def outputs(kind: Any, count: int) -> tuple[Any, list[Any]]:
    """Return an array for a function's results, and a pointer to each of its items."""
    values = (kind * count)()
    return values, [ctypes.byref(values, at * ctypes.sizeof(kind)) for at in range(count)]


def address(handle: Any) -> int:
    return ctypes.addressof(handle.contents) if handle else 0


_page_object = unchecked(pdfium.FPDFPage_GetObject)
_kind = unchecked(pdfium.FPDFPageObj_GetType)
_bounds = unchecked(pdfium.FPDFPageObj_GetBounds)
_fill = unchecked(pdfium.FPDFPageObj_GetFillColor)
_matrix = unchecked(pdfium.FPDFPageObj_GetMatrix)
_font_size = unchecked(pdfium.FPDFTextObj_GetFontSize)
_draw_mode = unchecked(pdfium.FPDFPath_GetDrawMode)
_pen_width = unchecked(pdfium.FPDFPageObj_GetStrokeWidth)
_mode = unchecked(pdfium.FPDFTextObj_GetTextRenderMode)
_is_blended = unchecked(pdfium.FPDFPageObj_HasTransparency)
_clip = unchecked(pdfium.FPDFPageObj_GetClipPath)
_count_paths = unchecked(pdfium.FPDFClipPath_CountPaths)
_segment = unchecked(pdfium.FPDFClipPath_GetPathSegment)
_point = unchecked(pdfium.FPDFPathSegment_GetPoint)
_count_marks = unchecked(pdfium.FPDFPageObj_CountMarks)
_mark = unchecked(pdfium.FPDFPageObj_GetMark)
_mark_name = unchecked(pdfium.FPDFPageObjMark_GetName)


def painted(page: Any) -> list[Painted]:
    # Pdfium ignores UserUnit, and a viewer fits a page to its window, so odd sizes are scaled.
    side = min(page.get_size())
    tiny = TINY_POINTS * side / min(max(side, MIN_SIDE), MAX_SIDE)
    count = pdfium.FPDFPage_CountObjects(page.raw)
    return list(_walk([_page_object(page.raw, at) for at in range(count)], None, tiny))


def _walk(handles: list[Any], form: Any, tiny: float) -> Iterator[Painted]:
    """`form` is the matrix of the forms around the objects. Pdfium limits their depth."""
    edges, to_edges = outputs(ctypes.c_float, 4)
    colour, to_colour = outputs(ctypes.c_uint, 4)
    size, to_size = outputs(ctypes.c_float, 1)
    entries, _ = outputs(ctypes.c_float, 6)
    draw_mode, to_draw_mode = outputs(ctypes.c_int, 2)
    windows: dict[int, Box] = {}
    for handle in handles:
        kind = _kind(handle)
        _matrix(handle, entries)
        _bounds(handle, *to_edges)
        matrix = PdfMatrix(*entries).multiply(form).get() if form else entries[:]
        box = form.on_rect(*edges) if form else edges[:]
        grey, is_flat, is_tiny = None, False, False
        if kind == TEXT:
            _font_size(handle, *to_size)
            is_tiny = _is_tiny(abs(size[0]), matrix, box, tiny)
            # A form can be clipped, masked or switched off as a whole, and pdfium does not tell.
            is_flat = not form and _is_plain(handle) and not may_be_clipped(handle, box, windows)
        elif kind == PATH:
            _draw_mode(handle, *to_draw_mode)
            if not (is_flat := bool(draw_mode[0])):
                _pen_width(handle, *to_size)
                box = box if size[0] * hypot(*matrix[:2]) > MAX_RULE_POINTS else NOWHERE
        elif kind == FORM:
            inside = range(pdfium.FPDFFormObj_CountObjects(handle))
            children = [pdfium.FPDFFormObj_GetObject(handle, at) for at in inside]
            yield from _walk(children, PdfMatrix(*matrix), tiny)
            continue
        if is_flat and _fill(handle, *to_colour):
            grey = _grey(bytes(colour))
        yield Painted(handle, kind, box, grey, is_tiny)


@lru_cache
def _grey(colour: bytes) -> int | None:
    red, green, blue, _ = memoryview(colour).cast("I")
    return None if red == green == blue == PATTERN else (3 * red + 6 * green + blue) // 10


def _is_tiny(size: float, matrix: Any, box: Box, tiny: float) -> bool:
    a, b, c, d, _, _ = matrix
    upward = hypot(c, d)
    if size * upward >= tiny:
        along = hypot(a, b)
        return along < MIN_STRETCH * upward and size * along < tiny
    # A bitmap font can be of any nominal size, so the drawn height decides.
    return (box[3] - box[1] if not b else box[2] - box[0] if not a else 0) < 1.2 * tiny


def may_be_clipped(text: Any, box: Box, windows: dict[int, Box]) -> bool:
    """Many texts share a clipping path, so `windows` keeps each by the address of its start."""
    clip = _clip(text)
    count = _count_paths(clip)  # This is -1 for no clip, and 0 for a clip that is made of text.
    for path in range(count):
        if (key := address(_segment(clip, path, 0))) not in windows:
            windows[key] = _rectangle(clip, path)
        if not is_within(box, windows[key]):
            return True
    return not count


def _rectangle(clip: Any, path: int) -> Box:
    """Return the inside of a clipping path that is a rectangle, with a little to spare."""
    point, to_point = outputs(ctypes.c_float, 2)
    corners = []
    for at in range(min(pdfium.FPDFClipPath_CountPathSegments(clip, path), 6)):
        _point(_segment(clip, path, at), *to_point)
        corners.append((point[0], point[1]))
    is_square = all(a[0] == b[0] or a[1] == b[1] for a, b in pairwise(corners + corners[:1]))
    if not is_square or len(set(corners)) != 4 or corners[4:] not in ([], corners[:1]):
        return NOWHERE
    (left, bottom), (right, top) = min(corners), max(corners)
    return left - SPARE, bottom - SPARE, right + SPARE, top + SPARE


def _is_plain(text: Any) -> bool:
    if _mode(text) not in FILLED or _is_blended(text):
        return False
    for at in range(_count_marks(text)):
        name = Name()
        _mark_name(_mark(text, at), name, len(LAYER), (ctypes.c_ulong * 1)())
        if name.raw == LAYER:
            return False
    return True
