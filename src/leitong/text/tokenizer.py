"""Turn text into tokens, in one pass over a lookup table.

A table entry holds a character's kind in its top byte and its folded form below. The table is
built by `tools/build_folding.py` and shipped, so that no upgrade of Python or OpenCC changes it.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from leitong.runtime.arrays import I32, I64, U8, U32, U64, head
from leitong.runtime.kernels import kernel, mix, step
from leitong.text.texts import Texts

KIND_SHIFT = 24
FOLDED = (1 << KIND_SHIFT) - 1

# These are the kinds of character. The first three build words.
LETTER = 0
DIGIT = 1
LIGATURE = 2  # A ligature folds to at most three ASCII letters, a byte each.
INVISIBLE = 3
SINGLE = 4  # Han, kana, Hangul, Thai and operators are each a token by themselves.
BLANK = 5
ARITHMETIC = 6  # This is an operator between two numbers, and punctuation elsewhere.
PUNCTUATION = 7
COMMA = 8
PERIOD = 9  # A period ends a sentence, unless it is inside `3.5` or `a.txt`.
STOP = 10

# One of these pauses comes before each token.
NO_PAUSE, MARK, CLAUSE, SENTENCE = 0, 1, 2, 3

WORD_BIT = np.uint64(1 << 63)
"""This bit is set in the id of a word. Any other token's id is its folded code point."""
NUMBER_BIT = np.uint64(1 << 62)
"""This bit is set as well if the word is all digits."""
SPELLING = np.uint64(0x9FB21C651E98DF25)  # A word's hash is a polynomial in this.
BAD_BYTE = 0xFFFD


class Tokens(NamedTuple):
    """This holds the tokens of a batch of texts, in one row for each text."""

    ids: U64
    bounds: I64


class Places(NamedTuple):
    """Places say where each token stands in its text."""

    starts: I32
    ends: I32
    sizes: U8
    """A size counts a token's visible characters, up to 255."""
    pauses: U8

    @classmethod
    def empty(cls, count: int) -> "Places":
        offsets, small = np.empty((2, count), np.int32), np.empty((2, count), np.uint8)
        return cls(offsets[0], offsets[1], small[0], small[1])


@cache
def folding_table() -> U32:
    with files(__package__).joinpath("folding.npz").open("rb") as file:
        changes = np.load(file)["changes"]
    # The table is stored as differences between neighbours, which compress to almost nothing.
    return np.asarray(changes.cumsum(dtype=np.uint32))


@cache
def _character_table() -> U32:
    table = folding_table()
    return np.where(table >> KIND_SHIFT <= DIGIT, table & FOLDED | SINGLE << KIND_SHIFT, table)


def tokenize(texts: Texts, by_character: bool = False) -> Tokens:
    return _tokenize(texts, _character_table() if by_character else folding_table(), None)


def locate(texts: Texts) -> tuple[Tokens, Places]:
    """Return the tokens that `tokenize` gives, and their places."""
    places = Places.empty(len(texts.data))
    tokens = _tokenize(texts, folding_table(), places)
    return tokens, head(places, len(tokens.ids))


def _tokenize(texts: Texts, table: U32, places: Places | None) -> Tokens:
    ids = np.empty(len(texts.data) + 1, np.uint64)
    bounds = np.zeros(len(texts.bounds), np.int64)
    _scan(texts.data, texts.bounds, table, ids, bounds, places)
    return Tokens(ids[: bounds[-1]], bounds)


# Throughout, unsigned indices spare Numba's check for negative ones.


@step
def read(text: U8 | U32, at: int) -> tuple[np.uint64, int]:
    """Return the character at `at` and where the next is. Any bytes give one in the table."""
    lead = np.int64(text[np.uint64(at)])
    if text.itemsize > 1 or lead < 0x80:
        return np.uint64(lead), at + 1
    if lead & 0xF0 == 0xE0 and at + 3 <= len(text):
        second, third = text[np.uint64(at + 1)], text[np.uint64(at + 2)]
        return np.uint64((lead & 15) << 12 | (second & 63) << 6 | third & 63), at + 3
    width = 2 if lead < 0xE0 else 4
    if lead < 0xC0 or at + width > len(text):
        return np.uint64(BAD_BYTE), at + 1
    code = int(lead & 0x7F >> width)
    for following in range(at + 1, at + width):
        code = code << 6 | int(text[np.uint64(following)] & 63)
    return np.uint64(min(code, 0x10FFFF)), at + width


@step
def _word_id(word: np.uint64, is_number: bool) -> np.uint64:
    return mix(word) & ~NUMBER_BIT | WORD_BIT | NUMBER_BIT * is_number


@step
def _hurry_between_words(
    text: U8 | U32, at: int, table: U32, ids: U64, count: int
) -> tuple[int, int]:
    """Take tokens up to the next word, with no branch on what each character is."""
    while at < len(text):
        code, following = read(text, at)
        kind = table[code] >> KIND_SHIFT
        if kind <= LIGATURE:
            break
        ids[np.uint64(count)] = table[code] & FOLDED
        at, count = following, count + (kind == SINGLE)
    return at, count


@step
def _hurry_through_words(
    text: U8 | U32, at: int, table: U32, ids: U64, count: int
) -> tuple[int, int, np.uint64]:
    """Take ASCII words and what parts them, with no branch on what each character is.

    The last value returned is the word that has begun.
    """
    first, word = count, np.uint64(0)
    while at < len(text):
        code = text[np.uint64(at)]
        entry = np.uint64(table[code])
        if code >= 0x80 or entry - np.uint64(DIGIT << KIND_SHIFT) < (BLANK - DIGIT) << KIND_SHIFT:
            break
        ids[np.uint64(count)] = word
        is_letter = entry <= FOLDED
        count += (word != 0) & (not is_letter)
        word = (word * SPELLING + entry) & np.uint64(-np.int64(is_letter))
        at += 1
    for token in range(first, count):
        ids[np.uint64(token)] = _word_id(ids[np.uint64(token)], False)
    return at, count, word


@kernel
def _scan(
    data: U8 | U32, offsets: I64, table: U32, ids: U64, bounds: I64, places: Places | None
) -> None:
    unsigned = np.uint64
    count = 0
    for row in range(len(offsets) - 1):
        text = data[offsets[row] : offsets[row + 1]]
        word, size, word_end, pause = unsigned(0), 0, 0, SENTENCE
        last_kind, is_number, after_number = BLANK, False, False
        operator, operator_at, at = 0, 0, 0
        while at <= len(text):
            if places is None and not (size or operator or after_number):
                at, count = _hurry_between_words(text, at, table, ids, count)
                at, count, word = _hurry_through_words(text, at, table, ids, count)
                size, is_number = int(word != 0), False
            character = at
            # A last blank ends the last word.
            code, at = read(text, at) if at < len(text) else (unsigned(32), at + 1)
            kind, folded = int(table[code]) >> KIND_SHIFT, int(table[code]) & FOLDED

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
                    word, size = word * SPELLING + unsigned(folded & 255), size + 1
                    folded >>= 8
                word, size = word * SPELLING + unsigned(folded), size + 1
                word_end, last_kind = at, kind
                is_number &= kind == DIGIT
                continue
            if kind == INVISIBLE:
                continue

            if size:
                ids[unsigned(count)] = _word_id(word, is_number)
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
                    places.starts[count], places.ends[count] = character, at
                    places.sizes[count], places.pauses[count] = 1, pause
                count += 1
                pause = NO_PAUSE
            else:
                pause = max(pause, MARK if kind < COMMA else CLAUSE if kind == COMMA else SENTENCE)
        bounds[row + 1] = count
