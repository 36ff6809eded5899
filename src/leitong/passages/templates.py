"""Leave out the text of a template, wherever it stands and whatever was done to the rest."""

import numpy as np

from leitong.index.inverted import find
from leitong.passages.registry import matcher_for
from leitong.runtime.arrays import I32, I64, U64, covering, runs_of
from leitong.runtime.threads import thread_map
from leitong.text.document import Document, Span
from leitong.text.shingles import hash_runs, shingle
from leitong.text.tokenizer import Tokens

RUN = 8  # So many tokens in a row are the template's. Fewer are, if they are a whole line of both.


def without_template(documents: list[Document], templates: list[Document]) -> list[Document]:
    if not templates:
        return documents
    tokens_of = matcher_for(templates[0]).tokens
    known = np.unique(np.concatenate([_pieces(t.text, *tokens_of(t)[:2])[0] for t in templates]))

    def stripped(document: Document) -> Document:
        ids, token_starts, token_ends = tokens_of(document)
        keys, starts, ends = _pieces(document.text, ids, token_starts)
        found = find(known, keys) >= 0
        runs = runs_of(covering(len(ids), starts[found], ends[found]))
        return document.leaving_out(
            Span(int(token_starts[first]), int(token_ends[last - 1]), "template")
            for first, last in runs
        )

    return thread_map(stripped, documents)


def _pieces(text: str, ids: U64, starts: I32) -> tuple[U64, I64, I64]:
    """Return the key, first token and end of every line and every run of `RUN` tokens."""
    count, tokens = len(ids), Tokens(ids, np.array([0, len(ids)]))
    breaks = np.cumsum([0, *map(len, text.splitlines(keepends=True))])
    lines, runs = np.unique(starts.searchsorted(breaks)), np.arange(max(count - RUN + 1, 0))
    keys = [hash_runs(tokens.ids, lines[:-1], lines[1:]), shingle(tokens, RUN).ids[: len(runs)]]
    return np.concatenate(keys), np.r_[lines[:-1], runs], np.r_[lines[1:], runs + RUN]
