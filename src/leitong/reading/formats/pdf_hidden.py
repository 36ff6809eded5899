"""Find the characters of a PDF page that a reader cannot see.

There are too many ways to hide text to follow each, so a rendering decides: a character is hidden
if the page looks the same without it. Rendering is slow, so plain text on clear paper is let pass.
"""

import ctypes
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import ceil, dist, sqrt
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray
from pypdfium2 import PdfBitmap

from leitong.reading.formats.draft import WHITE
from leitong.reading.formats.pdf_calls import address, handles_from, outputs, page_object, unchecked
from leitong.reading.formats.pdf_objects import PATH, TEXT, Box, Objects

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

_unicode = unchecked(pdfium.FPDFText_GetUnicode)
_character_box = unchecked(pdfium.FPDFText_GetCharBox)


class Run(NamedTuple):
    """A run is a text object with its characters, and any copies that make a shadow or halo."""

    place: int
    """This is its row among the page's objects."""
    box: Box
    is_tiny: bool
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
    page: Any, text_page: Any, objects: Objects, is_picture: bool
) -> tuple[set[int], set[int]]:
    """Return the indices of hidden characters, and of those among them that an edge cut off."""
    doubtful = _doubtful(objects)
    runs = list(_runs(text_page, objects, doubtful)) if doubtful else []
    if not runs:
        return set(), set()
    canvas = Canvas(page, (run.box for run in runs))
    _switch(runs, False)
    ground = canvas.render()
    unseen = list(_unseen(runs, canvas, ground, text_page))
    _switch(runs, True)

    hidden = [(run, lost) for run, lost in unseen if lost]
    cut = {
        at
        for run, lost in hidden
        if (len(lost) < len(run.characters) or objects.is_cut[run.place])
        for at in lost
    }
    inked = [run for run, _ in hidden if (ground[canvas.area(run.box)] < WHITE).any()]
    characters = {at for _, lost in hidden for at in lost}
    if is_picture and _is_scan(characters, inked, text_page):
        return set(), set()
    return characters.difference(*(run.characters for run in _outlined(inked, objects))), cut


def _is_scan(hidden: set[int], inked: list[Run], text_page: Any) -> bool:
    """The text layer of a scan is nearly all the page's text, and lies where the ink is."""
    others = (at for at in range(text_page.count_chars()) if at not in hidden)
    is_over_ink = 2 * sum(len(run.characters) for run in inked) > len(hidden)
    return is_over_ink and sum(_is_letter(text_page, at) for at in others) <= MAX_STAMP


def _outlined(runs: list[Run], objects: Objects) -> Iterator[Run]:
    """Chrome draws some bold letters as paths, and then lays their text over them unseen."""
    paths, spent = np.flatnonzero(objects.kinds == PATH), Counter[int]()
    for run in runs:
        if before := paths.searchsorted(run.place):
            path = int(paths[before - 1])
            spent[path] += MIN_LETTER_SEGMENTS * len(run.characters)
            left, bottom, right, top = objects.boxes[path]
            x, y = (run.box[0] + run.box[2]) / 2, (run.box[1] + run.box[3]) / 2
            is_over = left <= x <= right and bottom <= y <= top
            segments = pdfium.FPDFPath_CountSegments(page_object(objects.handles[path]))
            if is_over and spent[path] <= segments:
                yield run


def _doubtful(objects: Objects) -> list[int]:
    """Return the rows of the texts that may not show."""
    boxes, greys, is_text = objects.boxes, objects.greys, objects.kinds == TEXT
    has_width = boxes[:, 0] < boxes[:, 2]
    is_plain = is_text & (greys <= 255 - CLEAR_CONTRAST) & ~objects.is_tiny & ~objects.is_cut
    texts, shapes = np.flatnonzero(is_plain)[:, None], np.flatnonzero(~is_text & has_width)
    if len(texts) * len(shapes) > MAX_PAIRS:
        is_plain[:] = False
    elif len(shapes):
        text, shape = boxes.T[:, texts], boxes.T[:, shapes]
        reach = MIN_OVERLAP * np.minimum(text[2] - text[0], text[3] - text[1])
        across = np.minimum(text[2], shape[2]) - np.maximum(text[0], shape[0])
        down = np.minimum(text[3], shape[3]) - np.maximum(text[1], shape[1])
        is_clear_ground = (shapes < texts) & (abs(greys[shapes] - greys[texts]) >= CLEAR_CONTRAST)
        is_plain[texts[:, 0]] = ((np.minimum(across, down) <= reach) | is_clear_ground).all(axis=1)
    return list(map(int, np.flatnonzero(is_text & has_width & ~is_plain)))


def _runs(text_page: Any, objects: Objects, doubtful: list[int]) -> Iterator[Run]:
    """Pdfium gives the characters of text that is drawn twice to the first copy alone."""
    owned, every = defaultdict(list), np.arange(text_page.count_chars())
    owners = handles_from(pdfium.FPDFText_GetTextObject, address(text_page.raw), every)
    for character, owner in enumerate(owners.tolist()):
        owned[owner].append(character)
    handles, kinds, boxes = objects.handles.tolist(), objects.kinds.tolist(), objects.boxes.tolist()
    for at in doubtful:
        if characters := owned.get(handles[at]):
            after = range(at + 1, len(handles))
            rows = [
                other
                for other in after[:MAX_COPIES]
                if dist(boxes[other], boxes[at]) <= MAX_SHADOW_POINTS and kinds[other] == TEXT
                if handles[other] not in owned
            ]
            mode = pdfium.FPDFTextObj_GetTextRenderMode(page_object(handles[at]))
            if mode == pdfium.FPDF_TEXTRENDERMODE_CLIP:
                # Such text is a stencil, which shows only by what is painted through it.
                rows += [other for other in after[:MAX_STENCIL] if kinds[other] != TEXT][:1]
            own = [page_object(handles[row]) for row in (at, *rows)]
            yield Run(at, boxes[at], objects.is_tiny[at], characters, own)


def _unseen(
    runs: list[Run], canvas: Canvas, ground: Pixels, text_page: Any
) -> Iterator[tuple[Run, list[int]]]:
    """Yield runs with those of their characters that leave the ground as it is."""
    edges, (left, bottom, right, top) = outputs(ctypes.c_double, 4)

    def unchanged(run: Run, changed: NDArray[np.bool_]) -> list[int]:
        lost, shows = [], bool(changed[canvas.area(run.box)].any())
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
        if run.is_tiny or modes == {pdfium.FPDF_TEXTRENDERMODE_INVISIBLE}:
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
        area = canvas.area(run.box)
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
