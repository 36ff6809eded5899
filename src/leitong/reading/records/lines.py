"""Parse the formats that have a row on each line: JSONL and plain text."""

import json
from typing import Any

import numpy as np

from leitong.reading.records.fields import Fields
from leitong.reading.records.json_scan import NEWLINE, RETURN, find_fields, line_ends, unescaped
from leitong.reading.records.rows import NO_TEXT, NOT_A_RECORD, TEXT, Rows, rank_of, value_hashes
from leitong.reading.records.schemas import document_field, ignored_fields
from leitong.reading.records.text_tables import Parser, TextTable, utf8_only
from leitong.runtime.arrays import I64, U8
from leitong.runtime.messages import Message
from leitong.text.texts import Texts

DECODER = json.JSONDecoder(strict=False)
MAX_SCANNED_FIELDS = 64  # Each costs memory for every line of a block.


class LinesTable(TextTable):
    has_a_row_a_line = True

    def parser(self) -> Parser:
        return utf8_only(LineParser(self.fields).parse)


class JsonLinesTable(LinesTable):
    standard = "json"

    def parser(self) -> Parser:
        return JsonParser(self.fields).parse


class LineParser:
    def __init__(self, fields: Fields) -> None:
        self.fields = fields

    def parse(self, data: U8, is_last: bool) -> Rows:
        """Return the rows that are whole in this block."""
        ends = self.ends(data, is_last)
        starts, stops = np.r_[0, ends][:-1], ends.copy()
        for ending in (NEWLINE, RETURN):
            stops -= (stops > starts) & (data[stops - 1] == ending)
        texts, kinds = Texts.cut(data, starts, stops - starts), np.zeros(len(ends), np.uint8)
        kinds[stops == starts] = NOT_A_RECORD
        return Rows(texts, Texts.blank(len(ends)), kinds, ends=ends)

    def ends(self, data: U8, is_last: bool) -> I64:
        ends = line_ends(data)
        if not len(ends) and is_last:  # Old Macs, and Excel on new ones, end lines with CR.
            ends = np.flatnonzero(data == RETURN) + 1
        return np.r_[ends, len(data)] if is_last and len(data) > ends.max(initial=0) else ends


class JsonParser(LineParser):
    """Plain documents are scanned. Any other record goes through Python's parser."""

    def __init__(self, fields: Fields) -> None:
        super().__init__(fields)
        self._document: str | None = None
        self._others: list[str] = []
        """These fields have been seen beside a document's text."""

    def parse(self, data: U8, is_last: bool) -> Rows:
        ends = self.ends(data, is_last)
        if len(ends) and self._document is None:
            self._learn(_records(data, ends, np.arange(1)))
        if scanned := self._scan(data, ends):
            return scanned
        records = _records(data, ends, np.arange(len(ends)))
        if self._document:
            self._learn(records)
        rows = Rows.of(records, self.fields)
        rows.ends = ends
        return rows

    def _learn(self, records: list[dict[str, Any] | Message | None]) -> None:
        for names in {tuple(record) for record in records if isinstance(record, dict)}:
            if (document := document_field(names, self.fields)) in names:
                self._document = self._document or document
                if document == self._document:
                    others = ignored_fields(names, [document], self.fields)
                    self._others = sorted({*self._others, *others})[:MAX_SCANNED_FIELDS]

    def _scan(self, data: U8, ends: I64) -> Rows | None:
        fields, document = self.fields, self._document
        names = [str(document), fields.id, *([fields.rank] if fields.rank else [])]
        # The scanner knows only top-level names, each spelt one way.
        is_plain = all(n.isascii() and "." not in n for n in names[1:]) and len(fields.text) < 2
        if not document or not is_plain or len(set(names)) < len(names):
            return None
        sought = Texts.utf8(names + self._others)
        starts, sizes, understood = find_fields(data, ends, sought, len(names))
        odd = np.flatnonzero(~understood | (sizes[0] == 0))
        if len(odd) == len(ends):
            return None
        others = Rows.of(_records(data, ends, odd), fields)
        if TEXT in others.kinds:
            return None
        sizes[:, odd] = 0
        texts, ids, *rest = (unescaped(data, *spans) for spans in zip(starts, sizes, strict=True))
        kinds = np.where(sizes[0] > 0, TEXT, NO_TEXT).astype(np.uint8)
        kinds[odd] = others.kinds
        ranks = np.array(list(map(rank_of, rest.pop(0).strings()))) if fields.rank else None
        return Rows(
            texts,
            ids,
            kinds,
            faults={int(odd[row]): fault for row, fault in others.faults.items()},
            present=others.present,
            ranks=ranks,
            ends=ends,
            places=(starts[0], sizes[0]),
            compared=(document,),
            ignored=dict(zip(self._others, map(value_hashes, rest), strict=True)),
        )


def _records(data: U8, ends: I64, chosen: I64) -> list[dict[str, Any] | Message | None]:
    spans = zip(np.r_[0, ends][chosen].tolist(), ends[chosen].tolist(), strict=True)
    return [_record(data[start:end].tobytes()) for start, end in spans]


def _record(line: bytes) -> dict[str, Any] | Message | None:
    try:
        text = line.decode().removeprefix("\ufeff").strip()
        record = DECODER.decode(text) if text else None
    except UnicodeDecodeError:
        return Message("unread.misencoded")
    except (ValueError, RecursionError) as error:
        return Message("unread.not_json", error=getattr(error, "msg", str(error)))
    return record if isinstance(record, dict) or not text else Message("unread.not_an_object")
