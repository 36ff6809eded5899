"""Extract the weighted features on which a program is scored.

They are shingles of its symbols, its strings, and telltales: comments, odd names and rare numbers.
`benchmarks/programs.py` cross-validates the constants.
"""

from typing import NamedTuple

import numpy as np

from leitong.methods.bags import Bags
from leitong.passages.code.lexemes import Lexemes, ids_of
from leitong.runtime.arrays import I64, U64, Array, Bool, covering, rows_of
from leitong.runtime.kernels import kernel
from leitong.text.document import Document, Style
from leitong.text.shingles import shingle
from leitong.text.texts import Texts
from leitong.text.tokenizer import Tokens, tokenize

# These shingle sizes are in symbols. A short run outlasts rearranging, but a large program has
# nearly every short run.
SHINGLES = (5, 10)
UNUSED_WEIGHT = 0.15  # Code that nothing calls has its weight multiplied by this.
# A string gains this for each character past a stock word such as "Yes", up to about a line.
STRING_WEIGHT = 3.0
STOCK_STRING, MAX_STRING = 6, 42
MAX_STRING_SHARE = 0.7  # Strings are at most this share of a program, as a task may dictate them.
TELLTALE_WEIGHT, ODD_NAME, ODD_NUMBER, COMMENT_SHINGLE = 1.0, 5, 4, 3
SHAPE, STRING, TELLTALE = range(3)
"""These are the kinds of feature. A telltale counts only if it is shared."""
KIND = np.uint64(3)  # These bits of a key hold the feature's kind.

MAX_CALL_DEPTH = 6  # What only unused code calls is unused too, to this depth.


class Program(NamedTuple):
    structure: Lexemes
    symbols: U64
    features: Bags
    """The bags have one row, which is this program's."""

    @classmethod
    def of(cls, document: Document) -> "Program":
        lexemes = Lexemes.of(document)
        use = np.where(unused_tokens(document.text, lexemes), UNUSED_WEIGHT, 1.0)
        structure = lexemes.take(is_structure := lexemes.is_structure)
        symbols = structure.symbols
        shapes = [_shapes(symbols, use[is_structure], size) for size in SHINGLES]
        shape = _heaviest_uses(*map(np.concatenate, zip(*shapes, strict=True)))
        strings = _heaviest_uses(*_strings(document.text, lexemes, use))
        room = shape[1].sum() * MAX_STRING_SHARE / (1 - MAX_STRING_SHARE)
        scale = min(room / max(strings[1].sum(), 1), 1)
        telltales = np.unique(_telltales(document.text, lexemes))
        by_kind = enumerate((shape[0], strings[0], telltales))
        terms = np.concatenate([keys & ~KIND | np.uint64(kind) for kind, keys in by_kind])
        weights = np.r_[shape[1], strings[1] * scale, np.full(len(telltales), TELLTALE_WEIGHT)]
        features = Bags(terms, weights.astype(np.float32), np.array([0, len(terms)]))
        return cls(structure, symbols, features)


def runs_of_symbols(symbols: U64, size: int) -> U64:
    """Return a key for the run from each symbol. A program shorter than `size` is one run."""
    return shingle(Tokens(symbols, np.array([0, len(symbols)])), size).ids[: len(symbols)]


def _shapes(symbols: U64, use: Array, size: int) -> tuple[U64, Array]:
    keys = runs_of_symbols(symbols, size)
    return keys, use[: len(keys)] / len(SHINGLES)


def _strings(text: str, lexemes: Lexemes, use: Array) -> tuple[U64, Array]:
    """Hash and weigh the strings without their quotation marks, which a formatter may change."""
    sizes = lexemes.ends - lexemes.starts
    chosen = np.flatnonzero(lexemes.are(Style.STRING) & (sizes > STOCK_STRING))
    keys = ids_of(*(string.strip("\"'`") for string in _written(text, lexemes.take(chosen))))
    weights = STRING_WEIGHT * (sizes[chosen].clip(max=MAX_STRING) - STOCK_STRING) * use[chosen]
    return keys, weights


