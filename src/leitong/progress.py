"""How a long job tells how far it is."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, float], None]
"""Takes the name of a stage, and the share of it that is done. Any thread may call it."""
Report: TypeAlias = Callable[[float], None]
"""Likewise, within one stage."""


def unwatched(stage: str, share: float) -> None:
    pass


def unheard(share: float) -> None:
    pass


def within(report: Report, step: int, steps: int) -> Report:
    """For one of several equal steps."""
    return lambda share: report((step + share) / steps)
