"""The text that an author handed in more than once, as with one report in Word and in PDF."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from leitong.arrays import U32, Bool, bounds_of, covering, rows_of
from leitong.index.sorted_keys import Index
from leitong.tokens.shingles import shingle
from leitong.tokens.stream import Tokens

RUN = 8  # So many tokens in a row are the same text.
MAX_GAP = 24  # Tokens. Two formats differ in small things, such as a table's order or a formula.
# A version has so much of its text, and of its size, from one earlier document.
MIN_VERSION_SHARE, MIN_VERSION_SIZE = 0.85, 0.7


class Repeats(NamedTuple):
    tokens: Bool
    """Those that an earlier document has too."""
    is_version: bool


def find_repeats(documents: Sequence[U32]) -> list[Repeats]:
    """For the tokens of one author's documents, in the order in which they count."""
    bounds = bounds_of(list(map(len, documents)))
    runs = shingle(Tokens(np.concatenate(documents).astype(np.uint64), bounds), RUN)
    index, owners = Index.build(runs.ids, fewest=2), rows_of(runs.bounds)
    earliest = owners.copy()
    earliest[index.entries] = owners[index.entries[index.bounds[:-1]]].repeat(np.diff(index.bounds))
    found = []
    for number, earlier in enumerate(np.split(earliest, runs.bounds[1:-1])):
        size, starts = len(documents[number]), np.flatnonzero(earlier != number)
        following = np.r_[starts[1:], size]
        ends = np.where(following - starts <= RUN + MAX_GAP, following, 0).clip(starts + RUN)
        tokens = covering(size, starts, ends)
        is_version = bool(
            len(starts)
            and tokens.mean() >= MIN_VERSION_SHARE
            and size
            >= MIN_VERSION_SIZE * len(documents[int(np.bincount(earlier[starts]).argmax())])
        )
        found.append(Repeats(tokens, is_version))
    return found
