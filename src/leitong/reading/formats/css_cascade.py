"""Find the declarations that win for each element of a page, as on a desktop's screen."""

import operator
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import cssselect2
import tinycss2
from tinycss2.color4 import parse_color

SCREEN = {"width": 1280, "height": 800}
FEATURES = {"orientation:landscape", "prefers-color-scheme:light", "hover:hover", "pointer:fine"}
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
MAX_NESTING, MAX_SELECTOR = 8, 4096  # Each nested rule repeats its parents' selectors.
LENGTH = re.compile(r"([+-]?(?:\d{1,20}(?:\.\d+)?|\.\d+))([a-z%]*)")
UNITS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 37.8, "mm": 3.78, "rem": 16}
UNITS |= {"vw": SCREEN["width"] / 100, "vh": SCREEN["height"] / 100}
SIDES = ("top", "right", "bottom", "left")

PROPERTY = re.compile(
    r"--.*|display|(content-)?visibility|opacity|font(-size)?|color|-webkit-text-fill-color"
    r"|(-webkit-)?background(-color|-image|-clip)?|text-(indent|shadow)|-webkit-text-stroke.*"
    r"|position|top|left|right|margin(-top|-left)?|padding(-top|-bottom)?|(m..-)?(width|height)"
    r"|overflow(-[xy])?|clip(-path)?|transform|animation(-name)?"
)
FONT_SIZE = re.compile(r"(?:^| )([\d.]+(?:[a-z]+|%)|0|[a-z]+\(.*|[x-]*(?:small|large|medium))")
NAMES = re.compile(r"[.#]([\w-]+)")
ALWAYS = """[hidden], dialog:not([open]) {display: none} a[href] {color: #00e}
    mark {background: yellow} button, input, select, textarea {color: black; font-size: 13px}"""

Style = dict[str, str]


class Rule(NamedTuple):
    selector: str
    usual: Style
    important: Style
    is_layered: bool


class Node(cssselect2.ElementWrapper):  # type: ignore[misc]
    """The library finds relatives by recursion, which a long or a deep page would overrun."""

    @property
    def ancestors(self) -> Iterator["Node"]:
        while (self := self.parent) is not None:
            yield self

    @property
    def previous_siblings(self) -> Iterator["Node"]:
        while (self := self.previous) is not None:
            yield self


class Cascade:
    def __init__(self, rules: Iterable[Rule], names: set[str]) -> None:
        """`names` are the page's classes and ids. Most of a site's rules are for other pages."""
        self._browser, self._page = cssselect2.Matcher(), cssselect2.Matcher()
        for matcher, its_rules in ((self._browser, rules_of(ALWAYS)), (self._page, rules)):
            for rule in its_rules:
                is_plain = not re.search(r"[(\[\\]", rule.selector)
                if not is_plain or names.issuperset(NAMES.findall(rule.selector)):
                    for selector in _compiled(rule.selector):
                        matcher.add_selector(selector, rule)

    def style(self, node: Node, hints: Style) -> Style:
        """`hints` come from attributes such as `bgcolor`, and yield to any of the page's rules."""
        rules = [match[-1] for match in self._page.match(node)]
        if inline := node.etree_element.get("style"):
            rules.append(_inline(inline))
        style: Style = {}
        for *_, rule in self._browser.match(node):
            style |= rule.usual
        style |= hints
        for rule in sorted(rules, key=lambda rule: not rule.is_layered):
            style |= rule.usual
        for rule in sorted(rules, key=lambda rule: rule.is_layered):
            style |= rule.important
        return style


@lru_cache(maxsize=8)  # A book's chapters share their sheets.
def rules_of(sheet: str) -> list[Rule]:
    return list(_rules(tinycss2.parse_stylesheet(sheet, True, True), [], False, 0))


def _rules(nodes: list[Any], parents: list[str], is_layered: bool, depth: int) -> Iterator[Rule]:
    usual, important = _declarations(nodes)
    if usual or important:
        yield from (Rule(selector, usual, important, is_layered) for selector in parents)
    for node in nodes:
        if depth == MAX_NESTING or not getattr(node, "content", None):
            continue
        selectors, keyword = parents, getattr(node, "lower_at_keyword", "")
        if not keyword:
            selectors = list(_selectors(node.prelude, parents))
        elif not _applies(keyword, tinycss2.serialize(node.prelude).strip().lower()):
            continue
        inner = tinycss2.parse_blocks_contents(node.content, True, True)
        yield from _rules(inner, selectors, is_layered or keyword == "layer", depth + 1)


