"""Setting aside the rows that are not in their file's encoding, so that none is garbled."""

from dataclasses import replace

import numpy as np

from leitong.reading.records.json_scan import follows_leads
from leitong.reading.records.rows import MALFORMED, TEXT, Rows
from leitong.reading.records.text_tables import Parser
from leitong.runtime.arrays import U8
from leitong.runtime.kernels import kernel
from leitong.runtime.messages import Message
from leitong.text.texts import Texts


def utf8_only(parse: Parser) -> Parser:
    """The encoding is told from the start of a file, and a later row may have another."""

    def checked(data: U8, is_last: bool) -> Rows:
        rows = parse(data, is_last)
        assert rows.ends is not None
        if _is_utf8(data[: rows.ends.max(initial=0)]):
            return rows
        starts, is_bad = np.r_[0, rows.ends], np.zeros(len(rows.ends), np.bool_)
        for row in np.flatnonzero(rows.kinds == TEXT).tolist():
            is_bad[row] = not _is_utf8(data[starts[row] : starts[row + 1]])
        rows.kinds[is_bad] = MALFORMED
        texts = Texts.cut(rows.texts.data, rows.texts.bounds[:-1], rows.texts.sizes * ~is_bad)
        faults = dict.fromkeys(np.flatnonzero(is_bad).tolist(), Message("unread.misencoded"))
        return replace(rows, texts=texts, faults=rows.faults | faults)

    return checked


def _is_utf8(data: U8) -> bool:
    padded = np.zeros(len(data) + 6, np.uint8)
    padded[3:-3] = data
    return _follows_leads(padded)


@kernel
def _follows_leads(data: U8) -> bool:
    return follows_leads(data)
