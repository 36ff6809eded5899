"""A `Table` is a file of records, which can be cut into extents, read, and written again."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pkgutil import resolve_name
from typing import IO, NamedTuple

import numpy as np

from leitong.reading import limits
from leitong.reading.formats.registry import FORMATS
from leitong.reading.records.fields import Fields
from leitong.reading.records.rows import NO_FIELD, NOT_A_RECORD, TEXT, Rows
from leitong.runtime.arrays import I64, Bool, blocks
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message
from leitong.runtime.progress import ProgressCallback
from leitong.text.document import Document

BLOCK_BYTES = 1 << 20


class Extent(NamedTuple):
    """An extent is a piece of a table, in the table's own units, such as bytes or row groups."""

    start: int
    stop: int
    size: int
    """The size is roughly the number of bytes in the extent."""


def extents_of(bounds: I64, size: int) -> list[Extent]:
    """Cut units with these bounds, such as row groups, into extents of about this size."""
    runs = blocks(bounds, size)
    return [Extent(r.start, r.stop, int(bounds[r.stop] - bounds[r.start])) for r in runs]


class Writing(NamedTuple):
    """This says which of a table's rows are kept, and where they are written."""

    target: IO[bytes]
    verdicts: Iterable[tuple[Bool, I64]]
    """Window by window, the verdicts say which rows are kept and how many bytes each row has."""
    threads: int
    on_progress: ProgressCallback


class Table(ABC):
    """A table is one file of records. It holds no stream, so that it can go to another machine.

    Its methods raise `UnreadableError` where the file is damaged.
    """

    def __init__(self, stream: IO[bytes], fields: Fields) -> None:
        self.fields, self.size = fields, stream.seek(0, os.SEEK_END)

    @staticmethod
    def of(stream: IO[bytes], format_name: str, fields: Fields) -> "Table":
        table: Table = resolve_name(FORMATS[format_name].reader)(stream, fields)
        stream.seek(0)
        return table

    @property
    def whole(self) -> Extent:
        return Extent(0, self.size, self.size)

    def extents(self, stream: IO[bytes], size: int) -> list[Extent]:
        """Return pieces of about this size, which can be read on their own."""
        return [self.whole]

    def offset(self, extent: Extent) -> int | None:
        """Return where the extent begins in the file, if its texts can be read again from there."""
        return None

    @abstractmethod
    def rows(self, stream: IO[bytes], extent: Extent, block: int) -> Iterator[Rows]:
        """Give the rows in blocks of about `block` bytes."""

    def require_writable(self, stream: IO[bytes]) -> None:  # noqa: B027 (few formats need it)
        """Refuse a file that could be read, but not written again without loss."""

    @abstractmethod
    def write_kept(self, stream: IO[bytes], writing: Writing) -> None:
        """Write the file again in its own format, without the other rows."""


def file_records(
    stream: IO[bytes], format_name: str, fields: Fields
) -> Iterator[tuple[int, str, Document | Message]]:
    table = Table.of(stream, format_name, fields)
    return records_in(table.rows(stream, table.whole, BLOCK_BYTES), fields)


def records_in(
    row_blocks: Iterable[Rows], fields: Fields
) -> Iterator[tuple[int, str, Document | Message]]:
    """Yield each record's row, its id if it has one, and its document or why there is none."""
    records = list[tuple[int, str, Document | Message]]()
    first, count, lacking, size, present = 1, 0, 0, 0, list[str]()
    malformed, fault = 0, ""
    for rows in row_blocks:
        size += len(rows.texts.data) + limits.RECORD_BYTES * len(rows.kinds)
        limits.require_within(size, limits.MAX_TABLE_BYTES, "subject.text")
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
        raise UnreadableError("unread.no_rows")
    if 2 * (lacking + malformed) > count:  # The file is reported once, and not line by line.
        if lacking >= malformed:
            raise UnreadableError(fields.lacking(present))
        raise UnreadableError("unread.rows_unreadable", cause=fault)
