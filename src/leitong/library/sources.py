"""The stored documents that share passages with a batch: those that `check` then aligns with it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from leitong.library.candidates import find_candidates
from leitong.library.keys import STRETCH
from leitong.library.reader import LibraryReader
from leitong.passages.prose.aligner import Aligner
from leitong.passages.prose.weights import WEIGHTS
from leitong.runtime.arrays import covering, runs_of
from leitong.runtime.progress import ProgressCallback
from leitong.runtime.threads import watched_map
from leitong.text.document import Document, Span
from leitong.text.texts import Texts
from leitong.text.tokenizer import locate

AROUND = 2 * STRETCH  # Tokens on each side of a lead.
# Sources are aligned in full up to so many characters, or as many as the batch has. Past that,
# memory would grow with the library, so the rest are aligned around their leads only.
WHOLE_SOURCES = 20_000_000
# An excerpt is judged otherwise than its whole document, which is to have the last word.
LENIENT = WEIGHTS._replace(reworded_evidence=WEIGHTS.reworded_evidence._replace(base=1.0))

Excerpts = list[tuple[int, int]]


def sources_of(
    reader: LibraryReader, documents: Sequence[Document], on_progress: ProgressCallback
) -> dict[int, Document]:
    """By their numbers."""
    confirmed = watched_map(
        lambda one: _confirmed(reader, one.counted_text), documents, on_progress
    )
    excerpts = defaultdict[int, Excerpts](list)
    for found in confirmed:
        for number, spans in found.items():
            excerpts[number] += spans
    room, sources = max(WHOLE_SOURCES, sum(len(document.text) for document in documents)), {}
    for number in sorted(excerpts, key=lambda n: sum(start - end for start, end in excerpts[n])):
        if source := reader.catalogue.document(number):
            if (room := room - len(source.text)) < 0:
                rest = runs_of(~covering(len(source.text), *np.array(excerpts[number]).T))
                source = source.leaving_out(Span(*span, "far from any lead") for span in rest)
            sources[number] = source
    return sources


def _confirmed(reader: LibraryReader, text: str) -> dict[int, Excerpts]:
    """Most leads are chance. Aligning the text with the excerpts around them tells which."""
    texts, excerpts = [text], list[tuple[int, Excerpts]]()
    for number, tokens in find_candidates(reader.segments, text).items():
        if source := reader.catalogue.document(number):
            spans = _around(counted := source.counted_text, tokens)
            texts.append("\n\n".join(counted[start:end] for start, end in spans))
            excerpts.append((number, spans))
    matches = Aligner(texts, LENIENT).matches(0) if excerpts else []
    return dict(excerpts[source - 1] for source in sorted({match.source for match in matches}))


def _around(text: str, tokens: list[int]) -> Excerpts:
    places, middles = locate(Texts.of([text]))[1], np.array(tokens)
    runs = runs_of(covering(len(places.starts), middles - AROUND, middles + AROUND))
    return [(int(places.starts[first]), int(places.ends[last - 1])) for first, last in runs]
