"""Match prose: align a batch, and find its common text and what each author repeats."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from leitong.index.inverted import InvertedIndex
from leitong.methods.base import Method
from leitong.passages.matcher import Match, Matcher, Repeats, SourceOverlap
from leitong.passages.prose.aligner import Aligner
from leitong.passages.prose.common_text import CommonText, classes_of
from leitong.passages.prose.overlap import (
    Occurrences,
    Saturated,
    gather_widely_shared,
    overlap_of,
    with_source_counts,
)
from leitong.reading.structure.citations import cited_sentences, quotations
from leitong.results.check import Attribution, CommonPassage, Occurrence, SharedSpan
from leitong.runtime.arrays import I32, U64, Stretch, covering, rows_of
from leitong.runtime.progress import ProgressCallback
from leitong.runtime.threads import map_with_progress, thread_map
from leitong.text.document import Document
from leitong.text.shingles import shingle
from leitong.text.texts import Texts
from leitong.text.tokenizer import locate, tokenize

LIGHT_TOKENS = 400  # Documents shorter than this, on average, are too little work for threads.

RUN = 8  # So many tokens in a row are the same text.
# A repeat bridges so many tokens, since two formats differ a little, as in a table or a formula.
MAX_GAP = 24
# A version has so much of its text, and of its size, from one earlier document.
MIN_VERSION_SHARE, MIN_VERSION_SIZE = 0.85, 0.7


class ProseMatcher(Matcher):
    placement: Aligner

    def __init__(self, documents: Sequence[Document], checked: int, authors: list[str]) -> None:
        super().__init__(documents, checked, authors)
        texts = [document.counted_text for document in documents]
        self._by_author = _by_author(documents[:checked], authors)
        with_sources = set(authors[checked:])
        # Were an author's text indexed twice, a second copy would change what others match.
        several = [
            own for own in self._by_author if len(own) > 1 or authors[own[0]] in with_sources
        ]
        found = thread_map(lambda some: find_repeats([texts[n] for n in some]), several)
        self.repeats = dict(zip(chain(*several), chain(*found), strict=True))
        repeats = {number: repeated.tokens for number, repeated in self.repeats.items()}
        self.placement = Aligner(texts, repeats=repeats, checked=checked)
        classes = classes_of(documents[:checked], len(documents))
        self._common = CommonText(self.placement.batch, self.author_numbers, classes)
        self._widely_shared = list[Occurrences]()

    @staticmethod
    def accepts(document: Document) -> bool:
        return True

    @staticmethod
    def tokens(document: Document) -> tuple[U64, I32, I32]:
        tokens, places = locate(Texts.of([document.counted_text]))
        return tokens.ids, places.starts, places.ends

    @staticmethod
    def alike_pairs(
        documents: Sequence[Document], method: Method
    ) -> Iterable[tuple[int, int, float]]:
        found = method.find_pairs(method.count([document.text for document in documents]))
        return zip(found.a.tolist(), found.b.tolist(), found.scores.tolist(), strict=True)

    def overlaps(self, on_progress: ProgressCallback) -> list[SourceOverlap]:
        is_light = self.placement.bounds[self.checked] < LIGHT_TOKENS * self.checked
        by_author = map_with_progress(self._of_one_author, self._by_author, on_progress, is_light)
        found = sorted(chain(*by_author), key=lambda one: one[1].document)
        self._widely_shared = gather_widely_shared(self.placement.batch, [s for _, s in found])
        return list(with_source_counts([overlap for overlap, _ in found], self._widely_shared))

    def attributed(self, document: int) -> dict[Attribution, list[Stretch]]:
        text = self.placement.texts[document]
        return {"quoted": quotations(text), "cited": cited_sentences(text)}

    def shared_spans(self) -> Iterator[SharedSpan]:
        for found in self._widely_shared:
            spans = ((n, self.placement.span(n, *found[n])) for n in sorted(found))
            yield SharedSpan(tuple(Occurrence(self.documents[n].id, *span) for n, span in spans))

    def common_passages(self, overlaps: list[SourceOverlap]) -> Iterator[CommonPassage]:
        aligner = self.placement
        for document, stretches, sharers in self._common.once([o.common for o in overlaps]):
            offset, sizes = aligner.bounds[document], aligner.sizes(document)
            spans = (aligner.span(document, offset + a, offset + b) for a, b in stretches)
            yield CommonPassage(
                "\n…\n".join(aligner.texts[document][start:end] for start, end in spans),
                sum(int(sizes[first:last].sum()) for first, last in stretches),
                tuple(sorted({self.authors[sharer] for sharer in sharers})),
            )

    def _of_one_author(self, numbers: list[int]) -> list[tuple[SourceOverlap, Saturated]]:
        """Align one author's documents, last first.

        A document cannot find its own repeats, so the later documents tell it of them.
        """
        found, known, authors = [], defaultdict[int, list[Match]](list), self.author_numbers
        for number in reversed(numbers):
            common = self._common.tokens(number)
            found.append(overlap_of(self.placement, number, authors, common, known[number]))
            for match in found[-1][0].listed:
                if authors[match.source] == authors[number]:
                    known[match.source].append(match.mirrored(number))
        return found


def _by_author(checked: Sequence[Document], authors: list[str]) -> list[list[int]]:
    """List each author's documents. A PDF comes after a Word file, and a draft after the whole."""
    by_author = defaultdict(list)
    for number, document in enumerate(checked):
        by_author[authors[number]].append((bool(document.page_starts), -len(document.text), number))
    return [[number for *_, number in sorted(some)] for some in by_author.values()]


def find_repeats(texts: Sequence[str]) -> list[Repeats]:
    """Find what each of one author's texts repeats from the texts before it."""
    tokens = tokenize(Texts.of(texts))
    runs, sizes = shingle(tokens, RUN), np.diff(tokens.bounds).tolist()
    index, owners = InvertedIndex.build(runs.ids, min_entries=2), rows_of(runs.bounds)
    earliest = owners.copy()
    earliest[index.entries] = owners[index.entries[index.bounds[:-1]]].repeat(np.diff(index.bounds))
    found = []
    for number, earlier in enumerate(np.split(earliest, runs.bounds[1:-1])):
        size, starts = sizes[number], np.flatnonzero(earlier != number)
        following = np.r_[starts[1:], size]
        ends = np.where(following - starts <= RUN + MAX_GAP, following, 0).clip(starts + RUN)
        is_repeat = covering(size, starts, ends)
        is_version = bool(
            len(starts)
            and is_repeat.mean() >= MIN_VERSION_SHARE
            and size >= MIN_VERSION_SIZE * sizes[np.bincount(earlier[starts]).argmax()]
        )
        found.append(Repeats(is_repeat, is_version))
    return found
