"""The SQLite catalogue stores a library's documents. A change exists only once committed here."""

import hashlib
import json
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from leitong.library.segment import Layout
from leitong.reading.files import LIBRARY_CATALOGUE
from leitong.results.library import StoredDocument
from leitong.runtime.errors import JobError, is_full_disk
from leitong.runtime.messages import Message
from leitong.text.document import Document, Origin, Span

FORMAT = 2
BUSY_SECONDS = 300
DOCUMENTS = """
CREATE TABLE documents (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, place BLOB NOT NULL,
    digest BLOB NOT NULL, author TEXT, year INTEGER, added TEXT NOT NULL,
    characters INTEGER NOT NULL, bytes INTEGER NOT NULL, is_code INTEGER NOT NULL
);
CREATE INDEX by_digest ON documents (digest, place);
"""
# Format 1 has the same columns, but allows a text only once. SQLite cannot drop a constraint.
FROM_FORMAT_1 = f"""
BEGIN IMMEDIATE;
ALTER TABLE documents RENAME TO earlier;
{DOCUMENTS}
UPDATE sqlite_sequence SET name = 'documents' WHERE name = 'earlier';
INSERT INTO documents SELECT * FROM earlier;
DROP TABLE earlier;
PRAGMA user_version = 2;
COMMIT;
"""
# An earlier Leitong passes over this table, so it needs no new format.
SCANS = "CREATE TABLE IF NOT EXISTS scans (number INTEGER PRIMARY KEY, digest TEXT NOT NULL)"
SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
PRAGMA user_version = {FORMAT};
{DOCUMENTS}
CREATE TABLE texts (number INTEGER PRIMARY KEY, structure TEXT NOT NULL, text BLOB NOT NULL);
CREATE TABLE segments (
    name TEXT PRIMARY KEY, scheme TEXT NOT NULL, seeds INTEGER NOT NULL, terms INTEGER NOT NULL,
    vocabulary INTEGER NOT NULL, documents INTEGER NOT NULL, checksum INTEGER NOT NULL
);
"""


class NewDocument(NamedTuple):
    """This document is about to be added, and already has the id that it will be stored under."""

    number: int
    given_id: str
    digest: bytes
    document: Document


class ExactCopy(NamedTuple):
    """An exact copy is a stored document that has the same text as another."""

    number: int
    id: str
    place: bytes
    author: str | None
    year: int | None
    added: str


EXACT_COPY = ", ".join(ExactCopy._fields)


def digest_of(text: str) -> bytes:
    return hashlib.sha256(_encoded(text)).digest()


def place_of(document: Document) -> bytes:
    """Hash the document's whole path, which tells this file from a copy of the same name."""
    return digest_of("/".join(document.origin.parts))


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


