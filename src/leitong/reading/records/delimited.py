"""Parse CSV and TSV. Python's reader would give the cells, but not each row's bytes."""

from itertools import chain, pairwise, repeat
from typing import NamedTuple

import numpy as np

from leitong.reading.records.fields import Fields
from leitong.reading.records.json_scan import NEWLINE, QUOTE, RETURN, SPACE, next_of
from leitong.reading.records.rows import (
    MALFORMED,
    NO_FIELD,
    NOT_A_RECORD,
    TEXT,
    Rows,
    rank_of,
    value_hashes,
)
from leitong.reading.records.schemas import document_field, ignored_fields, schema_of
from leitong.reading.records.text_tables import Parser, TextTable, utf8_only
from leitong.runtime.arrays import I64, U8, Bool, bounds_of
from leitong.runtime.kernels import kernel, step
from leitong.runtime.messages import Message
from leitong.text.texts import Texts

DELIMITERS = b",\t;|"
MAX_HEADER_ROW = 20  # Titles and notes may stand above the header.
HEAD_BYTES = 1 << 16


class CsvTable(TextTable):
    usual_delimiter = b","

    def parser(self) -> Parser:
        return utf8_only(DelimitedParser(self.fields, self.usual_delimiter).parse)


class TsvTable(CsvTable):
    usual_delimiter = b"\t"


class Cells(NamedTuple):
    texts: Texts
    bounds: I64
    """Row `n` has the cells from `bounds[n]` up to `bounds[n + 1]`."""
    ends: I64
    """Each row's bytes end at these offsets."""
    is_broken: Bool
    """A row is broken if it has a quote that opens a cell and does not close it."""

    @classmethod
    def split(cls, data: U8, delimiter: int, is_last: bool) -> "Cells":
        sizes, widths, ends = np.empty((3, len(data) + 1), np.int64)
        text, is_broken = np.empty(len(data), np.uint8), np.empty(len(data) + 1, np.bool_)
        rows = _split(data, delimiter, is_last, text, sizes, widths, ends, is_broken)
        bounds = bounds_of(widths[:rows])
        texts = Texts(text, bounds_of(sizes[: bounds[-1]]))
        return cls(texts, bounds, ends[:rows].copy(), is_broken[:rows].copy())

    def column(self, number: int | None, wanted: Bool) -> Texts:
        cells = self.bounds[:-1] + (number or 0)
        wanted = wanted & (cells < self.bounds[1:]) & (number is not None)
        cells = np.where(wanted, cells, 0)
        starts = self.texts.bounds[cells]
        return Texts.cut(self.texts.data, starts, (self.texts.bounds[cells + 1] - starts) * wanted)


class Header(NamedTuple):
    delimiter: int
    row: int
    names: list[str]

    def number(self, name: str | None) -> int | None:
        return self.names.index(name) if name in self.names else None

    def text_columns(self, fields: Fields) -> list[int]:
        compared = schema_of(tuple(self.names), fields).compared
        return [self.names.index(name) for name in compared if name in self.names]


