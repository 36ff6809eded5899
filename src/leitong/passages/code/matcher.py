"""Match programs: a score chooses each one's sources, and greedy tiling finds the passages."""

from collections.abc import Iterator, Sequence

import numpy as np

from leitong.index.inverted import InvertedIndex
from leitong.methods.base import Method
from leitong.passages.code.features import Program, runs_of_symbols
from leitong.passages.code.lexemes import Lexemes
from leitong.passages.code.scores import Scorer, is_common_to_class
from leitong.passages.matcher import Match, Matcher, SourceOverlap
from leitong.passages.prose.anchors import LISTED_SOURCES
from leitong.results.check import MIN_ALIKE_SCORE
from leitong.runtime.arrays import I32, I64, U8, U64, Bool, bounds_of, covering, rows_of
from leitong.runtime.errors import SettingsError
from leitong.runtime.kernels import kernel
from leitong.runtime.progress import ProgressCallback
from leitong.runtime.settings import Settings
from leitong.runtime.threads import map_with_progress
from leitong.text.document import Document

SEED, COMMON_RUN = 8, 16  # These lengths are in symbols.
MAX_PLACES = 64  # A seed is tried in so many places. More slows repetitive code.
CLOSING = " \t;{}"

# So many closest sources are listed. Any more must be alike, as every two programs share something.
ALWAYS_LISTED = 3
UNALIKE_RUN = 24  # A passage needs this many symbols if its two programs are not alike.


class ProgramBatch:
    """This is the `Placement` for programs, as `Aligner` is for prose."""

    def __init__(self, texts: Sequence[str], programs: Sequence[Program]) -> None:
        self.texts, self._programs = texts, programs
        self.bounds: list[int] = bounds_of([len(p.symbols) for p in programs]).tolist()
        self._ids = np.concatenate([program.structure.ids for program in programs])

    def common(self, authors: I64) -> list[Bool]:
        """Mark, in each of the class's programs, the runs that most of the class has."""
        runs = [runs_of_symbols(p.symbols, COMMON_RUN) for p in self._programs[: len(authors)]]
        bounds = bounds_of(list(map(len, runs)))
        index = InvertedIndex.build(np.concatenate(runs), min_entries=2)
        is_common = np.zeros(bounds[-1], np.bool_)
        is_common_key = is_common_to_class(index, rows_of(bounds), authors)
        is_common[index.entries] = is_common_key.repeat(np.diff(index.bounds))
        starts = map(np.flatnonzero, np.split(is_common, bounds[1:-1]))
        return [
            covering(len(p.symbols), at, at + COMMON_RUN)
            for p, at in zip(self._programs, starts, strict=False)
        ]

    def matches(self, document: int, source: int, shortest: int) -> list[Match]:
        ours, theirs = self._programs[document].symbols, self._programs[source].symbols
        shortest = max(min(shortest, len(ours), len(theirs)), 1)
        seeds, their_seeds = (runs_of_symbols(side, min(SEED, shortest)) for side in (ours, theirs))
        places = np.argsort(their_seeds, kind="stable")
        lows, highs = (their_seeds[places].searchsorted(seeds, side) for side in ("left", "right"))
        matches = []
        for here, there, length in _tile(ours, theirs, places, lows, highs, shortest).tolist():
            here, there = here + self.bounds[document], there + self.bounds[source]
            end, source_end = here + length, there + length
            same = np.count_nonzero(self._ids[here:end] == self._ids[there:source_end])
            matches.append(Match(source, here, end, there, source_end, int(same)))
        return matches

    def sizes(self, document: int) -> U8:
        structure = self._programs[document].structure
        return (structure.ends - structure.starts).clip(max=255).astype(np.uint8)

    def starts(self, document: int) -> I32:
        return self._programs[document].structure.starts

    def is_verbatim(self, match: Match) -> bool:
        return match.density == 1

    def span(self, document: int, first: int, last: int) -> tuple[int, int]:
        structure, offset = self._programs[document].structure, self.bounds[document]
        text = self.texts[document]
        end = int(structure.ends[last - 1 - offset])
        rest = text[end : end + len(CLOSING)]
        closing = rest.removesuffix(rest.lstrip(CLOSING)).rstrip()
        return int(structure.starts[first - offset]), end + len(closing)


