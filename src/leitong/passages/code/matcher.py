"""The matcher for programs: a score chooses each one's sources, and tiling finds the passages."""

from collections.abc import Iterator, Sequence

import numpy as np

from leitong.methods.base import Method
from leitong.passages.code.features import Program
from leitong.passages.code.lexemes import Lexemes
from leitong.passages.code.scores import Scorer
from leitong.passages.code.tiling import SEED, ProgramBatch
from leitong.passages.matcher import Matcher, SourceOverlap
from leitong.passages.prose.anchors import LISTED_SOURCES
from leitong.results.check import ALIKE_PROGRAMS
from leitong.runtime.arrays import I32, U64, Bool, runs_of
from leitong.runtime.errors import SettingsError
from leitong.runtime.progress import ProgressCallback
from leitong.runtime.settings import Settings
from leitong.runtime.threads import watched_map
from leitong.text.document import Document

ALWAYS_LISTED = 3  # The closest. Any more must be alike, since every two programs share something.
UNALIKE_RUN = 24  # Symbols in a passage of two programs that are not alike.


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
        return watched_map(
            lambda n: self._overlap(n, common[n]), numbers, on_progress, is_light=True
        )

    def _overlap(self, document: int, common: Bool) -> SourceOverlap:
        batch, row = self.placement, self._scorer.row(document)
        is_own = self.author_numbers == self.author_numbers[document]
        ranked = np.lexsort((-row, is_own))
        is_close = (row[ranked] >= ALIKE_PROGRAMS) | (np.arange(len(ranked)) < ALWAYS_LISTED)
        sources = ranked[is_close & (ranked != document) & ((row[ranked] > 0) | common.any())]
        scores = {int(source): float(row[source]) for source in sources[:LISTED_SOURCES]}
        sizes, offset = batch.sizes(document), batch.bounds[document]
        ratios, distinctive, listed = {}, {}, []
        for source, score in scores.items():
            matches = batch.matches(
                document, source, SEED if score >= ALIKE_PROGRAMS else UNALIKE_RUN
            )
            shared = np.zeros(len(common), np.bool_)
            for match in matches:
                shared[match.start - offset : match.end - offset] = True
            ratios[source] = int(sizes[shared].sum()) / max(int(sizes.sum()), 1)
            distinctive[source] = [] if is_own[source] else runs_of(shared & ~common)
            listed += matches
        ratios = dict(sorted(ratios.items(), key=lambda item: -item[1]))
        listed.sort(key=lambda match: match.start)
        return SourceOverlap(ratios, distinctive, runs_of(common), listed, len(sources), scores)
