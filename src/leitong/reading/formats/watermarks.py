"""Find watermarks, the short phrases that are stamped again and again over a document's pages."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

MAX_PHRASES = 120  # All watermarks together have at most this many characters, so few can hide.
MIN_REPEATS = 1.8  # A phrase must stand twice, less what the page's edge cuts off.
MIN_TILES = 3  # This many copies show that plain text is tiled, and not just said twice.
MIN_TILE = 4  # Texts of fewer characters recur in any table or flow chart.

Key = TypeVar("Key", bound=Hashable)


def watermarks(texts: Iterable[tuple[Key, str]], pages: int = 1) -> set[Key]:
    """Return the keys, such as styles, whose whole text is one phrase repeated on most pages."""
    by_key: dict[Key, list[str]] = defaultdict(list)
    for key, text in texts:
        by_key[key].extend(text.split())
    found, phrases = set(), set[str]()
    for key, words in sorted(by_key.items(), key=lambda item: -len(item[1])):
        text = "".join(words)
        # However a phrase is cut into lines, repeating it adds no new triples of characters.
        triples = {text[at : at + 3] for at in range(len(text) - 2)}
        is_repeated = len(text) >= max(MIN_REPEATS, pages / 2) * max(len(triples), 2)
        if is_repeated and any(map(str.isalpha, text)) and len(phrases | triples) <= MAX_PHRASES:
            found.add(key)
            phrases |= triples
    return found


def tiled(texts: Sequence[str]) -> list[str]:
    """Return the texts that occur often enough to be tiles, where no style sets them apart."""
    copies = Counter(texts)
    return [text for text in texts if copies[text] >= MIN_TILES and len(text.strip()) >= MIN_TILE]
