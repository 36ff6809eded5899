"""How a long job tells how far it is."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, float], None]
"""Takes the name of a stage, and the share of it that is done. Any thread may call it."""


def unwatched(stage: str, share: float) -> None:
    pass
