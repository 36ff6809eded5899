"""Text that over half of a class's authors share: the assignment's wording, or the textbook's."""

from collections.abc import Sequence

import numpy as np

from leitong.alignment.batch import Prepared
from leitong.arrays import I64, Bool, covering, ranges, runs_of

FEWEST_AUTHORS = 6
GAP = 6  # Tokens. Long seeds are sampled, so common text shows small holes.
SHORTEST = 12  # Less is a stock phrase.


class CommonText:
    def __init__(self, batch: Prepared, authors: I64, classes: Sequence[I64]) -> None:
        """Each of `classes` puts every document in one class, or with -1 in none."""
        self._batch, seeds = batch, batch.seeds
        sizes = np.diff(seeds.posting_bounds)
        keys = np.flatnonzero((sizes > FEWEST_AUTHORS // 2) & (seeds.is_long > 0))
        holders = seeds.posted_documents[ranges(seeds.posting_bounds[keys], sizes[keys])]
        keys = np.repeat(keys, sizes[keys])
        self._common: list[tuple[I64, dict[int, I64]]] = []
        for class_of in classes:
            # A member is an author within a class.
            members, member_of = np.unique(np.c_[class_of, authors], axis=0, return_inverse=True)
            holdings = np.unique(keys * len(members) + member_of.ravel()[holders])
            held, member = np.divmod(holdings, len(members))
            codes, counts = np.unique(
                (members[member, 0] + 1) * len(sizes) + held, return_counts=True
            )
            class_, key = np.divmod(codes, max(len(sizes), 1))
            authors_in = np.bincount(members[:, 0] + 1)[class_]
            is_common = (class_ > 0) & (authors_in >= FEWEST_AUTHORS) & (2 * counts > authors_in)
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
