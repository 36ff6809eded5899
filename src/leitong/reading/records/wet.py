"""WET, the WARC files in which Common Crawl gives each page's text."""

import re
from dataclasses import replace

import numpy as np

from leitong.reading.records.fields import Fields
from leitong.reading.records.rows import Rows
from leitong.reading.records.utf8 import MISENCODED
from leitong.runtime.arrays import U8
from leitong.runtime.errors import UnreadableError

HEADER = re.compile(rb"WARC/\d\.\d+\r?\n((?:[^\r\n]+\r?\n)*+)\r?\n")
GAP = re.compile(rb"[\r\n]*")
MAX_HEADER_BYTES = 1 << 20  # Where no header ends within so many, the file is damaged.
FIELD_NAMES = {"warc-record-id": "id", "warc-target-uri": "url", "warc-date": "date"}


class WetParser:
    """Parses one file, block after block. A row's bytes are a record and the gap after it."""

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
            raise UnreadableError(f"a damaged or incomplete WET file after {self._count:,} rows")
        return replace(Rows.of(records, self._fields), ends=np.array(ends, np.int64))


def _text(value: bytes) -> str:
    return value.decode(errors="replace").strip()


def _record(values: dict[str, str], body: bytes) -> dict[str, str] | str | None:
    if (kind := values.pop("warc-type", "")) != "conversion":
        return None if kind == "warcinfo" else "a WARC record that is no page's text; use WET files"
    try:
        return {"text": body.decode()} | {FIELD_NAMES.get(n, n): v for n, v in values.items()}
    except UnicodeDecodeError:
        return MISENCODED
