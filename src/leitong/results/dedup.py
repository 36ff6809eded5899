"""What `dedup` returns, and writes as `summary.json`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from leitong.results import Result


@dataclass(frozen=True, slots=True)
class Counts:
    rows: int
    """Headers and blank lines are none."""
    kept: int
    dropped: int
    dropped_for_against: int
    without_text: int
    """Kept, and not compared."""
    malformed: int
    """Lines that could not be parsed and files that could not be read: kept, and not compared."""
    short: int
    """Short texts and structured records, which are duplicates only of rows that say the same."""
    against_rows: int


@dataclass(frozen=True, slots=True)
class Input:
    file: str
    bytes: int


@dataclass(frozen=True, slots=True)
class Problem:
    file: str
    row: int
    reason: str


@dataclass(frozen=True, slots=True)
class DuplicateGroup:
    """A kept row, and how many rows were dropped for it."""

    id: str
    file: str
    row: int
    duplicates: int


@dataclass(frozen=True, slots=True)
class Bin:
    """The dropped rows with a score from `least` up to the next bin's. The last is 1 alone."""

    least: float
    rows: int


@dataclass(frozen=True, slots=True)
class Duplicate:
    id: str
    duplicate_of: str
    similarity: float
    file: str
    row: int
    duplicate_of_file: str
    duplicate_of_row: int


@dataclass(frozen=True)
class DedupResult(Result):
    counts: Counts
    settings: Mapping[str, Any]
    compared_fields: tuple[str, ...]
    differing_fields: Mapping[str, int]
    """For each field that was ignored, the dropped rows that differ in it from their keepers."""
    advice: str | None
    inputs: tuple[Input, ...]
    against: tuple[Input, ...]
    largest_groups: tuple[DuplicateGroup, ...]
    histogram: tuple[Bin, ...]
    problems: tuple[Problem, ...]
    """The first thousand of each kind."""
    listing: Path | bytes = field(repr=False, compare=False)
    """`duplicates.jsonl`, or without an output folder its content."""
    job: str = field(default="", compare=False)
    """A digest of the settings and the inputs' paths, sizes and times, to know a rerun by."""
    kept: Any = field(default=None, repr=False, compare=False)
    """For input in memory: the list, dict, table or frame without its duplicates."""

    @classmethod
    def from_json(cls, text: bytes, listing: Path) -> "DedupResult":
        summary = json.loads(text)
        kinds = {"inputs": Input, "against": Input, "largest_groups": DuplicateGroup}
        for name, kind in (kinds | {"histogram": Bin, "problems": Problem}).items():
            summary[name] = tuple(kind(**item) for item in summary[name])
        summary["compared_fields"] = tuple(summary["compared_fields"])
        return cls(**summary | {"counts": Counts(**summary["counts"]), "listing": listing})

    @cached_property
    def duplicates(self) -> tuple[Duplicate, ...]:
        """Every dropped row, in the order of the input."""
        data = self.listing if isinstance(self.listing, bytes) else self.listing.read_bytes()
        return tuple(Duplicate(**json.loads(line)) for line in data.splitlines())
