"""Measure a span, so that a linear classifier can tell a copy from a coincidence of topic.

Honest papers on one subject share long terms, in any order. A rewording shares many different
small things, down to single characters, at about the same place in both spans.
"""

from typing import NamedTuple

import numpy as np

from leitong.passages.prose.rarity import NUMBER, WORD, Stream
from leitong.runtime.arrays import F32, F64, I32, U8, U32
from leitong.runtime.kernels import allocating_step, step

COMMON_BITS, RARE_BITS = 10.0, 20.0  # Rarity counts between these: one term is one coincidence.
ORDER_WIDTH = 20  # A tile this far from its proportional place is half in order.
NEAR = 8  # Tiles on diagonals this close continue one another.
STRETCH = 500  # This length counts the tokens of both sides together.
REPEAT_GAIN = 0.3  # A tile that repeats an earlier one keeps this share of its gain.
REPEAT_SLOTS = 1024


class Evidence(NamedTuple):
    """Each field weighs one measurement. A span is reported if the weighted sum is positive."""

    base: float
    """The base counts once, or once per `STRETCH`, so that faint similarity does not add up."""
    gain: float = 0.0
    """This weighs the gain of all tiles, as the span was scored."""
    matched: float = 0.0
    """This weighs the tokens in tiles."""
    missed: float = 0.0
    """This weighs the tokens in no tile, on both sides."""
    missed_rarity: float = 0.0
    root_length: float = 0.0
    singles_in_order: float = 0.0
    singles_rarity: float = 0.0
    runs: float = 0.0
    """A run is a tile of several tokens."""
    runs_in_order: float = 0.0
    runs_rarity: float = 0.0
    continuations: float = 0.0
    repeats: float = 0.0
    """A repeat is a tile equal to an earlier one. It counts nowhere else but for a little gain."""
    numbers: float = 0.0
    words: float = 0.0
    """This weighs the tiles that begin with a word, which says more than a character."""
    word_tokens: float = 0.0
    """This weighs all words, on both sides."""
    mixture: float = 0.0
    """This weighs the fewer of words and characters, since bilingual front matter is all alike."""


MEASUREMENTS = len(Evidence._fields)


@allocating_step
def measure(
    stream: Stream,
    tiles: I32,
    rarities: F32,
    gains: F32,
    extent: tuple[int, int, int, int],
    row: F64,
) -> None:
    """Fill `row` with a span's measurements, in the order of `Evidence`."""
    start, end, low, high = extent
    seen = np.zeros(REPEAT_SLOTS, np.int64)
    stretch, width = (high - low) / max(end - start, 1), ORDER_WIDTH + (end - start) / 50
    missed_rarity = _rarity(stream.alone[start:end]) + _rarity(stream.alone[low:high])
    gain = singles_in_order = singles_rarity = runs_in_order = runs_rarity = 0.0
    matched = runs = continuations = repeats = numbers = words = 0
    for tile in range(len(tiles)):
        here, there, length = tiles[tile, 0], tiles[tile, 1], tiles[tile, 2]
        skip, stop = max(0, start - here, low - there), min(length, end - here, high - there)
        if skip >= stop:
            continue
        matched += stop - skip
        missed_rarity -= _rarity(stream.alone[here + skip : here + stop])
        missed_rarity -= _rarity(stream.alone[there + skip : there + stop])
        numbers += stream.symbols[here] & NUMBER > 0

        key = (stream.symbols[here] * 31 + stream.symbols[here + length - 1]) * 31 + length
        repeated = seen[key % REPEAT_SLOTS] == key
        seen[key % REPEAT_SLOTS] = key
        gain += gains[tile] * (stop - skip) * (REPEAT_GAIN if repeated else 1.0)
        if repeated:
            repeats += 1
            continue
        words += stream.symbols[here] & (WORD | NUMBER) == WORD
        continues = False
        for other in (tile - 1, tile + 1):
            if 0 <= other < len(tiles):
                continues |= abs(tiles[other, 1] - tiles[other, 0] - there + here) < NEAR
        continuations += continues
        in_order = width / (width + abs(low + (here + skip - start) * stretch - there - skip))
        rarity = min(max(rarities[tile], COMMON_BITS), RARE_BITS) - COMMON_BITS
        if length == 1:
            singles_in_order, singles_rarity = singles_in_order + in_order, singles_rarity + rarity
        else:
            runs, runs_in_order = runs + 1, runs_in_order + in_order
            runs_rarity = runs_rarity + rarity
    tokens = end - start + high - low
    row[0], row[1], row[2] = max(1, tokens / STRETCH), gain, matched
    row[3] = max(tokens - 2 * matched, 0)
    row[4], row[5] = max(missed_rarity, 0.0), np.sqrt(tokens)
    row[6], row[7] = singles_in_order, singles_rarity
    row[8], row[9], row[10] = runs, runs_in_order, runs_rarity
    row[11], row[12], row[13], row[14] = continuations, repeats, numbers, words
    row[15] = _words(stream.symbols[start:end]) + _words(stream.symbols[low:high])
    row[16] = min(row[15], tokens - row[15])


@step
def _words(symbols: U32) -> int:
    count = 0
    for symbol in symbols:
        count += symbol >= WORD
    return count


@step
def _rarity(alone: U8) -> float:
    half_bits = 0
    for token in alone:
        half_bits += max(token - int(2 * COMMON_BITS), 0)
    return half_bits / 2
