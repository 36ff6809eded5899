"""Rewriting a document at three levels, with new material drawn from other documents."""

import re
from random import Random
from typing import NamedTuple

from leitong.text.document import paragraphs

SENTENCE = re.compile(r"[^。！？.!?]+[。！？.!?”]*\s*|[。！？.!?]+\s*")
CLAUSE = re.compile(r"[^，；,;]+[，；,;]?\s*|[，；,;]")
# Two Han characters stand in for a word, which is the commonest length of one.
WORD = re.compile(r"[\u3400-\u9fff]{2}|[^\W\d_\u3400-\u9fff]{2,}")
MATERIAL_CHARACTERS = 20_000


class Level(NamedTuple):
    """The chance of each change. Half of the changed units are dropped, half replaced."""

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
    def __init__(self, others: list[str], rng: Random) -> None:
        self._rng = rng
        self._paragraphs = [p for text in others for p in _split(text[:MATERIAL_CHARACTERS])] or [
            ""
        ]
        self._sentences = [s for p in self._paragraphs for s in SENTENCE.findall(p)] or [""]
        self._words = [word for p in self._paragraphs for word in WORD.findall(p)] or [""]

    def rewrite(self, text: str, level: Level) -> str:
        kept = self._changed(_split(text), level.paragraphs, self._paragraphs, level)
        return "\n\n".join(self._paragraph(paragraph, level) for paragraph in kept)

    def _paragraph(self, paragraph: str, level: Level) -> str:
        sentences = self._changed(
            SENTENCE.findall(paragraph), level.sentences, self._sentences, level
        )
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
