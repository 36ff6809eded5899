"""Read one PDF page: find its visible lines, and whether pictures stand in place of text."""

import ctypes
from itertools import accumulate, groupby
from math import atan2, degrees, isfinite
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from leitong.reading.formats.draft import MAX_BESIDE, Hidden, is_white
from leitong.reading.formats.pdf_calls import outputs, unchecked
from leitong.reading.formats.pdf_hidden import hidden_characters
from leitong.reading.formats.pdf_objects import MAX_DARK, PATH, Box, Objects, painted

MARGIN = 0.14  # The top and bottom margins each take this share of the page's height.
PICTURE_SHARE = 0.3  # A page is a picture if images cover more than this share of it.
OUTLINED_TEXT_PATHS = 300  # A page with more paths is taken for text that was drawn as outlines.
MAX_PICTURE_CHARACTERS = 400  # A page with more characters is not a picture.
MAX_OVERRUN = 300  # A line that overruns its cell or page by more characters is padded.
MIN_COPY = 8  # Fewer hidden characters may stand elsewhere on the page by chance.
MIN_OVERLAY_SLANT = 5  # A slant of fewer degrees comes from a page that was scanned askew.

_character = unchecked(pdfium.FPDFText_GetCharIndexFromTextIndex)
_origin = unchecked(pdfium.FPDFText_GetCharOrigin)
_fill = unchecked(pdfium.FPDFText_GetFillColor)
_matrix = unchecked(pdfium.FPDFText_GetMatrix)
# These are made once, for speed. Pdfium allows only one thread in any case.
_COLOUR, _TO_COLOUR = outputs(ctypes.c_uint, 4)
_ORIGIN, _TO_ORIGIN = outputs(ctypes.c_double, 2)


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
    box, objects, text_page = page.get_bbox(), painted(page), page.get_textpage()
    text, is_picture = text_page.get_text_range(errors="replace"), _is_picture(objects, box)
    unseen, cut = hidden_characters(page, text_page, objects, is_picture)
    lines, hidden, index = [], list[Hidden](), 0
    for line in text.split("\r\n"):
        visible = _without(unseen, cut, line, index, text_page, hidden) if unseen else line
        end = index + _units(line)
        first = _character(text_page.raw, index)
        turns = 0 if objects.is_ordinary else round(_angle(text_page, first) / 90)
        origin, height = _place(first, turns, text_page, box)
        # A column of vertical writing starts in the margin too, but it ends in the body.
        if height is not None:
            last = _character(text_page.raw, max(index, end - 1))
            height = None if _place(last, turns, text_page, box)[1] is None else height
        overlay = None if objects.is_ordinary else _overlay(line, index, text_page)
        lines.append(Line(visible, origin, overlay, height))
        index = end + 2
    text_page.close()
    if hidden:  # A designer may paint over a paragraph and set it again, which hides nothing.
        shown = "".join(word for line in lines for word in line.text.split())
        hidden = [
            h for h in hidden if len(h.text) < MIN_COPY or "".join(h.text.split()) not in shown
        ]
    length = len(text) - len(unseen)
    return Page(lines, hidden, is_picture and length < MAX_PICTURE_CHARACTERS)


def _place(
    character: int, turns: int, text_page: Any, page: Box
) -> tuple[tuple[int, int], float | None]:
    """Return a character's origin and margin height, with the page turned to set it upright."""
    _origin(text_page.raw, character, *_TO_ORIGIN)
    (x, y), (left, bottom, right, top) = _ORIGIN[:], page
    sides = (top - y, x - left, y - bottom, right - x)
    above, below = sides[turns % 4], sides[(turns + 2) % 4]
    origin = (round(x), round(y)) if isfinite(x + y) else (0, 0)
    is_in_margin = min(above, below) < MARGIN * (above + below)
    return origin, (above if above < below else -below) if is_in_margin else None


def _overlay(line: str, index: int, text_page: Any) -> Overlay | None:
    """A watermark is drawn before or after the text, so it can only be at an end of a line."""

    def style(place: tuple[int, int]) -> tuple[int, ...] | None:
        return _overlay_style(text_page, _character(text_page.raw, index + place[1]))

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
    if not _fill(text_page.raw, character, *_TO_COLOUR):
        return None
    *colour, alpha = _COLOUR[:]
    lightness = 255 - (255 - min(colour)) * alpha / 255
    angle = _angle(text_page, character)
    is_slanted = MIN_OVERLAY_SLANT <= angle % 90 <= 90 - MIN_OVERLAY_SLANT
    is_light = lightness >= MAX_DARK and not is_white(colour)
    return (angle, *colour, alpha) if is_slanted or is_light else None


def _angle(text_page: Any, character: int) -> int:
    """Return the direction of the baseline, which italics keep level."""
    matrix = (ctypes.c_float * 6)()
    _matrix(text_page.raw, character, matrix)
    angle = degrees(atan2(matrix[1], matrix[0]))
    return round(angle) if isfinite(angle) else 0


def _is_picture(objects: Objects, page: Box) -> bool:
    def area(box: Box) -> float:
        width = min(box[2], page[2]) - max(box[0], page[0])
        return max(width, 0) * max(min(box[3], page[3]) - max(box[1], page[1]), 0)

    covered = sum(map(area, objects.boxes[objects.kinds == pdfium.FPDF_PAGEOBJ_IMAGE].tolist()))
    paths = int((objects.kinds == PATH).sum())
    return covered > PICTURE_SHARE * area(page) or paths > OUTLINED_TEXT_PATHS


def _without(
    unseen: set[int], cut: set[int], line: str, index: int, text_page: Any, hidden: list[Hidden]
) -> str:
    """The end of a line that overruns its cell or page is an accident, so it is not noted."""
    starts = accumulate(map(_units, line), initial=index)
    characters = [_character(text_page.raw, next(starts)) for _ in line]
    letters = [(at in unseen, letter) for at, letter in zip(characters, line, strict=True)]
    visible = "".join(letter for is_hidden, letter in letters if not is_hidden)
    lost = unseen.intersection(characters)
    if visible.strip() and lost <= cut and len(lost) <= MAX_OVERRUN:
        return visible
    hidden += [
        Hidden("".join(letter for _, letter in alike), visible[: 2 * MAX_BESIDE])
        for is_hidden, alike in groupby(letters, lambda pair: pair[0])
        if is_hidden
    ]
    return visible


def _units(text: str) -> int:
    """Count UTF-16 code units, as pdfium does."""
    return len(text.encode("utf-16-le")) // 2
