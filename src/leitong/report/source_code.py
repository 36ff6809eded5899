"""A program as coloured HTML with numbered lines."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from leitong.text.document import Document, Style

LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
COLOURED = (Style.KEYWORD, Style.TYPE, Style.PREAMBLE, Style.STRING, Style.NUMBER, Style.COMMENT)
STYLE_RUN = re.compile("|".join(f"{style}+" for style in COLOURED))


class SourceLine(NamedTuple):
    start: int
    end: int
    file: str
    number: int


class SourceCode:
    def __init__(self, document: Document) -> None:
        self._document, self._html = document, dict[int, str]()
        self.lines = [
            SourceLine(*line.span(), part.title, number)
            for part in document.parts
            for number, line in enumerate(LINE.finditer(document.text, part.start, part.end), 1)
        ]
        self._starts = [line.start for line in self.lines]

    def between(self, start: int, end: int) -> range:
        """The lines that these characters touch."""
        return range(bisect_right(self._starts, start) - 1, bisect_left(self._starts, end))

    def line(self, number: int) -> str:
        start, end = self.lines[number][:2]
        if number not in self._html:
            self._html[number] = self._coloured(self._document.text[start:end], start)
        return self._html[number]

    def stretch(self, start: int, end: int) -> Iterator[str]:
        """With a mark where each file and each line begins."""
        for number in self.between(start, end):
            line = self.lines[number]
            if line.start >= start:
                yield f"<b class=file>{escape(line.file)}</b>" if line.number == 1 else ""
                yield f"<i data-line={line.number}></i>"
            first, last = max(line.start, start), min(line.end, end)
            yield (
                self.line(number)
                if (first, last) == line[:2]
                else self._coloured(self._document.text[first:last], first)
            )

    def _coloured(self, text: str, start: int) -> str:
        html, done = [], 0
        for run in STYLE_RUN.finditer(self._document.styles[start : start + len(text)]):
            first, last = run.span()
            plain, styled = escape(text[done:first], False), escape(text[first:last], False)
            html.append(f"{plain}<i class={run[0][0]}>{styled}</i>")
            done = last
        return "".join(html) + escape(text[done:], False)
