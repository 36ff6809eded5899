"""A batch of papers, from their texts to their figures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from leitong.alignment.aligner import Aligner
from leitong.alignment.common_text import CommonText
from leitong.alignment.crowds import gather_crowds
from leitong.document import Document
from leitong.figures import cohort
from leitong.figures.repeats import Repeats, find_repeats
from leitong.figures.sheet import Sheet
from leitong.figures.tally import Tally, tally
from leitong.progress import Report
from leitong.results import CommonPassage, Holder, SharedSpan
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

    def sheet(number: int) -> Sheet:
        return Sheet(aligner, documents, authors, number, tallies[number])

    return cohort.Findings(
        [sheet(n).describe(sources[n]) for n in range(count)],
        cohort.closest_pairs(tallies, ids, authors),
        tuple(
            SharedSpan(tuple(Holder(ids[h], *aligner.span(h, *crowd[h])) for h in sorted(crowd)))
            for crowd in crowds
        ),
        tuple(_common_passages(aligner, common, tallies, authors)),
        {
            ids[n]: sheet(n).distinct_text(r)
            for n, r in _repeats(aligner, documents[:count], authors)
        },
    )


def _repeats(
    aligner: Aligner, checked: Sequence[Document], authors: list[str]
) -> Iterator[tuple[int, Repeats]]:
    """For each document of an author who has several, checked or not."""
    by_author, bounds = defaultdict(list), aligner.bounds
    for number in range(len(checked)):
        by_author[authors[number]].append(number)
    with_sources = set(authors[len(checked) :])
    for author, numbers in by_author.items():
        if len(numbers) > 1 or author in with_sources:
            # A PDF comes after the file that it was printed from, and a draft after the whole.
            numbers.sort(key=lambda n: (bool(checked[n].page_starts), bounds[n] - bounds[n + 1]))
            tokens = [aligner.batch.stream.symbols[bounds[n] : bounds[n + 1]] for n in numbers]
            yield from zip(numbers, find_repeats(tokens), strict=True)


def _common_passages(
    aligner: Aligner, common: CommonText, tallies: list[Tally], authors: list[str]
) -> list[CommonPassage]:
    passages = []
    for document, stretches, holders in common.once([found.common for found in tallies]):
        offset, text, sizes = (
            aligner.bounds[document],
            aligner.texts[document],
            aligner.sizes(document),
        )
        spans = (aligner.span(document, offset + first, offset + last) for first, last in stretches)
        passages.append(
            CommonPassage(
                "\n…\n".join(text[start:end] for start, end in spans),
                sum(int(sizes[first:last].sum()) for first, last in stretches),
                tuple(sorted({authors[holder] for holder in holders})),
            )
        )
    return sorted(passages, key=lambda passage: -passage.characters)
