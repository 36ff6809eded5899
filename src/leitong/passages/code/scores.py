"""Score two programs by weighted containment: how much of the lighter one the other has."""

from collections.abc import Sequence

import numpy as np

from leitong.index.inverted import InvertedIndex
from leitong.methods.bags import Bags
from leitong.passages.code.features import KIND, SHAPE, STRING, TELLTALE, Program
from leitong.passages.prose.common_text import MIN_AUTHORS
from leitong.runtime.arrays import F32, F64, I32, I64, Array, Bool, rows_of
from leitong.runtime.kernels import kernel

MIN_WEIGHT = 40.0  # A program that weighs less, such as a stub, is found in any other by chance.
SHAPE_ALONE = 0.65  # A copy scores at least this, however its strings were rewritten.
BARE = 0.1  # A light program is bare if under this share of it is not common to the class.


def is_common_to_class(index: InvertedIndex, owners: I32, authors: I64) -> Bool:
    """Mark the keys that over half of the class's authors have. `authors` lists only the class."""
    class_size, posted = len(np.unique(authors)), owners[index.entries]
    if class_size < MIN_AUTHORS:
        return np.zeros(len(index.keys), np.bool_)
    keys, span = rows_of(index.bounds)[posted < len(authors)].astype(np.int64), authors.max() + 1
    pairs = np.sort(keys * span + authors[posted[posted < len(authors)]])
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return np.asarray(2 * np.bincount(pairs // span, minlength=len(index.keys)) > class_size)


class Scorer:
    def __init__(self, programs: Sequence[Program], authors: I64) -> None:
        """The first of the programs, as many as there are `authors`, are the class."""
        bags = Bags.join([program.features for program in programs])
        owners, index = rows_of(bags.bounds), InvertedIndex.build(bags.terms, min_entries=2)
        sizes, is_common = np.diff(index.bounds), is_common_to_class(index, owners, authors)
        self._kinds, uncommon = (bags.terms & KIND).view(np.int64), bags.weights.copy()
        uncommon[index.entries[is_common.repeat(sizes)]] = 0
        cells = self._kinds * bags.rows + owners
        self._wholes, self._rests = (
            _measures(np.bincount(cells, weights, 3 * bags.rows).reshape(3, -1))
            for weights in (bags.weights, uncommon)
        )
        # Bare programs are judged as if in no class, or a majority could copy unseen.
        self._is_bare = self._rests[0] < np.minimum(MIN_WEIGHT, BARE * self._wholes[0])
        self._unclassed = Scorer(programs, authors[:0]) if self._is_bare.any() else None
        self._spans = np.zeros((len(owners), 2), np.int64)
        spans = np.c_[index.bounds[:-1], index.bounds[:-1] + sizes * ~is_common]
        self._spans[index.entries] = spans.repeat(sizes, axis=0)
        self._bags, self._posted = bags, owners[index.entries]
        self._weights = bags.weights[index.entries]

    def row(self, program: int) -> F64:
        """Score the program against every program. Common features count on neither side."""
        ours = slice(*self._bags.bounds[program : program + 2])
        totals = np.zeros((3, self._bags.rows))
        features = self._kinds[ours], self._bags.weights[ours], self._spans[ours]
        _share(*features, self._posted, self._weights, totals)
        shared = _measures(totals)
        floor = np.minimum(np.maximum(self._wholes, self._wholes[:, [program]]), MIN_WEIGHT)
        lighter = np.maximum(np.minimum(self._rests, self._rests[:, [program]]), floor)
        # Telltales can at most double the evidence, so that a licence's text alone makes no copy.
        telltales = np.minimum(totals[TELLTALE], shared)
        with_strings, by_shape = (shared + telltales) / np.maximum(lighter + telltales, 1e-9)
        scores = np.maximum(with_strings, SHAPE_ALONE * by_shape).round(6)
        if self._unclassed and self._is_bare[program]:
            scores[self._is_bare] = self._unclassed.row(program)[self._is_bare]
        scores[program] = 0
        return np.asarray(scores)


def _measures(by_kind: Array) -> F64:
    """Return the total weights with strings, and then without them."""
    return np.stack([by_kind[SHAPE] + by_kind[STRING], by_kind[SHAPE]])


@kernel
def _share(
    kinds: I64, weights: F32, spans: I64, posted: I32, their_weights: F32, totals: F64
) -> None:
    for feature, weight in enumerate(weights):
        row = totals[kinds[feature]]
        for at in range(spans[feature, 0], spans[feature, 1]):
            row[np.uint32(posted[np.uint64(at)])] += min(weight, their_weights[np.uint64(at)])
