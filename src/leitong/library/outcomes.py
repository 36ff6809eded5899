"""What a library tells of itself."""

from dataclasses import dataclass

from leitong.results import Result


@dataclass(frozen=True, slots=True)
class StoredDocument:
    id: str
    author: str | None
    year: int | None
    added: str
    """The date, as 2026-06-30."""
    characters: int


@dataclass(frozen=True)
class Listing(Result):
    documents: tuple[StoredDocument, ...]
    """In the order of adding."""


@dataclass(frozen=True)
class Removal(Result):
    removed: tuple[str, ...]


@dataclass(frozen=True)
class Verification(Result):
    documents: int
    faults: tuple[str, ...]
    """None, in a sound library."""
    repaired: tuple[str, ...]
