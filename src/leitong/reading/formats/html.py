"""Read the text of an HTML page as a browser would show it."""

import re

from lxml import etree

from leitong.reading.decoding import read_text
from leitong.reading.formats.draft import Draft
from leitong.text.document import Document

UNSHOWN = {"head", "script", "style", "template", "noscript", "rt", "rp", "del"}
HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = {
    *("address", "article", "aside", "blockquote", "br", "caption", "dd", "div", "dt", "footer"),
    *("figcaption", "header", "hr", "li", "main", "nav", "p", "pre", "section", "td", "th", "tr"),
}
HIDDEN_STYLE = re.compile(
    r"(^|;)(display:none|visibility:hidden|opacity:0|font-size:(0[a-z%]*|[0-2](\.\d+)?p[xt]))(;|!|$)"
)
WHITE_STYLE = re.compile(r"(^|;)color:(white|#fff(fff)?|rgb\(255,255,255\))(;|!|$)")
BACKGROUND = re.compile(r"background[\w-]*+:(?!white|#fff|rgb\(255,255,255|transparent|none)")
SPACES = re.compile(r"[ \t\r\n]+")


def read(data: bytes) -> Document:
    return read_markup(read_text(data))


def read_markup(markup: str) -> Document:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, target=_Listener())
    parser.feed(markup.encode())
    document: Document = parser.close()
    return document


class _Listener:
    """Take the parser's events, so that no depth of unclosed tags can cut the text short."""

    def __init__(self) -> None:
        self._draft = Draft()
        self._open: list[set[str]] = [set()]  # Each open element has its set of states.
        self._author: str | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        style = "".join(attributes.get("style", "").lower().split())
        style += f";color:{attributes['color'].lower()}" if "color" in attributes else ""
        states = {
            "unshown": tag in UNSHOWN,
            "preformatted": tag == "pre",
            "hidden": "hidden" in attributes or HIDDEN_STYLE.search(style),
            "white": WHITE_STYLE.search(style),
            "on dark": BACKGROUND.search(style) or "bgcolor" in attributes,
        }
        inherited = self._open[-1] - ({"white"} if re.search("(^|;)color:", style) else set())
        self._open.append(inherited | {state for state, holds in states.items() if holds})
        if tag == "meta" and attributes.get("name") == "author":
            self._author = attributes.get("content")
        if tag in HEADINGS:
            self._draft.begin_heading()
        elif tag in BLOCKS:
            self._draft.end_line()

    def end(self, tag: str) -> None:
        self._open.pop()
        if tag in HEADINGS:
            self._draft.end_heading(HEADINGS[tag])
        elif tag in BLOCKS:
            self._draft.end_line()

    def data(self, text: str) -> None:
        states = self._open[-1]
        if "unshown" not in states:
            text = text if "preformatted" in states else SPACES.sub(" ", text)
            hidden = "hidden" in states or ("white" in states and "on dark" not in states)
            self._draft.write(text.lstrip(" ") if self._draft.at_line_start else text, hidden)

    def close(self) -> Document:
        return self._draft.finish({"author": self._author})
