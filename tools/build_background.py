"""Build the background model: how rare each token is, alone and after another.

    pip install jieba symspellpy && python tools/build_background.py

Chinese comes from a word list. Pairs inside words are counted; a pair across two words is taken
to occur by chance.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from itertools import pairwise
from math import log2
from pathlib import Path

import numba
import numpy as np

from leitong.passages.prose import rarity
from leitong.runtime.arrays import I64, U64
from leitong.text.texts import Texts
from leitong.text.tokenizer import tokenize

SLOTS = 1 << 20
MIN_CHINESE_PAIRS = 5
# Bits for what neither list covers.
SCRIPT_BITS = {"HIRAGANA": 6, "KATAKANA": 7, "HANGUL SYLLABLE": 9}
SCRIPT_BITS |= dict.fromkeys(("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN"), 5)
SYMBOL_BITS = dict.fromkeys("+-*/^=<>×÷0123456789abcdefghijklmnopqrstuvwxyz", 7)

# The token before (or 0), the token, its probability there, and how often that is looked up.
Fact = tuple[int, int, float, float]


def tokenized(phrases: list[str]) -> list[list[int]]:
    tokens = tokenize(Texts.of(phrases))
    return [tokens.ids[start:stop].tolist() for start, stop in pairwise(tokens.bounds)]


def counted(package: str, name: str, words: int) -> list[tuple[list[int], int]]:
    lines = files(package).joinpath(name).read_text(encoding="utf-8-sig").splitlines()
    rows = [line.split() for line in lines]
    phrases = tokenized([" ".join(row[:words]) for row in rows])
    return [(ids, int(row[words])) for ids, row in zip(phrases, rows, strict=True) if ids]


def chinese() -> Iterator[Fact]:
    tokens, pairs, first, last = Counter(), Counter(), Counter(), Counter()
    for ids, count in counted("jieba", "dict.txt", 1):
        first[ids[0]] += count
        last[ids[-1]] += count
        for token in ids:
            tokens[token] += count
        for pair in pairwise(ids):
            pairs[pair] += count
    total, words = tokens.total(), first.total()
    for token, count in tokens.items():
        yield 0, token, count / total, 1 + count / total
    for (a, b), count in pairs.items():
        if count >= MIN_CHINESE_PAIRS:
            yield a, b, (count + last[a] * first[b] / words) / tokens[a], count / total


def english() -> Iterator[Fact]:
    words = counted("symspellpy", "frequency_dictionary_en_82_765.txt", 1)
    total = sum(count for _, count in words)
    share = {ids[0]: count / total for ids, count in words if len(ids) == 1}
    for token, probability in share.items():
        yield 0, token, probability, 1 + probability
    pairs = counted("symspellpy", "frequency_bigramdictionary_en_243_342.txt", 2)
    total = sum(count for _, count in pairs) / 0.6  # The list holds about 60% of running text.
    for ids, count in pairs:
        if len(ids) == 2 and ids[0] in share:
            yield ids[0], ids[1], min(0.7, count / total / share[ids[0]]), count / total


def others() -> Iterator[Fact]:
    bits = dict(SYMBOL_BITS)
    for character in map(chr, range(0xFFFF)):
        name = unicodedata.name(character, "")
        for script in filter(name.startswith, SCRIPT_BITS):
            bits[character] = SCRIPT_BITS[script]
    for ids, weight in zip(tokenized(list(bits)), bits.values(), strict=True):
        if ids:
            yield 0, ids[0], 2.0**-weight, 1 + 2.0**-weight


@numba.njit
def slots_of(before: U64, tokens: U64) -> I64:
    found = np.empty((2, len(tokens)), np.int64)
    for at, token in enumerate(tokens):
        found[0, at], found[1, at] = rarity.slot_of(rarity.pair_key(before[at], token), SLOTS)
    return found


def main() -> None:
    table = np.zeros(SLOTS, np.uint16)
    facts = sorted([*chinese(), *english(), *others()], key=lambda fact: -fact[3])
    before, tokens = np.array([fact[:2] for fact in facts], np.uint64).T.copy()
    slots, fingerprints = slots_of(before, tokens)
    for slot, fingerprint, fact in zip(slots, fingerprints, facts, strict=True):
        # The most frequent facts come first, so it is rare ones that find no room.
        half_bits = min(max(1, round(-2 * log2(fact[2]))), rarity.HALF_BITS)
        if not table[place := slot ^ 1 if table[slot] else slot]:
            table[place] = fingerprint | half_bits
    np.savez_compressed(Path(rarity.__file__).with_name("background.npz"), table=table)


if __name__ == "__main__":
    main()
