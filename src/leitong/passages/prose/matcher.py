"""A batch of papers, from their texts to their figures."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from leitong.passages import cohort
from leitong.passages.matches import Match
from leitong.passages.prose.aligner import Aligner
from leitong.passages.prose.common_text import CommonText
from leitong.passages.prose.overlap import SourceOverlap, overlap_of
from leitong.passages.prose.repeats import find_repeats
from leitong.passages.prose.widely_shared import gather_widely_shared
from leitong.passages.ratios import DocumentScorer
from leitong.results.check import CommonPassage, Occurrence, SharedSpan
from leitong.runtime.progress import ProgressCallback
from leitong.runtime.threads import thread_map, watched_map
from leitong.text.document import Document

LIGHT_TOKENS = 400


def compare_papers(
    documents: Sequence[Document], count: int, authors: list[str], on_progress: ProgressCallback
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

    def author_overlaps(numbers: list[int]) -> dict[int, SourceOverlap]:
        """A document cannot find its own repeats, so it is told of them by the later ones."""
        overlaps, known = dict[int, SourceOverlap](), defaultdict[int, list[Match]](list)
        for number in reversed(numbers):
            overlaps[number] = overlap_of(
                aligner, number, writers, common.tokens(number), known[number]
            )
            for match in overlaps[number].listed:
                if writers[match.source] == writers[number]:
                    known[match.source].append(match.mirrored(number))
        return overlaps

    is_light = aligner.bounds[count] < LIGHT_TOKENS * count
    by_number = dict(
        chain(*(t.items() for t in watched_map(author_overlaps, works, on_progress, is_light)))
    )
    overlaps = [by_number[number] for number in range(count)]
    widely_shared = gather_widely_shared(aligner.batch, [found.saturated for found in overlaps])
    sources = cohort.count_sources(overlaps, widely_shared)

    def scorer_of(number: int) -> DocumentScorer:
        return DocumentScorer(aligner, documents, authors, number, overlaps[number])

    return cohort.Findings(
        [scorer_of(n).describe(sources[n]) for n in range(count)],
        cohort.closest_pairs(overlaps, ids, authors),
        tuple(
            SharedSpan(
                tuple(
                    Occurrence(ids[h], *aligner.span(h, *occurrences[h]))
                    for h in sorted(occurrences)
                )
            )
            for occurrences in widely_shared
        ),
        tuple(_common_passages(aligner, common, overlaps, authors)),
        {ids[n]: scorer_of(n).distinct_text(repeated) for n, repeated in repeats.items()},
    )


def _works(checked: Sequence[Document], authors: list[str]) -> list[list[int]]:
    """Each author's documents. A PDF comes after a Word file, and a draft after the whole."""
    by_author = defaultdict(list)
    for number, document in enumerate(checked):
        by_author[authors[number]].append((bool(document.page_starts), -len(document.text), number))
    return [[number for *_, number in sorted(some)] for some in by_author.values()]


def _common_passages(
    aligner: Aligner, common: CommonText, overlaps: list[SourceOverlap], authors: list[str]
) -> list[CommonPassage]:
    passages = []
    for document, stretches, sharers in common.once([found.common for found in overlaps]):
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
                tuple(sorted({authors[other] for other in sharers})),
            )
        )
    return sorted(passages, key=lambda passage: -passage.characters)
