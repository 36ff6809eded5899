"""Giving each document a short id that no other has."""

import os
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from leitong.reading.plain import decode


class Name(NamedTuple):
    parts: tuple[str, ...]
    shown: int
    """The trailing parts that make the id, unless another document has the same."""


def distinct_ids(names: Sequence[Name]) -> list[str]:
    shown = [name.shown for name in names]
    while True:
        ids = [
            _printable("/".join(n.parts[-count:])) for n, count in zip(names, shown, strict=True)
        ]
        holders = defaultdict(list)
        for number, id_ in enumerate(ids):
            holders[id_].append(number)
        clashes = [numbers for numbers in holders.values() if len(numbers) > 1]
        longer = [n for numbers in clashes for n in numbers if shown[n] < len(names[n].parts)]
        if not longer:
            break
        for number in longer:
            shown[number] += 1
    for numbers in clashes:
        for copy, number in enumerate(numbers[1:], 2):
            ids[number] += f" ({copy})"
    return ids


def _printable(name: str) -> str:
    """Python keeps the bytes of a GBK file name as surrogates, which no output can hold."""
    is_raw = not name.isprintable() and any("\udc80" <= letter <= "\udcff" for letter in name)
    return decode(os.fsencode(name)) if is_raw else name
