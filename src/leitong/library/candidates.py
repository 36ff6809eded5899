"""Find the stored documents that share passages with a text, by seed and extend.

Seeds in the inverted index propose candidates, and alignment confirms them.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from leitong.library.keys import PAYLOAD, STRETCH, sampled_seeds
from leitong.library.reader import LibraryReader
from leitong.library.segment import KEYS_AT_A_TIME, Segment
from leitong.passages.prose.aligner import Aligner
from leitong.passages.prose.weights import WEIGHTS
from leitong.runtime.arrays import F32, I32, I64, U8, U64, Array, covering, runs_of
from leitong.runtime.kernels import kernel, step
from leitong.runtime.progress import ProgressCallback
from leitong.runtime.threads import map_with_progress
from leitong.text.document import Document, Span
from leitong.text.texts import Texts
from leitong.text.tokenizer import locate

EXCERPT_MARGIN = 2 * STRETCH  # An excerpt has so many tokens on each side of a hit.
# Sources are aligned in full up to so many characters, or as many as the batch has. Past that,
# memory would grow with the library, so the rest are aligned around their hits only.
MAX_WHOLE_CHARACTERS = 20_000_000
# An excerpt is judged otherwise than its whole document, which is to have the last word.
LENIENT = WEIGHTS._replace(reworded_evidence=WEIGHTS.reworded_evidence._replace(base=1.0))

Excerpts = list[tuple[int, int]]

# A seed is followed to all its postings, or if they are too many, to the earliest few: so text
# that thousands have is still found. More is slower, and finds fainter passages.
MAX_POSTINGS, EARLIEST_POSTINGS = 8000, 24
CHANCE_BITS = 4.0  # This comes off a seed's rarity, since any of many might match by chance.
DRIFT = 0.04  # A score loses so many bits for each token between two seeds.
DEPTH = 12  # Each stretch of the text keeps so many documents.
MIN_CANDIDATES, TOKENS_PER_CANDIDATE = 30, 30  # These too trade faint passages against time.
# A cell covers two stretches in a row. It holds their running score, and where in the text their
# last seed ended.
CELL = np.dtype([("score", np.float32), ("end", np.int32)])


def sources_of(
    reader: LibraryReader, documents: Sequence[Document], on_progress: ProgressCallback
) -> dict[int, Document]:
    """Return the stored sources of the documents, by number."""
    confirmed = map_with_progress(
        lambda one: _confirmed(reader, one.counted_text), documents, on_progress
    )
    excerpts = defaultdict[int, Excerpts](list)
    for found in confirmed:
        for number, spans in found.items():
            excerpts[number] += spans
    room, sources = max(MAX_WHOLE_CHARACTERS, sum(len(document.text) for document in documents)), {}
    for number in sorted(excerpts, key=lambda n: sum(start - end for start, end in excerpts[n])):
        if source := reader.catalogue.document(number):
            if (room := room - len(source.text)) < 0:
                rest = runs_of(~covering(len(source.text), *np.array(excerpts[number]).T))
                source = source.leaving_out(Span(*span, "far from any candidate") for span in rest)
            sources[number] = source
    return sources


def _confirmed(reader: LibraryReader, text: str) -> dict[int, Excerpts]:
    """Align the text with excerpts of its candidates, since most candidates are chance."""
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
    runs = runs_of(covering(len(places.starts), middles - EXCERPT_MARGIN, middles + EXCERPT_MARGIN))
    return [(int(places.starts[first]), int(places.ends[last - 1])) for first, last in runs]


class Best(NamedTuple):
    """Each stretch of the text keeps its best cells, of different documents, best first."""

    scores: F32
    cells: I64
    owners: I64


def find_candidates(segments: list[Segment], text: str) -> dict[int, list[int]]:
    """Map each candidate's number to the rough token positions of its hits."""
    (keys, positions, lengths), (_, tokens) = sampled_seeds(Texts.of([text]))
    keys, seeds, uses = np.unique(keys & ~PAYLOAD, return_inverse=True, return_counts=True)
    places = [segment.seeds.places(keys) for segment in segments]
    frequencies = np.maximum(sum(counts for _, counts in places), 1)
    stretches = sum(int(segment.stretch_bounds[-1]) for segment in segments)
    hits = frequencies * uses
    bits = (np.log2(stretches / hits) - CHANCE_BITS).clip(1).astype(np.float32)[seeds]
    limit = np.where(hits > MAX_POSTINGS, EARLIEST_POSTINGS, MAX_POSTINGS)

    found = []
    for segment, (starts, counts) in zip(segments, places, strict=True):
        shape, bounds = (tokens // STRETCH + 1, DEPTH), segment.stretch_bounds
        best = Best(np.zeros(shape, np.float32), np.zeros(shape, np.int64), np.full(shape, -1))
        columns = (positions, lengths, bits, starts[seeds], np.minimum(counts, limit)[seeds])
        cells = np.zeros(bounds[-1] + 1, CELL)
        for first in range(0, len(seeds), KEYS_AT_A_TIME):
            some: list[Array] = [column[first : first + KEYS_AT_A_TIME] for column in columns]
            _follow(segment.seeds.values, cells, bounds, best, *some)
            segment.seeds.release()
        numbers = segment.roster["number"][best.owners]
        found.append((best.scores, numbers, (best.cells - bounds[best.owners]) * STRETCH))

    scores, numbers, theres = map(np.hstack, zip(*found, strict=True))
    scores[scores < np.sort(scores)[:, -DEPTH, None]] = 0
    candidates, max_count = dict[int, list[int]](), MIN_CANDIDATES + tokens // TOKENS_PER_CANDIDATE
    ranked = np.argsort(-scores.ravel(), kind="stable")[: np.count_nonzero(scores)]
    numbers, theres = numbers.take(ranked), theres.take(ranked)
    for number, there in zip(numbers.tolist(), theres.tolist(), strict=True):
        if number not in candidates and len(candidates) >= max_count:
            break
        candidates.setdefault(number, []).append(there)
    return candidates


@kernel
def _follow(
    values: U64,
    cells: Array,
    bounds: I64,
    best: Best,
    positions: I32,
    lengths: U8,
    bits: F32,
    starts: I64,
    counts: I64,
) -> None:
    """Score the hits of some more of the text's seeds, in the order of the text."""
    last = np.uint64(len(cells) - 2)  # A file may be damaged.
    for seed, here in enumerate(positions):
        end, row = here + lengths[seed], here // STRETCH
        per_token, bar = bits[seed] / np.float32(lengths[seed]), best.scores[row, -1]
        for value in values[starts[seed] : starts[seed] + counts[seed]]:
            stretch = min(value & PAYLOAD, last)
            # A hit counts in two cells, so that no passage falls between them.
            for number in (stretch, stretch + np.uint64(1)):
                cell = cells[number]
                gap = np.float32(max(here - cell["end"], 0))
                kept = max(cell["score"] - np.float32(DRIFT) * gap, np.float32(0))
                # Overlapping seeds count for what they add.
                score = kept + per_token * np.float32(max(end - max(here, cell["end"]), 0))
                cell["score"], cell["end"] = score, max(end, cell["end"])
                if score > bar:
                    bar = _rank(best, row, bounds, np.int64(number), score)


@step
def _rank(best: Best, row: int, bounds: I64, cell: np.int64, score: float) -> float:
    """Rank a cell among the row's best, and return the score that the next must beat."""
    owner, high = 0, len(bounds) - 1
    while high - owner > 1:
        middle = (owner + high) // 2
        owner, high = (middle, high) if bounds[middle] <= cell else (owner, middle)
    scores, cells, owners = best.scores[row], best.cells[row], best.owners[row]
    at = 0
    while at < len(scores) - 1 and owners[at] != owner:
        at += 1
    if score > scores[at]:
        while at and scores[at - 1] < score:
            scores[at], cells[at], owners[at] = scores[at - 1], cells[at - 1], owners[at - 1]
            at -= 1
        scores[at], cells[at], owners[at] = score, cell, owner
    return scores[-1]  # type: ignore[no-any-return]
