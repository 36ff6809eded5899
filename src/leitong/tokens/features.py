"""Texts, or a caller's token lists, to the shingles that settings ask for."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from leitong.arrays import blocks, bounds_of
from leitong.items import Items, checked
from leitong.settings import Settings
from leitong.threads import thread_map
from leitong.tokens.shingles import hash_token_lists, shingle
from leitong.tokens.stream import Texts, Tokens, tokenize

Result = TypeVar("Result")

BLOCK_SIZE = 1 << 17  # Characters. A block's tokens and shingles stay in the processor's cache.


def map_shingles(
    items: Items, settings: Settings, work: Callable[[Tokens], Result]
) -> list[Result]:
    """Apply `work` to the shingles of each block of items, on every core."""
    rows, kind = checked(items)
    produce = _producer(settings.unit, settings.stopwords, settings.user_dict)

    def work_on(block: slice) -> Result:
        if kind == "token lists":
            return work(shingle(hash_token_lists(rows[block]), settings.ngram or 1))
        texts = Texts.of(rows[block])
        return work(shingle(produce(texts), settings.shingle_size, texts))

    return thread_map(work_on, blocks(bounds_of(list(map(len, rows))), BLOCK_SIZE))


def count_units(text: str, settings: Settings) -> int:
    return len(
        _producer(settings.unit, settings.stopwords, settings.user_dict)(Texts.of([text])).ids
    )


@lru_cache(maxsize=8)
def _producer(
    unit: str, stopwords: tuple[str, ...], user_dict: tuple[str, ...]
) -> Callable[[Texts], Tokens]:
    if unit != "word":
        return lambda texts: tokenize(texts, by_character=unit == "char")
    from leitong.tokens.words import WordCutter  # Jieba takes 0.1 s to load its dictionary.

    return WordCutter(stopwords, user_dict).words