class DelimitedParser:
    """This parser reads one CSV or TSV file, block after block."""

    def __init__(self, fields: Fields, usual_delimiter: bytes) -> None:
        self._fields, self._delimiters = fields, usual_delimiter + DELIMITERS
        self._header: Header | None = None
        self._rows_read = 0

    def parse(self, data: U8, is_last: bool) -> Rows:
        header = self._header = self._header or self._find_header(data[:HEAD_BYTES])
        cells = Cells.split(data, header.delimiter, is_last)
        first, self._rows_read = self._rows_read, self._rows_read + len(cells.ends)
        numbers = header.text_columns(self._fields)
        filled = cells.texts.bounds[cells.bounds[1:]]
        named = np.minimum(cells.bounds[:-1] + len(header.names), cells.bounds[1:])
        too_wide = cells.texts.bounds[named] < filled
        # A TSV writer that knows no quoting leaves quotes where the text has them.
        is_broken = cells.is_broken & (header.delimiter != ord("\t"))

        kinds = np.full(len(cells.ends), TEXT if numbers else NO_FIELD, np.uint8)
        kinds[(too_wide | is_broken) & bool(numbers)] = MALFORMED
        kinds[cells.texts.bounds[cells.bounds[:-1]] == filled] = NOT_A_RECORD
        kinds[: max(header.row + 1 - first, 0)] = NOT_A_RECORD
        is_text = kinds == TEXT
        faults = {
            row: Message("unread.too_many_cells") if too_wide[row] else Message("unread.open_quote")
            for row in np.flatnonzero(kinds == MALFORMED).tolist()
        }
        names = header.names
        if numbers and not document_field(names, self._fields):
            return self._as_records(cells, header, kinds, faults)
        texts = cells.column(numbers[0] if numbers else None, is_text)
        ids = cells.column(header.number(self._fields.id), is_text)
        rows = Rows(texts, ids, kinds, faults, header.names, ends=cells.ends)
        if self._fields.rank:
            ranks = cells.column(header.number(self._fields.rank), is_text).strings()
            rows.ranks = np.array(list(map(rank_of, ranks)))
        if numbers:
            rows.compared = (names[numbers[0]],)
            others = ignored_fields(names, rows.compared, self._fields)
            rows.ignored = {n: value_hashes(cells.column(names.index(n), is_text)) for n in others}
        return rows

    def _as_records(
        self, cells: Cells, header: Header, kinds: U8, faults: dict[int, Message]
    ) -> Rows:
        names, values = header.names, cells.texts.strings("surrogateescape")
        records = [
            dict(zip(names, chain(values[first:last], repeat("")), strict=False))
            if kinds[row] == TEXT
            else faults.get(row)
            for row, (first, last) in enumerate(pairwise(cells.bounds.tolist()))
        ]
        rows = Rows.of(records, self._fields)
        rows.ends = cells.ends
        return rows

    def _find_header(self, head: U8) -> Header:
        """Return the first row that names a text field, by any delimiter, or else the first row."""
        options = []
        for delimiter in self._delimiters:
            cells = Cells.split(head, delimiter, True)
            bounds = cells.bounds[: MAX_HEADER_ROW + 1].tolist()
            names = cells.texts.rows(slice(0, bounds[-1])).strings()
            rows = (self._fields.header(names[first:last]) for first, last in pairwise(bounds))
            options += [Header(delimiter, row, header) for row, header in enumerate(rows)]

        def preference(header: Header) -> tuple[bool, int, int]:
            return not header.text_columns(self._fields), header.row, -len(header.names)

        return min(options, key=preference, default=Header(self._delimiters[0], 0, []))


@step
def _ends_cell(byte: int, delimiter: int) -> bool:
    return (byte == delimiter) | (byte == NEWLINE) | (byte == RETURN)


@step
def _take(data: U8, start: int, stop: int, text: U8, size: int) -> int:
    """Append these bytes to the text, and return its new size."""
    for at in range(stop - start):
        text[np.uint64(size + at)] = data[np.uint64(start + at)]
    return size + stop - start


@step
def _take_quoted(data: U8, at: int, text: U8, size: int) -> tuple[int, int]:
    """Copy up to the closing quote. Return its place, or else the end, and the text's size."""
    while True:
        quote = next_of(data, at, QUOTE, QUOTE, 0)
        is_doubled = quote + 1 < len(data) and data[quote + 1] == QUOTE
        size, at = _take(data, at, quote + is_doubled, text, size), quote + 2
        if not is_doubled:
            return quote, size


@kernel
def _split(
    data: U8,
    delimiter: int,
    is_last: bool,
    text: U8,
    sizes: I64,
    widths: I64,
    ends: I64,
    is_broken: Bool,
) -> int:
    at, size, cells, rows = 0, 0, 0, 0
    while at < len(data):
        first_cell, is_broken[rows], goes_on = cells, False, True
        while goes_on:
            cell_start, opening = size, at
            while opening < len(data) and data[opening] == SPACE:
                opening += 1
            if opening < len(data) and data[opening] == QUOTE:
                closing, size = _take_quoted(data, opening + 1, text, size)
                after = closing + 1
                while after < len(data) and data[after] == SPACE:
                    after += 1
                if after >= len(data) and not is_last:
                    return rows
                if after == len(data) or (after < len(data) and _ends_cell(data[after], delimiter)):
                    at = after
                else:  # The cell is taken as it stands, so a stray quote costs only its row.
                    size, is_broken[rows] = cell_start, True
            while at < len(data) and not _ends_cell(data[at], delimiter):
                stop = next_of(data, at + 1, delimiter, RETURN, NEWLINE + 1)
                size, at = _take(data, at, stop, text, size), stop
            if at + 1 >= len(data) and not is_last:
                return rows
            sizes[cells], cells = size - cell_start, cells + 1
            goes_on = at < len(data) and data[at] == delimiter
            at += 1 + (at + 1 < len(data) and data[at] == RETURN and data[at + 1] == NEWLINE)
        widths[rows], ends[rows], rows = cells - first_cell, min(at, len(data)), rows + 1
    return rows
