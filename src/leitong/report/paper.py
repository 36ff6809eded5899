"""What one document's page shows: its text in pieces, and no more of a source than is needed."""

import hashlib
from bisect import bisect_left
from html import escape
from itertools import groupby, pairwise
from typing import Any

from markupsafe import Markup

from leitong.report.source_code import SourceCodes
from leitong.report.wording import telling_sources
from leitong.results.check import CheckedDocument, CheckResult, Passage

CONTEXT, CONTEXT_LINES = 60, 3


class PaperView:
    def __init__(self, result: CheckResult, paper: CheckedDocument, codes: SourceCodes) -> None:
        self._read, self._paper, self._codes = result.read, paper, codes
        self.document, self.sources = result.read[paper.id], telling_sources(paper)
        self._ranks = {source.id: rank for rank, source in enumerate(self.sources)}
        self._own = {source.id for source in self.sources if source.own}
        self._passages = sorted(paper.passages, key=lambda p: (self._ranks[p.source], p.start))
        self._edges, pieces = paper.pieces.edges, paper.pieces
        # Each piece looks like the first passage over it, unless its look is fixed.
        self._leads: list[Passage | None] = [None] * len(pieces.counted)
        for passage in reversed(self._passages):
            first, last = self._pieces(passage.start, passage.end)
            self._leads[first:last] = [passage] * (last - first)
        self._fixed = list(
            map(self._fixed_look, self._leads, pieces.counted, pieces.unmarked, pieces.common)
        )
        for span in self.document.left_out:
            first, last = self._pieces(span.start, span.end)
            self._fixed[first:last] = ["left-out"] * (last - first)

    def text(self) -> Markup:
        html = []
        for piece, edges in enumerate(pairwise(self._edges)):
            look = self._look(piece)
            tag = "mark" if self._leads[piece] and look != "left-out" else "span"
            html.append(f'<{tag} data-piece={piece} class="{look}">{self._html(*edges)}</{tag}>')
        return Markup("".join(html))

    def data(self) -> dict[str, Any]:
        """For the page's script."""
        pieces, passages = self._paper.pieces, self._passages
        return {
            "key": key_of(self._paper),
            "counted": pieces.counted,
            "unmarked": pieces.unmarked,
            "distinctive": pieces.distinctive,
            "fixed": self._fixed,
            "parts": [self._pieces(part.start, part.end) for part in self._paper.parts],
            "sources": [
                {
                    "name": source.id,
                    "own": source.own,
                    "ratio": source.ratio,
                    "similarity": source.similarity,
                }
                | (self._source_lines(source.id) if self.document.is_code else {})
                for source in self.sources
            ],
            "passages": list(map(self._passage, passages)),
        }

    def _fixed_look(
        self, lead: Passage | None, counted: int, unmarked: int, is_common: bool
    ) -> str:
        if is_common:
            return "common"
        if lead and lead.source in self._own:
            return "own"
        return "quoted" if lead and counted and not unmarked else ""

    def _look(self, piece: int) -> str:
        return self._fixed[piece] or (lead.kind if (lead := self._leads[piece]) else "")

    def _pieces(self, start: int, end: int) -> tuple[int, int]:
        return bisect_left(self._edges, start), bisect_left(self._edges, end)

    def _html(self, start: int, end: int) -> str:
        if self.document.is_code:
            return "".join(self._codes.of(self._paper.id).stretch(start, end))
        return escape(self.document.text[start:end], quote=False)

    def _passage(self, passage: Passage) -> dict[str, Any]:
        described = {
            "source": self._ranks[passage.source],
            "pieces": self._pieces(passage.start, passage.end),
            "kind": passage.kind,
            "isQuoted": bool(passage.attribution),
            "similarity": passage.similarity,
            "pages": [passage.page, passage.source_page],
        }
        start, end = passage.source_start, passage.source_end
        if self.document.is_code:
            lines = self._codes.of(passage.source).between(start, end)
            return described | {"lines": [lines.start, lines.stop]}
        # What is left out, such as a cover with its names, is no part of the context.
        first = max(start - CONTEXT, 0)
        around = self._read[passage.source].counted(first, end + CONTEXT)
        before, text, after = (
            around[: start - first],
            around[start - first : end - first],
            around[end - first :],
        )
        is_ours = text == self.document.text[passage.start : passage.end]
        return described | {"text": [before, None if is_ours else text, after]}

    def _source_lines(self, id_: str) -> dict[str, Any]:
        """Runs of lines: each one's file, first line in the program and in the file, and HTML."""
        code, near = self._codes.of(id_), set[int]()
        for passage in (p for p in self._passages if p.source == id_):
            lines = code.between(passage.source_start, passage.source_end)
            near.update(range(lines.start - CONTEXT_LINES, lines.stop + CONTEXT_LINES))
        shown = sorted(near.intersection(range(len(code.lines))))
        runs = []
        for (_, file), run in groupby(
            enumerate(shown), lambda at: (at[1] - at[0], code.lines[at[1]].file)
        ):
            numbers = [line for _, line in run]
            runs.append(
                [
                    file,
                    numbers[0],
                    code.lines[numbers[0]].number,
                    list(map(code.line, numbers)),
                ]
            )
        return {"runs": runs}


def key_of(paper: CheckedDocument) -> str:
    """Under which a browser keeps dismissals. They outlast a rerun that finds the same."""
    found = [(p.source, p.start, p.end) for p in paper.passages]
    return hashlib.sha256(ascii((paper.id, paper.counted_characters, found)).encode()).hexdigest()[
        :20
    ]
