"""Leaving out the text of a template, wherever it stands and whatever was done to the rest."""

import numpy as np

from leitong.arrays import I64, U64, covering, runs_of
from leitong.document import Document, Span
from leitong.index.sorted_keys import find
from leitong.texts import Texts
from leitong.threads import thread_map
from leitong.tokens.shingles import hash_runs, shingle
from leitong.tokens.stream import Places, Tokens, locate

RUN = 8  # So many tokens in a row are the template's. Fewer are, if they are a whole line of both.


def without_template(documents: list[Document], templates: list[Document]) -> list[Document]:
    if not templates:
        return documents
    known = np.unique(
        np.concatenate([_pieces(t.text, *locate(Texts.of([t.text])))[0] for t in templates])
    )

    def stripped(document: Document) -> Document:
        text = document.counted_text
        tokens, places = locate(Texts.of([text]))
        keys, starts, ends = _pieces(text, tokens, places)
        found = find(known, keys) >= 0
        runs = runs_of(covering(len(tokens.ids), starts[found], ends[found]))
        return document.leaving_out(
            Span(int(places.starts[first]), int(places.ends[last - 1]), "template")
            for first, last in runs
        )

    return thread_map(stripped, documents)


def _pieces(text: str, tokens: Tokens, places: Places) -> tuple[U64, I64, I64]:
    """The key, first token and end of every run and every line."""
    count = len(tokens.ids)
    breaks = np.cumsum([0, *map(len, text.splitlines(keepends=True))])
    lines, runs = np.unique(places.starts.searchsorted(breaks)), np.arange(max(count - RUN + 1, 0))
    keys = [hash_runs(tokens.ids, lines[:-1], lines[1:]), shingle(tokens, RUN).ids[: len(runs)]]
    return np.concatenate(keys), np.r_[lines[:-1], runs], np.r_[lines[1:], runs + RUN]
