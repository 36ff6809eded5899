"""Read one PDF page: find its visible lines, and whether pictures stand in place of text."""

import ctypes
from collections.abc import Iterator
from itertools import accumulate, groupby
from math import atan2, degrees, hypot
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from leitong.reading.formats.draft import MAX_BESIDE, TINY_POINTS, Hidden, is_white

MARGIN = 0.14  # The top and bottom margins each take this share of the page's height.
PICTURE_SHARE = 0.3  # A page is a picture if images cover more than this share of it.
OUTLINED_TEXT_PATHS = 300  # A page with more paths is taken for text that was drawn as outlines.
MAX_PICTURE_CHARACTERS = 400  # A page with more characters is not a picture.
MAX_UNSAMPLED_OBJECTS, SAMPLE_STRIDE = 16, 41
MAX_FORM_DEPTH = 15
MIN_OVERLAY_LIGHTNESS = 120  # White paper is 255. A lower value takes in ordinary grey text.
MIN_OVERLAY_SLANT = 5  # A slant of fewer degrees comes from a page that was scanned askew.

Box = tuple[float, float, float, float]


class Overlay(NamedTuple):
    """An overlay is slanted or light text, which may be a watermark."""

    style: tuple[int, ...]
    text: str


class Line(NamedTuple):
    text: str
    origin: tuple[int, int]
    overlay: Overlay | None
    margin_height: float | None
    """This is the distance from the top, or minus that from the bottom. It is None in the body."""


class Page(NamedTuple):
    lines: list[Line]
    hidden: list[Hidden]
    is_picture: bool


def read_page(page: Any) -> Page:
    _, bottom, _, top = page.get_bbox()
    text_page = page.get_textpage()
    text, hidden = text_page.get_text_range(errors="replace"), list[Hidden]()
    unseen = _unseen(list(_objects(page.raw))) if _may_hide_text(page, text_page) else None
    lines, index = [], 0
    x, y = ctypes.c_double(), ctypes.c_double()
    for line in text.split("\r\n"):
        pdfium.FPDFText_GetCharOrigin(text_page.raw, _character(text_page, index), x, y)
        height = top - y.value if y.value > (top + bottom) / 2 else bottom - y.value
        visible = _without(unseen, line, index, text_page, hidden) if unseen else line
        origin, overlay = (round(x.value), round(y.value)), _overlay(line, index, text_page)
        is_in_margin = abs(height) < MARGIN * (top - bottom)
        lines.append(Line(visible, origin, overlay, height if is_in_margin else None))
        index += _units(line) + 2
    text_page.close()
    return Page(lines, hidden, len(text) < MAX_PICTURE_CHARACTERS and _is_picture(page))


def _overlay(line: str, index: int, text_page: Any) -> Overlay | None:
    """A watermark is drawn before or after the text, so it can only be at an end of a line."""

    def style(place: tuple[int, int]) -> tuple[int, ...] | None:
        return _overlay_style(text_page, _character(text_page, index + place[1]))

    starts = range(len(line)) if _units(line) == len(line) else [0, *accumulate(map(_units, line))]
    for order in (range(len(line)), range(len(line))[::-1]):
        places = ((at, starts[at]) for at in order if not line[at].isspace())
        found, alike = next(groupby(places, style), (None, places))
        if found:
            ends = [at for at, _ in alike]
            return Overlay(found, line[min(ends) : max(ends) + 1])
    return None


def _overlay_style(text_page: Any, character: int) -> tuple[int, ...] | None:
    """Return the slant and colour of a character, or None if it is upright and dark."""
    red, green, blue, alpha = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint()
    if not pdfium.FPDFText_GetFillColor(text_page.raw, character, red, green, blue, alpha):
        return None
    colour = (red.value, green.value, blue.value)
    lightness = 255 - (255 - min(colour)) * alpha.value / 255
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(text_page.raw, character, matrix)
    angle = round(degrees(atan2(matrix.b, matrix.a)))  # Italics keep this baseline level.
    is_slanted = MIN_OVERLAY_SLANT <= angle % 90 <= 90 - MIN_OVERLAY_SLANT
    is_light = lightness >= MIN_OVERLAY_LIGHTNESS and not is_white(colour)
    return (angle, *colour, alpha.value) if is_slanted or is_light else None


def _is_picture(page: Any) -> bool:
    area, paths = 0.0, 0
    for kind, handle, scale in _objects(page.raw):
        paths += kind == pdfium.FPDF_PAGEOBJ_PATH
        if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = _box(handle)
            area += (right - left) * (top - bottom) * scale**2
    width, height = page.get_size()
    return bool(area > PICTURE_SHARE * width * height or paths > OUTLINED_TEXT_PATHS)


