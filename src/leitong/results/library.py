"""What a library tells of itself."""

from dataclasses import dataclass

from leitong.results import Notice, Result, SideFiles, Skipped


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


@dataclass(frozen=True, slots=True)
class AddedDocument:
    id: str
    """In the library."""
    given_id: str


@dataclass(frozen=True)
class AddResult(Result):
    added: tuple[AddedDocument, ...]
    already: tuple[AddedDocument, ...]
    """Those that the library had."""
    skipped: tuple[Skipped, ...]
    side_files: tuple[SideFiles, ...]
    warnings: tuple[Notice, ...]
