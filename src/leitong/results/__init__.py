"""The jobs return these results.

Offsets count code points, and an end is excluded. Ratios run from 0 to 1.
"""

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
    """Every job's result derives from this class, and can be written as JSON."""

    def to_json(self) -> str:
        """Return one JSON object, with the fields that `repr` shows."""
        return json.dumps(self, default=_as_dict, ensure_ascii=False)


@cache
def _shown_fields(kind: type) -> list[str]:
    return [shown.name for shown in fields(kind) if shown.repr]


def _as_dict(value: Any) -> dict[str, Any]:
    return {name: getattr(value, name) for name in _shown_fields(value.__class__)}


@dataclass(frozen=True, slots=True)
class Skipped:
    """This file or document was not compared, for the given reason."""

    id: str
    reason: Message
    origin: Origin = field(default=Origin(("",)), repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class SideFiles:
    """These files of one kind were set aside, since they are not a student's prose."""

    kind: SideKind
    count: int
    paths: tuple[str, ...]
    """A folder of packages, or a hidden folder, stands for everything in it."""


@dataclass(frozen=True, slots=True)
class Notice:
    """A notice warns about a document, for example that only part of it could be read."""

    id: str
    warning: Message


@dataclass(frozen=True, slots=True)
class Pair:
    """A pair names two documents by id, and says how alike they are."""

    a: str
    b: str
    similarity: float
