"""Every format of records gives its rows in blocks, as the `Rows` that is defined here."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from math import nan
from typing import Any

import numpy as np

from leitong.reading.records.fields import Fields, field_names, id_of, values_at
from leitong.reading.records.schemas import ignored_fields, record_of
from leitong.runtime.arrays import F64, I64, U8, U32
from leitong.runtime.kernels import chain, kernel
from leitong.runtime.messages import Message
from leitong.text.texts import Texts

# These are the kinds of row. Only the first kind is compared.
TEXT, NO_TEXT, NO_FIELD, MALFORMED, NOT_A_RECORD = range(5)
REASONS = {NO_TEXT: "unread.no_text", NO_FIELD: "unread.no_field"}


@dataclass
class Rows:
    """Headers and blank lines are rows too, so that rows are numbered as an editor does."""

    texts: Texts
    ids: Texts
    kinds: U8
    faults: dict[int, Message] = field(default_factory=dict)
    """This says what is wrong with each malformed row."""
    present: list[str] = field(default_factory=list)
    """These are the fields of a row that has no text field."""
    ranks: F64 | None = None
    ends: I64 | None = None
    """Each row's bytes end at these offsets in the block."""
    places: tuple[I64, I64] | None = None
    """If each text is just one JSON string, these are its start and size in the block."""
    compared: tuple[str, ...] = ()
    """Where records are read in parts, the texts were made of these fields."""
    ignored: dict[str, U32] = field(default_factory=dict)
    """Where records are read in parts, this holds each row's hash of every other field."""

    def __post_init__(self) -> None:
        self.kinds[(self.kinds == TEXT) & (self.texts.sizes == 0)] = NO_TEXT

    @classmethod
    def of(cls, records: Sequence[Mapping[str, Any] | Message | None], fields: Fields) -> "Rows":
        """Take Python's objects. A `Message` says why its row is malformed, and None is blank."""
        count = len(records)
        texts, ids = [b""] * count, [""] * count
        kinds, ranks = np.zeros(count, np.uint8), np.full(count, nan)
        faults, present, compared = {}, list[str](), dict[str, None]()
        others = defaultdict[str, list[str]](lambda: [""] * count)
        for row, record in enumerate(records):
            if record is None:
                kinds[row] = NOT_A_RECORD
            elif isinstance(record, Message):
                kinds[row], faults[row] = MALFORMED, record
            elif found := record_of(record, fields):
                texts[row] = found.data
                ids[row] = "".join(map(id_of, values_at(record, fields.id)[:1]))
                if fields.rank and (values := values_at(record, fields.rank)):
                    ranks[row] = rank_of(values[0])
                compared |= dict.fromkeys(found.compared)
                for name in ignored_fields(record, found.compared, fields):
                    others[str(name)][row] = _as_written(record[name])
            else:
                kinds[row], present = NO_FIELD, present or field_names(record)
        rows = cls(Texts.joining(texts), Texts.utf8(ids), kinds, faults, present, ranks)
        rows.compared = tuple(compared)
        rows.ignored = {name: value_hashes(Texts.utf8(some)) for name, some in others.items()}
        return rows

    def reason(self, row: int) -> Message:
        return self.faults.get(row) or Message(REASONS[int(self.kinds[row])])


def _as_written(value: Any) -> str:
    if isinstance(value, str) or value is None:
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str)


def value_hashes(values: Texts) -> U32:
    """Hash values without the spaces and escapes in which JSON writers differ. Empty gives 0."""
    return _hash_values(*values)


@kernel
def _hash_values(data: U8, bounds: I64) -> U32:
    hashes = np.empty(len(bounds) - 1, np.uint32)
    for row in range(len(hashes)):
        state = np.uint64(0)
        for byte in data[bounds[row] : bounds[row + 1]]:
            state = state if byte in (ord(" "), ord("\\")) else chain(state, np.uint64(byte))
        hashes[row] = state
    return hashes


def rank_of(value: Any) -> float:
    """Return a number or a date, given as such or as text, as a float. Anything else is NaN."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    try:
        moment = datetime.fromisoformat(value.isoformat() if isinstance(value, date) else value)
    except (TypeError, ValueError):
        return nan
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
