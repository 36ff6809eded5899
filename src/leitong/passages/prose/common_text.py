"""Find text that over half of a class's authors share, such as the assignment's wording.

A textbook's text is found too. The test is the document frequency of long seeds, counted by author.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from leitong.passages.prose.batch import PreparedBatch
from leitong.passages.prose.postings import NO_KEY
from leitong.runtime.arrays import I32, I64, Bool, Stretch, covering, ranges, runs_of
from leitong.text.document import Document

MIN_AUTHORS = 6  # A smaller class has no common text.
GAP = 6  # Holes of so many tokens are bridged. Long seeds are sampled, so they leave some.
MIN_COMMON_TOKENS = 12  # Anything shorter is a stock phrase.
MIN_SHOWN = 40  # A text with fewer tokens is not worth a teacher's look.
MIN_SEED_SHARE = 0.5  # A document has a text if it has this share of the text's seeds.
SAME_AUTHORS = 0.8  # Pieces of one document are one text if their sharers overlap so much.


class Instance(NamedTuple):
    """An instance is a common text in one document, with all the documents that share it."""

    document: int
    stretches: list[Stretch]
    sharers: list[int]


class CommonText:
    def __init__(self, batch: PreparedBatch, authors: I64, classes: Sequence[I64]) -> None:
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
            pairs = np.unique(keys * len(members) + member_of.ravel()[sharers])
            member_keys, member = np.divmod(pairs, len(members))
            class_keys = (members[member, 0] + 1) * len(sizes) + member_keys
            codes, counts = np.unique(class_keys, return_counts=True)
            class_, key = np.divmod(codes, max(len(sizes), 1))
            authors_in = np.bincount(members[:, 0] + 1)[class_]
            is_common = (class_ > 0) & (authors_in >= MIN_AUTHORS) & (2 * counts > authors_in)
            with_common = set(class_[is_common].tolist())
            by_class = {c - 1: key[is_common & (class_ == c)] for c in with_common}
            self._common.append((class_of, by_class))

    def tokens(self, document: int) -> Bool:
        """Mark the document's tokens that are common."""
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
                if exact[first:last].sum() >= MIN_COMMON_TOKENS:
                    common[first : last - GAP] = True
        return common

    def once(self, stretches: Sequence[list[Stretch]]) -> Iterator[Instance]:
        """Yield each common text once, from the document that has the most common text.

        `stretches` lists the common stretches of each document.
        """
        is_shown = np.zeros(len(self._batch.seeds.is_long), np.bool_)
        sizes = [sum(last - first for first, last in some) for some in stretches]
        for document in sorted(np.flatnonzero(sizes).tolist(), key=lambda n: -sizes[n]):
            texts = dict[frozenset[int], list[Stretch]]()
            for stretch in stretches[document]:
                keys = self._keys(document, [stretch])
                if np.count_nonzero(is_shown[keys]) < MIN_SEED_SHARE * len(keys):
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
        """Return the keys of the long seeds in these stretches that other documents have too."""
        seeds, ours = self._batch.seeds, slice(*self._batch.seeds.bounds[document : document + 2])
        starts = seeds.positions[ours] - self._batch.bounds[document]
        firsts, lasts = starts.searchsorted(np.array(stretches).T)
        keys = np.unique(seeds.keys[ours][ranges(firsts, lasts - firsts)])
        keys = keys[keys != NO_KEY]
        return np.asarray(keys[seeds.is_long[keys] > 0])

    def _sharers(self, keys: I32, count: int) -> list[int]:
        """Return which of the first `count` documents have enough of the keys."""
        bounds, total = self._batch.seeds.posting_bounds, len(self._authors)
        sizes = bounds[keys + 1] - bounds[keys]
        posted = self._batch.seeds.posted_documents[ranges(bounds[keys], sizes)]
        pairs = np.unique(np.arange(len(keys)).repeat(sizes) * total + posted) % total
        return list(
            np.flatnonzero(np.bincount(pairs)[:count] >= MIN_SEED_SHARE * len(keys)).tolist()
        )


def classes_of(checked: Sequence[Document], total: int) -> list[I64]:
    """Return the whole batch as one class, then the folders at each depth as classes.

    References are in no class.
    """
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
