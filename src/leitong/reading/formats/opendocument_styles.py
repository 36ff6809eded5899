"""Work out from an OpenDocument's styles whether its text can be seen."""

from collections.abc import Iterable
from typing import NamedTuple

from leitong.reading.formats.css_cascade import pixels
from leitong.reading.formats.css_looks import POINTS_PER_PIXEL
from leitong.reading.formats.office.package import Element, name_of
from leitong.reading.formats.office.sight import CLEAR, PAPER, Paint, colour_of, is_unseen

MAX_PARENTS = 32
SIZES = ("font-size", "font-size-asian")
FILLED = {
    "custom-shape",
    "rect",
    "ellipse",
    "circle",
    "polygon",
    "caption",
}  # Unless told not to be.
FAMILIES = {"p": "paragraph", "h": "paragraph", "span": "text", "a": "text"}
FAMILIES |= {name: name for name in ("table", "table-row", "table-cell", "section")}
FAMILIES |= {"page": "drawing-page"}


class Look(NamedTuple):
    is_gone: bool = False
    """Nothing within a hidden section can be shown again, unlike text that `is_hidden`."""
    is_hidden: bool = False
    ink: Paint = None
    ground: Paint = PAPER
    sizes: tuple[float, ...] = (16, 16)
    """Western and Chinese letters each have a size, in pixels."""
    scale: float = 1

    def hides(self, is_chinese: bool) -> bool:
        points = self.sizes[is_chinese] * self.scale * POINTS_PER_PIXEL
        return self.is_gone or self.is_hidden or is_unseen(self.ink, points, self.ground)

    def within(self, style: dict[str, str]) -> "Look":
        sizes = (
            pixels(style.get(name, ""), size, size) or size
            for name, size in zip(SIZES, self.sizes, strict=True)
        )
        ink = colour_of(style["color"]) if "color" in style else self.ink
        if style.get("text opacity") == "0%":
            ink = CLEAR
        return Look(
            self.is_gone,
            style["display"] == "none" if "display" in style else self.is_hidden,
            None if style.get("use-window-font-color") == "true" else ink,
            self._ground(style),
            tuple(sizes),
            min(pixels(style.get("text-scale", ""), 1, 1) or self.scale, 1),
        )

    def _ground(self, style: dict[str, str]) -> Paint:
        if highlight := colour_of(style.get("text background-color")):
            return highlight
        if style.get("fill", "none") != "none":
            return colour_of(style.get("fill-color")) if style["fill"] == "solid" else None
        if "href" in style:  # This is a picture in the background.
            return None
        return colour_of(style.get("background-color")) or self.ground


def attributes(element: Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}


class Styles:
    def __init__(self, roots: Iterable[Element]) -> None:
        """A later root's style replaces an earlier one's of the same name."""
        self._styles: dict[tuple[str, str], dict[str, str]] = {}
        self._pages: list[dict[str, str]] = []
        for root in roots:
            for style in root.iter("{*}style", "{*}default-style"):
                said = _properties(style)
                self._styles[said.get("family", ""), said.get("name", "")] = said
            self._pages += map(_properties, root.iter("{*}page-layout"))

    def page(self) -> Look:
        grounds = {Look().within(page).ground for page in self._pages} or {PAPER}
        look = Look(ground=grounds.pop() if len(grounds) == 1 else None)
        return look.within(self._styles.get(("paragraph", ""), {}))

    def of(self, element: Element) -> dict[str, str]:
        """Return the properties of an element's style, with those of that style's parents."""
        family, name = (
            FAMILIES.get(name_of(element), "graphic"),
            attributes(element).get("style-name"),
        )
        merged: dict[str, str] = {}
        for _ in range(MAX_PARENTS):
            if not name or not (style := self._styles.get((family, name))):
                break
            merged, name = style | merged, style.get("parent-style-name")
        return {"fill": "solid"} | merged if name_of(element) in FILLED else merged


def _properties(style: Element) -> dict[str, str]:
    found: dict[str, str] = {}
    for part in (*style.iterchildren("{*}*"), *style.iterfind("*/{*}background-image")):
        said = attributes(part)
        if name_of(part) == "text-properties":  # Boxes have properties of these names too.
            said |= {f"text {n}": said.pop(n) for n in ("background-color", "opacity") if n in said}
            if "color" in said:
                said.setdefault("use-window-font-color", "false")
        found |= said
    return found | attributes(style)
