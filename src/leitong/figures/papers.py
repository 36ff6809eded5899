"""A batch of papers, from their texts to their figures."""

from collections.abc import Sequence

from leitong.alignment.aligner import Aligner
from leitong.alignment.common_text import CommonText
from leitong.alignment.crowds import gather_crowds
from leitong.document import Document
from leitong.figures import cohort
from leitong.figures.sheet import Sheet
from leitong.figures.tally import tally
from leitong.progress import Report
from leitong.results import Holder, SharedSpan
from leitong.threads import watched_map

LIGHT_TOKENS = 400


def compare_papers(
    documents: Sequence[Document], count: int, authors: list[str], report: Report
) -> cohort.Findings:
    """The first `count` are checked."""
    ids, writers = [document.id for document in documents], cohort.numbered(authors)
    aligner = Aligner([document.counted_text for document in documents])
    common = CommonText(aligner.batch, writers, cohort.classes_of(documents[:count], len(ids)))
    is_light = aligner.bounds[count] < LIGHT_TOKENS * count
    tallies = watched_map(
        lambda n: tally(aligner, n, writers, common.tokens(n)), range(count), report, is_light
    )
    crowds = gather_crowds(aligner.batch, [found.crowded for found in tallies])
    sources = cohort.count_sources(tallies, crowds)
    return cohort.Findings(
        [
            Sheet(aligner, documents, authors, n, tallies[n]).describe(sources[n])
            for n in range(count)
        ],
        cohort.closest_pairs(tallies, ids, authors),
        tuple(
            SharedSpan(tuple(Holder(ids[h], *aligner.span(h, *crowd[h])) for h in sorted(crowd)))
            for crowd in crowds
        ),
    )
