"""A set of texts in which some pairs are known to be alike."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from leitong.evaluation.rewriting import LEVELS, Rewriter
from leitong.methods.base import count_features, method_for
from leitong.reading.decoding import read_text_file
from leitong.runtime.arrays import I64, Array
from leitong.runtime.errors import LeitongError
from leitong.runtime.settings import Settings
from leitong.text.document import Document

MAX_DOCUMENTS = 2000  # Brute force is quadratic, so a larger collection is sampled.
DONORS = 50
FILE_NAME = re.compile(r"\.[A-Za-z]{2,4}$")
OVERLAP = Settings(unit="token", containment=True, threshold=0.2)

Two = tuple[int, int]
CODE_BASE = 1 << 31


@dataclass(frozen=True)
class LabelledSet:
    texts: list[str]
    known: dict[Two, str]
    """The level of each pair, lower number first."""
    origins: dict[int, int]
    """The original of each rewrite."""
    overlapping: I64
    """Originals that really share text. They, and their rewrites, are neither right nor wrong."""

    @classmethod
    def of_rewrites(cls, documents: list[Document], sample: int, rng: Random) -> "LabelledSet":
        texts = [d.text for d in rng.sample(documents, min(len(documents), MAX_DOCUMENTS))]
        overlapping = _overlapping(texts)
        originals, known, origins = len(texts), {}, {}
        for original in range(min(sample, originals)):
            others = [
                n for n in rng.sample(range(originals), min(DONORS, originals)) if n != original
            ]
            rewriter = Rewriter([texts[other] for other in others], rng)
            for name, level in LEVELS.items():
                known[original, len(texts)], origins[len(texts)] = name, original
                texts.append(rewriter.rewrite(texts[original], level))
        return cls(texts, known, origins, overlapping)

    @classmethod
    def of_csv(cls, documents: list[Document], file: Path, rng: Random) -> "LabelledSet":
        by_id = {document.id: document for document in documents}
        rows = _known_rows(file, set(by_id))
        ids = list(dict.fromkeys(id_ for a, b, _ in rows for id_ in (a, b)))
        others = sorted(by_id.keys() - set(ids))
        ids += rng.sample(others, min(len(others), max(MAX_DOCUMENTS - len(ids), 0)))
        numbers = {id_: number for number, id_ in enumerate(ids)}
        known = {ordered(numbers[a], numbers[b]): level for a, b, level in rows}
        return cls([by_id[id_].text for id_ in ids], known, {}, codes_of([]))

    def recall(self, found: I64) -> dict[str, float]:
        """By level, and for "all"."""
        hits, levels = np.isin(codes_of(self.known), found), np.array(list(self.known.values()))
        by_level = {
            level: float(hits[levels == level].mean())
            for level in dict.fromkeys(self.known.values())
        }
        return by_level | {"all": float(hits.mean())}

    def precision(self, found: I64) -> float | None:
        """Among the pairs that can be judged, or None if there are none."""
        origins = np.array([self.origins.get(n, n) for n in range(len(self.texts))])
        a, b = (origins[side] for side in np.divmod(found, CODE_BASE))
        is_known = np.isin(found, codes_of(self.known))
        judged = is_known | (a != b) & ~np.isin(coded(a, b), self.overlapping, kind="sort")
        return float(is_known[judged].mean()) if judged.any() else None


def coded(a: Array, b: Array) -> I64:
    """Each pair as one number, since tables that are all alike make millions."""
    return np.asarray(np.minimum(a, b).astype(np.int64) * CODE_BASE + np.maximum(a, b))


def codes_of(pairs: Iterable[Two]) -> I64:
    return coded(*np.array(list(pairs), np.int64).reshape(-1, 2).T)


def ordered(a: int, b: int) -> Two:
    return (a, b) if a < b else (b, a)


def _overlapping(texts: list[str]) -> I64:
    found = method_for(OVERLAP).find_pairs(count_features(texts, OVERLAP))
    return coded(found.a, found.b)


def _known_rows(file: Path, ids: set[str]) -> list[tuple[str, str, str]]:
    """Rows of two ids and, optionally, a level. Rows above the first pair are headings."""
    text = read_text_file(file)
    tables = (list(csv.reader(io.StringIO(text, newline=""), delimiter=d)) for d in ",;\t")
    table = max(tables, key=lambda rows: sum(cell.strip() in ids for row in rows for cell in row))
    rows: list[tuple[str, str, str]] = []
    for line, row in enumerate(table, 1):
        a, b, level, *_ = [*filter(None, map(str.strip, row)), "", "", ""]
        is_heading = not rows and not any(
            cell in ids or (b and FILE_NAME.search(cell)) for cell in (a, b)
        )
        if not a or is_heading:
            continue
        if missing := [id_ for id_ in (a, b) if id_ not in ids]:
            raise LeitongError(f"{file}, row {line}: no document has the id {missing[0]!r}")
        if a == b:
            raise LeitongError(f"{file}, row {line}: {a!r} is paired with itself")
        is_level = (
            level and not level.replace(".", "").isdecimal()
        )  # `pairs --csv` has scores there.
        rows.append((a, b, level if is_level else "known"))
    if not rows:
        raise LeitongError(f"{file} has no row of two document ids, such as {min(ids)!r}")
    return rows
