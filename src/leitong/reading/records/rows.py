"""A block of a file's rows, as every format gives it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from math import nan
from typing import Any

import numpy as np

from leitong.arrays import F64, I64, U8
from leitong.reading.records.fields import Fields, field_names, id_of, values_at, words_of
from leitong.texts import Texts

# What a row is. Only the first kind is compared.
TEXT, NO_TEXT, NO_FIELD, MALFORMED, NOT_A_RECORD = range(5)
REASONS = {NO_TEXT: "it has no text", NO_FIELD: "it has no text field"}


@dataclass
class Rows:
    """Headers and blank lines are rows too, so that rows are numbered as an editor does."""

    texts: Texts
    ids: Texts
    kinds: U8
    faults: dict[int, str] = field(default_factory=dict)
    """Why each malformed row is so."""
    present: list[str] = field(default_factory=list)
    """The fields of a row that has no text field."""
    ranks: F64 | None = None
    ends: I64 | None = None
    """Where each row's bytes end in the block."""
    places: tuple[I64, I64] | None = None
    """The start and size of each text's JSON string in the block, if that is all there is to it."""

    def __post_init__(self) -> None:
        self.kinds[(self.kinds == TEXT) & (self.texts.sizes == 0)] = NO_TEXT

    @classmethod
    def of(cls, records: Sequence[Mapping[str, Any] | str | None], fields: Fields) -> "Rows":
        """From Python's objects. A `str` says why its row is malformed; None is a blank line."""
        texts, ids = [""] * len(records), [""] * len(records)
        kinds, ranks = np.zeros(len(records), np.uint8), np.full(len(records), nan)
        faults, present = {}, list[str]()
        for row, record in enumerate(records):
            if record is None:
                kinds[row] = NOT_A_RECORD
            elif isinstance(record, str):
                kinds[row], faults[row] = MALFORMED, record
            elif values := fields.text_values(record):
                texts[row] = words_of(values)
                ids[row] = "".join(map(id_of, values_at(record, fields.id)[:1]))
                if fields.rank and (values := values_at(record, fields.rank)):
                    ranks[row] = rank_of(values[0])
            else:
                kinds[row], present = NO_FIELD, present or field_names(record)
        return cls(Texts.utf8(texts), Texts.utf8(ids), kinds, faults, present, ranks)

    def reason(self, row: int) -> str:
        return self.faults.get(row) or REASONS[int(self.kinds[row])]


def rank_of(value: Any) -> float:
    """A number or a date, as such or as text. Anything else is NaN."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    try:
        moment = datetime.fromisoformat(value.isoformat() if isinstance(value, date) else value)
    except (TypeError, ValueError):
        return nan
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
