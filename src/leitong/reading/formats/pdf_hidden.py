"""Find the characters of a PDF page that a reader cannot see.

There are too many ways to hide text to follow each, so a rendering decides: a character is hidden
if the page looks the same without it. Rendering is slow, so plain text on clear paper is let pass.
"""

import ctypes
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import ceil, dist, sqrt
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray
from pypdfium2 import PdfBitmap

from leitong.reading.formats.draft import WHITE
from leitong.reading.formats.pdf_objects import (
    NOWHERE,
    PATH,
    TEXT,
    Box,
    Painted,
    address,
    is_within,
    may_be_clipped,
    outputs,
    unchecked,
)

CLEAR_CONTRAST = 40  # Text that differs this much from its ground, out of 255, needs no rendering.
MIN_CONTRAST = 255 - WHITE  # A character shows if it changes some pixel by more than this.
MIN_OVERLAP = 0.5  # A shape that reaches over less of a line's height leaves it legible.
MAX_PAIRS = 1_000_000  # With more pairs of a text and a shape, rendering is the quicker way.
PAGE_PIXELS = 1_000_000
MAX_RENDERINGS = 4
MAX_STAMP = 200  # A scan has at most this many visible characters, in a stamp or a running head.
MAX_SHADOW_POINTS = 4  # A shadow's box is no further than this from that of its text.
MIN_LETTER_SEGMENTS = 6  # The outlines of letters have more segments than this on average.
MAX_COPIES = 5  # Pdfium looks this many objects back for a copy.
MAX_STENCIL = 100  # A stencil is made of at most this many text objects.

Pixels = NDArray[np.uint8]
Area = tuple[slice, slice]

_owner = unchecked(pdfium.FPDFText_GetTextObject)
_unicode = unchecked(pdfium.FPDFText_GetUnicode)
_character_box = unchecked(pdfium.FPDFText_GetCharBox)


class Run(NamedTuple):
    """A run is a text object with its characters, and any copies that make a shadow or halo."""

    text: Painted
    characters: list[int]
    handles: list[Any]


class Canvas:
    """A canvas renders the part of a page that some boxes take up, and locates boxes in it."""

    def __init__(self, page: Any, boxes: Iterable[Box]) -> None:
        left, bottom, right, top = page.get_bbox()
        lefts, bottoms, rights, tops = zip(*boxes, strict=True)
        width, height = right - left, top - bottom
        scale = sqrt(PAGE_PIXELS / max(width * height, max(width, height, 1) ** 2 / 100))
        self._page, self._scale = page, scale
        self._left, self._top = max(left, min(lefts) - 2), min(top, max(tops) + 2)
        sides = self._top - max(bottom, min(bottoms) - 2), min(right, max(rights) + 2) - self._left
        self.shape = [ceil(max(0, side * scale)) for side in sides]
        whole = (left - self._left, self._top - top, width, height)
        self._placement = [round(length * scale) for length in whole]

    def area(self, box: Box) -> Area:
        def span(start: float, end: float) -> slice:
            slack = end - start < 2  # A thin stroke may be drawn in the next pixel.
            ends = (start - slack, end + 1 + slack)
            return slice(*(int(min(PAGE_PIXELS, max(0, at))) for at in ends))

        left, top, scale = self._left, self._top, self._scale
        rows = span((top - box[3]) * scale, (top - box[1]) * scale)
        return rows, span((box[0] - left) * scale, (box[2] - left) * scale)

    def render(self) -> Pixels:
        if not all(self.shape):
            return np.zeros((0, 0, 3), np.uint8)
        bitmap = PdfBitmap.new_native(*self.shape[::-1], pdfium.FPDFBitmap_BGR)
        pixels: Pixels = bitmap.to_numpy()
        pixels.fill(255)
        unturned = -self._page.get_rotation() // 90 % 4
        pdfium.FPDF_RenderPageBitmap(bitmap, self._page, *self._placement, unturned, 0)
        bitmap.close()
        return pixels


def hidden_characters(
    page: Any, text_page: Any, objects: list[Painted], is_picture: bool
) -> tuple[set[int], set[int]]:
    """Return the indices of hidden characters, and of those among them that an edge cut off."""
    doubtful = _doubtful(objects, page.get_bbox())
    runs = list(_runs(text_page, objects, doubtful)) if doubtful else []
    if not runs:
        return set(), set()
    canvas = Canvas(page, (run.text.box for run in runs))
    _switch(runs, False)
    ground = canvas.render()
    unseen = list(_unseen(runs, canvas, ground, text_page))
    _switch(runs, True)

    hidden = [(run, lost) for run, lost in unseen if lost]
    cut = {at for run, lost in hidden if _is_cut(run, lost, page.get_bbox()) for at in lost}
    inked = [run for run, _ in hidden if (ground[canvas.area(run.text.box)] < WHITE).any()]
    characters = {at for _, lost in hidden for at in lost}
    if is_picture and _is_scan(characters, inked, text_page):
        return set(), set()
    return characters.difference(*(run.characters for run in _outlined(inked, objects))), cut


def _is_cut(run: Run, lost: list[int], page: Box) -> bool:
    handle, _, box, _, _ = run.text
    is_partial = len(lost) < len(run.characters)
    return is_partial or not is_within(box, page) or may_be_clipped(handle, box, {})


def _is_scan(hidden: set[int], inked: list[Run], text_page: Any) -> bool:
    """The text layer of a scan is nearly all the page's text, and lies where the ink is."""
    others = (at for at in range(text_page.count_chars()) if at not in hidden)
    is_over_ink = 2 * sum(len(run.characters) for run in inked) > len(hidden)
    return is_over_ink and sum(_is_letter(text_page, at) for at in others) <= MAX_STAMP


