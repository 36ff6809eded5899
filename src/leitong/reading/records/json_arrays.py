"""Parse JSON that is not a value a line: an array of records, or a series of indented objects.

A row's bytes are an element and what leads up to it: white space, and a comma or the bracket.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from leitong.reading.records.fields import Fields
from leitong.reading.records.json_scan import (
    COMMA,
    NO_LEAD,
    OPEN_LIST,
    OPEN_OBJECT,
    elements_as_lines,
)
from leitong.reading.records.lines import JsonParser
from leitong.reading.records.rows import Rows
from leitong.reading.records.streams import Cursor
from leitong.reading.records.text_tables import (
    COPY_BLOCK,
    Block,
    Chunks,
    Parser,
    TextTable,
    kept_bytes,
)
from leitong.runtime.arrays import U8
from leitong.runtime.errors import UnreadableError
from leitong.runtime.threads import lazy_map

LEAD = re.compile(rb"\s*[\[,]?\s*")
ENDINGS = {
    OPEN_LIST: re.compile(rb"\s*\[\s*\]\s*"),
    COMMA: re.compile(rb"\s*\]\s*"),
    NO_LEAD: re.compile(rb"\s*"),
}
"""Each pattern matches what may follow the last element. Its key would lead up to another."""


class JsonArrayTable(TextTable):
    standard, is_only_rows = "json", False

    def parser(self) -> Parser:
        return JsonArrayParser(self.fields).parse

    def stored(self, cursor: Cursor, found: Iterator[Block], threads: int) -> Chunks:
        def chunks() -> Chunks:
            yield from map(kept_bytes, found)
            while len(ending := cursor.peek(COPY_BLOCK)):
                cursor.skip(len(ending))
                yield ending.data

        whole = _rejoined(cursor.peek(COPY_BLOCK).tobytes(), chunks())
        return lazy_map(self.storage.stored, whole, threads)


class JsonArrayParser:
    """This parser reads one JSON file, block after block."""

    def __init__(self, fields: Fields) -> None:
        self._lines, self._lead, self._count = JsonParser(fields), NO_LEAD, 0

    def parse(self, data: U8, is_last: bool) -> Rows:
        if not self._count:
            self._lead = OPEN_LIST if re.match(rb"\s*\[", data.data) else NO_LEAD
        lines, ends = np.empty(2 * len(data), np.uint8), np.empty(len(data), np.int64)
        count, size = elements_as_lines(data, self._lead, lines, ends)
        lines = lines[:size]
        lines.flags.writeable = False  # A file's blocks are read-only, so one kernel serves.
        if not count and self._is_damaged(data, is_last):
            raise UnreadableError("unread.damaged_json", count=self._count)
        if count == 1 and not self._count and not self._lead and _holds_columns(lines.tobytes()):
            raise UnreadableError("unread.json_columns")
        if count:
            self._count, self._lead = self._count + count, self._lead and COMMA
        return replace(self._lines.parse(lines, True), ends=ends[:count].copy(), places=None)

    def _is_damaged(self, data: U8, is_last: bool) -> bool:
        """Judge a block with no whole element, which must start one or else end the file."""
        if ENDINGS[self._lead].fullmatch(data.data):
            return False
        opening = bytes([self._lead or OPEN_OBJECT])
        return is_last or data.tobytes().lstrip()[:1] not in (b"", opening)


def _rejoined(head: bytes, pieces: Chunks) -> Chunks:
    """Join the kept rows into valid JSON: the first takes the lead of the file's first row."""
    pieces = filter(None, pieces)
    first = bytes(next(pieces, b""))
    yield head[: _lead_size(head)] + first[_lead_size(first) :]
    yield from pieces


def _lead_size(row: bytes) -> int:
    return lead.end() if (lead := LEAD.match(row)) else 0


def _holds_columns(text: bytes) -> bool:
    """pandas writes a whole frame as one object by default, which would pass for one record."""
    try:
        columns = list(json.loads(text).values())
    except (ValueError, RecursionError):
        return False
    if not all(isinstance(column, dict | list) and len(column) > 1 for column in columns):
        return False
    if all(isinstance(column, dict) for column in columns):
        have_same_keys = len({tuple(column) for column in columns}) == 1
        return have_same_keys and (len(columns) > 1 or all(map(str.isdecimal, columns[0])))
    has_texts = any(isinstance(column, list) and isinstance(column[0], str) for column in columns)
    return has_texts and len(set(map(len, columns))) == 1
