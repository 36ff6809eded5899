"""Text that over half of a class's authors share: the assignment's wording, or the textbook's."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from leitong.passages.prose.batch import Prepared
from leitong.passages.prose.postings import NO_KEY
from leitong.runtime.arrays import I32, I64, Bool, Stretch, covering, ranges, runs_of
from leitong.text.document import Document

MIN_AUTHORS = 6
GAP = 6  # Tokens. Long seeds are sampled, so common text shows small holes.
SHORTEST = 12  # Less is a stock phrase.
MIN_SHOWN = 40  # Tokens. Less is not worth a teacher's look.
HELD = 0.5  # The share of a text's seeds that makes a document one of its holders.
SAME_AUTHORS = 0.8  # Pieces of one document are one text if their holders overlap so much.


class Instance(NamedTuple):
    """A common text as one document has it, and all the documents that do."""

    document: int
    stretches: list[Stretch]
    sharers: list[int]


class CommonText:
    def __init__(self, batch: Prepared, authors: I64, classes: Sequence[I64]) -> None:
        """Each of `classes` puts every document in one class, or with -1 in none."""
        self._batch, self._authors, seeds = batch, authors, batch.seeds
        sizes = np.diff(seeds.posting_bounds)
        keys = np.flatnonzero((sizes > MIN_AUTHORS // 2) & (seeds.is_long > 0))
        sharers = seeds.posted_documents[ranges(seeds.posting_bounds[keys], sizes[keys])]
        keys = np.repeat(keys, sizes[keys])
        self._common: list[tuple[I64, dict[int, I64]]] = []
        for class_of in classes:
            # A member is an author within a class.
            members, member_of = np.unique(np.c_[class_of, authors], axis=0, return_inverse=True)
            holdings = np.unique(keys * len(members) + member_of.ravel()[sharers])
            held, member = np.divmod(holdings, len(members))
            codes, counts = np.unique(
                (members[member, 0] + 1) * len(sizes) + held, return_counts=True
            )
            class_, key = np.divmod(codes, max(len(sizes), 1))
            authors_in = np.bincount(members[:, 0] + 1)[class_]
            is_common = (class_ > 0) & (authors_in >= MIN_AUTHORS) & (2 * counts > authors_in)
            by_class = {
                c - 1: key[is_common & (class_ == c)] for c in set(class_[is_common].tolist())
            }
            self._common.append((class_of, by_class))

    def tokens(self, document: int) -> Bool:
        """Which of the document's tokens are common."""
        seeds, (offset, end) = self._batch.seeds, self._batch.bounds[document : document + 2]
        common = np.zeros(end - offset, np.bool_)
        keys = [
            by_class[class_of[document]]
            for class_of, by_class in self._common
            if class_of[document] in by_class
        ]
        if keys:
            ours = slice(*seeds.bounds[document : document + 2])
            found = np.isin(seeds.keys[ours], np.concatenate(keys), kind="sort")
            starts = seeds.positions[ours][found] - offset
            ends = starts + seeds.lengths[ours][found]
            exact = covering(len(common), starts, ends)
            for first, last in runs_of(covering(len(common) + GAP, starts, ends + GAP)):
                if exact[first:last].sum() >= SHORTEST:
                    common[first : last - GAP] = True
        return common

    def once(self, stretches: Sequence[list[Stretch]]) -> Iterator[Instance]:
        """Each common text, from the document that has the most. `stretches` are those of each."""
        is_shown = np.zeros(len(self._batch.seeds.is_long), np.bool_)
        sizes = [sum(last - first for first, last in some) for some in stretches]
        for document in sorted(np.flatnonzero(sizes).tolist(), key=lambda n: -sizes[n]):
            texts = dict[frozenset[int], list[Stretch]]()
            for stretch in stretches[document]:
                keys = self._keys(document, [stretch])
                if np.count_nonzero(is_shown[keys]) < HELD * len(keys):
                    is_shown[keys] = True
                    authors = frozenset(self._authors[self._sharers(keys, len(sizes))].tolist())
                    alike = (
                        a for a in texts if len(a & authors) >= SAME_AUTHORS * len(a | authors)
                    )
                    texts.setdefault(next(alike, authors), []).append(stretch)
            for pieces in texts.values():
                if sum(last - first for first, last in pieces) >= MIN_SHOWN:
                    sharers = self._sharers(self._keys(document, pieces), len(sizes))
                    yield Instance(document, pieces, sharers)

    def _keys(self, document: int, stretches: list[Stretch]) -> I32:
        """Those of the long seeds there that other documents have."""
        seeds, ours = self._batch.seeds, slice(*self._batch.seeds.bounds[document : document + 2])
        starts = seeds.positions[ours] - self._batch.bounds[document]
        firsts, lasts = starts.searchsorted(np.array(stretches).T)
        keys = np.unique(seeds.keys[ours][ranges(firsts, lasts - firsts)])
        keys = keys[keys != NO_KEY]
        return np.asarray(keys[seeds.is_long[keys] > 0])

    def _sharers(self, keys: I32, count: int) -> list[int]:
        """Among the first `count` documents."""
        bounds, total = self._batch.seeds.posting_bounds, len(self._authors)
        sizes = bounds[keys + 1] - bounds[keys]
        posted = self._batch.seeds.posted_documents[ranges(bounds[keys], sizes)]
        holdings = np.unique(np.arange(len(keys)).repeat(sizes) * total + posted) % total
        return list(np.flatnonzero(np.bincount(holdings)[:count] >= HELD * len(keys)).tolist())


def classes_of(checked: Sequence[Document], total: int) -> list[I64]:
    """The whole batch as one class, and then the folders at each depth. References are in none."""
    folders = [document.origin.parts[:-1] for document in checked]
    classes: list[I64] = []
    for depth in range(max(map(len, folders)) + 1):
        numbers: dict[tuple[str, ...], int] = {}
        class_of = np.full(total, -1)
        for document, folder in enumerate(folders):
            if len(folder) >= depth:
                class_of[document] = numbers.setdefault(folder[:depth], len(numbers))
        if not classes or not np.array_equal(classes[-1], class_of):
            classes.append(class_of)
    return classes
