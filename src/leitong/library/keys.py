"""Make the keys of a library's inverted index: sampled seeds, MinHash bands and words.

Each key lies above a payload, in one 64-bit value.
"""

import json
import zlib
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from leitong.methods import minhash
from leitong.methods.bags import Bags
from leitong.methods.bands import Banding
from leitong.passages.prose.rarity import background_rarity
from leitong.passages.prose.seeds import LONG, Seeds, select_seeds
from leitong.runtime.arrays import F64, I64, U64, Array, blocks, bounds_of, rows_of
from leitong.runtime.settings import Settings
from leitong.text.document import Document
from leitong.text.features import BLOCK_SIZE, HASHES, shingles_of
from leitong.text.texts import Texts
from leitong.text.tokenizer import locate

PAYLOAD_BITS = 28
PAYLOAD = np.uint64((1 << PAYLOAD_BITS) - 1)
SPREAD = np.uint64(0x9E3779B97F4A7C15)

# A seed's payload is its stretch, counted through the segment. An empty one ends each document.
STRETCH = 128  # A stretch has this many tokens.
SHORT_BITS, LONG_BITS = 23.0, 52.0
# So many of every 256 seeds are kept. More finds fainter passages, and takes more disk.
SHORT_SHARE, LONG_SHARE = 112, 40
SHORT_TEXT = 64  # A text with fewer tokens keeps all its seeds.

# A term's payload is its document's place in the segment, above the level of its count.
LEVEL_BITS, LEVELS_PER_DOUBLING = 6, 7
COUNTS: F64 = 2 ** (np.arange(1 << LEVEL_BITS) / LEVELS_PER_DOUBLING)
MAX_DOCUMENTS = 1 << (PAYLOAD_BITS - LEVEL_BITS)
WORDS = Settings(unit="word")

# Bands lie among the seeds, at their document's first stretch.
SHINGLES, BANDING = Settings(unit="token"), Banding(bands=32, rows=4)

ROSTER = np.dtype([("number", "<i8"), ("stretches", "<i8"), ("terms", "<i8"), ("norm", "<f8")])
"""A roster has one such row for each of a segment's documents."""


@cache
def scheme() -> str:
    """Describe all that keys depend on. Key files of another scheme are made again."""
    tables = ("text/folding.npz", "text/stopwords.txt", "passages/prose/background.npz")
    return json.dumps(
        {
            "hashes": HASHES,
            "seeds": [STRETCH, SHORT_BITS, LONG_BITS, SHORT_SHARE, LONG_SHARE, SHORT_TEXT],
            "bands": [SHINGLES.shingle_size, *BANDING],
            "tables": [zlib.crc32(files("leitong").joinpath(t).read_bytes()) for t in tables],
            "rjieba": version("rjieba"),
        }
    )


def sampled_seeds(texts: Texts) -> tuple[Seeds, I64]:
    """Return a sample of the seeds, chosen by key alone, and the bounds of the texts' tokens."""
    tokens, places = locate(texts)
    seeds = select_seeds(tokens, background_rarity(tokens, places.sizes), SHORT_BITS, LONG_BITS)
    keys = seeds.keys * SPREAD  # The long ones were chosen for being small.
    draws = (keys >> np.uint64(PAYLOAD_BITS - 8)).astype(np.uint8)
    is_taken = draws < np.where(seeds.keys & LONG, np.uint8(LONG_SHARE), np.uint8(SHORT_SHARE))
    seed_counts = np.diff(seeds.positions.searchsorted(tokens.bounds))
    is_taken |= (np.diff(tokens.bounds) < SHORT_TEXT).repeat(seed_counts)
    taken = np.flatnonzero(is_taken)
    return Seeds(keys[taken], seeds.positions[taken], seeds.lengths[taken]), tokens.bounds


def band_keys(texts: Texts) -> U64:
    signatures = minhash.signatures(*shingles_of(texts, SHINGLES), BANDING.slots, SHINGLES.seed)
    return BANDING.keys(signatures)


def packed(keys: U64, payloads: Array) -> U64:
    return np.asarray(keys & ~PAYLOAD | payloads.astype(np.uint64))


class SegmentContent(NamedTuple):
    """This holds a segment's sorted values and its roster, before they are written."""

    seeds: U64
    terms: U64
    roster: Array

    @classmethod
    def of(cls, numbers: Sequence[int], documents: Sequence[Document]) -> "SegmentContent":
        roster, seeds, terms, stretch = np.zeros(len(numbers), ROSTER), [], [], 0
        roster["number"] = numbers
        for block in blocks(bounds_of([len(d.text) for d in documents]), BLOCK_SIZE):
            found, bounds = sampled_seeds(Texts.of(d.counted_text for d in documents[block]))
            roster["stretches"][block] = np.diff(bounds) // STRETCH + 2
            firsts = stretch + bounds_of(roster["stretches"][block])
            rows, stretch = rows_of(found.positions.searchsorted(bounds)), firsts[-1]
            payloads = firsts[rows] + (found.positions - bounds[rows]) // STRETCH
            seeds.append(packed(found.keys, payloads))

            whole = Texts.of(d.text for d in documents[block])
            seeds.append(packed(band_keys(whole), firsts[:-1, None]).ravel())
            bags = Bags.of(shingles_of(whole, WORDS))
            roster["terms"][block] = np.diff(bags.bounds)
            levels = np.rint(LEVELS_PER_DOUBLING * np.log2(bags.weights)).clip(max=len(COUNTS) - 1)
            owners = block.start + rows_of(bags.bounds)
            terms.append(packed(bags.terms, owners << LEVEL_BITS | levels.astype(np.int32)))
        every = np.sort(np.concatenate(seeds))
        is_new = np.r_[True, every[1:] != every[:-1]]
        return cls(every[is_new], np.sort(np.concatenate(terms)), roster)
