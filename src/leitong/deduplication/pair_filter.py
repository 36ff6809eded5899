"""The pair filter rules out candidate pairs from their sketches, without reading the texts.

An oversized bucket is full of rows that share boilerplate without being duplicates. Its rows get
new keys from their "rest", which is what remains without the boilerplate. Only a "thin" row, which
is nearly all boilerplate, can reach the threshold and share none of those keys.

A row's sketch holds its boilerplate as a bitmap, and its rest as a MinHash signature. Two bitmaps
give a lower bound on how much the rows' boilerplate differs. That bound fixes how much the rests
must share to reach the threshold, and the signatures tell whether they may. This holds whatever is
taken for boilerplate, so a poor guess at it costs only time.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leitong.deduplication.comparing import Comparer
from leitong.deduplication.corpus import Corpus
from leitong.index import columns
from leitong.index.inverted import InvertedIndex
from leitong.methods import minhash
from leitong.methods.bags import Bags
from leitong.methods.bands import Banding
from leitong.runtime.arrays import F64, I32, I64, U16, U32, U64, Array
from leitong.runtime.kernels import kernel, step

SLOTS, BITMAP_WORDS = 128, 16
BITMAP_BITS = 64 * BITMAP_WORDS
DEVIATIONS = 3.7  # One pair in 10,000 that is just at the threshold agrees in fewer slots.
MIN_OF_EXPECTED = 1 / 3  # This floor applies where the deviations would allow no slot at all.
THIN_JACCARD = 0.04  # Rests that are less alike than this may share no key.
MAX_TABLE_BITS = 22
SKETCH = np.dtype(
    [
        ("signature", np.uint16, SLOTS),
        ("bitmap", np.uint64, BITMAP_WORDS),
        ("size", np.int64),
        ("rest", np.int64),
        ("is_thin", np.bool_),
    ],
    align=True,
)
RULED_OUT, POSSIBLE, LIKELY = range(3)

SAMPLE_BYTES, MIN_SAMPLE_FREQUENCY = 1 << 22, 4
REST_BANDING = Banding(bands=64, rows=1)  # Rests may have little in common, so one slot is a key.


class Sketcher:
    def __init__(self, boilerplate: U64, min_jaccard: float, seed: int) -> None:
        bits = min(max((64 * len(boilerplate)).bit_length(), 1), MAX_TABLE_BITS)
        self._shift, self._table = np.uint64(64 - bits), np.zeros(1 << bits, np.uint16)
        # The table holds each shingle's bit, plus 1. Up to 1,024 shingles get a bit of their own.
        self._table[boilerplate >> self._shift] = 1 + np.arange(len(boilerplate)) % BITMAP_BITS
        self._min_jaccard, self._seed = min_jaccard, seed

    def sketch(self, bags: Bags) -> tuple[Array, U32]:
        """Return each row's `SKETCH`, and the full 32-bit signature of its rest."""
        rests, bounds = np.empty_like(bags.terms), np.zeros_like(bags.bounds)
        bitmaps = np.zeros((bags.rows, BITMAP_WORDS), np.uint64)
        _split(bags.terms, bags.bounds, self._table, self._shift, rests, bounds, bitmaps)
        signatures = minhash.signatures(rests, bounds, SLOTS, self._seed)
        sketches = np.zeros(bags.rows, SKETCH)
        sketches["signature"], sketches["bitmap"] = signatures, bitmaps
        sketches["size"], sketches["rest"] = np.diff(bags.bounds), np.diff(bounds)
        sketches["is_thin"] = self._rest_jaccard(sketches["size"], sketches["rest"]) < THIN_JACCARD
        return sketches, signatures

    def _rest_jaccard(self, sizes: I64, rests: I64) -> F64:
        """Return a bound for each row on the Jaccard similarity of rests.

        If two rows reach the threshold, their rests reach the lower of their two bounds.
        """
        needed = (rests - leeway(self._min_jaccard) * sizes).clip(0)
        return np.asarray(needed / np.maximum(2 * rests - needed, 1))


def leeway(jaccard: float) -> float:
    """Return the largest symmetric difference of two sets this alike, over their summed sizes."""
    return (1 - jaccard) / (1 + jaccard)


