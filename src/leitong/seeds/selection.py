"""Which runs of tokens serve as seeds.

A seed is the shortest run from a token that reaches a given rarity, so it is two words of a rare
term but six of a stock phrase, in any language. Short seeds survive rewording, and are used only
where the batch holds few of them. Long seeds are sampled, and used however many hold them.
"""

from typing import NamedTuple

import numpy as np

from leitong.arrays import I32, I64, U8, U64
from leitong.kernels import chain, kernel, mix
from leitong.seeds.rarity import Rarity
from leitong.tokens.stream import Tokens

FEWEST_TOKENS, MOST_TOKENS = 2, 12


class Seeds(NamedTuple):
    """Seeds in the order of the text."""

    keys: U64
    positions: I32
    lengths: U8


def select_seeds(tokens: Tokens, background: Rarity, bits: float, sampled: bool) -> Seeds:
    """Seeds of at least `bits`. Sampling keeps those with a smaller key than both neighbours."""
    count = len(tokens.ids)
    seeds = Seeds(np.empty(count, np.uint64), np.empty(count, np.int32), np.empty(count, np.uint8))
    count = _select(tokens.ids, tokens.bounds, *background, round(2 * bits), sampled, *seeds)
    return Seeds(*(column[:count].copy() for column in seeds))


@kernel
def _select(
    ids: U64,
    bounds: I64,
    alone: U8,
    following: U8,
    half_bits: int,
    sampled: bool,
    keys: U64,
    positions: I32,
    lengths: U8,
) -> int:
    count = 0
    for row in range(len(bounds) - 1):
        first, stop = count, bounds[row + 1]
        for start in range(bounds[row], stop):
            key, weight, end = mix(ids[start]), int(alone[start]), start + 1
            limit = min(stop, start + MOST_TOKENS)
            while end < limit and (weight < half_bits or end - start < FEWEST_TOKENS):
                key, weight, end = chain(key, ids[end]), weight + following[end], end + 1
            # A text shorter than a seed is its own seed, so that its copies are found.
            if weight >= half_bits or end < stop or count == first:
                keys[count], positions[count], lengths[count] = mix(key), start, end - start
                count += 1
        if sampled and count > first:
            kept, before = first + 1, keys[first]
            for at in range(first + 1, count - 1):
                key = keys[at]
                keys[kept], positions[kept], lengths[kept] = key, positions[at], lengths[at]
                kept += (key <= before) & (key <= keys[at + 1])
                before = key
            count = kept
    return count
