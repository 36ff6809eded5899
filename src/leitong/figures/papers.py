"""A batch of papers, from their texts to their figures."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from leitong.alignment.aligner import Aligner
from leitong.alignment.common_text import CommonText
from leitong.alignment.crowds import gather_crowds
from leitong.alignment.matches import Match
from leitong.document import Document
from leitong.figures import cohort
from leitong.figures.repeats import find_repeats
from leitong.figures.sheet import Sheet
from leitong.figures.tally import Tally, tally
from leitong.progress import Report
from leitong.results import CommonPassage, Holder, SharedSpan
from leitong.threads import thread_map, watched_map

LIGHT_TOKENS = 400


def compare_papers(
    documents: Sequence[Document], count: int, authors: list[str], report: Report
) -> cohort.Findings:
    """The first `count` are checked."""
    ids, writers = [document.id for document in documents], cohort.numbered(authors)
    texts, works = (
        [document.counted_text for document in documents],
        _works(documents[:count], authors),
    )
    # Were an author's text indexed twice, a second copy would change what others are matched with.
    with_sources = set(authors[count:])
    several = [some for some in works if len(some) > 1 or authors[some[0]] in with_sources]
    found = thread_map(lambda some: find_repeats([texts[n] for n in some]), several)
    repeats = dict(zip(chain(*several), chain(*found), strict=True))
    aligner = Aligner(
        texts, repeats={n: repeated.tokens for n, repeated in repeats.items()}, checked=count
    )
    common = CommonText(aligner.batch, writers, cohort.classes_of(documents[:count], len(ids)))

    def tally_author(numbers: list[int]) -> dict[int, Tally]:
        """A document cannot find its own repeats, so it is told of them by the later ones."""
        tallies, known = dict[int, Tally](), defaultdict[int, list[Match]](list)
        for number in reversed(numbers):
            tallies[number] = tally(aligner, number, writers, common.tokens(number), known[number])
            for match in tallies[number].listed:
                if writers[match.source] == writers[number]:
                    known[match.source].append(match.mirrored(number))
        return tallies

    is_light = aligner.bounds[count] < LIGHT_TOKENS * count
    by_number = dict(
        chain(*(t.items() for t in watched_map(tally_author, works, report, is_light)))
    )
    tallies = [by_number[number] for number in range(count)]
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
        {ids[n]: sheet(n).distinct_text(repeated) for n, repeated in repeats.items()},
    )


def _works(checked: Sequence[Document], authors: list[str]) -> list[list[int]]:
    """Each author's documents. A PDF comes after a Word file, and a draft after the whole."""
    by_author = defaultdict(list)
    for number, document in enumerate(checked):
        by_author[authors[number]].append((bool(document.page_starts), -len(document.text), number))
    return [[number for *_, number in sorted(some)] for some in by_author.values()]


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
