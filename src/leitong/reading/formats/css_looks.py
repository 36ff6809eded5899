"""Work out from its styles whether an element's text can be seen. In doubt, it can."""

import re
from collections import ChainMap
from functools import lru_cache
from typing import NamedTuple

from tinycss2.color4 import parse_color

from leitong.reading.formats.css_cascade import Style, pixels
from leitong.reading.formats.office.sight import CLEAR, PAPER, Paint, is_unseen

POINTS_PER_PIXEL = 0.75
MIN_OPACITY = 0.06  # Black that is fainter than this counts as white.
OFF_SCREEN = 900  # A placed box is out of sight when it is this many pixels past an edge.
FAR_OFF = 4000  # Layouts pull columns and slides about by less than this.
MAX_VALUE = 1000
VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,([^()]*))?\)")
NO_AREA = re.compile(r"rect\((\s*[01](px)?[\s,]*){4}\)|inset\((50|100)%\)|circle\(0(px|%)?\)")
FLATTENED = re.compile(r"scale[xy]?\(0(\.0\d*)?[,)]")
TRANSLATION = re.compile(r"translate(?:[xy]|3d)?\(([^(),]*)")
KEPT = ("", "inherit", "unset", "currentcolor")


class Look(NamedTuple):
    is_gone: bool = False
    """Nothing within such an element can be shown again."""
    is_invisible: bool = False
    is_outlined: bool = False
    opacity: float = 1
    size: float | None = 16
    root_size: float | None = 16
    ink: Paint = (0, 0, 0)
    ground: Paint = PAPER
    variables: Style = {}  # noqa: RUF012

    @property
    def is_hidden(self) -> bool:
        points = self.size and self.size * POINTS_PER_PIXEL
        ink = None if self.is_outlined else self.ink
        return self.is_gone or self.is_invisible or is_unseen(ink, points, self.ground)

    def within(self, style: Style, tag: str, is_block: bool, may_appear: bool) -> "Look":
        """Return a child's look. With `may_appear`, a script is expected to show the child."""
        if not style or self.is_gone:
            return self
        variables = self.variables
        if own := {name: value for name, value in style.items() if name.startswith("--")}:
            variables = variables | {name: _filled(own[name], own, variables) for name in own}
        style = {name: _filled(value, variables) for name, value in style.items()}
        size = self._size(style.get("font-size", ""))
        ink = style.get("-webkit-text-fill-color") or style.get("color", "")
        effects = [value for name, value in style.items() if re.search("shadow|stroke", name)]
        look = self._replace(
            is_outlined=self.is_outlined
            or style.get("background-clip") == "text"
            or any(value not in ("none", "0", "0px", "initial", *KEPT) for value in effects),
            size=size,
            root_size=size if tag == "html" and self.root_size else self.root_size,
            ink=self.ink if ink in KEPT else _paint(ink),
            ground=self._ground(style),
            variables=variables,
        )
        if may_appear or style.get("animation", "none") != "none":
            is_removed = not may_appear and style.get("display") == "none"
            return look._replace(is_gone=is_removed)
        opacity = pixels(style.get("opacity", ""), 1, 1)
        opacity = self.opacity * (1 if opacity is None else min(opacity, 1))
        visibility = style.get("visibility", "")
        return look._replace(
            is_gone=opacity < MIN_OPACITY or _is_gone(style, size or 16, is_block),
            is_invisible=visibility in ("hidden", "collapse")
            or (self.is_invisible and visibility in KEPT),
            opacity=opacity,
        )

    def _size(self, value: str) -> float | None:
        if value in KEPT:
            return self.size
        base = self.root_size if value.endswith("rem") else self.size
        if base is None and value.endswith(("em", "%")):
            return 0 if pixels(value, 1) == 0 else None
        size = pixels(value.replace("rem", "em"), base or 0, base or 0)
        return size if size is None or size >= 0 else self.size

    def _ground(self, style: Style) -> Paint:
        if style.get("background-image", "none") not in ("none", "initial", *KEPT):
            return None
        colour = style.get("background-color", "")
        if colour not in ("initial", *KEPT) and (paint := _paint(colour)) != CLEAR:
            return paint
        # A box that is placed may lie over a picture.
        return self.ground if style.get("position", "static") == "static" else None


def _filled(value: str, *variables: Style) -> str:
    if "var(" not in value:
        return value
    known = ChainMap(*variables)
    return VARIABLE.sub(lambda use: known.get(use[1], use[2] or "?")[:MAX_VALUE], value)[:MAX_VALUE]


@lru_cache(maxsize=1024)
def _paint(value: str) -> Paint:
    colour = parse_color(value)
    if getattr(colour, "space", "") not in ("srgb", "hsl", "hwb"):
        return None
    *channels, alpha = colour.to("srgb")
    if alpha < 1 - MIN_OPACITY:
        return CLEAR if alpha < MIN_OPACITY else None
    return tuple(round(255 * min(max(channel or 0, 0), 1)) for channel in channels)


def _is_gone(style: Style, em: float, is_block: bool) -> bool:
    def length(name: str, otherwise: float = 0) -> float:
        found = pixels(style.get(name, ""), em)
        return otherwise if found is None else found

    display, position = (
        style.get("display", "block" if is_block else "inline"),
        style.get("position"),
    )
    is_placed = position in ("absolute", "fixed")
    if display == "none" or min(length("margin-left"), length("margin-top")) <= -FAR_OFF:
        return True
    if is_placed or position == "relative":
        ends = (length("left") + length("width"), length("top") + length("height"))
        if min(ends) <= -OFF_SCREEN or max(length("left"), abs(length("right"))) >= FAR_OFF:
            return True
    if NO_AREA.match(style.get("clip-path", "")):
        return True
    if display == "inline" and not is_placed:  # What follows has no effect on a run of text.
        return False
    transform = style.get("transform", "")
    return bool(
        (is_placed and NO_AREA.match(style.get("clip", "")))
        or style.get("content-visibility") == "hidden"
        or length("text-indent") <= -OFF_SCREEN
        or FLATTENED.search(transform)
        or any(abs(pixels(shift, em) or 0) >= FAR_OFF for shift in TRANSLATION.findall(transform))
        or any(
            style.get(f"overflow-{axis}", "visible") in ("hidden", "clip", "auto", "scroll")
            and min(length(extent, FAR_OFF), length(f"max-{extent}", FAR_OFF)) <= 1
            and not any(length(name) for name in (f"min-{extent}", "padding-top", "padding-bottom"))
            for axis, extent in (("x", "width"), ("y", "height"))
        )
    )
