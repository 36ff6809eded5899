"""A batch of programs, from their tokens to their figures."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from leitong.passages import cohort
from leitong.passages.code.features import Program
from leitong.passages.code.scores import Scorer
from leitong.passages.code.tiling import SEED, Programs
from leitong.passages.prose.anchors import LISTED_SOURCES
from leitong.passages.prose.overlap import SourceOverlap
from leitong.passages.prose.widely_shared import Saturated
from leitong.passages.ratios import DocumentScorer
from leitong.results import Pair
from leitong.results.check import ALIKE_PROGRAMS, CheckedDocument, Closest
from leitong.runtime.arrays import Bool, bounds_of, runs_of
from leitong.runtime.progress import ProgressCallback
from leitong.text.document import Document

ALWAYS_LISTED = 3  # The closest. Any more must be alike, since every two programs share something.
UNALIKE_RUN = 24  # Symbols in a passage of two programs that are not alike.


def compare_programs(
    documents: Sequence[Document], count: int, authors: list[str], on_progress: ProgressCallback
) -> cohort.Findings:
    """The first `count` are checked."""
    programs, writers = list(map(Program.of, documents)), cohort.numbered(authors)
    scorer, batch = (
        Scorer(programs, writers[:count]),
        Programs([d.text for d in documents], programs),
    )
    described, pairs = list[CheckedDocument](), set[Pair]()
    for number, common in enumerate(batch.common(writers[:count])):
        on_progress(number / count)
        scores, is_own = scorer.row(number), writers == writers[number]
        ranked = np.lexsort((-scores, is_own))
        is_alike = scores[ranked] >= ALIKE_PROGRAMS
        listed = ranked[
            (is_alike | (np.arange(len(ranked)) < ALWAYS_LISTED))
            & (ranked != number)
            & ((scores[ranked] > 0) | common.any())
        ]
        sources = {int(source): float(scores[source]) for source in listed[:LISTED_SOURCES]}
        found = program_overlap(batch, number, sources, is_own, common)
        paper = DocumentScorer(batch, documents, authors, number, found, sources).describe(
            len(listed)
        )
        closest = next((source for source in sources if not is_own[source]), None)
        if closest is not None:
            a, b = sorted((number, closest))
            pairs.add(Pair(documents[a].id, documents[b].id, sources[closest]))
        described.append(
            replace(
                paper,
                closest=None if closest is None else Closest(authors[closest], sources[closest]),
            )
        )
    return cohort.Findings(described, cohort.most_alike_first(pairs))


def program_overlap(
    batch: Programs, document: int, scores: dict[int, float], is_own: Bool, common: Bool
) -> SourceOverlap:
    before, offset = bounds_of(batch.sizes(document)), batch.bounds[document]
    ratios, distinctive, listed = {}, {}, []
    for source, score in scores.items():
        matches = batch.matches(document, source, SEED if score >= ALIKE_PROGRAMS else UNALIKE_RUN)
        shared = np.zeros(len(common), np.bool_)
        for match in matches:
            shared[match.start - offset : match.end - offset] = True
        ratios[source] = int(np.diff(before)[shared].sum()) / max(int(before[-1]), 1)
        distinctive[source] = [] if is_own[source] else runs_of(shared & ~common)
        listed += matches
    return SourceOverlap(
        dict(sorted(ratios.items(), key=lambda item: -item[1])),
        distinctive,
        runs_of(common),
        sorted(listed, key=lambda match: match.start),
        Saturated(document, [], []),
    )
