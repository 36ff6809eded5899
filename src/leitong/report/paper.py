"""A document's page shows its text in pieces, and no more of a source than is needed."""

import hashlib
from bisect import bisect_left
from itertools import pairwise
from typing import Any

from markupsafe import Markup

from leitong.report.views import ProseView
from leitong.report.wording import ranked_sources
from leitong.results.check import CheckedDocument, CheckResult, Passage


class PaperView:
    def __init__(self, result: CheckResult, paper: CheckedDocument, text_view: ProseView) -> None:
        self._read, self._paper, self._text_view = result.read, paper, text_view
        self.document, self.sources = result.read[paper.id], ranked_sources(paper)
        self._ranks = {source.id: rank for rank, source in enumerate(self.sources)}
        self._own = {source.id for source in self.sources if source.own}
        self._passages = sorted(paper.passages, key=lambda p: (self._ranks[p.source], p.start))
        self._edges, pieces = paper.pieces.edges, paper.pieces
        # Each piece looks like the first passage over it, unless its look is fixed.
        self._top_passages: list[Passage | None] = [None] * len(pieces.counted)
        for passage in reversed(self._passages):
            first, last = self._pieces(passage.start, passage.end)
            self._top_passages[first:last] = [passage] * (last - first)
        columns = self._top_passages, pieces.counted, pieces.unmarked, pieces.common
        self._fixed = list(map(self._fixed_look, *columns))
        for span in self.document.left_out:
            first, last = self._pieces(span.start, span.end)
            self._fixed[first:last] = ["left-out"] * (last - first)

    def text(self) -> Markup:
        html = []
        for piece, edges in enumerate(pairwise(self._edges)):
            look = self._look(piece)
            tag = "mark" if self._top_passages[piece] and look != "left-out" else "span"
            html.append(f'<{tag} data-piece={piece} class="{look}">{self._html(*edges)}</{tag}>')
        return Markup("".join(html))

    def data(self) -> dict[str, Any]:
        """Return the data that the page's script needs."""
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
                | self._text_view.source_data(source.id, passages)
                for source in self.sources
            ],
            "passages": list(map(self._passage, passages)),
        }

    def _fixed_look(self, top: Passage | None, counted: int, unmarked: int, is_common: bool) -> str:
        if is_common:
            return "common"
        if top and top.source in self._own:
            return "own"
        return "quoted" if top and counted and not unmarked else ""

    def _look(self, piece: int) -> str:
        return self._fixed[piece] or (top.kind if (top := self._top_passages[piece]) else "")

    def _pieces(self, start: int, end: int) -> tuple[int, int]:
        return bisect_left(self._edges, start), bisect_left(self._edges, end)

    def _html(self, start: int, end: int) -> str:
        return self._text_view.html(self._paper.id, start, end)

    def _passage(self, passage: Passage) -> dict[str, Any]:
        described = {
            "source": self._ranks[passage.source],
            "pieces": self._pieces(passage.start, passage.end),
            "kind": passage.kind,
            "isQuoted": bool(passage.attribution),
            "similarity": passage.similarity,
            "pages": [passage.page, passage.source_page],
        }
        return described | self._text_view.passage_data(self._paper.id, passage)


def key_of(paper: CheckedDocument) -> str:
    """Return the browser's key for dismissals, which outlast a rerun that finds the same."""
    found = [(p.source, p.start, p.end) for p in paper.passages]
    identity = ascii((paper.id, paper.counted_characters, found))
    return hashlib.sha256(identity.encode()).hexdigest()[:20]
