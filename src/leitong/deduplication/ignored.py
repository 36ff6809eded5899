"""The fields that were not compared, kept as hashes, to tell in which of them duplicates differ."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from leitong.deduplication.corpus import Corpus
from leitong.index import columns
from leitong.runtime.arrays import U32, Array

MAX_FIELDS = 64  # Each costs four bytes a row on disk.


def note(folder: Path, names: list[str], hashes: Mapping[str, U32], first: int, count: int) -> None:
    """Add a block's rows to a part's column for each field. `names` are the part's so far."""
    for name, column in hashes.items():
        if name not in names and len(names) < MAX_FIELDS and column.any():
            columns.fill(_column(folder, len(names)), first, np.uint32(0))
            names.append(name)
    for number, name in enumerate(names):
        columns.append(_column(folder, number), hashes.get(name, np.zeros(count, np.uint32)))


def differences(corpus: Corpus, names: Sequence[list[str]], a: Array, b: Array) -> dict[str, int]:
    """For each field, the pairs of rows that differ in it. `names` are those of each part."""
    every = sorted(set().union(*names))
    rows, places = np.unique(np.r_[a, b], return_inverse=True)
    hashes = np.zeros((len(every), len(rows)), np.uint32)
    for folder, local, chosen in corpus.split(rows):
        for number, name in enumerate(names[corpus.parts.index(folder)]):
            hashes[every.index(name), chosen] = columns.take(
                _column(folder, number), np.uint32, local
            )
    ours, theirs = places.reshape(2, -1)
    return {
        name: int(np.count_nonzero(of[ours] != of[theirs]))
        for name, of in zip(every, hashes, strict=True)
    }


def _column(folder: Path, number: int) -> Path:
    return folder / f"ignored-{number}"
