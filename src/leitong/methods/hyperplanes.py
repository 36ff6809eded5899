"""Random-hyperplane LSH proposes the pairs that have a high cosine.

Two vectors at angle θ fall on the same side of a random plane with probability 1 - θ/π. A feature's
coordinates in all the planes are a slice of one pool of Gaussian numbers, chosen by its hash (Van
Durme and Lall 2010), so no vocabulary is needed.
"""

from functools import lru_cache
from math import acos, pi

import numpy as np

from leitong.methods.bands import Lsh, choose_banding
from leitong.runtime.arrays import F32, I64, U8, U64
from leitong.runtime.kernels import kernel

PLANES = 1024  # More planes prune better at low thresholds, and take longer to project on.
POOL = 1 << 18


def agreement(cosine: float) -> float:
    return 1 - acos(cosine) / pi


def lsh(min_cosine: float, seed: int) -> Lsh:
    banding = choose_banding(agreement(min_cosine), PLANES)
    return Lsh(banding, lambda rows: _sides(*rows, banding.slots, seed))


def _sides(terms: U64, weights: F32, bounds: I64, planes: int, seed: int) -> U8:
    values = np.empty((len(bounds) - 1, planes), np.uint8)
    _project(terms, weights, bounds, _pool(seed), values)
    return values


@lru_cache(maxsize=4)
def _pool(seed: int) -> F32:
    return np.random.default_rng(seed).standard_normal(POOL + PLANES, np.float32)


@kernel
def _project(terms: U64, weights: F32, bounds: I64, pool: F32, values: U8) -> None:
    totals = np.empty(values.shape[1], np.float32)
    for row in range(len(values)):
        totals[:] = 0
        for at in range(bounds[row], bounds[row + 1]):
            coordinates, weight = pool[np.int64(terms[at] % np.uint64(POOL)) :], weights[at]
            for plane in range(len(totals)):
                totals[plane] += weight * coordinates[plane]
        for plane, total in enumerate(totals):
            values[row, plane] = total > 0
