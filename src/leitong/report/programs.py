"""Programs as numbered lines of coloured HTML."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from html import escape
from typing import NamedTuple

from leitong.document import Document

LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
STYLE_RUN = re.compile(r"(.)\1*")
KEPT_LISTINGS = 1024


class Line(NamedTuple):
    start: int
    end: int
    file: str
    number: int


class Listing:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.lines = [
            Line(*line.span(), part.title, number)
            for part in document.parts
            for number, line in enumerate(LINE.finditer(document.text, part.start, part.end), 1)
        ]
        self._starts = [line.start for line in self.lines]
        self.html = lru_cache(None)(self.coloured)

    def between(self, start: int, end: int) -> range:
        """The lines that these characters touch."""
        return range(bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1))

    def coloured(self, line: int, altered: Callable[[str], str] = str) -> str:
        start, end = self.lines[line][:2]
        text = altered(self._document.text[start:end].rstrip())
        return "".join(_spans(text, self._document.styles[start : start + len(text)]))


def _spans(text: str, styles: str) -> Iterator[str]:
    for run in STYLE_RUN.finditer(styles):
        piece = escape(text[run.start() : run.end()], quote=False)
        yield piece if run[1] == " " else f"<i class={run[1]}>{piece}</i>"


class Listings:
    """A program is a source of many pages."""

    def __init__(self, documents: Mapping[str, Document]) -> None:
        self.of = lru_cache(KEPT_LISTINGS)(lambda id_: Listing(documents[id_]))
