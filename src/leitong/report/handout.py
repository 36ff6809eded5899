"""A student's handout is built from their own text and from numbers, so it names nobody else.

A source's text, path and author never reach the page: the source only decides what is marked.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from leitong.index.inverted import find
from leitong.reading.ids import printable
from leitong.reading.submissions.names import clues_in
from leitong.report.paper import PaperView
from leitong.report.views import ProseView
from leitong.report.wording import title
from leitong.results.check import CheckedDocument, CheckResult, Passage, Submission
from leitong.runtime.arrays import covering, runs_of
from leitong.runtime.messages import Language, Message
from leitong.text.shingles import shingle
from leitong.text.texts import Texts
from leitong.text.tokenizer import locate

MIN_VERBATIM_RUN = 3  # This many shared tokens in a row are marked as verbatim.
OPENING_CHARACTERS = 40  # A passage is named by this many of its first characters.


class Row(NamedTuple):
    source: int
    """Sources are numbered from 1."""
    passage: Passage
    opening: str


class HandoutView(PaperView):
    def __init__(self, result: CheckResult, paper: CheckedDocument, text_view: ProseView) -> None:
        super().__init__(result, paper, text_view)
        self.paper, self.warnings = paper, list(map(_without_stored_id, paper.warnings))
        self._same = np.zeros(len(self.document.text), np.bool_)
        for passage in self._shown_passages() if text_view.has_words else ():
            if passage.kind == "edited":
                self._mark_same_words(passage)

    def rows(self) -> list[Row]:
        """Return a row for each passage that the text shows, in the order of the text."""
        text = self.document.text
        return [
            Row(
                self._ranks[p.source] + 1,
                p,
                " ".join(text[p.start : p.end][:OPENING_CHARACTERS].split()),
            )
            for p in self._shown_passages()
        ]

    def text(self) -> Markup:
        html, numbered = [], set[Passage]()
        for piece, edges in enumerate(pairwise(self._edges)):
            look, top, badge = self._look(piece), self._top_passages[piece], ""
            if top and look not in ("left-out", "own") and top not in numbered:
                numbered.add(top)
                badge = f" data-badge={self._ranks[top.source] + 1}"
            shown = self._with_same_words(*edges) if look == "edited" else self._html(*edges)
            html.append(f'<span class="{look}"{badge}>{shown}</span>')
        return Markup("".join(html))

    def _shown_passages(self) -> list[Passage]:
        return [p for p in dict.fromkeys(self._top_passages) if p and p.source not in self._own]

    def _mark_same_words(self, passage: Passage) -> None:
        ours = self.document.counted(passage.start, passage.end)
        theirs = self._read[passage.source].counted(passage.source_start, passage.source_end)
        tokens, places = locate(Texts.of([ours, theirs]))
        runs, (_, middle, _) = shingle(tokens, MIN_VERBATIM_RUN)
        starts = np.flatnonzero(find(np.sort(runs[middle:]), runs[:middle]) >= 0)
        for first, last in runs_of(
            covering(int(tokens.bounds[1]), starts, starts + MIN_VERBATIM_RUN)
        ):
            self._same[passage.start :][places.starts[first] : places.ends[last - 1]] = True

    def _with_same_words(self, start: int, end: int) -> str:
        inner = (edge for run in runs_of(self._same[start:end], start) for edge in run)
        pieces = [self._html(a, b) for a, b in pairwise([start, *inner, end])]
        pieces[1::2] = [f"<span class=verbatim>{piece}</span>" for piece in pieces[1::2]]
        return "".join(pieces)


def file_names(result: CheckResult, submission: Submission, say: Language) -> dict[str, str]:
    """Map each of a student's ids to a name that is safe to show.

    A file name with a word that the student has nowhere else may be a classmate's, so it is
    replaced by a number.
    """
    documents = [result.read[id_] for id_ in submission.documents]
    own, names = " ".join([title(submission), *(d.text for d in documents)]).lower(), {}
    for number, document in enumerate(documents, 1):
        clues = clues_in(name := printable(document.origin.parts[-1]))
        is_own = all(word.lower() in own for word in clues.numbers | clues.people | clues.words)
        names[document.id] = name if is_own else say("paper.numbered", number=number)
    return names


def _without_stored_id(warning: Message) -> Message:
    if warning.id != "warning.stored_copy":
        return warning
    return Message("warning.stored_copy_unnamed", date=warning.arguments["date"])
