"""Reading any file of records, block by block."""

from collections.abc import Callable, Iterator
from typing import IO

import numpy as np

from leitong.reading import limits
from leitong.reading.kinds import TableKind
from leitong.reading.records.cursors import Cursor
from leitong.reading.records.delimited import DelimitedParser
from leitong.reading.records.fields import Fields
from leitong.reading.records.json_arrays import JsonArrayParser
from leitong.reading.records.lines import JsonParser, LineParser
from leitong.reading.records.rows import NO_FIELD, NOT_A_RECORD, TEXT, Rows
from leitong.reading.records.streams import Storage
from leitong.reading.records.utf8 import utf8_only
from leitong.reading.records.wet import WetParser
from leitong.runtime.arrays import U8
from leitong.runtime.errors import UnreadableError
from leitong.text.document import Document

BLOCK_BYTES = 1 << 20


def parse_blocks(cursor: Cursor, kind: TableKind, fields: Fields, block: int) -> Iterator[Rows]:
    parse, size = _parser(kind, fields), block
    # An array is parsed to its very end, to see that it is closed.
    while len(data := cursor.peek(size)) or kind == "json":
        rows = parse(data, len(data) < size)
        assert rows.ends is not None
        if len(rows.ends):
            cursor.skip(int(rows.ends[-1]))
            yield rows
            size = block
        elif len(data) < size:  # What is left closes the file, as a bracket does.
            return
        else:
            limits.require_within(size + 1, limits.MAX_ROW_BYTES, "a row")
            size *= 2


def _parser(kind: TableKind, fields: Fields) -> Callable[[U8, bool], Rows]:
    if kind in ("csv", "tsv"):
        return utf8_only(DelimitedParser(fields, b"," if kind == "csv" else b"\t").parse)
    if kind == "lines":
        return utf8_only(LineParser(fields).parse)
    if kind == "wet":
        return WetParser(fields).parse
    return (JsonParser(fields) if kind == "jsonl" else JsonArrayParser(fields)).parse


def _blocks(stream: IO[bytes], kind: TableKind, fields: Fields) -> Iterator[Rows]:
    """Arrow and openpyxl are slow to load, so only their formats load them."""
    if kind == "parquet":
        from leitong.reading.records.parquet import parquet_rows

        return parquet_rows(stream, fields, BLOCK_BYTES)
    if kind == "arrow":
        from leitong.reading.records.arrow_files import arrow_file_rows

        return arrow_file_rows(stream, fields, BLOCK_BYTES)
    if kind == "xlsx":
        from leitong.reading.records.workbooks import workbook_rows

        return workbook_rows(stream, fields)
    return parse_blocks(Storage.of(stream, kind).cursor(stream), kind, fields, BLOCK_BYTES)


def read_records(
    stream: IO[bytes], kind: TableKind, fields: Fields
) -> Iterator[tuple[int, str, Document | str]]:
    """Each record's row, its id if it has one, and its document or why there is none."""
    stream.seek(0)
    records = list[tuple[int, str, Document | str]]()
    first, count, lacking, size, present = 1, 0, 0, 0, list[str]()
    malformed, fault = 0, ""
    for rows in _blocks(stream, kind, fields):
        size += len(rows.texts.data) + limits.RECORD_BYTES * len(rows.kinds)
        limits.require_within(size, limits.MAX_TABLE_BYTES, "its text")
        columns = zip(rows.kinds.tolist(), rows.ids.strings(), rows.texts.strings(), strict=True)
        records += [
            (first + row, id_, Document("", text) if row_kind == TEXT else rows.reason(row))
            for row, (row_kind, id_, text) in enumerate(columns)
            if row_kind != NOT_A_RECORD
        ]
        first, present = first + len(rows.kinds), present or rows.present
        lacking += int(np.count_nonzero(rows.kinds == NO_FIELD))
        malformed += len(rows.faults)
        fault = fault or next(iter(rows.faults.values()), "")
        count += int(np.count_nonzero(rows.kinds != NOT_A_RECORD))
        if 2 * (lacking + malformed) <= count:
            yield from records
            records = []
    if not count:
        raise UnreadableError("the file has no rows")
    if 2 * (lacking + malformed) > count:  # One entry for the file, not one for each of its lines.
        raise UnreadableError(
            fields.lacking(present)
            if lacking >= malformed
            else f"most rows are unreadable: {fault}"
        )
