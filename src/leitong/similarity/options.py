"""A caller's keyword arguments to settings."""

import os
from pathlib import Path
from typing import Any

from leitong.errors import LeitongError, SettingsError
from leitong.reading.plain import read_text
from leitong.settings import Options, Settings, WordList


def settings_from(options: Options, **defaults: Any) -> Settings:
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
    try:
        text = read_text(Path(words).read_bytes())
    except (OSError, LeitongError) as error:
        raise LeitongError(f"cannot read {words}: {getattr(error, 'strerror', error)}") from error
    return tuple(text.split() if name == "stopwords" else text.splitlines())
