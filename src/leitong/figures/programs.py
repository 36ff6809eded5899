"""A batch of programs, from their tokens to their figures."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from leitong.alignment.crowds import Crowded
from leitong.arrays import Bool, bounds_of, runs_of
from leitong.document import Document
from leitong.figures import cohort
from leitong.figures.sheet import Sheet
from leitong.figures.tally import Tally
from leitong.programs.batch import SEED, Programs
from leitong.programs.features import Program
from leitong.programs.scores import Scorer
from leitong.progress import Report
from leitong.results import ALIKE_PROGRAMS, CheckedDocument, Closest, Pair
from leitong.seeds.anchors import LISTED_SOURCES

ALWAYS_LISTED = 3  # The closest. Any more must be alike, since every two programs share something.
UNALIKE_RUN = 24  # Symbols in a passage of two programs that are not alike.


def compare_programs(
    documents: Sequence[Document], count: int, authors: list[str], report: Report
) -> cohort.Findings:
    """The first `count` are checked."""
    programs, writers = list(map(Program.of, documents)), cohort.numbered(authors)
    scorer, batch = (
        Scorer(programs, writers[:count]),
        Programs([d.text for d in documents], programs),
    )
    described, pairs = list[CheckedDocument](), set[Pair]()
    for number, common in enumerate(batch.common(writers[:count])):
        report(number / count)
        scores, is_own = scorer.row(number), writers == writers[number]
        ranked = np.lexsort((-scores, is_own))
        is_alike = scores[ranked] >= ALIKE_PROGRAMS
        listed = ranked[
            (is_alike | (np.arange(len(ranked)) < ALWAYS_LISTED))
            & (ranked != number)
            & ((scores[ranked] > 0) | common.any())
        ]
        sources = {int(source): float(scores[source]) for source in listed[:LISTED_SOURCES]}
        found = tally_program(batch, number, sources, is_own, common)
        paper = Sheet(batch, documents, authors, number, found, sources).describe(len(listed))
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


def tally_program(
    batch: Programs, document: int, scores: dict[int, float], is_own: Bool, common: Bool
) -> Tally:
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
    return Tally(
        dict(sorted(ratios.items(), key=lambda item: -item[1])),
        distinctive,
        runs_of(common),
        sorted(listed, key=lambda match: match.start),
        Crowded(document, [], []),
    )
