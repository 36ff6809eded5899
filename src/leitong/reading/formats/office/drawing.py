"""Read the colours, SmartArt and charts that Word and PowerPoint both write as DrawingML."""

import colorsys
from collections.abc import Iterable

from leitong.reading.formats.office.package import Element, Part, R, attribute, find, name_of
from leitong.reading.formats.office.sight import CLEAR, Paint, colour_of

FILLS = ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill")
USUAL_ROLES = {"bg1": "lt1", "tx1": "dk1", "bg2": "lt2", "tx2": "dk2"}
MIN_OPACITY = 0.05


def share(value: str | None, default: float = 1) -> float:
    """Read a percentage, which only strict files write with its sign."""
    if not value:
        return default
    return float(value[:-1]) / 100 if value.endswith("%") else float(value) / 100_000


def fill_in(holders: Iterable[Element | None]) -> Element | None:
    """Return the fill of the first of these properties that has one."""
    children = (child for holder in holders if holder is not None for child in holder)
    return next((child for child in children if name_of(child) in FILLS), None)


class Palette:
    def __init__(self, theme: Part | None, roles: Element | None = None) -> None:
        self._scheme = find(theme.xml, "a:themeElements/a:clrScheme") if theme else None
        self._roles = USUAL_ROLES if roles is None else dict(roles.items())

    def paint(self, fill: Element | None) -> Paint:
        if fill is None or name_of(fill) == "noFill":
            return CLEAR
        if name_of(fill) not in ("solidFill", "fontRef", "fillRef", "bgRef") or not len(fill):
            return None
        changes = {name_of(change): change.get("val") for change in fill[0]}
        if share(changes.get("alpha")) < MIN_OPACITY:
            return CLEAR
        colour = self._plain(fill[0])
        if not colour or changes.keys() - {"lumMod", "lumOff"}:
            return None
        hue, light, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in colour))
        light = light * share(changes.get("lumMod")) + share(changes.get("lumOff"), 0)
        return tuple(round(255 * c) for c in colorsys.hls_to_rgb(hue, min(light, 1), saturation))

    def _plain(self, colour: Element) -> Paint:
        if name_of(colour) == "schemeClr" and self._scheme is not None:
            role = colour.get("val", "")
            slot = self._roles.get(role, role)
            colour = next((s[0] for s in self._scheme if name_of(s) == slot and len(s)), colour)
        return colour_of(colour.get("lastClr") or colour.get("val"))


def graphic_lines(part: Part, graphic: Element) -> list[str]:
    """Return the text of SmartArt or the titles of a chart, which lie in parts of their own."""
    link = attribute(graphic, "{*}relIds", R + "dm") or attribute(graphic, "{*}chart", R + "id")
    paragraphs = part.linked(link).xml.iter("{*}p") if link else ()
    return ["".join(t.text or "\n" for t in p.iter("{*}t", "{*}br")) for p in paragraphs]