@kernel
def _tile(ours: U64, theirs: U64, places: I64, lows: I64, highs: I64, shortest: int) -> I64:
    """Take the longest run each time, left to right. A row is start, source start and length."""
    tiles, count, here = np.empty((len(ours) // shortest + 1, 3), np.int64), 0, 0
    while here < len(lows):
        best, best_length = 0, 0
        for there in places[lows[here] : min(highs[here], lows[here] + MAX_PLACES)]:
            length, limit = 0, min(len(ours) - here, len(theirs) - there)
            while length < limit and ours[here + length] == theirs[there + length]:
                length += 1
            if length > best_length:
                best, best_length = there, length
        if best_length >= shortest:
            tiles[count, 0], tiles[count, 1], tiles[count, 2] = here, best, best_length
            count += 1
        here += best_length if best_length >= shortest else 1
    return tiles[:count]


class CodeMatcher(Matcher):
    placement: ProgramBatch
    uses_seeds = False  # Any two programs share something, so no key could rule one out.
    ranks_short_documents = True
    han_weight = 20  # A few Chinese comments outweigh many keywords.

    def __init__(self, documents: Sequence[Document], checked: int, authors: list[str]) -> None:
        super().__init__(documents, checked, authors)
        programs = list(map(Program.of, documents))
        self._scorer = Scorer(programs, self.author_numbers[:checked])
        self.placement = ProgramBatch([document.text for document in documents], programs)

    @staticmethod
    def accepts(document: Document) -> bool:
        return document.is_code

    @staticmethod
    def tokens(document: Document) -> tuple[U64, I32, I32]:
        lexemes = Lexemes.of(document)
        return lexemes.ids, lexemes.starts, lexemes.ends

    @staticmethod
    def alike_pairs(
        documents: Sequence[Document], method: Method
    ) -> Iterator[tuple[int, int, float]]:
        if method.settings != Settings(threshold=method.settings.threshold):
            raise SettingsError("code takes a threshold, and no other setting")
        scorer = Scorer(list(map(Program.of, documents)), np.arange(len(documents)))
        for a in range(len(documents)):
            later = scorer.row(a)[a + 1 :]
            for b in np.flatnonzero(later >= method.threshold).tolist():
                yield a, a + 1 + b, float(later[b])

    def overlaps(self, on_progress: ProgressCallback) -> list[SourceOverlap]:
        common = self.placement.common(self.author_numbers[: self.checked])
        numbers = range(self.checked)
        return map_with_progress(
            lambda n: self._overlap(n, common[n]), numbers, on_progress, is_light=True
        )

    def _overlap(self, document: int, common: Bool) -> SourceOverlap:
        row = self._scorer.row(document)
        is_own = self.author_numbers == self.author_numbers[document]
        ranked = np.lexsort((-row, is_own))
        is_close = (row[ranked] >= MIN_ALIKE_SCORE) | (np.arange(len(ranked)) < ALWAYS_LISTED)
        sources = ranked[is_close & (ranked != document) & ((row[ranked] > 0) | common.any())]
        scores = {int(source): float(row[source]) for source in sources[:LISTED_SOURCES]}
        shortest = {s: SEED if at >= MIN_ALIKE_SCORE else UNALIKE_RUN for s, at in scores.items()}
        matches = (m for s in scores for m in self.placement.matches(document, s, shortest[s]))
        overlap = self.overlap_from(document, matches, common)
        # A source that was chosen by its score is listed even if it has no passage.
        ratios = [(source, overlap.ratios.get(source, 0.0)) for source in scores]
        return overlap._replace(
            ratios=dict(sorted(ratios, key=lambda item: -item[1])),
            distinctive={source: overlap.distinctive.get(source, []) for source in scores},
            source_count=len(sources),
            scores=scores,
        )
