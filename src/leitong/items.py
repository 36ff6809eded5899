"""What callers hand over as a batch of texts, checked once."""

from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from typing import Any, Literal, TypeAlias

Items: TypeAlias = Iterable[str] | Iterable[Collection[str]]
"""Texts, or lists of tokens. Of a dict, its values."""
Kind: TypeAlias = Literal["texts", "token lists"]


def is_null(item: object) -> bool:
    """None, or the NaN that a data frame has in its place."""
    return item is None or (isinstance(item, float) and item != item)


def listed(items: Iterable[Any]) -> list[Any]:
    if isinstance(items, str | bytes):
        raise TypeError("give a list of texts, not one text")
    if hasattr(items, "columns"):
        raise TypeError("give one column of the table, not the table")
    return list(items.values() if isinstance(items, Mapping) else items)


def checked(items: Items) -> tuple[list[Any], Kind]:
    """The items, with nulls as empty ones, and their kind."""
    found = listed(items)
    if set(map(type, found)) <= {str}:
        return found, "texts"
    are_texts = isinstance(next((item for item in found if not is_null(item)), ""), str)
    found = [("" if are_texts else ()) if is_null(item) else item for item in found]
    for number, item in enumerate(found):
        is_list = isinstance(item, Collection) and all(
            isinstance(token, str) for token in islice(item, 1)
        )
        if isinstance(item, str) != are_texts or not is_list:
            raise TypeError(
                f"item {number} is {type(item).__name__}: give only texts, or only lists of str"
            )
    return found, "texts" if are_texts else "token lists"
