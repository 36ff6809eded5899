"""`dedup` returns these results, and writes them as `summary.json`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from leitong.results import Result


@dataclass(frozen=True, slots=True)
class Counts:
    """These counts say what became of the rows."""

    rows: int
    """Headers and blank lines do not count as rows."""
    kept: int
    dropped: int
    dropped_for_against: int
    without_text: int
    """These rows are kept without being compared."""
    malformed: int
    """Malformed lines and unreadable files are kept without being compared."""
    short: int
    """Short texts and structured records are duplicates only of rows that say the same."""
    against_rows: int


@dataclass(frozen=True, slots=True)
class Input:
    """This names one input file, and gives its size."""

    file: str
    bytes: int


@dataclass(frozen=True, slots=True)
class Problem:
    """This row or file was not compared, for the given reason."""

    file: str
    row: int
    reason: str


@dataclass(frozen=True, slots=True)
class DuplicateGroup:
    """A group names a kept row, and counts the rows that were dropped as its duplicates."""

    id: str
    file: str
    row: int
    duplicates: int


@dataclass(frozen=True, slots=True)
class Bin:
    """A bin counts the dropped rows that score from `least` up to the next bin's `least`.

    The last bin holds only the score 1.
    """

    least: float
    rows: int


@dataclass(frozen=True, slots=True)
class Duplicate:
    """This names a dropped row, and the row that it duplicates."""

    id: str
    duplicate_of: str
    similarity: float
    file: str
    row: int
    duplicate_of_file: str
    duplicate_of_row: int


@dataclass(frozen=True)
class DedupResult(Result):
    """`dedup` returns this summary. `duplicates` lists every row that was dropped."""

    counts: Counts
    settings: Mapping[str, Any]
    compared_fields: tuple[str, ...]
    differing_fields: Mapping[str, int]
    """For each ignored field, this counts the dropped rows that differ in it from the kept row."""
    advice: str | None
    inputs: tuple[Input, ...]
    against: tuple[Input, ...]
    largest_groups: tuple[DuplicateGroup, ...]
    histogram: tuple[Bin, ...]
    problems: tuple[Problem, ...]
    """Only the first thousand problems of each kind are listed."""
    listing: Path | bytes = field(repr=False, compare=False)
    """This is the path of `duplicates.jsonl`, or its content if there is no output folder."""
    job: str = field(default="", compare=False)
    """This digest of the settings and the inputs' paths, sizes and times identifies a rerun."""
    kept: Any = field(default=None, repr=False, compare=False)
    """For input in memory, this is the list, dict, table or frame without its duplicates."""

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
        """Return every dropped row, in the order of the input."""
        data = self.listing if isinstance(self.listing, bytes) else self.listing.read_bytes()
        return tuple(Duplicate(**json.loads(line)) for line in data.splitlines())
