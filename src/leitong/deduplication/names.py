"""The paths under `kept`, which must be distinct on every system's disks."""

import os
import unicodedata
from collections.abc import Sequence
from itertools import accumulate, count

from leitong.reading.files import File
from leitong.reading.ids import distinct_ids
from leitong.text.document import Origin


def output_names(files: Sequence[File]) -> list[str]:
    origins = [file.origin for file in files]
    datasets = {file.origin.parts[:-1] for file in files if file.is_metadata}
    names = distinct_ids(origins)
    while datasets and (together := _together(origins, names, datasets)) != origins:
        origins, names = together, distinct_ids(together)
    return _distinct_on_any_disk(list(map(_relative, names)))


def _together(
    origins: list[Origin], names: list[str], datasets: set[tuple[str, ...]]
) -> list[Origin]:
    """Where one file of a saved data set needs a longer path, all of its files take it."""
    roots = [
        next((o.parts[:n] for n in range(len(o.parts)) if o.parts[:n] in datasets), o.parts)
        for o in origins
    ]
    starts = dict[tuple[str, ...], int]()
    for origin, name, root in zip(origins, names, roots, strict=True):
        start = len(origin.parts) - name.count("/") - 1
        starts[root] = min(start, starts.get(root, start))
    return [
        origin._replace(below_root=len(origin.parts) - starts[root])
        for origin, root in zip(origins, roots, strict=True)
    ]


def _relative(name: str) -> str:
    """A name that had to grow up to the root of the disk must still stay in the output folder."""
    return name.replace(":", "", 1).lstrip("\\/") if os.path.isabs(name) else name  # noqa: PTH117


def _distinct_on_any_disk(names: list[str]) -> list[str]:
    """The later of two names that Windows or macOS takes for one gets a number."""
    folded = list(map(_folded, names))
    parents = {name.rpartition("/")[0] for name in folded}
    taken = {f for parent in parents for f in accumulate(parent.split("/"), "{}/{}".format)}
    reserved, distinct = taken | set(folded), []
    for name, key in zip(names, folded, strict=True):
        if key in taken:
            folder, slash, base = name.rpartition("/")
            stem, dot, suffixes = base.partition(".")
            numbered = (f"{folder}{slash}{stem} ({n}){dot}{suffixes}" for n in count(2))
            name = next(other for other in numbered if _folded(other) not in reserved)
            reserved.add(_folded(name))
        taken.add(key)
        distinct.append(name)
    return distinct


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
