"""Work out how a run in a .docx file looks, from the defaults, its styles and its own settings."""

import re
from functools import lru_cache
from typing import Any, TypeAlias

from leitong.reading.formats.office.drawing import MIN_OPACITY, share
from leitong.reading.formats.office.package import NAMESPACES, Element, find
from leitong.reading.formats.office.sight import CLEAR, PAPER, Paint, colour_of, is_unseen

W = f"{{{NAMESPACES['w']}}}"
W14 = "{http://schemas.microsoft.com/office/word/2010/wordml}"
VAL = W + "val"
OFF = ("0", "false", "off")
HEADING = re.compile(r"(?:heading|标题) ?([1-9])", re.IGNORECASE)
BODY_LEVEL = 10  # Headings have the outline levels below this one.
MAX_CHAIN = 64  # A longer chain of styles that are based on one another is a circle.

Look: TypeAlias = dict[str, Any]
"""A look holds only what was set, so that `|` lays one over another."""


@lru_cache(maxsize=256)
def _number(value: str | None, default: float) -> float:
    number = re.match(r"(\d+(?:\.\d+)?)(pt)?", value or "")
    return float(number[1]) * (2 if number[2] else 1) if number else default


def shade_of(shading: Element | None) -> Paint:
    pattern = "nil" if shading is None else shading.get(VAL, "clear")
    if shading is None or pattern == "nil":
        return CLEAR
    if pattern == "clear":
        return colour_of(shading.get(W + "fill")) or CLEAR
    return colour_of(shading.get(W + "color")) if pattern == "solid" else None


def _ink(colour: Element) -> Paint:
    is_paper = colour.get(W + "themeColor") in ("background1", "light1")
    return PAPER if is_paper and not colour.get(W + "themeShade") else colour_of(colour.get(VAL))


def _is_clear(fill: Element) -> bool:
    """Unlike DrawingML, Word's `alpha` says how transparent a colour is."""
    alpha = fill.find(f"{W14}solidFill/*/{W14}alpha")
    if alpha is not None:
        return 1 - share(alpha.get(W14 + "val")) < MIN_OPACITY
    return fill.find(W14 + "noFill") is not None


def _is_drawn(effect: Element) -> bool:
    return len(effect) > 0 and effect.find(W14 + "noFill") is None


SETTINGS: dict[Any, Any] = {
    W + "vanish": lambda setting: setting.get(VAL) not in OFF,
    W + "sz": lambda setting: _number(setting.get(VAL), 20) / 2,
    W + "w": lambda setting: min(_number(setting.get(VAL), 100) / 100, 1) or 1,
    W + "color": _ink,
    W + "shd": shade_of,
    W + "highlight": lambda it: CLEAR if it.get(VAL) == "none" else colour_of(it.get(VAL)),
    W + "rStyle": lambda setting: setting.get(VAL),
    W + "pStyle": lambda setting: setting.get(VAL),
    W + "outlineLvl": lambda setting: int(_number(setting.get(VAL), 9)) + 1,
    W14 + "textFill": _is_clear,
    W14 + "textOutline": _is_drawn,
}
NAMES = {tag: tag.rpartition("}")[2] for tag in SETTINGS}


def look_of(properties: Element | None) -> Look:
    if properties is None:
        return {}
    return {NAMES[tag]: SETTINGS[tag](it) for it in properties[:] if (tag := it.tag) in SETTINGS}


def over(ground: Paint, *fills: Paint) -> Paint:
    """Return what shows when these fills are laid on the ground, one after another."""
    return next((fill for fill in reversed(fills) if fill != CLEAR), ground)


def is_hidden(look: Look, ground: Paint) -> bool:
    if "shd" in look or "highlight" in look:
        ground = over(ground, look.get("shd", CLEAR), look.get("highlight", CLEAR))
    ink = None if look.get("textOutline") else CLEAR if look.get("textFill") else look.get("color")
    return look.get("vanish") or is_unseen(ink, look.get("sz", 10) * look.get("w", 1), ground)


def styled(under: Look, style: Look) -> Look:
    """Hiding is a toggle, so two kinds of style that both hide text show it."""
    if style.get("vanish") and under.get("vanish by style"):
        return under | style | {"vanish": False, "vanish by style": False}
    return under | style | ({"vanish by style": True} if style.get("vanish") else {})


class Styles:
    def __init__(self, styles: Element | None) -> None:
        self.defaults = look_of(find(styles, "w:docDefaults/w:rPrDefault/w:rPr"))
        listed = [] if styles is None else styles.findall(W + "style")
        self._by_id = {style.get(W + "styleId"): style for style in listed}
        self._usual = {
            style.get(W + "type"): style
            for style in listed
            if style.get(W + "default", "0") not in OFF
        }
        self._looks: dict[tuple[str, str | None, str], Look] = {}

    def look(self, kind: str, name: str | None, properties: str = "rPr") -> Look:
        """Return the run's or the paragraph's settings in a style and those that it is based on."""
        if (key := (kind, name, properties)) not in self._looks:
            self._looks[key] = {}
            for style in reversed(self._chain(kind, name)):
                self._looks[key] |= _heading(style) | look_of(style.find(W + properties))
        return self._looks[key]

    def shades_cells(self, table_style: str | None) -> bool:
        shadings = (
            it for style in self._chain("table", table_style) for it in style.iter(W + "shd")
        )
        return any(shade_of(shading) not in (CLEAR, PAPER) for shading in shadings)

    def _chain(self, kind: str, name: str | None) -> list[Element]:
        chain: list[Element] = []
        style = self._by_id.get(name or "", self._usual.get(kind))
        while style is not None and len(chain) < MAX_CHAIN:
            chain.append(style)
            style = self._by_id.get(value_at(style, "w:basedOn") or "")
        return chain


def value_at(element: Element, path: str) -> str | None:
    found = find(element, path)
    return None if found is None else found.get(VAL)


def _heading(style: Element) -> Look:
    heading = HEADING.fullmatch(value_at(style, "w:name") or "")
    return {"outlineLvl": int(heading[1])} if heading else {}
