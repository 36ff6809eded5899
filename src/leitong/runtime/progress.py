"""A long job reports its progress through these callbacks."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, float], None]
"""This callback takes a stage's name and the share of it that is done. Any thread may call it."""
ProgressCallback: TypeAlias = Callable[[float], None]
"""This callback serves a single stage, and takes only the share that is done."""


def no_progress(*_: object) -> None:
    """Ignore progress. This stands in for either kind of callback."""


def within(on_progress: ProgressCallback, step: int, steps: int) -> ProgressCallback:
    """Return the callback for one of several equal steps, which reports to `on_progress`."""
    return lambda share: on_progress((step + share) / steps)
