"""Choose the runs of tokens that serve as seeds, the first step of seed and extend.

A seed is the shortest run from a token that reaches a given rarity, so it is two characters of a
rare term but six of a stock phrase, in any language. Short seeds survive rewording, and are used
only where the batch has few of them. Long seeds are sampled, and used however frequent they are.
"""

from typing import NamedTuple

import numpy as np

from leitong.passages.prose.rarity import Rarity
from leitong.runtime.arrays import I32, I64, U8, U64, head
from leitong.runtime.kernels import allocating_step, chain, kernel, mix
from leitong.text.tokenizer import Tokens

MIN_TOKENS, MAX_TOKENS = 2, 12
LONG = np.uint64(1)  # This bit of a key tells the two kinds apart.


class Seeds(NamedTuple):
    """The seeds come in the order of the text."""

    keys: U64
    positions: I32
    lengths: U8


def select_seeds(tokens: Tokens, background: Rarity, short_bits: float, long_bits: float) -> Seeds:
    limit = 2 * len(tokens.ids)
    seeds = Seeds(np.empty(limit, np.uint64), np.empty(limit, np.int32), np.empty(limit, np.uint8))
    half_bits = round(2 * short_bits), round(2 * long_bits)
    return head(seeds, _select(*tokens, *background, *half_bits, seeds))


@allocating_step
def _runs(ids: U64, alone: U8, following: U8, half_bits: int) -> tuple[U64, U8]:
    """Return the key and length of the run from each token, or 0 if the text ends too soon."""
    keys, lengths = np.zeros(len(ids) + 1, np.uint64), np.zeros(len(ids), np.uint8)
    for start in range(len(ids)):
        key, weight, end = mix(ids[start]), int(alone[start]), start + 1
        limit = min(len(ids), start + MAX_TOKENS)
        while end < limit and (weight < half_bits or end - start < MIN_TOKENS):
            at = np.uint64(end)
            key, weight, end = chain(key, ids[at]), weight + following[at], end + 1
        # A text shorter than a seed is its own seed, so that its copies are found.
        if weight >= half_bits or end - start == MAX_TOKENS or start == 0:
            keys[start], lengths[start] = mix(key), end - start
    return keys, lengths


@kernel
def _select(
    all_ids: U64,
    bounds: I64,
    all_alone: U8,
    all_following: U8,
    short_half_bits: int,
    long_half_bits: int,
    seeds: Seeds,
) -> int:
    keys, positions, lengths = seeds
    count = 0
    for row in range(len(bounds) - 1):
        start, stop = bounds[row], bounds[row + 1]
        ids, alone = all_ids[start:stop], all_alone[start:stop]
        following = all_following[start:stop]
        short, short_lengths = _runs(ids, alone, following, short_half_bits)
        long, long_lengths = _runs(ids, alone, following, long_half_bits)
        for at in range(len(ids)):
            # One long seed in three has a smaller key than both its neighbours.
            is_sampled = (at == 0) | (long[at] <= long[at - 1]) & (long[at] <= long[at + 1])
            keys[count], positions[count] = long[at] | LONG, start + at
            lengths[count] = long_lengths[at]
            count += is_sampled & (long_lengths[at] > 0)
            keys[count], positions[count] = short[at] & ~LONG, start + at
            lengths[count] = short_lengths[at]
            count += short_lengths[at] > 0
    return count
