"""Prepare a batch of texts for alignment, block by block on every core."""

from collections.abc import Mapping, Sequence
from math import log2
from typing import NamedTuple

import numpy as np

from leitong.index.inverted import MAX_ENTRIES, InvertedIndex
from leitong.passages.prose.postings import SeedIndex
from leitong.passages.prose.rarity import (
    Stream,
    background_rarity,
    known_pairs,
    symbols_of,
    topical_rarity,
)
from leitong.passages.prose.regions import stretch_shifts
from leitong.passages.prose.seeds import Seeds, select_seeds
from leitong.passages.prose.weights import Weights
from leitong.runtime.arrays import I64, Array, Bool, blocks, bounds_of, join, join_bounds
from leitong.runtime.errors import JobError
from leitong.runtime.threads import thread_map
from leitong.text.texts import Texts
from leitong.text.tokenizer import Places, locate, tokenize

BLOCK_CHARACTERS = 1 << 17
MAX_TOKENS = MAX_ENTRIES // 2


class PreparedBatch(NamedTuple):
    bounds: I64
    stream: Stream
    places: Places
    seeds: SeedIndex
    known_pairs: Bool
    size: int
    """This token count sets the effort. Repeats and a few sources do not count."""
    shifts: I64


def prepare(
    texts: Sequence[str], weights: Weights, repeats: Mapping[int, Bool], checked: int
) -> PreparedBatch:
    # Counting the tokens first lets every block write straight into the batch's arrays.
    rows = blocks(bounds_of(list(map(len, texts))), BLOCK_CHARACTERS)
    bounds = join_bounds(thread_map(lambda block: tokenize(Texts.of(texts[block])).bounds, rows))
    count = int(bounds[-1])
    if count > MAX_TOKENS:
        raise JobError("error.too_many_tokens", limit=MAX_TOKENS)
    places = Places.empty(count)
    alone, following = np.empty((2, count), np.uint8)
    stream = Stream(np.empty(count, np.uint32), alone, following, places.pauses)
    known = np.empty(count, np.bool_)
    wholes: tuple[Array, ...] = (*places, stream.symbols, alone, following, known)
    repeated = sum(map(np.count_nonzero, repeats.values()))
    size = max(int(bounds[checked]) - repeated, (count - repeated) // 2)
    short_bits = max(weights.min_seed_bits, log2(size + 1) - weights.seed_bits_under_batch)

    def prepare_block(block: slice) -> Seeds:
        tokens, found = locate(Texts.of(texts[block]))
        background = background_rarity(tokens, found.sizes)
        topical = topical_rarity(tokens, background)
        columns = (*found, symbols_of(tokens.ids), *topical, known_pairs(background))
        for whole, part in zip(wholes, columns, strict=True):
            whole[bounds[block.start] : bounds[block.stop]] = part
        seeds = select_seeds(tokens, background, short_bits, weights.long_seed_bits)
        seeds.positions[:] += bounds[block.start]
        return seeds

    keys, positions, lengths = map(join, zip(*thread_map(prepare_block, rows), strict=True))
    index = InvertedIndex.build(keys, min_entries=2)
    del keys
    is_posted = np.ones(len(positions), np.bool_)
    firsts = positions.searchsorted(bounds.astype(np.int32))
    is_secondary = np.arange(len(texts)) >= checked
    for document, is_repeat in repeats.items():
        is_secondary[document] = 2 * np.count_nonzero(is_repeat) > len(is_repeat)
        ours = slice(*firsts[document : document + 2])
        starts = positions[ours] - bounds[document]
        is_posted[ours] = ~(is_repeat[starts] & is_repeat[starts + lengths[ours] - 1])
    seeds = SeedIndex.build(
        index, positions, lengths, is_posted, checked, bounds, weights.seed_weights
    )
    shifts = stretch_shifts(bounds, is_secondary)
    return PreparedBatch(bounds, stream, places, seeds, known, size, shifts)