class PairFilter(NamedTuple):
    signatures: U16
    bitmaps: U64
    sizes: I64
    rests: I64
    leeway: float

    @classmethod
    def of(cls, sketches: Array, min_jaccard: float) -> "PairFilter":
        signatures, bitmaps, sizes, rests = (
            np.ascontiguousarray(sketches[name]) for name in ("signature", "bitmap", "size", "rest")
        )
        return cls(signatures, bitmaps, sizes, rests, leeway(min_jaccard))


@step
def _bits_set(word: np.uint64) -> int:
    """Count the bits that are set. LLVM recognises this loop, and makes one instruction of it."""
    count = 0
    while word:
        word, count = word & (word - np.uint64(1)), count + 1
    return count


@step
def classify(pair_filter: PairFilter, a: np.uint64, b: np.uint64) -> int:
    """Say whether rows `a` and `b` may match. `LIKELY` means that boilerplate alone may do it."""
    sizes, rests = pair_filter.sizes, pair_filter.rests
    allowed, both_rests = pair_filter.leeway * (sizes[a] + sizes[b]) + 1e-6, rests[a] + rests[b]
    apart, differing = abs(sizes[a] - rests[a] - sizes[b] + rests[b]), 0
    if apart + abs(rests[a] - rests[b]) > allowed:
        return RULED_OUT
    for word in range(BITMAP_WORDS):
        differing += _bits_set(pair_filter.bitmaps[a, word] ^ pair_filter.bitmaps[b, word])
    needed = (max(apart, differing) + both_rests - allowed) / 2
    if needed <= 0 or needed > min(rests[a], rests[b]):
        return LIKELY if needed <= 0 else RULED_OUT
    agreeing = np.uint16(0)
    for slot in range(pair_filter.signatures.shape[1]):
        agreeing = np.uint16(
            agreeing + (pair_filter.signatures[a, slot] == pair_filter.signatures[b, slot])
        )
    expected = SLOTS * needed / (both_rests - needed)
    if agreeing < MIN_OF_EXPECTED * expected:
        return RULED_OUT
    deviation = np.sqrt(max(expected * (1 - expected / SLOTS), 0))
    return POSSIBLE if agreeing >= expected - DEVIATIONS * deviation - 0.5 else RULED_OUT


@kernel
def _split(
    terms: U64,
    bounds: I64,
    table: U16,
    shift: np.uint64,
    rests: U64,
    rest_bounds: I64,
    bitmaps: U64,
) -> None:
    count, parity = 0, np.zeros(BITMAP_BITS + 1, np.uint8)
    for row in range(len(bitmaps)):
        for term in terms[bounds[row] : bounds[row + 1]]:
            entry, rests[np.uint64(count)] = table[term >> shift], term
            parity[entry] ^= 1
            count += entry == 0
        rest_bounds[row + 1] = count
        for word in range(BITMAP_WORDS):
            bits = np.uint64(0)
            for bit in range(64):
                bits |= np.uint64(parity[1 + 64 * word + bit]) << np.uint64(bit)
            bitmaps[row, word] = bits
        parity[:] = 0


def boilerplate_of(samples: I32, corpus: Corpus, comparer: Comparer) -> U64:
    """Return the terms that most rows of any one sample have. Stop after `SAMPLE_BYTES` of text."""
    found, size = [np.empty(0, np.uint64)], 0
    for sample in samples:
        texts = corpus.texts(corpus.entries(np.sort(sample)))
        found.append(InvertedIndex.build(comparer.bags(texts).terms, MIN_SAMPLE_FREQUENCY).keys)
        if (size := size + len(texts.data)) > SAMPLE_BYTES:
            break
    return np.unique(np.concatenate(found))


class SketchFiles(NamedTuple):
    """Each folder holds a task's rows and their sketches. The folders are in row order."""

    folders: Sequence[Path]

    def of(self, rows: I32) -> tuple[Array, I64]:
        """Return the sketches of the distinct rows, and each row's index among them."""
        distinct, places = np.unique(rows, return_inverse=True)
        found = [np.empty(0, SKETCH)]
        for folder in self.folders:
            if len(held := columns.mapped(folder / "rows", np.int32)):
                wanted = distinct[slice(*distinct.searchsorted([held[0], held[-1] + 1]))]
                found.append(columns.take(folder / "sketches", SKETCH, held.searchsorted(wanted)))
        return np.concatenate(found, dtype=SKETCH), places
