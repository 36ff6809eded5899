"""What one document's page shows: its text in pieces, and no more of a source than is needed."""

import hashlib
import re
from bisect import bisect_left
from html import escape
from itertools import groupby, pairwise
from typing import Any

from markupsafe import Markup

from leitong.document import Style
from leitong.report.anonymity import Disguise
from leitong.report.programs import Listings
from leitong.report.wording import telling_sources
from leitong.results import CheckedDocument, CheckResult, Passage

CONTEXT, CONTEXT_LINES = 60, 3


class PaperView:
    def __init__(
        self, result: CheckResult, paper: CheckedDocument, listings: Listings, disguise: Disguise
    ) -> None:
        self._read, self._paper, self._listings = result.read, paper, listings
        self.document, self.disguise, self.sources = (
            result.read[paper.id],
            disguise,
            telling_sources(paper),
        )
        self._ranks = {source.id: rank for rank, source in enumerate(self.sources)}
        self._passages = sorted(paper.passages, key=lambda p: (self._ranks[p.source], p.start))
        self._edges = paper.pieces.edges
        # Each piece looks like the first passage over it, unless it is quoted, common or left out.
        self._looks = [""] * len(paper.pieces.counted)
        for passage in reversed(self._passages):
            first, last = self._pieces(passage.start, passage.end)
            self._looks[first:last] = [passage.kind] * (last - first)
        pieces = paper.pieces
        self._fixed = [
            "common" if is_common else "quoted" if look and counted and not unmarked else ""
            for look, counted, unmarked, is_common in zip(
                self._looks, pieces.counted, pieces.unmarked, pieces.common, strict=True
            )
        ]
        for span in self.document.left_out:
            first, last = self._pieces(span.start, span.end)
            self._fixed[first:last] = ["left-out"] * (last - first)

    def text(self) -> Markup:
        html = []
        for piece, edges in enumerate(pairwise(self._edges)):
            look = self._fixed[piece] or self._looks[piece]
            tag = "mark" if self._looks[piece] and look != "left-out" else "span"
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
                    "name": self.disguise.label(source.id),
                    "own": source.own,
                    "ratio": source.ratio,
                    "similarity": source.similarity,
                }
                | (self._source_lines(source.id) if self.document.is_code else {})
                for source in self.sources
            ],
            "passages": list(map(self._passage, passages)),
        }

    def _pieces(self, start: int, end: int) -> tuple[int, int]:
        return bisect_left(self._edges, start), bisect_left(self._edges, end)

    def _html(self, start: int, end: int) -> str:
        if self.document.is_code:
            return "".join(self._listings.of(self._paper.id).stretch(start, end))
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
            lines = self._listings.of(passage.source).between(start, end)
            return described | {"lines": [lines.start, lines.stop]}
        # What is left out, such as a cover with its names, is no part of the context.
        first = max(start - CONTEXT, 0)
        around = self.disguise.text(self._read[passage.source].counted(first, end + CONTEXT))
        before, text, after = (
            around[: start - first],
            around[start - first : end - first],
            around[end - first :],
        )
        is_ours = text == self.document.text[passage.start : passage.end]
        return described | {"text": [before, None if is_ours else text, after]}

    def _source_lines(self, id_: str) -> dict[str, Any]:
        """Runs of lines: each one's file, first line in the program and in the file, and HTML."""
        listing, near = self._listings.of(id_), set[int]()
        for passage in (p for p in self._passages if p.source == id_):
            lines = listing.between(passage.source_start, passage.source_end)
            near.update(range(lines.start - CONTEXT_LINES, lines.stop + CONTEXT_LINES))
        shown = sorted(near.intersection(range(len(listing.lines))))
        runs, files = [], dict[str, int]()
        for (_, file), run in groupby(
            enumerate(shown), lambda at: (at[1] - at[0], listing.lines[at[1]].file)
        ):
            numbers = [line for _, line in run]
            html = [
                listing.line(n, self._masked if id_ in self.disguise.labels else None)
                for n in numbers
            ]
            name = self.disguise.file(id_, file, files.setdefault(file, len(files) + 1))
            runs.append([name, numbers[0], listing.lines[numbers[0]].number, html])
        return {"runs": runs}

    def _masked(self, line: str, styles: str) -> str:
        """A comment is where an author signs, so it is shown only if this program has it too."""
        start, end = styles.find(Style.COMMENT), styles.rfind(Style.COMMENT) + 1
        if start >= 0 and line[start:end].strip() not in self.document.text:
            line = line[:start] + re.sub(r"\w", "·", line[start:end]) + line[end:]
        return self.disguise.text(line)


def key_of(paper: CheckedDocument) -> str:
    """Under which a browser keeps dismissals. They outlast a rerun that finds the same."""
    found = [(p.source, p.start, p.end) for p in paper.passages]
    return hashlib.sha256(ascii((paper.id, paper.counted_characters, found)).encode()).hexdigest()[
        :20
    ]
