"""Text to tokens, in one pass over a lookup table.

A table entry holds a character's kind in its top byte and its folded form below. The table is
built by `tools/build_folding.py` and shipped, so that no upgrade of Python or OpenCC changes it.
"""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from leitong.arrays import I32, I64, U8, U32, U64, bounds_of, head
from leitong.kernels import chain, kernel, mix

KIND_SHIFT = 24
FOLDED = (1 << KIND_SHIFT) - 1

# Kinds of character. The first three build words.
LETTER = 0
DIGIT = 1
LIGATURE = 2  # Up to three ASCII letters, a byte each.
INVISIBLE = 3
SINGLE = 4  # A token by itself: Han, kana, Hangul, Thai, an operator.
BLANK = 5
ARITHMETIC = 6  # An operator between two numbers, punctuation elsewhere.
PUNCTUATION = 7
COMMA = 8
PERIOD = 9  # Ends a sentence, unless it is inside `3.5` or `a.txt`.
STOP = 10

# The pause before a token.
NO_PAUSE, MARK, CLAUSE, SENTENCE = 0, 1, 2, 3

WORD_BIT = np.uint64(1 << 63)
"""Set in the id of a word. Any other token's id is its folded code point."""
NUMBER_BIT = np.uint64(1 << 62)
"""Set as well if the word is all digits."""


class Texts(NamedTuple):
    """A batch of texts, as code points."""

    data: U32
    bounds: I64

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        texts = list(texts)
        codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
        return cls(codes, bounds_of(list(map(len, texts))))


class Tokens(NamedTuple):
    """The tokens of a batch of texts, one row for each text."""

    ids: U64
    bounds: I64


class Places(NamedTuple):
    """Where each token stands in its text."""

    starts: I32
    ends: I32
    sizes: U8
    """Visible characters, up to 255."""
    pauses: U8

    @classmethod
    def empty(cls, count: int) -> "Places":
        offsets, small = np.empty((2, count), np.int32), np.empty((2, count), np.uint8)
        return cls(offsets[0], offsets[1], small[0], small[1])


@cache
def folding_table() -> U32:
    with files(__package__).joinpath("folding.npz").open("rb") as file:
        changes = np.load(file)["changes"]
    # Stored as differences between neighbours, which compress to almost nothing.
    return np.asarray(changes.cumsum(dtype=np.uint32))


@cache
def _character_table() -> U32:
    table = folding_table()
    return np.where(table >> KIND_SHIFT <= DIGIT, table & FOLDED | SINGLE << KIND_SHIFT, table)


def tokenize(texts: Texts, by_character: bool = False) -> Tokens:
    return _tokenize(texts, _character_table() if by_character else folding_table(), None)


def locate(texts: Texts) -> tuple[Tokens, Places]:
    """The tokens of `tokenize`, and their places."""
    places = Places.empty(len(texts.data))
    tokens = _tokenize(texts, folding_table(), places)
    return tokens, head(places, len(tokens.ids))


def _tokenize(texts: Texts, table: U32, places: Places | None) -> Tokens:
    ids = np.empty(len(texts.data), np.uint64)
    bounds = np.zeros(len(texts.bounds), np.int64)
    _scan(texts.data, texts.bounds, table, ids, bounds, places)
    return Tokens(ids[: bounds[-1]], bounds)


@kernel
def _scan(
    data: U32, offsets: I64, table: U32, ids: U64, bounds: I64, places: Places | None
) -> None:
    # Unsigned indices spare Numba's check for negative ones.
    unsigned = np.uint64
    count = 0
    for row in range(len(offsets) - 1):
        text = data[offsets[row] : offsets[row + 1]]
        word, size, word_end, pause = unsigned(0), 0, 0, SENTENCE
        last_kind, is_number, after_number = BLANK, False, False
        operator, operator_at = 0, 0
        for character in range(len(text) + 1):  # A last blank ends the last word.
            entry = int(table[text[character] if character < len(text) else np.uint32(32)])
            kind, folded = entry >> KIND_SHIFT, entry & FOLDED

            if kind <= LIGATURE:
                if size == 0:
                    if operator and kind == DIGIT:
                        ids[unsigned(count)] = operator
                        if places is not None:
                            places.starts[count], places.ends[count] = operator_at, operator_at + 1
                            places.sizes[count], places.pauses[count] = 1, NO_PAUSE
                        count += 1
                    if places is not None:
                        places.starts[count] = character
                        places.pauses[count] = NO_PAUSE if last_kind == PERIOD else pause
                    word, is_number, pause, operator = unsigned(0), True, NO_PAUSE, 0
                while kind == LIGATURE and folded > 255:
                    word, size = chain(word, unsigned(folded & 255)), size + 1
                    folded >>= 8
                word, size = chain(word, unsigned(folded)), size + 1
                word_end, last_kind = character + 1, kind
                is_number &= kind == DIGIT
                continue
            if kind == INVISIBLE:
                continue

            if size:
                ids[unsigned(count)] = mix(word) & ~NUMBER_BIT | WORD_BIT | NUMBER_BIT * is_number
                if places is not None:
                    places.ends[count], places.sizes[count] = word_end, min(size, 255)
                count += 1
                size, after_number = 0, is_number
            last_kind = kind
            if kind == BLANK:
                continue
            operator = folded if kind == ARITHMETIC and after_number else 0
            operator_at, after_number = character, False
            if kind == SINGLE:
                ids[unsigned(count)] = folded
                if places is not None:
                    places.starts[count], places.ends[count] = character, character + 1
                    places.sizes[count], places.pauses[count] = 1, pause
                count += 1
                pause = NO_PAUSE
            else:
                pause = max(pause, MARK if kind < COMMA else CLAUSE if kind == COMMA else SENTENCE)
        bounds[row + 1] = count