def _selectors(prelude: list[Any], parents: list[str]) -> Iterator[str]:
    """Split the list, so that a selector which the library lacks costs no other."""
    outer = f":is({','.join(parents)})"
    for is_comma, tokens in groupby(prelude, lambda token: token == ","):
        if not is_comma and len(outer) <= MAX_SELECTOR:
            own = tinycss2.serialize(tokens).strip()
            yield (own if "&" in own else "& " + own).replace("&", outer) if parents else own


@lru_cache(maxsize=1 << 14)
def _compiled(selector: str) -> list[Any]:
    try:
        compiled = cssselect2.compile_selector_list(selector)
    except (cssselect2.SelectorError, NotImplementedError, SyntaxError, RecursionError):
        return []
    return [one for one in compiled if not one.pseudo_element]


@lru_cache(maxsize=1024)
def _inline(declarations: str) -> Rule:
    return Rule("", *_declarations(tinycss2.parse_blocks_contents(declarations, True, True)), False)


def _declarations(nodes: list[Any]) -> tuple[Style, Style]:
    usual: Style = {}
    important: Style = {}
    for node in nodes:
        if node.type == "declaration" and PROPERTY.fullmatch(node.lower_name):
            tokens = [token for token in node.value if token.type != "whitespace"]
            values = [token.serialize().lower() for token in tokens]
            if values:
                (important if node.important else usual).update(_longhands(node.lower_name, values))
    return usual, important


def _longhands(name: str, values: list[str]) -> Style:
    value = " ".join(values)
    if name == "font":
        return {"font-size": size[1] if (size := FONT_SIZE.search(value)) else "unknown"}
    if name == "background":
        is_picture = bool(re.search(r"url\(|gradient\(|image", value))
        colours = [one for one in values if one.startswith("var(") or parse_color(one)]
        colour = colours[-1] if colours else "unknown" if "(" in value else "transparent"
        return {"background-image": value if is_picture else "none", "background-color": colour}
    if name in ("margin", "padding"):
        sides = (values + values[1:2] if len(values) == 3 else values * 4)[:4]
        return {f"{name}-{side}": one for side, one in zip(SIDES, sides, strict=True)}
    if name == "overflow":
        return {"overflow-x": values[0], "overflow-y": values[-1]}
    return {name.replace("-webkit-background", "background").removesuffix("-name"): value}


def _applies(keyword: str, condition: str) -> bool:
    if keyword == "media":
        return is_for_screen(condition)
    return keyword == "layer" or (keyword == "supports" and not condition.startswith("not"))


def is_for_screen(media: str) -> bool:
    for query in map(str.strip, media.lower().split(",")):
        terms = re.split(r"\band\b", re.sub(r"^(not|only)\b", "", query))
        holds = all(any(map(_holds, re.split(r"\bor\b", term))) for term in terms)
        if holds != query.startswith("not"):
            return True
    return False


def _holds(term: str) -> bool:
    term = re.sub(r"[\s()]|device-", "", term)
    term = re.sub(r"^max-(\w+):", r"\1<=", re.sub(r"^min-(\w+):", r"\1>=", term))
    parts = re.split(r"([<>]=?)", term)
    if len(parts) == 1:
        return term in ("", "all", "screen") or term in FEATURES
    sizes = [SCREEN.get(part) or pixels(part, 16) for part in parts[::2]]
    steps = zip(sizes, parts[1::2], sizes[1:], strict=False)
    return all(a is not None and b is not None and COMPARISONS[sign](a, b) for a, sign, b in steps)


def pixels(length: str, em: float, whole: float = SCREEN["width"]) -> float | None:
    """Return a length in pixels, or None if it takes a layout or a calculation to know."""
    if not (found := LENGTH.fullmatch(length)):
        return None
    unit = UNITS.get(found[2]) or {"em": em, "%": whole / 100}.get(found[2])
    return unit and float(found[1]) * unit
