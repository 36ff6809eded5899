"""Hash runs of tokens to well-mixed 64-bit keys. Shingles use a polynomial rolling hash."""

from collections.abc import Collection, Sequence
from itertools import chain as flatten

import numpy as np

from leitong.runtime.arrays import I64, U64, Array, Bool, bounds_of, ranges
from leitong.runtime.kernels import chain, kernel, mix, step
from leitong.text.texts import Texts
from leitong.text.tokenizer import Tokens

MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)


def shingle(
    tokens: Tokens, size: int, texts: Texts | None = None, unread: Bool | None = None
) -> Tokens:
    """Hash every run of `size` tokens. Every row gets at least one shingle.

    A shorter row is one shingle. Given `texts`, it is known by its whole text, so that it is like
    an identical one and nothing else: in so few tokens, a sign or an emoji is much of the meaning.
    The `unread` rows get only their first shingle.
    """
    lengths = np.diff(tokens.bounds)
    counts = np.maximum(lengths - size + 1, 1)
    bounds = bounds_of(counts if unread is None else np.where(unread, 1, counts))
    shingles = np.empty(bounds[-1], np.uint64)
    _roll(tokens.ids, tokens.bounds, size, shingles, bounds)
    if texts is not None and len(bare := np.flatnonzero(lengths < size)):
        sizes = np.diff(texts.bounds)[bare]
        shingles[bounds[bare]] = hash_rows(texts.data[ranges(texts.bounds[bare], sizes)], sizes)
    return Tokens(shingles, bounds)


def hash_token_lists(lists: Sequence[Collection[str]]) -> Tokens:
    """Hash a caller's own tokens as they are, with nothing folded or dropped."""
    codes, bounds = Texts.of(flatten.from_iterable(lists))
    return Tokens(hash_rows(codes, np.diff(bounds)), bounds_of(list(map(len, lists))))


def hash_rows(values: Array, lengths: I64) -> U64:
    bounds = bounds_of(lengths)
    return hash_runs(values.astype(np.uint64, copy=False), bounds[:-1], bounds[1:])


@kernel
def hash_runs(values: U64, starts: I64, ends: I64) -> U64:
    keys = np.empty(len(starts), np.uint64)
    for run, start in enumerate(starts):
        state = MULTIPLIER
        for value in values[start : ends[run]]:
            state = chain(state, value)
        keys[run] = mix(state)
    return keys


@step
def _spread(state: np.uint64) -> np.uint64:
    """Mix with half the work of `mix`, which is enough for a sum that is already a product."""
    return chain(state, state >> np.uint64(29))


@kernel
def _roll(ids: U64, token_bounds: I64, size: int, shingles: U64, bounds: I64) -> None:
    outgoing = np.uint64(1)
    for _ in range(size):
        outgoing *= MULTIPLIER
    for row in range(len(bounds) - 1):
        tokens = ids[token_bounds[row] : token_bounds[row + 1]]
        keys, state = shingles[bounds[row] : bounds[row + 1]], np.uint64(0)
        for token in tokens[:size]:
            state = state * MULTIPLIER + token
        keys[0] = _spread(state)
        incoming, later_keys = tokens[size : size + len(keys) - 1], keys[1:]
        for at in range(len(incoming)):
            state = state * MULTIPLIER + (incoming[at] - tokens[at] * outgoing)
            later_keys[at] = _spread(state)
