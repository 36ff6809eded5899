"""What the jobs return. Offsets count code points, end excluded; ratios run from 0 to 1."""

import json
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Literal, TypeAlias

from leitong.runtime.messages import Message
from leitong.text.document import Origin

SideKind: TypeAlias = Literal[
    "code", "logs", "data", "configuration", "packages", "pictures", "notices", "hidden", "excluded"
]


class Result:
    def to_json(self) -> str:
        """One JSON object, with the fields that `repr` shows."""
        return json.dumps(self, default=_as_dict, ensure_ascii=False)


@cache
def _shown_fields(kind: type) -> list[str]:
    return [shown.name for shown in fields(kind) if shown.repr]


def _as_dict(value: Any) -> dict[str, Any]:
    return {name: getattr(value, name) for name in _shown_fields(value.__class__)}


@dataclass(frozen=True, slots=True)
class Skipped:
    id: str
    reason: Message
    origin: Origin = field(default=Origin(("",)), repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class SideFiles:
    """Files of one kind that were set aside, since they are not a student's prose."""

    kind: SideKind
    count: int
    paths: tuple[str, ...]
    """A folder of packages or a hidden one stands for all that is in it."""


@dataclass(frozen=True, slots=True)
class Notice:
    """A warning about a document that was read, but not all of it."""

    id: str
    warning: Message


@dataclass(frozen=True, slots=True)
class Pair:
    a: str
    b: str
    similarity: float
