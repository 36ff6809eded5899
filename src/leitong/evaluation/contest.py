"""Running each method on a trial, against the clock."""

from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from time import perf_counter
from typing import Any

import numpy as np

from leitong.alignment.aligner import Aligner
from leitong.arrays import I64, U64
from leitong.evaluation.outcomes import Outcome
from leitong.evaluation.trial import Trial, Two, coded, codes_of, ordered
from leitong.scoring.bags import Bags
from leitong.settings import Settings
from leitong.similarity.measures import Jaccard, count_features, measure_for
from leitong.similarity.pairing import Found, find_pairs, verify
from leitong.threads import thread_map
from leitong.tokens.features import map_shingles

SHARED = 0.25  # The share of either text under passages at which they count as a pair.
DIFFLIB_FEATURES = 8000  # Of longer texts it gets a sample, since it takes quadratic time.
WARM_UP = ["先让每个内核跑一遍，再开始计时。" * 4] * 2


class Contest:
    """Features are counted once, and that time is charged to every method that uses them."""

    def __init__(self, trial: Trial, settings: Settings) -> None:
        self.trial, self.settings = trial, settings
        self._warm = count_features(WARM_UP, settings)
        began = perf_counter()
        self._counts = count_features(trial.texts, settings)
        self._counting = perf_counter() - began

    def lsh(self, **changes: Any) -> tuple[Outcome, Found]:
        settings = replace(self.settings, **changes)
        _run(settings, self._warm)  # Loading the kernels is not the method's time.
        began = perf_counter() - self._counting
        found = _run(settings, self._counts)
        outcome = self._judge(settings.method, settings.least_similarity, found, began)
        return replace(
            outcome, num_perm=settings.num_perm if settings.method == "minhash" else None
        ), found

    def brute_force(self) -> Outcome:
        began, measure, rows = perf_counter() - self._counting, Jaccard(self.settings), self._counts

        def with_later(row: int) -> Found:
            later = np.arange(row + 1, rows.rows, dtype=np.int32)
            return verify(measure, rows, np.full_like(later, row), rows, later)

        found = Found.join(thread_map(with_later, range(rows.rows)))
        return self._judge("brute force", measure.threshold, found, began)

    def passages(self) -> Outcome:
        Aligner(WARM_UP).matches(0)
        began, aligner = perf_counter(), Aligner(self.trial.texts)

        def shares(document: int) -> tuple[set[Two], set[Two]]:
            tiling = aligner.tiling(document)
            tokens = np.zeros(len(self.trial.texts))
            for match in aligner.judge(document, tiling, aligner.weights):
                tokens[match.source] += match.end - match.start
            sources = np.flatnonzero(tokens >= max(SHARED * len(aligner.sizes(document)), 1))
            tried = {ordered(document, source) for source in tiling.windows[:, 0].tolist()}
            return {ordered(document, source) for source in sources.tolist()}, tried

        found, tried = zip(*thread_map(shares, range(len(self.trial.texts))), strict=True)
        return self._outcome(
            "passages", SHARED, codes_of(set().union(*found)), len(set().union(*tried)), began
        )

    def difflib(self) -> Outcome:
        """On the known pairs only, and on their features in order: all pairs would take days."""
        began, threshold = perf_counter(), self.settings.least_similarity
        numbers = sorted({number for pair in self.trial.known for number in pair})
        blocks = map_shingles(
            [self.trial.texts[number] for number in numbers],
            self.settings,
            lambda block: [block.ids[start:end] for start, end in pairwise(block.bounds)],
        )
        features = dict(zip(numbers, (row for block in blocks for row in block), strict=True))
        found = [
            (a, b) for a, b in self.trial.known if _ratio(features[a], features[b]) >= threshold
        ]
        return replace(
            self._outcome("difflib", threshold, codes_of(found), len(self.trial.known), began),
            precision=None,
        )

    def _judge(self, method: str, threshold: float, found: Found, began: float) -> Outcome:
        pairs = coded(found.a, found.b)
        return self._outcome(method, threshold, pairs, int(found.candidates.sum()), began)

    def _outcome(
        self, method: str, threshold: float, found: I64, candidates: int, began: float
    ) -> Outcome:
        seconds = round(perf_counter() - began, 3)
        recall, precision = self.trial.recall(found), self.trial.precision(found)
        return Outcome(method, threshold, recall, precision, candidates, seconds)


def _ratio(a: U64, b: U64) -> float:
    every = np.uint64(max(len(a), len(b)) // DIFFLIB_FEATURES + 1)
    return SequenceMatcher(None, a[a % every == 0].tolist(), b[b % every == 0].tolist()).ratio()


def _run(settings: Settings, counts: Bags) -> Found:
    measure = measure_for(settings)
    return find_pairs(measure, measure.encode(counts))
