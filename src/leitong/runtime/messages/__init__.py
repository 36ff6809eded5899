"""Chinese and English from one catalogue, `zh.toml`, whose keys are the English sentences."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import Literal, TypeAlias

Lang: TypeAlias = Literal["zh", "en"]

SAMPLED_TEXTS, SAMPLED_CHARACTERS = 200, 1000
HAN, WORD = re.compile("[\u4e00-\u9fff]"), re.compile(r"[^\W\d\u4e00-\u9fff]+")
SLOT = re.compile(r"\\\{(\w+)\\\}")
QUOTED_SLOTS = ("what", "cause")  # These hold messages themselves. Any other may be a user's text.
LONGEST_MESSAGE = 1000


@cache
def catalogue() -> dict[str, dict[str, str]]:
    """`words` are said with their values. `messages` are known by their finished English."""
    return tomllib.loads(files(__package__).joinpath("zh.toml").read_text(encoding="utf-8"))


@cache
def _patterns() -> list[tuple[re.Pattern[str], str]]:
    messages = catalogue()["messages"]
    return [
        (re.compile(SLOT.sub(r"(?P<\1>.*?)", re.escape(en))), zh) for en, zh in messages.items()
    ]


@dataclass(frozen=True)
class Language:
    code: Lang

    def __call__(self, sentence: str, /, **values: object) -> str:
        shown = {name: f"{v:,}" if isinstance(v, int) else v for name, v in values.items()}
        return (catalogue()["words"][sentence] if self.code == "zh" else sentence).format(**shown)

    def message(self, english: str) -> str:
        """A reason, a warning or an error. One that the catalogue lacks stays as it is."""
        is_due = self.code == "zh" and len(english) < LONGEST_MESSAGE
        for pattern, chinese in _patterns() if is_due else ():
            if found := pattern.fullmatch(english):
                slots = found.groupdict().items()
                return chinese.format(
                    **{n: self.message(v) if n in QUOTED_SLOTS else v for n, v in slots}
                )
        return english


def language_of(texts: Iterable[str], han_weight: int = 1) -> Lang:
    """Chinese if its characters outweigh the other words. Front matter is often in both."""
    sample = "".join(
        text[max(len(text) - SAMPLED_CHARACTERS, 0) // 2 :][:SAMPLED_CHARACTERS]
        for text in islice(texts, SAMPLED_TEXTS)
    )
    return "zh" if han_weight * len(HAN.findall(sample)) > len(WORD.findall(sample)) else "en"
