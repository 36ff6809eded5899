"""The methods of `Library` return these results."""

from dataclasses import dataclass

from leitong.results import Notice, Result, SideFiles, Skipped


@dataclass(frozen=True, slots=True)
class StoredDocument:
    """This describes one document of a library."""

    id: str
    author: str | None
    year: int | None
    added: str
    """The document was added on this date, which is written like 2026-06-30."""
    characters: int


@dataclass(frozen=True)
class Listing(Result):
    """`Library.list` returns this for all documents, and `Library.edit` for the corrected ones."""

    documents: tuple[StoredDocument, ...]
    """The documents are in the order in which they were added."""


@dataclass(frozen=True)
class Removal(Result):
    """`Library.remove` returns this, with the ids of the documents that it deleted."""

    removed: tuple[str, ...]


@dataclass(frozen=True)
class Verification(Result):
    """`Library.verify` returns this, with the faults that remain and those that were repaired."""

    documents: int
    faults: tuple[str, ...]
    """A sound library has no faults."""
    repaired: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class AddedDocument:
    """This relates the id that a document came with to its id in the library."""

    id: str
    """The library stores the document under this id."""
    given_id: str


@dataclass(frozen=True)
class AddResult(Result):
    """`Library.add` returns this, which says what became of each input."""

    added: tuple[AddedDocument, ...]
    already: tuple[AddedDocument, ...]
    """The library had these documents already."""
    skipped: tuple[Skipped, ...]
    side_files: tuple[SideFiles, ...]
    warnings: tuple[Notice, ...]
