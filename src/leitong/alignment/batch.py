"""Preparing a batch of texts for alignment, block by block on every core."""

from collections.abc import Sequence
from math import log2
from typing import NamedTuple, TypeVar

import numpy as np

from leitong.alignment.weights import Weights
from leitong.arrays import I64, U8, U32, Array, blocks, bounds_of, join, join_bounds
from leitong.errors import LeitongError
from leitong.index.sorted_keys import MOST_ENTRIES
from leitong.seeds.postings import SeedIndex
from leitong.seeds.rarity import background_rarity, topical_rarity
from leitong.seeds.selection import Seeds, select_seeds
from leitong.threads import thread_map
from leitong.tokens.stream import Places, Texts, Tokens, locate

BLOCK_CHARACTERS = 1 << 18
SHORT_REPEATS, LONG_REPEATS = 12, 3  # More follow repetitive text further, in more time.

Columns = TypeVar("Columns", bound=tuple[Array, ...])


class Stream(NamedTuple):
    """What the aligner reads of each token."""

    symbols: U32
    """Tokens that match have the same symbol."""
    alone: U8
    following: U8
    pauses: U8


class Prepared(NamedTuple):
    bounds: I64
    stream: Stream
    places: Places
    short_seeds: SeedIndex
    long_seeds: SeedIndex


def prepare(texts: Sequence[str], weights: Weights) -> Prepared:
    rows = blocks(bounds_of(list(map(len, texts))), BLOCK_CHARACTERS)
    located = thread_map(lambda block: _locate(texts[block]), rows)
    bounds = join_bounds([tokens.bounds for tokens, _ in located])
    if bounds[-1] > MOST_ENTRIES:
        raise LeitongError(f"too much text for one run: over {MOST_ENTRIES:,} tokens")
    short_bits = max(weights.fewest_seed_bits, log2(bounds[-1] + 1) - weights.seed_bits_under_batch)

    def weigh(block: int) -> tuple[Stream, Seeds, Seeds]:
        tokens, places = located[block]
        background = background_rarity(tokens, places.sizes)
        short = select_seeds(tokens, background, short_bits, sampled=False)
        long = select_seeds(tokens, background, weights.long_seed_bits, sampled=True)
        for seeds in (short, long):
            seeds.positions[:] += bounds[rows[block].start]
        rarity = topical_rarity(tokens, background)
        return Stream(tokens.ids.astype(np.uint32), *rarity, places.pauses), short, long

    streams, short, long = map(list, zip(*thread_map(weigh, range(len(rows))), strict=True))
    places = [places for _, places in located]
    located.clear()
    return Prepared(
        bounds,
        _gathered(streams),
        _gathered(places),
        SeedIndex.build(
            _gathered(short), bounds, weights.short_seed, SHORT_REPEATS, weights.most_short_holders
        ),
        SeedIndex.build(_gathered(long), bounds, weights.long_seed, LONG_REPEATS, MOST_ENTRIES),
    )


def _locate(texts: Sequence[str]) -> tuple[Tokens, Places]:
    # Copies, since the arrays are cut from ones with room for a token in every byte.
    tokens, places = locate(Texts.of(texts))
    return Tokens(tokens.ids.copy(), tokens.bounds), Places(*(column.copy() for column in places))


def _gathered(parts: list[Columns]) -> Columns:
    """Join the blocks' columns, and let go of the blocks."""
    whole = type(parts[0])(*map(join, zip(*parts, strict=True)))
    parts.clear()
    return whole
