"""A view shows a text: prose as it is, and a program in colour with numbered lines."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from html import escape
from itertools import groupby
from typing import Any, NamedTuple

from leitong.results.check import Passage
from leitong.text.document import Document, Style

LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
COLOURED = (Style.KEYWORD, Style.TYPE, Style.PREAMBLE, Style.STRING, Style.NUMBER, Style.COMMENT)
STYLE_RUN = re.compile("|".join(f"{style}+" for style in COLOURED))

CONTEXT, CONTEXT_LINES = 60, 3  # A page holds this much of a source on each side of a passage.
MAX_CACHED_PROGRAMS = 1024  # A program is a source of many pages, so its HTML is kept.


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
        """Return the lines that the characters from `start` to `end` touch."""
        return range(bisect_right(self._starts, start) - 1, bisect_left(self._starts, end))

    def line(self, number: int) -> str:
        start, end = self.lines[number][:2]
        if number not in self._html:
            self._html[number] = self._coloured(self._document.text[start:end], start)
        return self._html[number]

    def stretch(self, start: int, end: int) -> Iterator[str]:
        """Yield the HTML of a stretch, with a mark where each file and each line begins."""
        for number in self.between(start, end):
            line = self.lines[number]
            if line.start >= start:
                yield f"<b class=file>{escape(line.file)}</b>" if line.number == 1 else ""
                yield f"<i data-line={line.number}></i>"
            first, last = max(line.start, start), min(line.end, end)
            if (first, last) == line[:2]:
                yield self.line(number)
            else:
                yield self._coloured(self._document.text[first:last], first)

    def _coloured(self, text: str, start: int) -> str:
        html, done = [], 0
        for run in STYLE_RUN.finditer(self._document.styles[start : start + len(text)]):
            first, last = run.span()
            plain, styled = escape(text[done:first], False), escape(text[first:last], False)
            html.append(f"{plain}<i class={run[0][0]}>{styled}</i>")
            done = last
        return "".join(html) + escape(text[done:], False)


class ProseView:
    css_class, has_words = "text", True
    """Only words can be quoted, or be marked within an edited passage."""

    def __init__(self, documents: Mapping[str, Document]) -> None:
        self.documents = documents

    def html(self, id_: str, start: int, end: int) -> str:
        html = []
        for first, last in self.documents[id_].recognised_spans().values():
            if (first := max(first, start)) < (last := min(last, end)):
                typed, recognised = self._html(id_, start, first), self._html(id_, first, last)
                html.append(f"{typed}<span class=ocr>{recognised}</span>")
                start = last
        return "".join(html) + self._html(id_, start, end)

    def _html(self, id_: str, start: int, end: int) -> str:
        return escape(self.documents[id_].text[start:end], quote=False)

    def place(self, id_: str, start: int, end: int) -> str:
        return f"{start}–{end}"

    def passage_data(self, id_: str, passage: Passage) -> dict[str, Any]:
        """Return the source's text and context, without left-out text such as a cover's names."""
        start, end = passage.source_start, passage.source_end
        first = max(start - CONTEXT, 0)
        around = self.documents[passage.source].counted(first, end + CONTEXT)
        text = around[start - first : end - first]
        is_ours = text == self.documents[id_].text[passage.start : passage.end]
        return {"text": [around[: start - first], None if is_ours else text, around[end - first :]]}

    def source_data(self, id_: str, passages: Iterable[Passage]) -> dict[str, Any]:
        return {}


class CodeView(ProseView):
    css_class, has_words = "program", False

    def __init__(self, documents: Mapping[str, Document]) -> None:
        super().__init__(documents)
        self._code = lru_cache(MAX_CACHED_PROGRAMS)(lambda id_: SourceCode(documents[id_]))

    def html(self, id_: str, start: int, end: int) -> str:
        return "".join(self._code(id_).stretch(start, end))

    def place(self, id_: str, start: int, end: int) -> str:
        code = self._code(id_)
        lines = [code.lines[number] for number in code.between(start, end)]
        last = max(line.number for line in lines if line.file == lines[0].file)
        return f"{lines[0].file}:{lines[0].number}–{last}"

    def passage_data(self, id_: str, passage: Passage) -> dict[str, Any]:
        lines = self._code(passage.source).between(passage.source_start, passage.source_end)
        return {"lines": [lines.start, lines.stop]}

    def source_data(self, id_: str, passages: Iterable[Passage]) -> dict[str, Any]:
        """Return the source's runs of lines around its passages.

        A run gives its file, its first line's number in the program and in the file, and its HTML.
        """
        code, near, runs = self._code(id_), set[int](), []
        for passage in (passage for passage in passages if passage.source == id_):
            lines = code.between(passage.source_start, passage.source_end)
            near.update(range(lines.start - CONTEXT_LINES, lines.stop + CONTEXT_LINES))
        shown = enumerate(sorted(near.intersection(range(len(code.lines)))))
        for (_, file), run in groupby(shown, lambda at: (at[1] - at[0], code.lines[at[1]].file)):
            numbers = [line for _, line in run]
            first = code.lines[numbers[0]].number
            runs.append([file, numbers[0], first, list(map(code.line, numbers))])
        return {"runs": runs}


VIEWS = {"prose": ProseView, "code": CodeView}
