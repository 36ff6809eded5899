"""Hash a text's canonical form, which drops only what cannot change its meaning.

Case, width, Chinese script, spacing and sentence punctuation are dropped. The tokenizer drops much
more, such as signs, accents and emoji, which does no harm in a page but does in a sentence.
"""

from functools import cache

import numpy as np

from leitong.runtime.arrays import I64, U8, U32, U64
from leitong.runtime.kernels import chain, kernel, mix, step
from leitong.text.texts import Texts
from leitong.text.tokenizer import BLANK, FOLDED, INVISIBLE, KIND_SHIFT, SINGLE, folding_table, read

# These are the kinds of character. The first two build words.
LETTER, DIGIT, HAN, SYMBOL, CODE, OPENING, CLOSING, MARK, SPACE, NOTHING = range(10)
KINDS = {
    CODE: "=\\^_`<>|[]{}",
    OPENING: "(",
    CLOSING: ")",
    MARK: ".,;:!?'\"…—《》",
    DIGIT: "0123456789",
}
SAME = str.maketrans("。、“”「」‘’『』–‐‑−′￥〜【】", ".,\"\"\"\"''''----'¥~[]")
ALPHABETS, FULL_WIDTH, ACCENTS = range(0x2070), range(0xFF01, 0xFF5F), range(0x300, 0x370)
FIRST_HAN, WIDENING = 0x2E80, 0xFEE0
PERIOD, COLON, BANG, QUERY, PRIME, QUOTE, NEWLINE, TAB, MINUS, SLASH = b".:!?'\"\n\t-/"
# In these, a capital is a thousand million times more, or eight times.
UNITS = tuple(
    int.from_bytes(unit.encode())
    for unit in (
        *(prefix + unit for prefix in "mp" for unit in ("w", "wh", "v", "j", "hz", "pa", "n", "s")),
        *(prefix + unit for prefix in "kmgt" for unit in ("b", "bps")),
    )
)


def canonical_hashes(texts: Texts) -> U64:
    """Hash each text's canonical form. A text of only punctuation is hashed as it stands."""
    hashes = np.empty(len(texts.sizes), np.uint64)
    _hash(texts.data, texts.bounds, _table(), hashes)
    return hashes


@cache
def _table() -> U32:
    """Return a table that holds each character's kind above its canonical form."""
    folding = folding_table()
    table = np.arange(SYMBOL << KIND_SHIFT, (SYMBOL << KIND_SHIFT) + len(folding), dtype=np.uint32)
    kinds = folding >> KIND_SHIFT
    is_han = kinds == SINGLE
    is_han[:FIRST_HAN] = False
    np.copyto(table, folding & FOLDED | HAN << KIND_SHIFT, where=is_han)
    table[kinds == BLANK], table[kinds == INVISIBLE] = SPACE << KIND_SHIFT, NOTHING << KIND_SHIFT
    for code in ALPHABETS:
        if (character := chr(code)).isalpha() or code in ACCENTS:
            table[code] = ord(lower) if len(lower := character.lower()) == 1 else code
    for kind, characters in KINDS.items():
        table[list(map(ord, characters))] = [kind << KIND_SHIFT | ord(c) for c in characters]
    table[FULL_WIDTH] = table[ord("!") : ord("~") + 1]
    table[list(SAME)] = table[list(SAME.values())]
    return table


@step
def _counts(mark: int, before: int, after: int, word_size: int) -> bool:
    """Say whether a mark is part of a number, a name or a formula, as in 1.5, a.txt, n! and f'.

    `before` and `after` are the kinds of its neighbours, spaces included.
    """
    is_variable = before in (DIGIT, CLOSING) or (before == LETTER and word_size == 1)
    if mark in (BANG, PRIME) and is_variable and after != LETTER:
        return True
    if after == DIGIT:
        return before == DIGIT or (mark == PERIOD and before != HAN)
    return (mark == QUOTE and before == DIGIT) or (mark == PERIOD and before == after == LETTER)


@step
def _kind_at(text: U8 | U32, at: int, table: U32) -> int:
    return int(np.int64(table[read(text, at)[0]]) >> KIND_SHIFT) if at < len(text) else SPACE


