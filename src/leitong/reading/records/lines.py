"""Formats with a row on each line: JSONL, and plain text."""

import json
from typing import Any

import numpy as np

from leitong.arrays import I64, U8
from leitong.reading.records.fields import Fields
from leitong.reading.records.json_scan import NEWLINE, RETURN, find_fields, line_ends, unescaped
from leitong.reading.records.rows import NO_TEXT, NOT_A_RECORD, TEXT, Rows, rank_of
from leitong.texts import Texts


class LineParser:
    def __init__(self, fields: Fields) -> None:
        self.fields = fields

    def parse(self, data: U8, is_last: bool) -> Rows:
        """The rows that are whole in this block."""
        ends = self.ends(data, is_last)
        starts, stops = np.r_[0, ends][:-1], ends.copy()
        for ending in (NEWLINE, RETURN):
            stops -= (stops > starts) & (data[stops - 1] == ending)
        texts, kinds = Texts.cut(data, starts, stops - starts), np.zeros(len(ends), np.uint8)
        kinds[stops == starts] = NOT_A_RECORD
        return Rows(texts, Texts.blank(len(ends)), kinds, ends=ends)

    def ends(self, data: U8, is_last: bool) -> I64:
        ends = line_ends(data)
        if not len(ends) and is_last:  # Old Macs, and Excel on new ones.
            ends = np.flatnonzero(data == RETURN) + 1
        return np.r_[ends, len(data)] if is_last and len(data) > ends.max(initial=0) else ends


class JsonParser(LineParser):
    def parse(self, data: U8, is_last: bool) -> Rows:
        ends, fields = self.ends(data, is_last), self.fields
        names = [fields.candidates[0], fields.id, *([fields.rank] if fields.rank else [])]
        # The scanner knows only top-level names, each spelt one way.
        is_plain = all(n.isascii() and "." not in n for n in names[1:]) and len(fields.text) < 2
        if is_plain and len(set(names)) == len(names):
            starts, sizes, understood = find_fields(data, ends, Texts.utf8(names))
            odd = np.flatnonzero(~understood | (sizes[0] == 0))
            others = self._parse_slowly(data, ends, odd)
            if len(odd) == len(ends):
                return others
            if TEXT not in others.kinds:
                sizes[:, odd] = 0
                return self._from_spans(data, ends, starts, sizes, odd, others)
        return self._parse_slowly(data, ends, np.arange(len(ends)))

    def _from_spans(
        self, data: U8, ends: I64, starts: I64, sizes: I64, odd: I64, others: Rows
    ) -> Rows:
        texts, ids, *ranks = (unescaped(data, *spans) for spans in zip(starts, sizes, strict=True))
        kinds = np.where(sizes[0] > 0, TEXT, NO_TEXT).astype(np.uint8)
        kinds[odd] = others.kinds
        return Rows(
            texts,
            ids,
            kinds,
            faults={int(odd[row]): fault for row, fault in others.faults.items()},
            present=others.present,
            ranks=np.array(list(map(rank_of, ranks[0].strings()))) if ranks else None,
            ends=ends,
            places=(starts[0], sizes[0]),
        )

    def _parse_slowly(self, data: U8, ends: I64, chosen: I64) -> Rows:
        spans = zip(np.r_[0, ends][chosen].tolist(), ends[chosen].tolist(), strict=True)
        rows = Rows.of([_record(data[start:end].tobytes()) for start, end in spans], self.fields)
        rows.ends = ends
        return rows


def _record(line: bytes) -> dict[str, Any] | str | None:
    try:
        text = line.decode("utf-8-sig").strip()
        record = json.loads(text, strict=False) if text else None
    except UnicodeDecodeError:
        return "it has bytes that are not in the file's encoding"
    except (ValueError, RecursionError) as error:
        return f"it is not JSON: {getattr(error, 'msg', error)}"
    return record if isinstance(record, dict) or not text else "it is not a JSON object"
