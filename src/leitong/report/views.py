"""How a text is shown: prose as it is, and a program in colour with numbered lines."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from html import escape
from itertools import groupby
from typing import Any

from leitong.report.source_code import SourceCode
from leitong.results.check import Passage
from leitong.text.document import Document

CONTEXT, CONTEXT_LINES = 60, 3  # A page holds so much of a source on each side of a passage.
KEPT_PROGRAMS = 1024  # A program is a source of many pages, so its HTML is kept.


class ProseView:
    css_class, has_words = "text", True
    """Only words can be quoted, or be marked within an edited passage."""

    def __init__(self, documents: Mapping[str, Document]) -> None:
        self.documents = documents

    def html(self, id_: str, start: int, end: int) -> str:
        return escape(self.documents[id_].text[start:end], quote=False)

    def place(self, id_: str, start: int, end: int) -> str:
        return f"{start}–{end}"

    def passage_data(self, id_: str, passage: Passage) -> dict[str, Any]:
        """What is left out, such as a cover with its names, is no part of the context."""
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
        self._code = lru_cache(KEPT_PROGRAMS)(lambda id_: SourceCode(documents[id_]))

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
        """A run of lines has its file, its first line in the program and in the file, and HTML."""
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
