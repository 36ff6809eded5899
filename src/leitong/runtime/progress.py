"""How a long job tells how far it is."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, float], None]
"""Takes the name of a stage, and the share of it that is done. Any thread may call it."""
ProgressCallback: TypeAlias = Callable[[float], None]
"""Likewise, within one stage."""


def no_progress(*_: object) -> None:
    """Stand in for either kind of callback where nobody watches."""


def within(on_progress: ProgressCallback, step: int, steps: int) -> ProgressCallback:
    """For one of several equal steps."""
    return lambda share: on_progress((step + share) / steps)
