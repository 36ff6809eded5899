"""Excel workbooks. Every sheet whose header row names a text field is a table."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice, repeat, zip_longest
from typing import IO, Any, NamedTuple

import openpyxl

from leitong.reading import limits
from leitong.reading.kinds import open_zip
from leitong.reading.records.fields import Fields
from leitong.reading.records.rows import TEXT, Rows
from leitong.runtime.errors import LeitongError, UnreadableError, is_full_disk
from leitong.text.texts import Texts

MAX_HEADER_ROW = 20  # Titles and notes may stand above the header; further down it is data.
ROWS_AT_A_TIME = 512
UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^<]*(</f>)?(<v ?/>|<v></v>)?</c>')
SAMPLE_BYTES = 1 << 22  # A program saves the values of all its formulas, or of none.


class Table(NamedTuple):
    sheet: str
    records: Iterator[dict[str, Any] | None]
    """One for each row of the sheet. Titles, the header and blank rows are None."""


@contextmanager
def tables_in(stream: IO[bytes], fields: Fields) -> Iterator[list[Table]]:
    archive, has_values = open_zip(stream), True
    for member in archive.infolist():
        is_streamed = member.filename.startswith("xl/worksheets/")
        limit = limits.MAX_TABLE_BYTES if is_streamed else limits.MAX_XML_BYTES
        limits.require_within(member.file_size, limit, "its unpacked text")
        if is_streamed and fields.in_parts:  # Formulas with no value would all be equal.
            with damage_explained(), archive.open(member) as sheet:
                has_values &= not UNCALCULATED.search(sheet.read(SAMPLE_BYTES))
    # openpyxl warns of each feature that it would not save, but it saves nothing here.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    with (
        damage_explained(),
        closing(openpyxl.load_workbook(stream, read_only=True, data_only=has_values)) as book,
    ):
        yield _tables(book, fields)


@contextmanager
def damage_explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        if isinstance(error, LeitongError | MemoryError) or is_full_disk(error):
            raise
        raise UnreadableError("a damaged .xlsx file; open it in Excel and save it again") from error


def workbook_rows(stream: IO[bytes], fields: Fields) -> Iterator[Rows]:
    """Rows are counted on from one table to the next, so with several their ids name the sheet."""
    with tables_in(stream, fields) as tables:
        for sheet, records in tables:
            first = 1
            while some := list(islice(records, ROWS_AT_A_TIME)):
                rows = Rows.of(some, fields)
                if len(tables) > 1:
                    ids = enumerate(rows.ids.strings(), first)
                    rows = replace(rows, ids=Texts.utf8(i or f"{sheet}!{n}" for n, i in ids))
                yield rows
                first += len(some)


def _tables(book: Any, fields: Fields) -> list[Table]:
    tables, present = list[Table](), list[str]()
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs state too few rows.
        rows = sheet.iter_rows(values_only=True)
        for number, cells in enumerate(islice(rows, MAX_HEADER_ROW), 1):
            if names := _header(cells, fields):
                records = map(partial(_record, names), rows)
                tables.append(Table(sheet.title, chain(repeat(None, number), records)))
                break
            present = max(present, [str(cell) for cell in cells if cell is not None], key=len)
    if not tables:
        raise UnreadableError(fields.lacking(present))
    return tables


def _header(cells: Sequence[Any], fields: Fields) -> list[str]:
    """Spreadsheet users vary the case of a name, and leave spaces around it."""
    given = ["" if cell is None else str(cell).strip() for cell in cells]
    asked = {name.lower(): name for name in (*fields.text, *fields.ignored, fields.id)}
    asked |= {fields.rank.lower(): fields.rank} if fields.rank else {}
    names = [
        name if name in asked.values() else asked.get(name.lower(), name.lower()) for name in given
    ]
    record = dict.fromkeys(filter(None, names), "x")
    return names if record and Rows.of([record], fields).kinds[0] == TEXT else []


def _record(names: list[str], cells: Sequence[Any]) -> dict[str, Any] | None:
    """A column with no name of its own goes by its number."""
    if all(cell in (None, "") for cell in cells):
        return None
    record = dict[str, Any]()
    for number, (name, cell) in enumerate(zip_longest(names, cells), 1):
        if name and name not in record:
            record[name] = cell
        elif cell is not None:
            record[f"column {number}"] = cell
    return record
