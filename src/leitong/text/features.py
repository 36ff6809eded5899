"""Turn texts, or a caller's token lists, into the shingles that the settings ask for."""

import zlib
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.resources import files
from typing import TypeVar

import numpy as np

from leitong.runtime.arrays import Bool, blocks, bounds_of
from leitong.runtime.settings import Settings, Unit
from leitong.runtime.threads import thread_map
from leitong.text.canonical import canonical_hashes
from leitong.text.items import Items, checked
from leitong.text.shingles import hash_token_lists, shingle
from leitong.text.texts import Texts
from leitong.text.tokenizer import Tokens, tokenize

Result = TypeVar("Result")

HASHES = 1  # Raise it with any change to a sketch or a key that `hash_version` does not see.
PROBE = "南京市长江大桥下，研究生命起源的乒乓球拍卖完了。海綿城市 Sponge-city LSTM 3.5 × 10 の都市"
BLOCK_SIZE = 1 << 17  # With so many characters, a block's work stays in the processor's cache.


@cache
def hash_version(unit: Unit) -> str:
    """Return a name that changes with the hashes, the shipped tables, or how words are cut."""
    shingles = shingles_of(Texts.of([PROBE]), Settings(unit=unit)).ids.astype("<u8")
    folder = files(__package__)
    tables = (folder.joinpath(name).read_bytes() for name in ("folding.npz", "stopwords.txt"))
    return f"{HASHES}-{zlib.crc32(b''.join([shingles.tobytes(), *tables])):08x}"


def map_shingles(
    items: Items, settings: Settings, work: Callable[[Tokens], Result]
) -> list[Result]:
    """Apply `work` to the shingles of each block of items, on every core."""
    rows, kind = checked(items)

    def work_on(block: slice) -> Result:
        if kind != "texts":
            return work(shingle(hash_token_lists(rows[block]), settings.ngram or 1))
        return work(shingles_of(Texts.of(rows[block]), settings))

    return thread_map(work_on, blocks(bounds_of(list(map(len, rows))), BLOCK_SIZE))


def units_of(texts: Texts, settings: Settings) -> Tokens:
    return _producer(settings.unit, settings.stopwords, settings.user_dict)(texts)


def shingles_of(texts: Texts, settings: Settings) -> Tokens:
    if settings.short_text:
        return shingles_or_wholes(texts, settings)[0]
    return shingle(units_of(texts, settings), settings.shingle_size, texts)


def shingles_or_wholes(
    texts: Texts, settings: Settings, wholes: Bool | bool = False
) -> tuple[Tokens, Bool]:
    """Return the shingles, and which texts are taken whole: short ones, and those of `wholes`.

    Such a text has one shingle, the hash of its canonical form, so it scores 1 or 0.
    """
    is_whole = (texts.sizes < settings.short_text) | wholes
    if is_whole.all():
        return Tokens(canonical_hashes(texts), np.arange(len(is_whole) + 1)), is_whole
    units = units_of(texts, settings)
    tokens = units if settings.unit == "token" or settings.short_text == 1 else tokenize(texts)
    is_whole |= np.diff(tokens.bounds) < settings.short_text
    is_whole |= np.diff(units.bounds) < settings.shingle_size
    shingles = shingle(units, settings.shingle_size, unread=is_whole)
    if is_whole.any():
        whole_texts = texts.take(np.flatnonzero(is_whole))
        shingles.ids[shingles.bounds[:-1][is_whole]] = canonical_hashes(whole_texts)
    return shingles, is_whole


@lru_cache(maxsize=8)
def _producer(
    unit: str, stopwords: tuple[str, ...], user_dict: tuple[str, ...]
) -> Callable[[Texts], Tokens]:
    if unit != "word":
        return lambda texts: tokenize(texts, by_character=unit == "char")
    from leitong.text.words import WordCutter

    return WordCutter(stopwords, user_dict).words
