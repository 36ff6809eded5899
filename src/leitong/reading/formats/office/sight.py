"""Judge whether text stands out from what lies beneath it, on a page or a slide."""

import re
from typing import NamedTuple, TypeAlias

from leitong.reading.formats.draft import TINY_POINTS, WHITE

Colour: TypeAlias = tuple[int, ...]
Paint: TypeAlias = Colour | None
"""None stands for a picture, a gradient or an unknown colour, which hides no text."""

CLEAR: Colour = ()
PAPER: Colour = (255, 255, 255)
NAMED = {"white": PAPER, "black": (0, 0, 0)}
MAX_LAYERS = 500  # Text over more shapes is taken as visible, which keeps the search linear.


def colour_of(name: str | None) -> Paint:
    if digits := re.match("#?([0-9A-Fa-f]{6})", name or ""):
        return tuple(bytes.fromhex(digits[1]))
    return NAMED.get(name or "")


def is_unseen(ink: Paint, points: float | None, ground: Paint) -> bool:
    is_tiny = points is not None and points < TINY_POINTS
    return is_tiny or ink == CLEAR or _are_alike(ink, ground)


def _are_alike(one: Paint, other: Paint) -> bool:
    if not one or not other:
        return False
    return all(abs(a - b) <= 255 - WHITE for a, b in zip(one, other, strict=True))


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def touches(self, other: "Box") -> bool:
        is_level = self.top <= other.bottom and other.top <= self.bottom
        return is_level and self.left <= other.right and other.left <= self.right

    def covers(self, other: "Box") -> bool:
        is_taller = self.top <= other.top and other.bottom <= self.bottom
        return is_taller and self.left <= other.left and other.right <= self.right

    def moved(self, inner: "Box", outer: "Box") -> "Box":
        """Map this box from a group's own coordinates to the place where the group stands."""
        x = (outer.right - outer.left) / (inner.right - inner.left or 1)
        y = (outer.bottom - outer.top) / (inner.bottom - inner.top or 1)
        left, right = (outer.left + x * (at - inner.left) for at in (self.left, self.right))
        top, bottom = (outer.top + y * (at - inner.top) for at in (self.top, self.bottom))
        return Box(left, top, right, bottom)


class Canvas:
    """This is a slide's background, with the shapes that have been painted on it so far."""

    def __init__(self, box: Box, background: Paint) -> None:
        self.box, self._background = box, PAPER if background == CLEAR else background
        self._layers: list[tuple[Box, Paint]] = []

    def paint(self, box: Box, fill: Paint) -> None:
        if fill != CLEAR:
            self._layers.append((box, fill))

    def ground(self, box: Box) -> Paint:
        """Return the colour under a box, if it is the same all over."""
        fills = []
        for layer, fill in reversed(self._layers[-MAX_LAYERS:]):
            if layer.touches(box):
                fills.append(fill)
                if layer.covers(box):
                    break
        else:
            fills.append(self._background if len(self._layers) <= MAX_LAYERS else None)
        return fills[0] if all(_are_alike(fills[0], fill) for fill in fills) else None