@step
def _is_code_sign(text: U8 | U32, sign: int, before: int, at: int, table: U32) -> bool:
    """Say whether the sign that ends here begins a word such as -f, !ok or ./build."""
    if before != SPACE or at == len(text):
        return False
    if sign == PERIOD:
        return bool(text[at] == SLASH)
    return sign in (MINUS, BANG) and _kind_at(text, at, table) == LETTER


@step
def _indent(text: U8 | U32, at: int, table: U32) -> int:
    """Return the width of the spaces here, or 0 if the line has nothing else."""
    width = 0
    while at < len(text) and text[at] != NEWLINE:
        if _kind_at(text, at, table) != SPACE:
            return width
        character, at = read(text, at)
        width += 4 if character == TAB else 1
    return 0


@step
def _is_capital(character: int, form: int) -> bool:
    return (character - WIDENING if character > WIDENING else character) != form


@step
def _capitals(text: U8 | U32, at: int, table: U32) -> int:
    """Return a bit for the case of each letter if the word here is in `UNITS`, or else 0."""
    word, capitals = 0, 0
    while _kind_at(text, at, table) == LETTER and word < 1 << 32:
        character, at = read(text, at)
        form = np.int64(table[character]) & FOLDED
        word, capitals = word << 8 | int(form), capitals << 1 | int(np.int64(character) != form)
    return capitals if word in UNITS else 0


@step
def _hash_one(text: U8 | U32, table: U32) -> np.uint64:
    """Hash a text as prose and as code in one pass, since the first sign of code may come late.

    Between brackets every mark counts. So it does in code and formulae, unless it is beside
    Chinese or ends the last sentence, and so does the case of each letter but the first.
    """
    prose = code = raw = np.uint64(1)
    marks = earlier_marks = np.uint64(0)  # These follow the last character that counted.
    before, last, last_mark = SPACE, SPACE, 0  # `last` is the kind of that character.
    at, depth, word_size, indent_unit, is_code = 0, 0, 0, 0, False
    while at < len(text):
        start, kind = at, _kind_at(text, at, table)
        character, at = read(text, at)
        raw, form = chain(raw, character), int(np.int64(table[character]) & FOLDED)
        if kind == NOTHING:
            continue
        is_code |= _is_code_sign(text, int(character), before, at, table)
        if kind == SPACE:
            is_quoted = depth and before == MARK and at < len(text) and text[at] == last_mark
            marks = chain(marks, np.uint64(form)) if is_quoted else marks
            width = _indent(text, at, table) if character == NEWLINE else 0
            # Only once a colon has opened a block, as in Python, does indenting say anything.
            indent_unit = indent_unit or width * (last_mark == COLON and last != HAN)
            if width and indent_unit:
                marks = chain(marks, np.uint64(4 * width // indent_unit))
        elif kind == MARK and not _counts(form, before, _kind_at(text, at, table), word_size):
            earlier_marks, last_mark = marks, form
            marks = chain(marks, np.uint64(form)) if last != HAN or depth else marks
        else:
            is_capital = kind == LETTER and last != SPACE and _is_capital(int(character), form)
            is_marked = depth or (last == DIGIT and form == MINUS)  # 2, -3 is not 2 - 3.
            # A space counts only where it parts two words, or two numbers.
            form |= (kind == last and kind <= DIGIT and before != kind) << KIND_SHIFT
            if kind == LETTER and last == DIGIT:
                form |= _capitals(text, start, table) << 32
            marks = marks if kind != HAN or depth else np.uint64(0)
            prose = chain(prose ^ marks if is_marked else prose, np.uint64(form))
            code = chain(code ^ marks, np.uint64(form | is_capital << 40))
            is_code |= kind == CODE or (kind == OPENING and before == LETTER)
            depth = max(depth + (kind == OPENING) - (kind == CLOSING), 0)
            word_size = word_size + 1 if before == kind else 1
            marks, last_mark, last = np.uint64(0), 0, kind
        before = kind
    code ^= earlier_marks if last_mark in (PERIOD, QUERY, BANG) else marks
    return mix(raw if last == SPACE else code if is_code else prose)


@kernel
def _hash(data: U8 | U32, bounds: I64, table: U32, hashes: U64) -> None:
    for row in range(len(hashes)):
        hashes[row] = _hash_one(data[bounds[row] : bounds[row + 1]], table)
