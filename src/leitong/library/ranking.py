"""Find the stored documents that may rank highest for a query, from its words' postings alone."""

from dataclasses import replace

import numpy as np

from leitong.library.keys import COUNTS, LEVEL_BITS, PAYLOAD, WORDS
from leitong.library.reader import LibraryReader
from leitong.library.segment import KEYS_AT_A_TIME, Segment
from leitong.methods.bags import Bags, Idf
from leitong.methods.scores import Intersection
from leitong.runtime.arrays import F64, I64, U64
from leitong.runtime.kernels import kernel
from leitong.runtime.settings import Settings
from leitong.text.document import Document

# A stored count is rounded and a norm is by an earlier IDF, so documents this close to the last
# of the best are scored exactly too, up to so many.
CLOSE, MAX_CLOSE = 0.94, 20


def is_indexed(settings: Settings) -> bool:
    chosen = (settings.unit, settings.shingle_size, settings.stopwords, settings.user_dict)
    indexed = (WORDS.unit, WORDS.shingle_size, (), ())
    return chosen == indexed and settings.method in ("minhash", "cosine")


def top_candidates(
    reader: LibraryReader, query: Bags, idf: Idf, settings: Settings, top: int
) -> list[int]:
    """Return the numbers of the `top` best documents and a few more."""
    order = np.argsort(query.terms)
    terms = query.terms[order]
    weights = np.asarray(query.weights[order] * np.square(idf.of(terms)), np.float64)
    scores = np.concatenate([_scores(one, terms, weights, settings) for one in reader.segments])
    numbers = np.concatenate([segment.roster["number"] for segment in reader.segments])
    rank = min(top, len(scores))
    close = np.flatnonzero((scores > 0) & (scores >= CLOSE * np.partition(scores, -rank)[-rank]))
    best = close[np.lexsort((numbers[close], -scores[close]))[: top + MAX_CLOSE]]
    return list(numbers[best].tolist())


def whole(document: Document) -> Document:
    """Return the document with nothing left out, since a search looks at all of the text."""
    return replace(document, left_out=())


def _scores(segment: Segment, terms: U64, weights: F64, settings: Settings) -> F64:
    roster, is_cosine = segment.roster, settings.method == "cosine"
    totals, counts = np.zeros(len(roster)), COUNTS if is_cosine else np.ones_like(COUNTS)
    weights = weights if is_cosine else np.ones_like(weights)
    for first in range(0, len(terms), KEYS_AT_A_TIME):
        some = slice(first, first + KEYS_AT_A_TIME)
        starts, sizes = segment.terms.places(terms[some])
        _add_up(segment.terms.values, starts, sizes, weights[some], counts, totals)
    if is_cosine:
        return np.asarray(totals / roster["norm"].clip(1))
    common = Intersection(totals, np.array(len(terms)), roster["terms"])
    return common.containment if settings.containment else common.jaccard


@kernel
def _add_up(values: U64, starts: I64, sizes: I64, weights: F64, counts: F64, totals: F64) -> None:
    last, levels = np.uint64(len(totals) - 1), np.uint64(len(counts) - 1)
    for term, start in enumerate(starts):
        for value in values[start : start + sizes[term]]:
            place = min((value & PAYLOAD) >> np.uint64(LEVEL_BITS), last)  # A file may be damaged.
            totals[place] += weights[term] * counts[value & levels]
