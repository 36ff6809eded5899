"""This module looks up Leitong's messages by id, in a catalogue for each language."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, reduce
from importlib.resources import files
from itertools import islice
from typing import Literal, Self, TypeAlias

Lang: TypeAlias = Literal["zh", "en"]

SAMPLED_TEXTS, SAMPLED_CHARACTERS = 200, 1000
HAN, WORD = re.compile("[\u4e00-\u9fff]"), re.compile(r"[^\W\d\u4e00-\u9fff]+")


@cache
def catalogue(lang: Lang) -> dict[str, str]:
    """Return the templates of one language, by ids such as `unread.empty`."""
    groups = tomllib.loads(files(__package__).joinpath(f"{lang}.toml").read_text(encoding="utf-8"))
    return {f"{name}.{id_}": text for name, group in groups.items() for id_, text in group.items()}


class Message(str):
    """A message is its English text, as JSON and callers get it, and can be said in any language.

    An argument that is a message is translated too. Any other, such as a file's name, is not.
    """

    id: str
    arguments: dict[str, object]

    def __new__(cls, id_: str, /, **arguments: object) -> Self:
        message = super().__new__(cls, Language("en")(id_, **arguments))
        message.id, message.arguments = id_, arguments
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, object]]:
        return (self.id,), self.arguments


def joined(messages: Iterable[Message]) -> Message:
    return reduce(lambda a, b: Message("report.joined", first=a, second=b), messages)


@dataclass(frozen=True)
class Language:
    """Call a language with a message's id and arguments to get the text in that language."""

    code: Lang

    def __call__(self, id_: str, /, **arguments: object) -> str:
        shown = {
            name: f"{value:,}" if isinstance(value, int) else self.message(value)
            for name, value in arguments.items()
        }
        return catalogue(self.code)[id_].format(**shown)

    def message(self, text: object) -> str:
        """Say a `Message` in this language. Other text, such as the system's, stays as it is."""
        return self(text.id, **text.arguments) if isinstance(text, Message) else str(text)


def language_of(texts: Iterable[str], han_weight: int = 1) -> Lang:
    """Choose Chinese if its characters outweigh the other words, and English otherwise.

    The middle of each text is sampled, since front matter is often in both languages.
    """
    sample = "".join(
        text[max(len(text) - SAMPLED_CHARACTERS, 0) // 2 :][:SAMPLED_CHARACTERS]
        for text in islice(texts, SAMPLED_TEXTS)
    )
    return "zh" if han_weight * len(HAN.findall(sample)) > len(WORD.findall(sample)) else "en"
