"""Give each document a short id that no other document has."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence

from leitong.text.document import Origin

RAW_NAME = re.compile("(?<![^/])[^/]*?[\udc80-\udcff][^/]*")


def id_of(origin: Origin) -> str:
    return printable("/".join(origin.steps))


def distinct_ids(origins: Sequence[Origin]) -> list[str]:
    shown = [origin.below_root for origin in origins]
    while True:
        ids = [
            printable("/".join(n.parts[-count:])) for n, count in zip(origins, shown, strict=True)
        ]
        by_id = defaultdict(list)
        for number, id_ in enumerate(ids):
            by_id[id_].append(number)
        clashes = [numbers for numbers in by_id.values() if len(numbers) > 1]
        longer = [n for numbers in clashes for n in numbers if shown[n] < len(origins[n].parts)]
        if not longer:
            break
        for number in longer:
            shown[number] += 1
    for numbers in clashes:
        for copy, number in enumerate(numbers[1:], 2):
            ids[number] += f" ({copy})"
    return ids


def printable(path: str) -> str:
    """Python keeps the bytes of a GBK file name as surrogates, which no output can hold."""
    return RAW_NAME.sub(lambda name: _decoded(os.fsencode(name[0])), path)


def _decoded(name: bytes) -> str:
    # A name is too short for a detector. As in a zip, it is UTF-8 or else GBK.
    text = name.decode("utf-8", "replace")
    return name.decode("gb18030", "replace") if "\ufffd" in text else text
