"""The text that an author handed in more than once, as with one report in Word and in PDF."""

from collections.abc import Sequence

import numpy as np

from leitong.index.inverted import InvertedIndex
from leitong.passages.matcher import Repeats
from leitong.runtime.arrays import covering, rows_of
from leitong.text.shingles import shingle
from leitong.text.texts import Texts
from leitong.text.tokenizer import tokenize

RUN = 8  # So many tokens in a row are the same text.
MAX_GAP = 24  # Tokens. Two formats differ in small things, such as a table's order or a formula.
# A version has so much of its text, and of its size, from one earlier document.
MIN_VERSION_SHARE, MIN_VERSION_SIZE = 0.85, 0.7


def find_repeats(texts: Sequence[str]) -> list[Repeats]:
    """For one author's texts, in the order in which they count."""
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
