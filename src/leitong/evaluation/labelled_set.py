"""A labelled set holds texts among which some pairs are known to be alike.

The user names the pairs in a CSV file, or `Rewriter` makes them by changing texts at random.
"""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from leitong.methods.base import count_features, method_for
from leitong.reading.decoding import read_text_file
from leitong.runtime.arrays import I64, Array
from leitong.runtime.errors import LeitongError
from leitong.runtime.settings import Settings
from leitong.text.document import Document, paragraphs

SENTENCE = re.compile(r"[^。！？.!?]+[。！？.!?”]*\s*|[。！？.!?]+\s*")
CLAUSE = re.compile(r"[^，；,;]+[，；,;]?\s*|[，；,;]")
# Two Han characters stand in for a word, since that is the commonest length of a word.
WORD = re.compile(r"[\u3400-\u9fff]{2}|[^\W\d_\u3400-\u9fff]{2,}")
MAX_DONOR_CHARACTERS = 20_000

MAX_DOCUMENTS = 2000  # Brute force is quadratic, so a larger collection is sampled.
MAX_DONORS = 50
FILE_NAME = re.compile(r"\.[A-Za-z]{2,4}$")
OVERLAP = Settings(unit="token", containment=True, threshold=0.2)
NumberPair = tuple[int, int]
CODE_BASE = 1 << 31


class Level(NamedTuple):
    """A level gives each change's probability. Half of the changed units go, half are replaced."""

    paragraphs: float
    sentences: float = 0.0
    words: float = 0.0
    reorders: bool = False


LEVELS = {
    "light": Level(paragraphs=0.15),
    "moderate": Level(paragraphs=0.0, sentences=0.15, words=0.1),
    "heavy": Level(paragraphs=0.15, sentences=0.2, words=0.25, reorders=True),
}


class Rewriter:
    """A rewriter changes a text at random, with paragraphs, sentences and words from others."""

    def __init__(self, others: list[str], rng: Random) -> None:
        self._rng = rng
        openings = (text[:MAX_DONOR_CHARACTERS] for text in others)
        self._paragraphs = [p for text in openings for p in _split(text)] or [""]
        self._sentences = [s for p in self._paragraphs for s in SENTENCE.findall(p)] or [""]
        self._words = [word for p in self._paragraphs for word in WORD.findall(p)] or [""]

    def rewrite(self, text: str, level: Level) -> str:
        kept = self._changed(_split(text), level.paragraphs, self._paragraphs, level)
        return "\n\n".join(self._paragraph(paragraph, level) for paragraph in kept)

    def _paragraph(self, paragraph: str, level: Level) -> str:
        sentences = SENTENCE.findall(paragraph)
        sentences = self._changed(sentences, level.sentences, self._sentences, level)
        if level.reorders:
            sentences = ["".join(self._changed(CLAUSE.findall(s), 0, [], level)) for s in sentences]
        rng = self._rng
        return WORD.sub(
            lambda word: rng.choice(self._words) if rng.random() < level.words else word[0],
            "".join(sentences),
        )

    def _changed(
        self, units: list[str], chance: float, material: list[str], level: Level
    ) -> list[str]:
        rng, changed = self._rng, list(units)
        count = min(int(chance * len(units) + rng.random()), len(units) - 1)
        for at in rng.sample(range(len(units)), max(count, 0)):
            changed[at] = rng.choice(["", rng.choice(material)])
        if level.reorders:
            rng.shuffle(changed)
        return [unit for unit in changed if unit]


def _split(text: str) -> list[str]:
    return [text[start:end] for start, end in paragraphs(text)]


@dataclass(frozen=True)
class LabelledSet:
    texts: list[str]
    known: dict[NumberPair, str]
    """This maps each known pair, with its lower number first, to its level."""
    origins: dict[int, int]
    """This maps the number of each rewrite to that of its original."""
    overlapping: I64
    """These pairs of originals really share text. They and their rewrites are not judged."""

    @classmethod
    def of_rewrites(cls, documents: list[Document], sample: int, rng: Random) -> "LabelledSet":
        texts = [d.text for d in rng.sample(documents, min(len(documents), MAX_DOCUMENTS))]
        overlapping = _overlapping(texts)
        originals, known, origins = len(texts), {}, {}
        for original in range(min(sample, originals)):
            donors = rng.sample(range(originals), min(MAX_DONORS, originals))
            rewriter = Rewriter([texts[donor] for donor in donors if donor != original], rng)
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
        """Return the recall for each level, and for "all"."""
        hits, levels = np.isin(codes_of(self.known), found), np.array(list(self.known.values()))
        by_level = {
            level: float(hits[levels == level].mean())
            for level in dict.fromkeys(self.known.values())
        }
        return by_level | {"all": float(hits.mean())}

    def precision(self, found: I64) -> float | None:
        """Return the precision among the pairs that can be judged, or None if there are none."""
        origins = np.array([self.origins.get(n, n) for n in range(len(self.texts))])
        a, b = (origins[side] for side in np.divmod(found, CODE_BASE))
        is_known = np.isin(found, codes_of(self.known))
        judged = is_known | (a != b) & ~np.isin(coded(a, b), self.overlapping, kind="sort")
        return float(is_known[judged].mean()) if judged.any() else None


def coded(a: Array, b: Array) -> I64:
    """Encode each pair as one number, since tables that are all alike make millions of pairs."""
    return np.asarray(np.minimum(a, b).astype(np.int64) * CODE_BASE + np.maximum(a, b))


def codes_of(pairs: Iterable[NumberPair]) -> I64:
    return coded(*np.array(list(pairs), np.int64).reshape(-1, 2).T)


def ordered(a: int, b: int) -> NumberPair:
    return (a, b) if a < b else (b, a)


def _overlapping(texts: list[str]) -> I64:
    found = method_for(OVERLAP).find_pairs(count_features(texts, OVERLAP))
    return coded(found.a, found.b)


def _known_rows(file: Path, ids: set[str]) -> list[tuple[str, str, str]]:
    """Read rows of two ids and an optional level. Rows above the first pair are headings."""
    text = read_text_file(file)
    tables = (list(csv.reader(io.StringIO(text, newline=""), delimiter=d)) for d in ",;\t")
    table = max(tables, key=lambda rows: sum(cell.strip() in ids for row in rows for cell in row))
    rows: list[tuple[str, str, str]] = []
    for line, row in enumerate(table, 1):
        a, b, level, *_ = [*filter(None, map(str.strip, row)), "", "", ""]
        names_document = any(cell in ids or (b and FILE_NAME.search(cell)) for cell in (a, b))
        is_heading = not rows and not names_document
        if not a or is_heading:
            continue
        if missing := [id_ for id_ in (a, b) if id_ not in ids]:
            raise LeitongError(f"{file}, row {line}: no document has the id {missing[0]!r}")
        if a == b:
            raise LeitongError(f"{file}, row {line}: {a!r} is paired with itself")
        # `pairs --csv` writes scores in the third column.
        is_level = level and not level.replace(".", "").isdecimal()
        rows.append((a, b, level if is_level else "known"))
    if not rows:
        raise LeitongError(f"{file} has no row of two document ids, such as {min(ids)!r}")
    return rows
