"""A caller's keyword arguments to settings."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from leitong.reading.decoding import read_text_file
from leitong.runtime.errors import SettingsError
from leitong.runtime.settings import Settings, WordList


def settings_from(options: Mapping[str, Any], **defaults: Any) -> Settings:
    values: dict[str, Any] = {**defaults, **options}
    for name in ("stopwords", "user_dict"):
        values[name] = _lines(name, values.get(name, ()))
    return Settings(**values)


def _lines(name: str, words: WordList | None) -> tuple[str, ...]:
    if words is None:
        return ()
    if isinstance(words, str):
        raise SettingsError(f"{name} takes a Path or a list of words, not the str {words!r}")
    if not isinstance(words, os.PathLike):
        return tuple(map(str, words))
    text = read_text_file(Path(words))
    return tuple(text.split() if name == "stopwords" else text.splitlines())
