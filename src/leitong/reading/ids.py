"""Giving each document a short id that no other has."""

import os
from collections import defaultdict
from collections.abc import Sequence

from leitong.document import Origin
from leitong.reading.plain import decode


def distinct_ids(origins: Sequence[Origin]) -> list[str]:
    shown = [origin.below_root for origin in origins]
    while True:
        ids = [
            printable("/".join(n.parts[-count:])) for n, count in zip(origins, shown, strict=True)
        ]
        holders = defaultdict(list)
        for number, id_ in enumerate(ids):
            holders[id_].append(number)
        clashes = [numbers for numbers in holders.values() if len(numbers) > 1]
        longer = [n for numbers in clashes for n in numbers if shown[n] < len(origins[n].parts)]
        if not longer:
            break
        for number in longer:
            shown[number] += 1
    for numbers in clashes:
        for copy, number in enumerate(numbers[1:], 2):
            ids[number] += f" ({copy})"
    return ids


def printable(name: str) -> str:
    """Python keeps the bytes of a GBK file name as surrogates, which no output can hold."""
    is_raw = not name.isprintable() and any("\udc80" <= letter <= "\udcff" for letter in name)
    return decode(os.fsencode(name)) if is_raw else name
