"""List what a PDF page paints, in the order of painting and in the page's own coordinates.

A page has thousands of objects and none may be passed over, so they are handled by the column.
"""

import ctypes
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray
from pypdfium2 import PdfMatrix

from leitong.reading.formats.draft import TINY_POINTS
from leitong.reading.formats.pdf_calls import address, handles_from, numbers_from, written_by
from leitong.runtime.arrays import I64

TEXT, PATH, FORM = pdfium.FPDF_PAGEOBJ_TEXT, pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_FORM
FILL, FILL_STROKE = pdfium.FPDF_TEXTRENDERMODE_FILL, pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE
LAYER = int.from_bytes("OC".encode("utf-16-le"), "little")  # Optional content has this mark.
PATTERN = 0xBF  # Pdfium gives this grey for a tiled pattern, whatever its colours.
MAX_RULE_POINTS = 2  # A line that is no wider cannot cover text.
MAX_DARK = 120  # White paper is 255. Text from here up may be a watermark.
MIN_STRETCH = 0.2  # Letters that are squeezed to less of their width cannot be read.
MIN_SIDE, MAX_SIDE = 270, 1200  # Pages from a Beamer slide to A2 are read at their own size.
SPARE = 1.0  # Text that loses this many points to a clip is still legible.
NOWHERE = (0.0, 0.0, 0.0, 0.0)

Box = tuple[float, float, float, float]
Column = NDArray[Any]


class Objects(NamedTuple):
    handles: I64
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


def painted(page: Any) -> Objects:
    # Pdfium ignores UserUnit, and a viewer fits a page to its window, so odd sizes are scaled.
    side = min(page.get_size())
    tiny = TINY_POINTS * side / min(max(side, MIN_SIDE), MAX_SIDE)
    handles, matrices, boxes, kinds, in_form = _leaves(page)
    is_text = kinds == TEXT
    texts, paths = np.flatnonzero(is_text), np.flatnonzero(kinds == PATH)
    of_texts, of_paths = handles[texts], handles[paths]
    is_flat, is_tiny, is_cut = np.zeros((3, len(handles)), bool)

    sizes = abs(written_by(pdfium.FPDFTextObj_GetFontSize, of_texts, np.float32)[:, 0])
    is_tiny[texts] = _is_tiny(sizes, matrices[texts], boxes[texts], tiny)
    is_cut[texts] = _is_clipped(of_texts, boxes[texts]) | ~_is_within(boxes[texts], page.get_bbox())
    # A form can be clipped, masked or switched off as a whole, and pdfium does not tell.
    is_flat[texts] = _is_plain(of_texts) & ~in_form[texts]
    if len(paths):
        is_flat[paths] = written_by(pdfium.FPDFPath_GetDrawMode, of_paths, np.int32, 2)[:, 0]
        pens = written_by(pdfium.FPDFPageObj_GetStrokeWidth, of_paths, np.float32)[:, 0]
        pens *= np.hypot(*matrices[paths, :2].T)
        boxes[paths[~is_flat[paths] & (pens <= MAX_RULE_POINTS)]] = NOWHERE

    fills = written_by(pdfium.FPDFPageObj_GetFillColor, handles, np.uint32, 4)
    colours, alphas = fills[:, :3], fills[:, 3]
    is_dark = (colours[:, 0] < MAX_DARK) & (alphas == 255)
    is_upright = (matrices[:, 0] > 0) & (matrices[:, 1] == 0)
    is_flat &= (colours != PATTERN).any(axis=1)
    greys = np.where(is_flat, colours @ (0.3, 0.6, 0.1), np.nan)
    return Objects(
        handles, kinds, boxes, greys, is_tiny, is_cut, bool((is_dark & is_upright)[texts].all())
    )


def _leaves(page: Any) -> tuple[I64, Column, Column, Column, Column]:
    """Return the objects with forms opened, their matrices, boxes and kinds, and if in a form."""
    numbers = np.arange(max(pdfium.FPDFPage_CountObjects(page.raw), 0))
    top = handles_from(pdfium.FPDFPage_GetObject, address(page.raw), numbers)
    runs = list(_opened(top, None))
    handles = np.concatenate([run for run, _ in runs])
    matrices, in_form, end = _matrices(handles), np.zeros(len(handles), bool), 0
    boxes = written_by(pdfium.FPDFPageObj_GetBounds, handles, np.float32, 4)
    for run, form in runs:
        start, end = end, end + len(run)
        for at in range(start, end) if form else ():
            matrices[at] = PdfMatrix(*matrices[at].tolist()).multiply(form).get()
            boxes[at], in_form[at] = form.on_rect(*boxes[at].tolist()), True
    return handles, matrices, boxes, numbers_from(pdfium.FPDFPageObj_GetType, handles), in_form