class Catalogue:
    """Any thread may read. Transactions are short, since a commit waits for the readers."""

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder, self._connection, self._lock = folder, connection, threading.Lock()
        self._name = folder.resolve().name

    @staticmethod
    def create(folder: Path) -> None:
        (draft := folder / f".{LIBRARY_CATALOGUE}").unlink(missing_ok=True)
        with explained(folder), closing(sqlite3.connect(draft, isolation_level=None)) as connection:
            connection.executescript(f"PRAGMA journal_mode = MEMORY; {SCHEMA}")
        draft.replace(folder / LIBRARY_CATALOGUE)

    @classmethod
    @contextmanager
    def opened(cls, folder: Path) -> Iterator["Catalogue"]:
        if not (path := folder / LIBRARY_CATALOGUE).is_file():
            raise JobError("error.no_library", folder=folder)
        with (
            explained(folder),
            closing(
                sqlite3.connect(path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            ) as connection,
        ):
            if (stored := connection.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
                raise JobError("error.newer_library", folder=folder, stored=stored, known=FORMAT)
            connection.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA")
            yield cls(folder, connection)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._connection:
            self._connection.execute("BEGIN")
            yield

    def upgrade(self) -> None:
        """Upgrade the format before adding. Readers need no upgrade, so it waits until then."""
        if self._rows("PRAGMA user_version")[0][0] == 1:
            with self._connection:
                self._connection.executescript(FROM_FORMAT_1)
        self._rows(SCANS)

    def layouts(self) -> list[Layout]:
        """Return the layouts of the key files, largest first."""
        rows = self._rows("SELECT * FROM segments ORDER BY seeds + terms DESC, rowid")
        return [Layout(*row) for row in rows]

    def numbers(self, only_code: bool = False) -> list[int]:
        query = "SELECT number FROM documents WHERE is_code >= ? ORDER BY number"
        return [number for (number,) in self._rows(query, only_code)]

    def sizes(self) -> dict[int, int]:
        """Return each document's size in bytes, by number."""
        return dict(self._rows("SELECT number, bytes FROM documents"))

    def next_number(self) -> int:
        """No number is used twice, so a reader never takes a new document for a removed one."""
        return 1 + int(self._rows("SELECT coalesce(max(seq), 0) FROM sqlite_sequence")[0][0])

    def listing(self) -> list[StoredDocument]:
        query = "SELECT id, author, year, added, characters FROM documents ORDER BY number"
        return [StoredDocument(*row) for row in self._rows(query)]

    def number_of(self, id_: str) -> int | None:
        rows = self._rows("SELECT number FROM documents WHERE id = ?", id_)
        return rows[0][0] if rows else None

    def copies(self, digest: bytes) -> list[ExactCopy]:
        """Return the documents whose text has this digest, oldest first."""
        query = f"SELECT {EXACT_COPY} FROM documents WHERE digest = ? ORDER BY number"
        return [ExactCopy(*row) for row in self._rows(query, digest)]

    def numbered(self, first: int, last: int) -> list[ExactCopy]:
        query = f"SELECT {EXACT_COPY} FROM documents WHERE number BETWEEN ? AND ?"
        return [ExactCopy(*row) for row in self._rows(query, first, last)]

    def earlier_copies(self, document: Document, by_id: bool) -> list[ExactCopy]:
        """Find this text from the same path, then under its id if no author or year conflicts."""
        digest = digest_of(document.text)
        query = f"SELECT {EXACT_COPY} FROM documents WHERE digest = ?"
        rows = self._rows(f"{query} AND place = ?", digest, place_of(document))
        if by_id:
            query += " AND id = ? AND ifnull(author = ?, 1) AND ifnull(year = ?, 1)"
            rows += self._rows(query, digest, document.id, document.author, document.year)
        return [ExactCopy(*row) for row in rows]

    def outline(self, copy: ExactCopy) -> Document:
        """Return the stored document without its text."""
        return Document(copy.id, "", self._origin(copy.id), author=copy.author, year=copy.year)

    def document(self, number: int) -> Document | None:
        """Return the stored document, or None if it has been removed."""
        rows = self._rows(
            "SELECT id, author, year, digest, structure, text "
            "FROM documents JOIN texts USING (number) WHERE number = ?",
            number,
        )
        if not rows:
            return None
        id_, author, year, digest, structure, data = rows[0]
        try:
            if hashlib.sha256(data := zlib.decompress(data)).digest() != digest:
                raise ValueError("another digest")
            stored = json.loads(structure)
        except (ValueError, TypeError, zlib.error) as error:
            raise JobError("error.stored_text_damaged", id=id_) from error
        return Document(
            id_,
            data.decode("utf-8", "surrogatepass"),
            self._origin(id_),
            parts=tuple(Span(*span) for span in stored["parts"]),
            left_out=tuple(Span(*span) for span in stored["left_out"]),
            page_starts=tuple(stored["page_starts"]),
            recognised=tuple(stored.get("recognised", ())),
            properties=stored["properties"],
            warnings=tuple(Message("warning.stored", text=text) for text in stored["warnings"]),
            author=author,
            styles=stored["styles"],
            year=year,
        )

    def documents(self, numbers: Iterable[int]) -> Iterator[Document]:
        return filter(None, map(self.document, numbers))

    def recognised_pages(self, scan_digest: str) -> dict[int, str] | None:
        """Return the pages that OCR read in a stored file, or None if the file is not stored."""
        rows = self._has_scans() and self._rows(
            "SELECT number FROM scans WHERE digest = ?", scan_digest
        )
        for stored in self.documents(number for (number,) in rows or ()):
            return {page: stored.text[a:b] for page, (a, b) in stored.recognised_spans().items()}
        return None

    def faults(self) -> list[str]:
        """Return what SQLite finds wrong with its own file."""
        return [fault for (fault,) in self._rows("PRAGMA integrity_check(5)") if fault != "ok"]

    def insert(self, entries: Sequence[NewDocument], layout: Layout) -> None:
        """Insert the documents and their key file's layout, in one commit."""
        texts = [_encoded(entry.document.text) for entry in entries]
        stored = [
            (e.number, _structure(e.document), zlib.compress(t, 1))
            for e, t in zip(entries, texts, strict=True)
        ]
        with self.transaction():
            for (number, _, digest, d), text in zip(entries, texts, strict=True):
                self._rows(
                    "INSERT INTO documents "
                    "VALUES (?, ?, ?, ?, ?, ?, date('now', 'localtime'), ?, ?, ?)",
                    *(number, d.id, place_of(d), digest, d.author, d.year),
                    *(len(d.text), len(text), d.is_code),
                )
                if d.scan_digest:
                    self._rows("INSERT INTO scans VALUES (?, ?)", number, d.scan_digest)
            self._connection.executemany("INSERT INTO texts VALUES (?, ?, ?)", stored)
            self.exchange([], [layout])

    def describe(self, number: int, author: str | None, year: int | None) -> None:
        """Set a stored document's author and year. None leaves one as it is."""
        for name, value in (("author", author), ("year", year)):
            if value is not None:
                query = f"UPDATE documents SET {name} = ?1 WHERE number = ?2 AND {name} IS NOT ?1"
                self._rows(query, value or None, number)

    def delete(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            self._rows("DELETE FROM documents WHERE number = ?", number)
            self._rows("DELETE FROM texts WHERE number = ?", number)
            if self._has_scans():
                self._rows("DELETE FROM scans WHERE number = ?", number)

    def exchange(self, old: Sequence[Layout], new: Sequence[Layout]) -> None:
        for layout in old:
            self._rows("DELETE FROM segments WHERE name = ?", layout.name)
        for layout in new:
            self._rows("INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?, ?)", *layout)

    def _has_scans(self) -> bool:
        return bool(self._rows("PRAGMA table_info(scans)"))

    def _origin(self, id_: str) -> Origin:
        return Origin((self._name, *id_.split("/")), id_.count("/") + 1)

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._connection.execute(query, values).fetchall()


def recall(folder: Path, scan_digest: str) -> dict[int, str] | None:
    """Return a scan's pages from the library. If it cannot give them, they are recognised again."""
    with suppress(JobError), Catalogue.opened(folder) as catalogue:
        return catalogue.recognised_pages(scan_digest)
    return None


def _structure(document: Document) -> str:
    spans = {
        name: [(span.start, span.end, span.label, span.title) for span in getattr(document, name)]
        for name in ("parts", "left_out")
    }
    names = ("page_starts", "recognised", "warnings", "styles")
    rest = {name: getattr(document, name) for name in names}
    return json.dumps(spans | rest | {"properties": dict(document.properties)})


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        if is_full_disk(error):
            raise JobError("error.library_disk_full", folder=folder) from error
        if isinstance(error, OSError):
            raise
        raise JobError("error.library_unusable", folder=folder, error=str(error)) from error
    except sqlite3.DatabaseError as error:
        raise JobError("error.catalogue_damaged", folder=folder, error=str(error)) from error
