"""Read and rewrite Excel workbooks. Every sheet whose header names a text field is a table."""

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
from leitong.reading.archives import open_zip
from leitong.reading.records.fields import Fields
from leitong.reading.records.rows import TEXT, Rows
from leitong.reading.records.tables import Extent, Table, Writing
from leitong.reading.records.workbook_edits import (
    copy_without_rows,
    damage_explained,
    require_editable,
)
from leitong.runtime.errors import UnreadableError
from leitong.text.texts import Texts

MAX_HEADER_ROW = 20  # Titles and notes may stand above the header; further down it is data.
ROWS_AT_A_TIME = 512
UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^<]*(</f>)?(<v ?/>|<v></v>)?</c>')
SAMPLE_BYTES = 1 << 22  # A program saves the values of all its formulas, or of none.


class Sheet(NamedTuple):
    title: str
    records: Iterator[dict[str, Any] | None]
    """Each row of the sheet has one record. Titles, the header and blank rows have None."""


@contextmanager
def sheets_in(stream: IO[bytes], fields: Fields) -> Iterator[list[Sheet]]:
    archive, has_values = open_zip(stream), True
    for member in archive.infolist():
        is_streamed = member.filename.startswith("xl/worksheets/")
        limit = limits.MAX_TABLE_BYTES if is_streamed else limits.MAX_XML_BYTES
        limits.require_within(member.file_size, limit, "subject.unpacked_text")
        if is_streamed and fields.in_parts:  # Formulas with no value would all be equal.
            with damage_explained(), archive.open(member) as sheet:
                has_values &= not UNCALCULATED.search(sheet.read(SAMPLE_BYTES))
    # openpyxl warns of each feature that it would not save, but it saves nothing here.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    with (
        damage_explained(),
        closing(openpyxl.load_workbook(stream, read_only=True, data_only=has_values)) as book,
    ):
        yield _sheets(book, fields)


class WorkbookTable(Table):
    def rows(self, stream: IO[bytes], extent: Extent, block: int) -> Iterator[Rows]:
        """Rows are counted on from sheet to sheet, so with several their ids name the sheet."""
        with sheets_in(stream, self.fields) as sheets:
            for title, records in sheets:
                first = 1
                while some := list(islice(records, ROWS_AT_A_TIME)):
                    rows = Rows.of(some, self.fields)
                    if len(sheets) > 1:
                        ids = enumerate(rows.ids.strings(), first)
                        rows = replace(rows, ids=Texts.utf8(i or f"{title}!{n}" for n, i in ids))
                    yield rows
                    first += len(some)

    def require_writable(self, stream: IO[bytes]) -> None:
        require_editable(stream)

    def write_kept(self, stream: IO[bytes], writing: Writing) -> None:
        flags = (flag for kept, _ in writing.verdicts for flag in kept.tolist())
        with sheets_in(stream, self.fields) as sheets:
            dropped = {
                title: [row for row, _ in enumerate(records, 1) if not next(flags)]
                for title, records in sheets
            }
        copy_without_rows(stream, writing.target, dropped)


def _sheets(book: Any, fields: Fields) -> list[Sheet]:
    sheets, present = list[Sheet](), list[str]()
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs state too few rows.
        rows = sheet.iter_rows(values_only=True)
        for number, cells in enumerate(islice(rows, MAX_HEADER_ROW), 1):
            if names := _header(cells, fields):
                records = map(partial(_record, names), rows)
                sheets.append(Sheet(sheet.title, chain(repeat(None, number), records)))
                break
            present = max(present, [str(cell) for cell in cells if cell is not None], key=len)
    if not sheets:
        raise UnreadableError(fields.lacking(present))
    return sheets


def _header(cells: Sequence[Any], fields: Fields) -> list[str]:
    names = fields.header("" if cell is None else str(cell) for cell in cells)
    record = dict.fromkeys(filter(None, names), "x")
    return names if record and Rows.of([record], fields).kinds[0] == TEXT else []


def _record(names: list[str], cells: Sequence[Any]) -> dict[str, Any] | None:
    """A column with no name of its own goes by its number."""
    if all(cell in (None, "") for cell in cells):
        return None
    columns = enumerate(zip_longest(names, cells), 1)
    return {name or f"column {n}": cell for n, (name, cell) in columns if name or cell is not None}
