"""Give authors and years to the documents that are added to a library."""

import re
from dataclasses import replace
from pathlib import Path

from leitong.reading.formats.registry import FORMATS, format_of
from leitong.reading.records.fields import Fields
from leitong.reading.records.tables import file_records
from leitong.runtime.errors import LeitongError, UnreadableError
from leitong.runtime.settings import require_whole
from leitong.text.document import Document

YEAR = re.compile(r"\D*(\d{4})(?:\D.*)?")


def require_year(year: int | None) -> None:
    require_whole("year", year, 1000, 9999)


class Metadata:
    def __init__(self, author: str | None, year: int | None, table: Path | None) -> None:
        """A row of the table, by id or by file name, overrides the values for all."""
        require_year(year)
        self._author, self._year = author or None, year and int(year)
        self._authors, years = _columns(table) if table else ({}, {})
        self._years, self._users = dict[str, int](), dict[str, str]()
        for id_, written in years.items():
            if not (found := YEAR.fullmatch(written)):
                raise LeitongError(f"{table}: the year of {id_} is {written!r}; write four digits")
            self._years[id_] = int(found[1])
        self.unused = dict.fromkeys([*self._authors, *years])

    def applied(self, document: Document) -> Document:
        names = (document.id, document.id.rpartition("/")[2])
        name = next((n for n in names if n in self._authors or n in self._years), "")
        if name and self._users.setdefault(name, document.id) != document.id:
            raise LeitongError(
                f"the metadata's {name} may be {self._users[name]} or {document.id}; give whole ids"
            )
        self.unused.pop(name, None)
        author, year = self._authors.get(name, self._author), self._years.get(name, self._year)
        return replace(document, author=author or document.author, year=year or document.year)


def _columns(table: Path) -> tuple[dict[str, str], dict[str, str]]:
    columns, causes = (dict[str, str](), dict[str, str]()), []
    for name, column in zip(("author", "year"), columns, strict=True):
        try:
            with table.open("rb") as stream:
                kind = format_of(stream, table.name)
                kind = kind if FORMATS[kind].role == "table" else "csv"
                rows = list(file_records(stream, kind, Fields(text=(name,))))
        except UnreadableError as error:
            causes.append(str(error).replace("; choose one with --text-field", ""))
            continue
        for row, id_, cell in rows:
            if isinstance(cell, Document) and (value := cell.text.strip()):
                if not (id_ := id_.strip().replace("\\", "/")):
                    raise LeitongError(f"{table}:{row}: no id; it needs a column named id")
                if column.setdefault(id_, value) != value:
                    raise LeitongError(f"{table}:{row}: another {name} for {id_}")
    if len(causes) == len(columns):
        raise LeitongError(f"cannot read {table}, which needs id and author or year: {causes[0]}")
    return columns
