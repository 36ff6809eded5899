"""Find copied and near-duplicate text, Chinese first.

Wherever an input is taken, a `str` is text and a `Path` is a file or a folder.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from leitong.errors import LeitongError, SettingsError

if TYPE_CHECKING:
    from leitong.jobs.check import check
    from leitong.jobs.compare import compare
    from leitong.jobs.pairs import pairs

__all__ = ["LeitongError", "SettingsError", "check", "compare", "pairs"]

# Loaded on first use, so that `leitong --help` does not wait for Numba.
_HOMES = {"check": "jobs.check", "compare": "jobs.compare", "pairs": "jobs.pairs"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'leitong' has no attribute {name!r}")
    return getattr(import_module(f"leitong.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
