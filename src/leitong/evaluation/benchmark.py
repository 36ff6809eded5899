"""A benchmark runs each method on a labelled set, and measures its recall, precision and time."""

from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from time import perf_counter
from typing import Any

import numpy as np

from leitong.evaluation.labelled_set import LabelledSet, NumberPair, coded, codes_of, ordered
from leitong.methods.base import ScoredPairs, count_features, method_for
from leitong.methods.jaccard import Jaccard
from leitong.passages.prose.aligner import Aligner
from leitong.results.similarity import Outcome
from leitong.runtime.arrays import I64, U64
from leitong.runtime.settings import Settings
from leitong.runtime.threads import thread_map
from leitong.text.features import map_shingles

MIN_SHARED_RATIO = 0.25  # Two texts are a pair if passages cover this share of either.
MAX_DIFFLIB_FEATURES = 8000  # difflib takes quadratic time, so longer texts are sampled.
WARM_UP = ["先让每个内核跑一遍，再开始计时。" * 4] * 2


class Benchmark:
    """A benchmark counts features once, and charges that time to every method that uses them."""

    def __init__(self, labelled: LabelledSet, settings: Settings) -> None:
        self.labelled, self.settings = labelled, settings
        self._warm = count_features(WARM_UP, settings)
        began = perf_counter()
        self._counts = count_features(labelled.texts, settings)
        self._counting = perf_counter() - began

    def lsh(self, **changes: Any) -> tuple[Outcome, ScoredPairs]:
        settings = replace(self.settings, **changes)
        method_for(settings).find_pairs(self._warm)  # Loading the kernels is not the method's time.
        began = perf_counter() - self._counting
        found = method_for(settings).find_pairs(self._counts)
        outcome = self._judge(settings.method, settings.min_similarity, found, began)
        num_perm = settings.num_perm if settings.method == "minhash" else None
        return replace(outcome, num_perm=num_perm), found

    def brute_force(self) -> Outcome:
        began, method, rows = perf_counter() - self._counting, Jaccard(self.settings), self._counts

        def with_later(row: int) -> ScoredPairs:
            later = np.arange(row + 1, rows.rows, dtype=np.int32)
            return method.verify(rows, np.full_like(later, row), rows, later)

        found = ScoredPairs.join(thread_map(with_later, range(rows.rows)))
        return self._judge("brute force", method.threshold, found, began)

    def passages(self) -> Outcome:
        Aligner(WARM_UP).matches(0)
        began, aligner = perf_counter(), Aligner(self.labelled.texts)

        def shares(document: int) -> tuple[set[NumberPair], set[NumberPair]]:
            tiling = aligner.tiling(document)
            tokens = np.zeros(len(self.labelled.texts))
            for match in aligner.judge(document, tiling, aligner.weights):
                tokens[match.source] += match.end - match.start
            sources = np.flatnonzero(
                tokens >= max(MIN_SHARED_RATIO * len(aligner.sizes(document)), 1)
            )
            tried = {ordered(document, source) for source in tiling.windows[:, 0].tolist()}
            return {ordered(document, source) for source in sources.tolist()}, tried

        found, tried = zip(*thread_map(shares, range(len(self.labelled.texts))), strict=True)
        pairs, candidates = codes_of(set().union(*found)), len(set().union(*tried))
        return self._outcome("passages", MIN_SHARED_RATIO, pairs, candidates, began)

    def difflib(self) -> Outcome:
        """Run difflib on the features, in order, of the known pairs only. All pairs take days."""
        began, threshold = perf_counter(), self.settings.min_similarity
        known = self.labelled.known
        numbers = sorted({number for pair in known for number in pair})
        blocks = map_shingles(
            [self.labelled.texts[number] for number in numbers],
            self.settings,
            lambda block: [block.ids[start:end] for start, end in pairwise(block.bounds)],
        )
        features = dict(zip(numbers, (row for block in blocks for row in block), strict=True))
        found = [(a, b) for a, b in known if _ratio(features[a], features[b]) >= threshold]
        outcome = self._outcome("difflib", threshold, codes_of(found), len(known), began)
        return replace(outcome, precision=None)

    def _judge(self, method: str, threshold: float, found: ScoredPairs, began: float) -> Outcome:
        pairs = coded(found.a, found.b)
        return self._outcome(method, threshold, pairs, int(found.candidates.sum()), began)

    def _outcome(
        self, method: str, threshold: float, found: I64, candidates: int, began: float
    ) -> Outcome:
        seconds = round(perf_counter() - began, 3)
        recall, precision = self.labelled.recall(found), self.labelled.precision(found)
        return Outcome(method, threshold, recall, precision, candidates, seconds)


def _ratio(a: U64, b: U64) -> float:
    every = np.uint64(max(len(a), len(b)) // MAX_DIFFLIB_FEATURES + 1)
    return SequenceMatcher(None, a[a % every == 0].tolist(), b[b % every == 0].tolist()).ratio()
