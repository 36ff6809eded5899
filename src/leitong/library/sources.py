"""The stored documents that share passages with a batch: those that `check` then aligns with it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from leitong.alignment.aligner import Aligner
from leitong.alignment.weights import WEIGHTS
from leitong.arrays import covering, runs_of
from leitong.document import Document, Span
from leitong.library.keys import STRETCH
from leitong.library.leads import find_leads
from leitong.library.shelf import Shelf
from leitong.progress import Report
from leitong.texts import Texts
from leitong.threads import watched_map
from leitong.tokens.stream import locate

AROUND = 2 * STRETCH  # Tokens on each side of a lead.
# Sources are aligned in full up to so many characters, or as many as the batch has. Past that,
# memory would grow with the library, so the rest are aligned around their leads only.
WHOLE_SOURCES = 20_000_000
# An excerpt is judged otherwise than its whole document, which is to have the last word.
LENIENT = WEIGHTS._replace(reworded_evidence=WEIGHTS.reworded_evidence._replace(base=1.0))

Excerpts = list[tuple[int, int]]


def sources_of(shelf: Shelf, documents: Sequence[Document], report: Report) -> dict[int, Document]:
    """By their numbers."""
    confirmed = watched_map(lambda one: _confirmed(shelf, one.counted_text), documents, report)
    excerpts = defaultdict[int, Excerpts](list)
    for found in confirmed:
        for number, spans in found.items():
            excerpts[number] += spans
    room, sources = max(WHOLE_SOURCES, sum(len(document.text) for document in documents)), {}
    for number in sorted(excerpts, key=lambda n: sum(start - end for start, end in excerpts[n])):
        if source := shelf.catalogue.document(number):
            if (room := room - len(source.text)) < 0:
                rest = runs_of(~covering(len(source.text), *np.array(excerpts[number]).T))
                source = source.leaving_out(Span(*span, "far from any lead") for span in rest)
            sources[number] = source
    return sources


def _confirmed(shelf: Shelf, text: str) -> dict[int, Excerpts]:
    """Most leads are chance. Aligning the text with the excerpts around them tells which."""
    texts, excerpts = [text], list[tuple[int, Excerpts]]()
    for number, tokens in find_leads(shelf.segments, text).items():
        if source := shelf.catalogue.document(number):
            spans = _around(counted := source.counted_text, tokens)
            texts.append("\n\n".join(counted[start:end] for start, end in spans))
            excerpts.append((number, spans))
    matches = Aligner(texts, LENIENT).matches(0) if excerpts else []
    return dict(excerpts[source - 1] for source in sorted({match.source for match in matches}))


def _around(text: str, tokens: list[int]) -> Excerpts:
    places, middles = locate(Texts.of([text]))[1], np.array(tokens)
    runs = runs_of(covering(len(places.starts), middles - AROUND, middles + AROUND))
    return [(int(places.starts[first]), int(places.ends[last - 1])) for first, last in runs]