def _telltales(text: str, lexemes: Lexemes) -> U64:
    sizes, is_member = lexemes.ends - lexemes.starts, np.roll(lexemes.spell("."), 1)
    # A name that the program defines or assigns to is its own choice, not a library's.
    is_assigned = lexemes.are(Style.NAME) & np.roll(lexemes.spell("="), -1)
    is_chosen = lexemes.are(Style.DEFINED) | is_assigned
    is_odd = is_chosen & ~is_member & (sizes >= ODD_NAME)
    is_odd |= lexemes.are(Style.NUMBER) & (sizes >= ODD_NUMBER)
    words = tokenize(Texts.of(_written(text, lexemes.take(lexemes.are(Style.COMMENT)))))
    phrases = shingle(words, COMMENT_SHINGLE)
    is_whole = (np.diff(words.bounds) >= COMMENT_SHINGLE)[rows_of(phrases.bounds)]
    return np.asarray(np.r_[lexemes.ids[is_odd], phrases.ids[is_whole]])


def _written(text: str, lexemes: Lexemes) -> list[str]:
    return [text[a:b] for a, b in zip(lexemes.starts.tolist(), lexemes.ends.tolist(), strict=True)]


def _heaviest_uses(terms: U64, weights: Array) -> tuple[U64, Array]:
    distinct, places = np.unique(terms, return_inverse=True)
    heaviest = np.zeros(len(distinct))
    np.maximum.at(heaviest, places, weights)
    return distinct, heaviest


def unused_tokens(text: str, lexemes: Lexemes) -> Bool:
    size, defined = len(lexemes.ids), np.flatnonzero(lexemes.are(Style.DEFINED))
    ends = _ends(text, lexemes, defined)
    mains = defined[lexemes.spell("main", "Main")[defined]]
    is_entry = mains.searchsorted(ends) > mains.searchsorted(defined)
    defined, ends = defined[~is_entry], ends[~is_entry]
    # A use is its name and its place in one number, so that a search counts those within any span.
    names = np.unique(lexemes.ids, return_inverse=True)[1] * size
    uses = np.sort((names + np.arange(size))[lexemes.are(Style.NAME)])
    unused = np.zeros(size, np.bool_)
    for _ in range(MAX_CALL_DEPTH):
        uses = uses[~unused[uses % size]]
        first, start, end, last = (
            uses.searchsorted(names[defined] + at) for at in (0, defined, ends, size)
        )
        is_idle = last - first == end - start
        before, unused = unused, covering(size, defined[is_idle], ends[is_idle])
        if np.array_equal(before, unused):
            break
    return unused


def _ends(text: str, lexemes: Lexemes, defined: I64) -> I64:
    """Find where each definition ends: at its closing brace, or after its indented lines."""
    opens, closes, colons = (lexemes.spell(mark) for mark in "{}:")
    breaks = np.flatnonzero(np.r_[True, Texts.of([text]).data == ord("\n")])
    lines = breaks.searchsorted(lexemes.starts, "right") - 1
    colons &= np.diff(lines, append=-1) != 0
    stops = np.flatnonzero(np.r_[opens | closes | colons | lexemes.spell(";"), True])
    heads = stops[stops.searchsorted(defined)]
    depths = np.cumsum(opens.astype(np.int64) - closes)
    indents = (lexemes.starts - breaks[lines])[lines.searchsorted(lines)]
    braced, indented = np.r_[opens, False][heads], np.r_[colons, False][heads]
    ends = heads.copy()
    ends[braced] = _next_below(depths, heads[braced], depths[heads[braced]])
    ends[indented] = _next_below(indents, heads[indented] + 1, indents[defined[indented]] + 1)
    return ends


@kernel
def _next_below(levels: I64, starts: I64, bars: I64) -> I64:
    ends = starts.copy()
    for number, bar in enumerate(bars):
        while ends[number] < len(levels) and levels[ends[number]] >= bar:
            ends[number] += 1
    return ends