def _outlined(runs: list[Run], objects: list[Painted]) -> Iterator[Run]:
    """Chrome draws some bold letters as paths, and then lays their text over them unseen."""
    places = {id(run.text): run for run in runs}
    outline, segments = NOWHERE, 0
    for one in objects if runs else ():
        if one.kind == PATH:
            outline, segments = one.box, pdfium.FPDFPath_CountSegments(one.handle)
        elif run := places.get(id(one)):
            segments -= MIN_LETTER_SEGMENTS * len(run.characters)
            x, y = (one.box[0] + one.box[2]) / 2, (one.box[1] + one.box[3]) / 2
            if segments >= 0 and outline[0] <= x <= outline[2] and outline[1] <= y <= outline[3]:
                yield run


def _doubtful(objects: list[Painted], page: Box) -> set[int]:
    """Return the places in `objects` of the texts that may not show."""
    doubtful, plain, shapes = set(), [], []
    for at, (_, kind, box, grey, is_tiny) in enumerate(objects):
        if box[0] >= box[2]:
            continue
        if kind != TEXT:
            shapes.append((*box, at, np.nan if grey is None else grey))
        elif grey is None or grey > 255 - CLEAR_CONTRAST or is_tiny or not is_within(box, page):
            doubtful.add(at)
        else:
            plain.append((*box, at, grey))
    if len(plain) * len(shapes) > MAX_PAIRS:
        return doubtful | {int(text[4]) for text in plain}
    if plain and shapes:
        text, shape = np.array(plain, np.float32).T[..., None], np.array(shapes, np.float32).T
        reach = MIN_OVERLAP * np.minimum(text[2] - text[0], text[3] - text[1])
        across = np.minimum(text[2], shape[2]) - np.maximum(text[0], shape[0])
        down = np.minimum(text[3], shape[3]) - np.maximum(text[1], shape[1])
        is_clear_ground = (shape[4] < text[4]) & (abs(shape[5] - text[5]) >= CLEAR_CONTRAST)
        is_touched = ((np.minimum(across, down) > reach) & ~is_clear_ground).any(axis=1)
        doubtful.update(text[4, is_touched, 0].astype(int).tolist())
    return doubtful


def _runs(text_page: Any, objects: list[Painted], doubtful: set[int]) -> Iterator[Run]:
    """Pdfium gives the characters of text that is drawn twice to the first copy alone."""
    owned = defaultdict(list)
    for character in range(text_page.count_chars()):
        owned[address(_owner(text_page.raw, character))].append(character)
    for at in sorted(doubtful):
        text = objects[at]
        if characters := owned.get(address(text.handle)):
            copies = [
                other.handle
                for other in objects[at + 1 : at + 1 + MAX_COPIES]
                if dist(other.box, text.box) <= MAX_SHADOW_POINTS and other.kind == TEXT
                if address(other.handle) not in owned
            ]
            if pdfium.FPDFTextObj_GetTextRenderMode(text.handle) == pdfium.FPDF_TEXTRENDERMODE_CLIP:
                # Such text is a stencil, which shows only by what is painted through it.
                after = objects[at + 1 : at + 1 + MAX_STENCIL]
                copies += [other.handle for other in after if other.kind != TEXT][:1]
            yield Run(text, characters, [text.handle, *copies])


def _unseen(
    runs: list[Run], canvas: Canvas, ground: Pixels, text_page: Any
) -> Iterator[tuple[Run, list[int]]]:
    """Yield runs with those of their characters that leave the ground as it is."""
    edges, (left, bottom, right, top) = outputs(ctypes.c_double, 4)

    def unchanged(run: Run, changed: NDArray[np.bool_]) -> list[int]:
        lost, shows = [], bool(changed[canvas.area(run.text.box)].any())
        if not shows or len(run.characters) == 1:
            return [] if shows else run.characters
        for at in run.characters:
            _character_box(text_page.raw, at, left, right, bottom, top)
            # A space or a dot has too little ink to judge, so it goes with the letter before it.
            if _is_letter(text_page, at) and edges[1] < edges[3]:
                shows = bool(changed[canvas.area(edges[:])].any())
            if not shows:
                lost.append(at)
        return lost

    drawn = []
    for run in runs:
        modes = set(map(pdfium.FPDFTextObj_GetTextRenderMode, run.handles))
        if run.text.is_tiny or modes == {pdfium.FPDF_TEXTRENDERMODE_INVISIBLE}:
            yield run, run.characters
        else:
            drawn.append(run)
    for layer in _layers(drawn, canvas):
        _switch(layer, True)
        pixels = canvas.render()
        _switch(layer, False)
        changed = np.maximum(pixels, ground) - np.minimum(pixels, ground) > MIN_CONTRAST
        yield from ((run, unchanged(run, changed)) for run in layer)


def _layers(runs: list[Run], canvas: Canvas) -> list[list[Run]]:
    """Part runs that overlap, lest a hidden one take the credit for the ink of another."""
    taken = np.zeros((MAX_RENDERINGS, *canvas.shape), bool)
    layers = defaultdict(list)
    for run in runs:
        area = canvas.area(run.text.box)
        free = next((at for at, layer in enumerate(taken) if not layer[area].any()), -1)
        taken[free][area] = True
        layers[free].append(run)
    return list(layers.values())


def _switch(runs: list[Run], is_on: bool) -> None:
    for run in runs:
        for handle in run.handles:
            pdfium.FPDFPageObj_SetIsActive(handle, is_on)


def _is_letter(text_page: Any, at: int) -> bool:
    return chr(min(_unicode(text_page.raw, at), sys.maxunicode)).isalnum()
