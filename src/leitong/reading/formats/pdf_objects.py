"""List what a PDF page paints, in the order of painting and in the page's own coordinates.

A page has thousands of objects and none may be passed over, so they are handled by the column.
"""

import ctypes
from collections import deque
from collections.abc import Iterator
from functools import cache
from itertools import compress, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray
from pypdfium2 import PdfMatrix

from leitong.reading.formats.draft import TINY_POINTS

TEXT, PATH, FORM = pdfium.FPDF_PAGEOBJ_TEXT, pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_FORM
FILL, FILL_STROKE = pdfium.FPDF_TEXTRENDERMODE_FILL, pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE
LAYER = tuple(b"OC\0")  # Optional content has a mark of this name.
PATTERN = 0xBF  # Pdfium gives this grey for a tiled pattern, whatever its colours.
MAX_RULE_POINTS = 2  # A line that is no wider cannot cover text.
MAX_DARK = 120  # White paper is 255. Text from here up may be a watermark.
MIN_STRETCH = 0.2  # Letters that are squeezed to less of their width cannot be read.
MIN_SIDE, MAX_SIDE = 270, 1200  # Pages from a Beamer slide to A2 are read at their own size.
SPARE = 1.0  # Text that loses this many points to a clip is still legible.
ROWS = 512  # Pdfium writes its answers about this many objects before they are copied.
NOWHERE = (0.0, 0.0, 0.0, 0.0)

Box = tuple[float, float, float, float]
Column = NDArray[Any]


class Objects(NamedTuple):
    handles: list[Any]
    kinds: Column
    boxes: Column
    """A thin line or frame covers nothing, so its box is `NOWHERE`."""
    greys: Column
    """This is the lightness, up to 255. It is NaN where only a rendering can tell the look."""
    is_tiny: Column
    is_cut: Column
    """This tells whether a text reaches beyond the page or its clip."""
    is_ordinary: bool
    """This tells whether all the text is upright and dark, as on most pages."""


def unchecked(function: Any) -> Any:
    """Return a pdfium function without argument checks or release of the GIL, which cost most."""
    return ctypes.cast(function, ctypes.PYFUNCTYPE(function.restype))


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


def painted(page: Any) -> Objects:
    # Pdfium ignores UserUnit, and a viewer fits a page to its window, so odd sizes are scaled.
    side = min(page.get_size())
    tiny = TINY_POINTS * side / min(max(side, MIN_SIDE), MAX_SIDE)
    handles, matrices, boxes, kinds, in_form = _leaves(page)
    is_text = kinds == TEXT
    texts, paths = np.flatnonzero(is_text), np.flatnonzero(kinds == PATH)
    of_texts = list(compress(handles, is_text.tolist()))
    of_paths = [handles[at] for at in paths]
    is_flat, is_tiny, is_cut = np.zeros((3, len(handles)), bool)

    sizes = abs(_ask(_font_size, of_texts, ctypes.c_float)[:, 0])
    is_tiny[texts] = _is_tiny(sizes, matrices[texts], boxes[texts], tiny)
    is_cut[texts] = _is_clipped(of_texts, boxes[texts]) | ~_is_within(boxes[texts], page.get_bbox())
    # A form can be clipped, masked or switched off as a whole, and pdfium does not tell.
    is_flat[texts] = _is_plain(of_texts) & ~in_form[texts]
    if of_paths:
        is_flat[paths] = _ask(_draw_mode, of_paths, ctypes.c_int, 2)[:, 0]
        pens = _ask(_pen_width, of_paths, ctypes.c_float)[:, 0] * np.hypot(*matrices[paths, :2].T)
        boxes[paths[~is_flat[paths] & (pens <= MAX_RULE_POINTS)]] = NOWHERE

    colours, alphas = np.hsplit(_ask(_fill, handles, ctypes.c_uint, 4), [3])
    is_dark = (colours[:, 0] < MAX_DARK) & (alphas[:, 0] == 255)
    is_upright = (matrices[:, 0] > 0) & (matrices[:, 1] == 0)
    is_flat &= (colours != PATTERN).any(axis=1)
    greys = np.where(is_flat, colours @ (0.3, 0.6, 0.1), np.nan)
    return Objects(
        handles, kinds, boxes, greys, is_tiny, is_cut, bool((is_dark & is_upright)[texts].all())
    )


