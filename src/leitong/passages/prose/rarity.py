"""Measure each token's surprisal, in half bits. The less likely a match, the more it proves.

The background model of Chinese and English is built by `tools/build_background.py`. It is a hash
table of tokens and pairs of tokens; a slot holds a fingerprint above the half bits.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from leitong.runtime.arrays import I32, I64, U8, U16, U32, U64, Bool
from leitong.runtime.kernels import allocating_step, chain, kernel, mix, step
from leitong.text.tokenizer import Tokens

HALF_BITS = 63  # This masks a slot's value, and is the most that a token can weigh.
UNKNOWN_CHARACTER = 34
UNKNOWN_WORD_BASE, UNKNOWN_WORD_PER_LETTER, MAX_UNKNOWN_WORD = 14, 4, 38
UNKNOWN_PAIR = 2  # A pair the model has not seen is somewhat rarer than its second token.

# A document's own counts get this weight against the background. More excuses more of its terms.
OWN_SHARE = 0.5
BACKGROUND_TOKENS = 1000.0  # A document shorter than this says little about its own vocabulary.
BACKGROUND_PAIRS = 3.0

NUMBER, WORD = 1 << 30, 1 << 31  # A symbol has the same top bits as its token's id.


class Rarity(NamedTuple):
    alone: U8
    """This is each token's rarity where it begins a match."""
    following: U8
    """This is each token's rarity given the token before it."""


@cache
def background_table() -> U16:
    with files(__package__).joinpath("background.npz").open("rb") as file:
        return np.asarray(np.load(file)["table"])


def background_rarity(tokens: Tokens, sizes: U8) -> Rarity:
    """Return rarity in the language at large, which is the same in every document."""
    rarity = Rarity(*np.empty((2, len(tokens.ids)), np.uint8))
    _look_up(tokens.ids, sizes, background_table(), *rarity)
    return rarity


def known_pairs(background: Rarity) -> Bool:
    """Mark the tokens that the background model has seen after the token before them."""
    return np.asarray(background.following != background.alone + UNKNOWN_PAIR)


def topical_rarity(tokens: Tokens, background: Rarity) -> Rarity:
    """Return rarity within each document, since the terms that it keeps using prove little.

    No other document is consulted, so text never becomes innocent because many copied it.
    """
    rarity = Rarity(*np.empty((2, len(tokens.ids)), np.uint8))
    _blend(tokens.ids, tokens.bounds, *background, *rarity)
    return rarity


@step
def pair_key(first: np.uint64, second: np.uint64) -> np.uint64:
    """Return the key of two tokens, or of the second alone if the first is 0."""
    return mix(chain(mix(first), second))


@step
def slot_of(key: np.uint64, slots: int) -> tuple[np.int64, np.int64]:
    """Return a key's slot in the background table, and its fingerprint.

    The key may be stored in the neighbouring slot instead.
    """
    return np.int64(key & np.uint64(slots - 1)), np.int64(key >> np.uint64(48)) & ~HALF_BITS


@step
def _stored(table: U16, key: np.uint64, default: int) -> int:
    slot, fingerprint = slot_of(key, len(table))
    for place in (slot, slot ^ 1):
        value = int(table[place] ^ fingerprint)
        if value and value <= HALF_BITS:
            return value
    return default


@kernel
def _look_up(ids: U64, sizes: U8, table: U16, alone: U8, following: U8) -> None:
    previous = np.uint64(0)
    for at, token in enumerate(ids):
        unknown = UNKNOWN_CHARACTER
        if token >> np.uint64(63):
            unknown = min(UNKNOWN_WORD_BASE + UNKNOWN_WORD_PER_LETTER * sizes[at], MAX_UNKNOWN_WORD)
        alone[at] = _stored(table, pair_key(np.uint64(0), token), unknown)
        following[at] = _stored(table, pair_key(previous, token), alone[at] + UNKNOWN_PAIR)
        previous = token


@allocating_step
def _count_others(ids: U64, paired: bool) -> I32:
    """Count each token's other occurrences: all, or if `paired` those after the same token."""
    slots = 4
    while slots < 2 * len(ids):
        slots *= 2
    keys, counts = np.zeros(slots, np.uint64), np.zeros(slots, np.int32)
    found = np.zeros(len(ids), np.int32)
    for at, token in enumerate(ids):
        key = pair_key(ids[at - 1] if paired and at else np.uint64(0), token)
        slot = np.int64(key & np.uint64(slots - 1))
        while counts[slot] and keys[slot] != key:
            slot = (slot + 1) & (slots - 1)
        keys[slot], found[at] = key, slot
        counts[slot] += 1
    for at in range(len(ids)):
        found[at] = counts[found[at]] - 1
    return found


@step
def _half_bits(probability: float) -> int:
    return min(int(0.5 - 2 * np.log2(np.float32(probability))), HALF_BITS)


@kernel
def _blend(
    ids: U64, bounds: I64, alone: U8, following: U8, own_alone: U8, own_following: U8
) -> None:
    probability = np.zeros(HALF_BITS + UNKNOWN_PAIR + 1, np.float64)
    for half_bits in range(len(probability)):
        probability[half_bits] = 0.5 ** (half_bits / 2)
    for row in range(len(bounds) - 1):
        start, stop = bounds[row], bounds[row + 1]
        tokens, pairs = _count_others(ids[start:stop], False), _count_others(ids[start:stop], True)
        own = OWN_SHARE / (stop - start + BACKGROUND_TOKENS)
        for at in range(stop - start):
            background = probability[alone[start + at]]
            blended = own * tokens[at] + (1 - own * (stop - start)) * background
            own_alone[start + at] = own_following[start + at] = _half_bits(blended)
            if at:
                background = max(probability[following[start + at]], blended / 2)
                smoothed = pairs[at] + BACKGROUND_PAIRS * background
                in_context = smoothed / (tokens[at - 1] + BACKGROUND_PAIRS)
                blended_pair = OWN_SHARE * in_context + (1 - OWN_SHARE) * background
                own_following[start + at] = _half_bits(blended_pair)


class Stream(NamedTuple):
    """The stream holds what alignment needs to know of each token in a batch."""

    symbols: U32
    """Tokens that match have the same symbol."""
    alone: U8
    following: U8
    pauses: U8


def symbols_of(ids: U64) -> U32:
    """Shorten ids to 32 bits, which is plenty within a region."""
    return np.asarray(ids >> 32 & (WORD | NUMBER) | ids & (NUMBER - 1), np.uint32)
