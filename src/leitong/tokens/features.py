"""Texts, or a caller's token lists, to the shingles that settings ask for."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeAlias, TypeVar, cast

from leitong.arrays import blocks, bounds_of
from leitong.settings import Settings
from leitong.threads import thread_map
from leitong.tokens.shingles import hash_token_lists, shingle
from leitong.tokens.stream import Texts, Tokens, tokenize

Items: TypeAlias = Sequence[str] | Sequence[Sequence[str]]
Result = TypeVar("Result")

BLOCK_SIZE = 1 << 17  # Characters. A block's tokens and shingles stay in the processor's cache.


def map_shingles(
    items: Items, settings: Settings, work: Callable[[Tokens], Result]
) -> list[Result]:
    """Apply `work` to the shingles of each block of items, on every core."""
    if isinstance(items, str):
        raise TypeError("give a list of texts, not one str")
    items = list(items)
    are_texts = {isinstance(item, str) for item in items}
    if len(are_texts) > 1:
        raise TypeError("give only texts (str), or only lists of tokens")
    produce = _producer(settings.unit, settings.stopwords, settings.user_dict)

    def work_on(rows: slice) -> Result:
        if are_texts == {False}:
            return work(shingle(hash_token_lists(items[rows]), settings.ngram or 1))
        texts = Texts.of(cast(Sequence[str], items[rows]))
        return work(shingle(produce(texts), settings.shingle_size, texts))

    return thread_map(work_on, blocks(bounds_of(list(map(len, items))), BLOCK_SIZE))


@lru_cache(maxsize=8)
def _producer(
    unit: str, stopwords: tuple[str, ...], user_dict: tuple[str, ...]
) -> Callable[[Texts], Tokens]:
    if unit != "word":
        return lambda texts: tokenize(texts, by_character=unit == "char")
    from leitong.tokens.words import WordCutter  # Jieba takes 0.1 s to load its dictionary.

    return WordCutter(stopwords, user_dict).words
