"""Parse WET, the WARC files in which Common Crawl gives each page's text."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from leitong.reading.records.fields import Fields
from leitong.reading.records.rows import Rows
from leitong.reading.records.streams import Cursor
from leitong.reading.records.text_tables import Block, Chunks, Parser, TextTable
from leitong.runtime.arrays import U8
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message
from leitong.runtime.threads import lazy_map

HEADER = re.compile(rb"WARC/\d\.\d+\r?\n((?:[^\r\n]+\r?\n)*+)\r?\n")
GAP = re.compile(rb"[\r\n]*")
MAX_HEADER_BYTES = 1 << 20  # If no header ends within this many bytes, the file is damaged.
FIELD_NAMES = {"warc-record-id": "id", "warc-target-uri": "url", "warc-date": "date"}


class WetTable(TextTable):
    standard = "utf-8"

    def parser(self) -> Parser:
        return WetParser(self.fields).parse

    def stored(self, cursor: Cursor, found: Iterator[Block], threads: int) -> Chunks:
        """Readers of WARC need each record to be compressed by itself."""

        def one_by_one(block: Block) -> bytes:
            data, starts, sizes = block
            spans = zip(starts.tolist(), (starts + sizes).tolist(), strict=True)
            return b"".join(self.storage.stored(data.data[start:stop]) for start, stop in spans)

        return lazy_map(one_by_one, found, threads)


class WetParser:
    """This parser reads one file, block after block. A row is a record and the gap after it."""

    def __init__(self, fields: Fields) -> None:
        self._fields, self._count = fields, 0

    def parse(self, data: U8, is_last: bool) -> Rows:
        block, at, records, ends = data.tobytes(), 0, [], list[int]()
        while header := HEADER.match(block, at):
            lines = (line.partition(b":") for line in header[1].splitlines())
            values = {_text(name).lower(): _text(value) for name, _, value in lines}
            if not (length := values.pop("content-length", "")).isdecimal():
                break
            stop = header.end() + int(length)
            gap = GAP.match(block, stop) if stop <= len(block) else None
            if gap is None or (gap.end() == len(block) and not is_last):
                break
            records.append(_record(values, block[header.end() : stop]))
            ends.append(at := gap.end())
        self._count += len(ends)
        if at < len(block) and (is_last or (not header and len(block) - at > MAX_HEADER_BYTES)):
            raise UnreadableError("unread.damaged_wet", count=self._count)
        return replace(Rows.of(records, self._fields), ends=np.array(ends, np.int64))


def _text(value: bytes) -> str:
    return value.decode(errors="replace").strip()


def _record(values: dict[str, str], body: bytes) -> dict[str, str] | Message | None:
    if (kind := values.pop("warc-type", "")) != "conversion":
        return None if kind == "warcinfo" else Message("unread.not_wet")
    try:
        return {"text": body.decode()} | {FIELD_NAMES.get(n, n): v for n, v in values.items()}
    except UnicodeDecodeError:
        return Message("unread.misencoded")
