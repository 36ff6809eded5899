"""Read the text of an HTML page as a browser would show it."""

import re
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element, TreeBuilder

from lxml import etree

from leitong.reading import limits
from leitong.reading.decoding import read_text
from leitong.reading.formats.css_cascade import Cascade, Node, Style, is_for_screen, rules_of
from leitong.reading.formats.css_looks import Look
from leitong.reading.formats.draft import Draft
from leitong.runtime.errors import UnreadableError
from leitong.text.document import Document

MAX_TAGS = 2_000_000
MAX_STYLE_BYTES = 8 * limits.MB

UNSHOWN = {"title", "script", "style", "template", "noscript", "iframe", "rt", "rp", "del", "xml"}
HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = {
    *("address", "article", "aside", "blockquote", "br", "caption", "dd", "div", "dt", "footer"),
    *("figcaption", "header", "hr", "li", "main", "nav", "p", "pre", "section", "td", "th", "tr"),
    *("details", "dl", "fieldset", "figure", "form", "ol", "option", "summary", "table", "ul"),
    *HEADINGS,
}
FRAME = ("html", "body")
HINTS = {"color": "color", "text": "color", "bgcolor": "background-color"}
SPACES = re.compile(r"[ \t\r\n]+")
CDATA_MARKS = re.compile(r"<!\[CDATA\[|\]\]>")
EMBEDDED_FILE = re.compile(r";base64,[\w+/=]+")
IMPORT = re.compile(r"""@import\s*(?:url\()?["']?([^"'()\s;]+)["']?\)?([^;{}]{,200});""")
QUOTED_ID = re.compile(r"""["']#?([\w:-]{1,100})(?=["'])""")

SheetOpener = Callable[[str], str | None]
"""This gives the text of the style sheet at an address, if it is at hand."""


def read(data: bytes) -> Document:
    return read_markup(read_text(data))


def read_markup(markup: str) -> Document:
    root, draft = parse(markup), Draft()
    write_page(root, draft)
    authors = (meta.get("content") for meta in root.iter("meta") if meta.get("name") == "author")
    return draft.finish({"author": next(authors, None)})


def require_few_tags(count: int) -> None:
    if count > MAX_TAGS:
        raise UnreadableError("unread.too_many_tags", limit=MAX_TAGS)


def parse(markup: str) -> Element:
    require_few_tags(markup.count("<"))
    if markup.startswith("<?xml"):
        markup = CDATA_MARKS.sub("", markup)
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, target=_Builder())
    parser.feed(markup.encode(errors="replace") or b" ")
    root: Element = parser.close()
    return root


class _Builder:
    """Take the parser's events, so that no depth of unclosed tags can cut the text short.

    As in a browser, the body runs on past its end tag.
    """

    def __init__(self) -> None:
        self._tree = TreeBuilder()
        self._frame = {"html": self._tree.start("html", {})}
        self.data = self._tree.data

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in self._frame:
            self._frame[tag].attrib.update(attributes)
        elif tag == "body":
            self._frame[tag] = self._tree.start(tag, dict(attributes))
        else:
            self._tree.start(tag, dict(attributes))

    def end(self, tag: str) -> None:
        if tag not in FRAME:
            self._tree.end(tag)

    def close(self) -> Element:
        self._tree.end("html")  # This stores the last text.
        return self._frame["html"]


def write_page(root: Element, draft: Draft, open_sheet: SheetOpener = lambda _: None) -> None:
    sheets = list(_sheets(root, open_sheet))
    known = [EMBEDDED_FILE.sub("", sheet) for sheet in sheets if sheet]
    limits.require_within(sum(map(len, known)), MAX_STYLE_BYTES, "subject.style_sheets")
    names = {n for e in root.iter() for key in ("class", "id") for n in e.get(key, "").split()}
    cascade = Cascade((rule for sheet in known for rule in rules_of(sheet)), names)
    # Many sites hide their article until a script has run.
    scripted = {id for script in root.iter("script") for id in QUOTED_ID.findall(script.text or "")}
    # A sheet that is not at hand may put any colour behind the text.
    top = Look(ground=None) if None in sheets else Look()
    if None in sheets or root.find(".//script") is not None:  # Mobile sites scale `rem` by script.
        top = top._replace(root_size=None)

    opened: list[tuple[Element, Look, bool]] = [(root, top, False)]
    for node in _walk(root):
        element, look, is_preformatted = opened[-1]
        if node is None:
            if element.tag in HEADINGS:
                draft.end_heading(HEADINGS[element.tag])
            elif element.tag in BLOCKS:
                draft.end_line()
            opened.pop()
            _write(draft, element.tail, *opened[-1][1:])
            continue
        element, tag = node.etree_element, node.etree_element.tag
        if tag in HEADINGS:
            draft.begin_heading()
        elif tag in BLOCKS:
            draft.end_line()
        may_appear = tag in FRAME or element.get("id") in scripted
        look = look.within(cascade.style(node, _hints(element)), tag, tag in BLOCKS, may_appear)
        opened.append((element, look, is_preformatted or tag == "pre"))
        if tag not in UNSHOWN:
            _write(draft, element.text, *opened[-1][1:])
    draft.end_line()


def _walk(root: Element) -> Iterator[Node | None]:
    """Yield each element as it opens, and None as it closes."""
    levels = [iter([Node.from_html_root(root)])]
    while levels:
        if node := next(levels[-1], None):
            is_shown = node.etree_element.tag not in UNSHOWN
            levels.append(node.iter_children() if is_shown else iter(()))
        else:
            levels.pop()
        if levels:
            yield node


def _write(draft: Draft, text: str | None, look: Look, is_preformatted: bool) -> None:
    if text:
        text = text if is_preformatted else SPACES.sub(" ", text)
        draft.write(text.lstrip(" ") if draft.at_line_start else text, look.is_hidden)


def _hints(element: Element) -> Style:
    said = element.attrib
    hints = {HINTS[name]: said[name].strip().lower() for name in HINTS.keys() & said.keys()}
    if element.tag not in ("font", "body"):
        hints.pop("color", None)
    hints = {name: re.sub("^(?=[0-9a-f]{6}$)", "#", colour) for name, colour in hints.items()}
    if "background" in said:
        hints["background-image"] = "url()"
    if element.tag == "font" and "size" in said:
        hints["font-size"] = "medium"
    return hints


def _sheets(root: Element, open_sheet: SheetOpener) -> Iterator[str | None]:
    """Yield the style sheets in force, in their order, and None for each that is not at hand."""
    unused = {e for tag in ("noscript", "template") for box in root.iter(tag) for e in box}
    for element in root.iter():
        if element.tag == "style" and element.get("type", "").lower() in ("", "text/css"):
            sheet: str | None = element.text or ""
        elif element.tag == "link" and element.get("rel", "").lower().strip() == "stylesheet":
            sheet = open_sheet(element.get("href", ""))
        else:
            continue
        if element not in unused and is_for_screen(element.get("media", "")):
            folder = element.get("href", "").rpartition("/")[0] or "."
            for address, media in IMPORT.findall(sheet or ""):
                if is_for_screen(media):
                    yield open_sheet(f"{folder}/{address}")
            yield sheet