def _may_hide_text(page: Any, text_page: Any) -> bool:
    """Asking about every object of a busy page takes longer than reading it, so it is sampled."""
    samples = range(0, text_page.count_chars(), SAMPLE_STRIDE)
    if pdfium.FPDFPage_CountObjects(page.raw) <= max(len(samples), MAX_UNSAMPLED_OBJECTS):
        return True
    handles = (pdfium.FPDFText_GetTextObject(text_page.raw, at) for at in samples)
    return any(handle and _is_faint(handle, 1.0) for handle in handles)


def _objects(parent: Any, scale: float = 1.0, depth: int = 0) -> Iterator[tuple[int, Any, float]]:
    """Yield each object's kind, its handle, and the scale of the forms around it."""
    count = pdfium.FPDFFormObj_CountObjects if depth else pdfium.FPDFPage_CountObjects
    get = pdfium.FPDFFormObj_GetObject if depth else pdfium.FPDFPage_GetObject
    for number in range(count(parent)):
        handle = get(parent, number)
        kind = pdfium.FPDFPageObj_GetType(handle)
        if kind != pdfium.FPDF_PAGEOBJ_FORM:
            yield kind, handle, scale
        elif depth < MAX_FORM_DEPTH:
            yield from _objects(handle, scale * _scale(handle), depth + 1)


def _unseen(objects: list[tuple[int, Any, float]]) -> set[int]:
    """Return the addresses of tiny or pale text with nothing behind it, unlike an OCR layer."""
    texts = ((h, scale) for kind, h, scale in objects if kind == pdfium.FPDF_PAGEOBJ_TEXT)
    faint = [handle for handle, scale in texts if _is_faint(handle, scale)]
    backdrops = [_box(h) for kind, h, _ in objects if faint and _is_backdrop(kind, h)]
    unseen = set()
    for handle in faint:
        left, bottom, right, top = _box(handle)
        x, y = (left + right) / 2, (bottom + top) / 2
        if not any(box[0] <= x <= box[2] and box[1] <= y <= box[3] for box in backdrops):
            unseen.add(_address(handle))
    return unseen


def _is_faint(handle: Any, scale: float) -> bool:
    mode, size = pdfium.FPDFTextObj_GetTextRenderMode(handle), ctypes.c_float()
    pdfium.FPDFTextObj_GetFontSize(handle, size)
    return (
        mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
        or (mode == pdfium.FPDF_TEXTRENDERMODE_FILL and _is_pale(handle))
        or (abs(size.value) * scale * _scale(handle) < TINY_POINTS and _is_low(handle, scale))
    )


def _without(unseen: set[int], line: str, index: int, text_page: Any, hidden: list[Hidden]) -> str:
    letters: list[tuple[bool, str]] = []
    for letter in line:
        handle = pdfium.FPDFText_GetTextObject(text_page.raw, _character(text_page, index))
        letters.append((_address(handle) in unseen, letter))
        index += _units(letter)
    visible = "".join(letter for is_hidden, letter in letters if not is_hidden)
    hidden += [
        Hidden("".join(letter for _, letter in alike), visible[: 2 * MAX_BESIDE])
        for is_hidden, alike in groupby(letters, lambda pair: pair[0])
        if is_hidden
    ]
    return visible


def _is_backdrop(kind: int, handle: Any) -> bool:
    if kind == pdfium.FPDF_PAGEOBJ_PATH:
        fill, stroke = ctypes.c_int(), ctypes.c_int()
        pdfium.FPDFPath_GetDrawMode(handle, fill, stroke)
        return bool(fill.value) and not _is_pale(handle)
    return kind in (pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_SHADING)


def _is_pale(handle: Any) -> bool:
    red, green, blue, alpha = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint()
    known = pdfium.FPDFPageObj_GetFillColor(handle, red, green, blue, alpha)
    return bool(known) and (is_white((red.value, green.value, blue.value)) or not alpha.value)


def _is_low(handle: Any, scale: float) -> bool:
    """A bitmap font can be of any nominal size, so the drawn height decides."""
    _, bottom, _, top = _box(handle)
    return (top - bottom) * scale < 1.2 * TINY_POINTS


def _scale(handle: Any) -> float:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(handle, matrix)
    return hypot(matrix.c, matrix.d)


def _box(handle: Any) -> Box:
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    pdfium.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
    return left.value, bottom.value, right.value, top.value


def _address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def _character(text_page: Any, index: int) -> int:
    return int(pdfium.FPDFText_GetCharIndexFromTextIndex(text_page.raw, index))


def _units(text: str) -> int:
    """Count UTF-16 code units, as pdfium does."""
    return len(text.encode("utf-16-le")) // 2
