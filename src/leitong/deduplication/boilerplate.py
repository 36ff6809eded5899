"""Crowds: buckets that are full of rows that share boilerplate without being duplicates.

Their rows get new keys from what remains without the boilerplate. Only a thin row, which is nearly
all boilerplate, can reach the threshold and share none of those.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leitong.deduplication.buckets import Buckets
from leitong.deduplication.comparing import Comparer
from leitong.deduplication.corpus import Corpus
from leitong.deduplication.pair_filter import SKETCH
from leitong.index import columns
from leitong.index.inverted import InvertedIndex
from leitong.methods.bands import Banding
from leitong.runtime.arrays import I32, I64, U64, Array

MIN_OVERSIZED, MAX_OVERSIZED = 32, 4096
SAMPLE_ROWS, SAMPLE_BYTES, MIN_SAMPLE_FREQUENCY = 6, 1 << 22, 4
REST_BANDING = Banding(bands=64, rows=1)  # Rests may have little in common, so one slot is a key.

Sample = tuple[int, list[int]]
"""A crowd's size, and some of its members."""


def samples_of(buckets: Buckets) -> list[Sample]:
    sizes = buckets.sizes
    oversized = np.flatnonzero(sizes >= MIN_OVERSIZED)
    steps = sizes[oversized, None] * np.arange(SAMPLE_ROWS) // SAMPLE_ROWS
    members = buckets.positions[buckets.bounds[oversized, None] + steps]
    return list(zip(sizes[oversized].tolist(), members.tolist(), strict=True))


def largest(samples: list[Sample]) -> list[Sample]:
    return sorted(samples, reverse=True)[:MAX_OVERSIZED]


def boilerplate_of(samples: I32, corpus: Corpus, comparer: Comparer) -> U64:
    """What most rows of any one sample hold, of as many samples as are worth reading."""
    found, size = [np.empty(0, np.uint64)], 0
    for sample in samples:
        texts = corpus.texts(corpus.entries(np.sort(sample)))
        found.append(InvertedIndex.build(comparer.bags(texts).terms, MIN_SAMPLE_FREQUENCY).keys)
        if (size := size + len(texts.data)) > SAMPLE_BYTES:
            break
    return np.unique(np.concatenate(found))


class SketchFiles(NamedTuple):
    """The tasks' files of rows and their sketches, in the order of the rows."""

    folders: Sequence[Path]

    def of(self, rows: I32) -> tuple[Array, I64]:
        """Those of the distinct rows, and each row's place among them."""
        distinct, places = np.unique(rows, return_inverse=True)
        found = [np.empty(0, SKETCH)]
        for folder in self.folders:
            if len(held := columns.mapped(folder / "rows", np.int32)):
                wanted = distinct[slice(*distinct.searchsorted([held[0], held[-1] + 1]))]
                found.append(columns.take(folder / "sketches", SKETCH, held.searchsorted(wanted)))
        return np.concatenate(found, dtype=SKETCH), places