def _leaves(page: Any) -> tuple[list[Any], Column, Column, Column, Column]:
    """Return the objects with forms opened, their matrices, boxes and kinds, and if in a form."""
    count = pdfium.FPDFPage_CountObjects(page.raw)
    handles = list(map(_page_object, repeat(page.raw), range(count)))
    kinds, forms = list(map(_kind, handles)), list[Any]()
    if FORM in kinds:
        opened = list(_opened(handles, None))
        handles, forms = [handle for handle, _ in opened], [form for _, form in opened]
        kinds = list(map(_kind, handles))
    matrices = _ask(_matrix, handles, ctypes.c_float, 6, is_one_struct=True)
    boxes, in_form = _ask(_bounds, handles, ctypes.c_float, 4), np.zeros(len(handles), bool)
    for at, form in enumerate(forms):
        if form:
            matrices[at] = PdfMatrix(*matrices[at].tolist()).multiply(form).get()
            boxes[at], in_form[at] = form.on_rect(*boxes[at].tolist()), True
    return handles, matrices, boxes, np.array(kinds, int), in_form


def _opened(handles: list[Any], form: Any) -> Iterator[tuple[Any, Any]]:
    """Yield each object with the matrix of the forms around it. Pdfium limits their depth."""
    for handle in handles:
        if _kind(handle) == FORM:
            own, count = pdfium.FS_MATRIX(), pdfium.FPDFFormObj_CountObjects(handle)
            pdfium.FPDFPageObj_GetMatrix(handle, own)
            inside = [pdfium.FPDFFormObj_GetObject(handle, at) for at in range(count)]
            yield from _opened(inside, PdfMatrix.from_raw(own).multiply(form or PdfMatrix()))
        else:
            yield handle, form


def _ask(
    function: Any,
    handles: list[Any],
    kind: Any,
    count: int = 1,
    *rest: Any,
    is_one_struct: bool = False,
) -> Column:
    """Return a row for each handle, with the values that a function writes through pointers."""
    table, pointers = _table(kind, count)
    arguments = [*(pointers[:1] if is_one_struct else pointers), *map(repeat, rest)]
    rows = np.empty((len(handles), count))
    for start in range(0, len(handles), ROWS):
        some = handles[start : start + ROWS]
        table.fill(0)
        deque(map(function, some, *arguments), maxlen=0)
        rows[start : start + ROWS] = table[: len(some)]
    rows[~np.isfinite(rows)] = 0  # An absurd matrix overflows.
    return rows


@cache
def _table(kind: Any, count: int) -> tuple[Column, list[list[Any]]]:
    values, pointers = outputs(kind, ROWS * count)
    return np.asarray(values).reshape(ROWS, count), [pointers[at::count] for at in range(count)]


def _is_tiny(sizes: Column, matrices: Column, boxes: Column, tiny: float) -> Column:
    a, b, c, d, _, _ = matrices.T
    along, upward = sizes * np.hypot(a, b), sizes * np.hypot(c, d)
    # A bitmap font can be of any nominal size, so the drawn height decides.
    drawn = (b == 0) * (boxes[:, 3] - boxes[:, 1]) + (a == 0) * (boxes[:, 2] - boxes[:, 0])
    is_squeezed = (along < MIN_STRETCH * upward) & (along < tiny)
    return np.asarray(np.where(upward < tiny, drawn < 1.2 * tiny, is_squeezed))


def _is_within(boxes: Column, frames: Any) -> Column:
    return np.asarray(((boxes - frames) * (1, 1, -1, -1) >= 0).all(axis=1))


def _is_clipped(texts: list[Any], boxes: Column) -> Column:
    """Many texts share a clipping path, so each is measured once, and known by its address."""
    clips = list(map(_clip, texts))
    counts = np.fromiter(map(_count_paths, clips), int)
    is_clipped: Column = counts == 0  # Such a clip is made of text. Without a clip it is -1.
    for path in range(counts.max(initial=0)):
        some = np.flatnonzero(counts > path)
        own = [clips[at] for at in some.tolist()]
        keys = list(map(bytes, map(_segment, own, repeat(path), repeat(0))))
        windows = {key: _rectangle(c, path) for key, c in dict(zip(keys, own, strict=True)).items()}
        is_clipped[some] |= ~_is_within(boxes[some], [windows[key] for key in keys])
    return is_clipped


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


def _is_plain(texts: list[Any]) -> Column:
    """Plain text is filled, is opaque, and is in no layer that can be switched off."""
    modes, blends, marks = (
        np.fromiter(map(f, texts), int) for f in (_mode, _is_blended, _count_marks)
    )
    is_plain: Column = ((modes == FILL) | (modes == FILL_STROKE)) & (blends == 0)
    length = ctypes.byref(ctypes.c_ulong())
    for depth in range(marks.max(initial=0)):
        some = np.flatnonzero(marks > depth)
        own = [_mark(texts[at], depth) for at in some.tolist()]
        names = _ask(_mark_name, own, ctypes.c_uint16, 3, 6, length, is_one_struct=True)
        is_plain[some] &= (names != LAYER).any(axis=1)
    return is_plain