def _opened(handles: I64, form: Any) -> Iterator[tuple[I64, Any]]:
    """Yield runs of objects with the matrix of the forms around them. Pdfium limits their depth."""
    start, kinds = 0, numbers_from(pdfium.FPDFPageObj_GetType, handles)
    for at in np.flatnonzero(kinds == FORM).tolist():
        yield handles[start:at], form
        one, start = handles[at : at + 1], at + 1
        numbers = np.arange(numbers_from(pdfium.FPDFFormObj_CountObjects, one)[0])
        inside = handles_from(pdfium.FPDFFormObj_GetObject, one, numbers)
        own = PdfMatrix(*_matrices(one)[0].tolist())
        yield from _opened(inside, own.multiply(form or PdfMatrix()))
    yield handles[start:], form


def _matrices(handles: I64) -> Column:
    return written_by(pdfium.FPDFPageObj_GetMatrix, handles, np.float32, 6, pointers=1)


def _is_tiny(sizes: Column, matrices: Column, boxes: Column, tiny: float) -> Column:
    a, b, c, d, _, _ = matrices.T
    along, upward = sizes * np.hypot(a, b), sizes * np.hypot(c, d)
    # A bitmap font can be of any nominal size, so the drawn height decides.
    drawn = (b == 0) * (boxes[:, 3] - boxes[:, 1]) + (a == 0) * (boxes[:, 2] - boxes[:, 0])
    is_squeezed = (along < MIN_STRETCH * upward) & (along < tiny)
    return np.asarray(np.where(upward < tiny, drawn < 1.2 * tiny, is_squeezed))


def _is_within(boxes: Column, frames: Any) -> Column:
    return np.asarray(((boxes - frames) * (1, 1, -1, -1) >= 0).all(axis=1))


def _is_clipped(texts: I64, boxes: Column) -> Column:
    """Many texts share a clipping path, so each is measured once, and known by its address."""
    clips = handles_from(pdfium.FPDFPageObj_GetClipPath, texts)
    counts = numbers_from(pdfium.FPDFClipPath_CountPaths, clips)
    is_clipped: Column = counts == 0  # Such a clip is made of text. Without a clip it is -1.
    for path in range(counts.max(initial=0)):
        own = clips[some := np.flatnonzero(counts > path)]
        keys = handles_from(pdfium.FPDFClipPath_GetPathSegment, own, path, np.zeros_like(own))
        _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        windows = np.array([_rectangle(clip, path) for clip in own[firsts].tolist()])
        is_clipped[some] |= ~_is_within(boxes[some], windows[which])
    return is_clipped


def _rectangle(clip: int, path: int) -> Box:
    """Return the inside of a clipping path that is a rectangle, with a little to spare."""
    count = pdfium.FPDFClipPath_CountPathSegments(ctypes.cast(clip, pdfium.FPDF_CLIPPATH), path)
    segments = handles_from(pdfium.FPDFClipPath_GetPathSegment, clip, path, range(min(count, 6)))
    points = written_by(pdfium.FPDFPathSegment_GetPoint, segments, np.float32, 2)
    corners = list(map(tuple, points.tolist()))
    is_square = all(a[0] == b[0] or a[1] == b[1] for a, b in pairwise(corners + corners[:1]))
    if not is_square or len(set(corners)) != 4 or corners[4:] not in ([], corners[:1]):
        return NOWHERE
    (left, bottom), (right, top) = min(corners), max(corners)
    return left - SPARE, bottom - SPARE, right + SPARE, top + SPARE


def _is_plain(texts: I64) -> Column:
    """Plain text is filled, is opaque, and is in no layer that can be switched off."""
    modes = numbers_from(pdfium.FPDFTextObj_GetTextRenderMode, texts)
    blends = numbers_from(pdfium.FPDFPageObj_HasTransparency, texts)
    depths = numbers_from(pdfium.FPDFPageObj_CountMarks, texts)
    is_plain: Column = ((modes == FILL) | (modes == FILL_STROKE)) & (blends == 0)
    for depth in range(depths.max(initial=0)):
        own = texts[some := np.flatnonzero(depths > depth)]
        marks = handles_from(pdfium.FPDFPageObj_GetMark, own, np.full_like(own, depth))
        # A name that is too long for its row leaves it empty. The last word is for its length.
        names = np.zeros((len(marks), 2), np.uint64)
        rows = names.ctypes.data + 16 * np.arange(len(marks))
        handles_from(pdfium.FPDFPageObjMark_GetName, marks, rows, 8, rows + 8)
        is_plain[some] &= names[:, 0] != LAYER
    return is_plain
