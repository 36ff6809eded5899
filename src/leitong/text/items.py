"""Validate, once, what a caller hands over as a batch of texts."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from math import isfinite
from numbers import Real
from typing import Any, Literal, TypeAlias

from leitong.runtime.errors import SettingsError

Items: TypeAlias = Iterable[str] | Iterable[Collection[str] | Collection[tuple[str, float]]]
"""Items are texts, token lists, or weighted features as dicts or pairs. A dict gives its values."""
Kind: TypeAlias = Literal["texts", "token lists", "weighted features"]


def is_null(item: object) -> bool:
    """Say whether the item is None, or the NaN that a data frame has in its place."""
    return item is None or (isinstance(item, float) and item != item)


def listed(items: Iterable[Any]) -> list[Any]:
    if isinstance(items, str | bytes):
        raise TypeError("give a list of texts, not one text")
    if hasattr(items, "columns"):
        raise TypeError("give one column of the table, not the table")
    return list(items.values() if isinstance(items, Mapping) else items)


def checked(items: Items) -> tuple[list[Any], Kind]:
    """Return the items, with nulls made empty, and their kind. Weighted features become dicts."""
    found = listed(items)
    if set(map(type, found)) <= {str}:
        return found, "texts"
    are_texts = isinstance(next((item for item in found if not is_null(item)), ""), str)
    found = [("" if are_texts else ()) if is_null(item) else item for item in found]
    for number, item in enumerate(found):
        if isinstance(item, Mapping) and item and not _is_weighted(item):
            raise TypeError(f"item {number} is a record: give its text, or features with weights")
        is_list = isinstance(item, Collection) and (
            _is_weighted(item) or all(isinstance(token, str) for token in islice(item, 1))
        )
        if isinstance(item, str) != are_texts or not is_list:
            raise TypeError(
                f"item {number} is {type(item).__name__}: give only texts, or only lists of str"
            )
    if not are_texts and any(map(_is_weighted, found)):
        return list(map(_weights_of, found)), "weighted features"
    return found, "texts" if are_texts else "token lists"


def _is_weighted(item: Collection[Any]) -> bool:
    match next(iter(item.items() if isinstance(item, Mapping) else item), None):
        case (str(), Real()):
            return True
    return False


def _weights_of(item: Collection[Any]) -> dict[str, float]:
    """A feature that comes twice has the sum of its weights."""
    weights = Counter[str]()
    for entry in item.items() if isinstance(item, Mapping) else item:
        feature, weight = (entry, 1) if isinstance(entry, str) else entry
        if not isfinite(weight):
            raise SettingsError(f"the weight of {feature!r} is {weight}")
        weights[feature] += weight
    return {feature: weight for feature, weight in weights.items() if weight}
