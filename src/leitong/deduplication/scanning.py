"""The first stage reads each part once, notes where its rows are, and writes their keys."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from leitong.deduplication.budget import Budget
from leitong.deduplication.comparing import Comparer
from leitong.deduplication.corpus import ENTRY, ROW_COST, note_ignored
from leitong.deduplication.inputs import SourceExtent
from leitong.deduplication.keys import KeyWriter
from leitong.deduplication.sources import RowSource
from leitong.deduplication.workspace import Task
from leitong.index import columns
from leitong.index.external_sort import Written
from leitong.reading.records import rows as kinds
from leitong.reading.records.fields import Fields
from leitong.reading.records.rows import Rows
from leitong.runtime.arrays import F64, I64, U64, blocks
from leitong.runtime.errors import LeitongError
from leitong.runtime.progress import within
from leitong.runtime.threads import lazy_map
from leitong.text.texts import Texts

MAX_PROBLEMS = 1000  # This many of each kind are listed. All are counted.
HOPELESS_ROWS = 20_000  # If this many rows lack the text field and none has it, reading stops.


@dataclass
class Scanned:
    """This records what the scan found in one part."""

    piece_rows: list[int]
    kinds: list[int] = field(default_factory=lambda: [0] * (kinds.NOT_A_RECORD + 1))
    """This counts the rows of each kind."""
    short: int = 0
    ranked: int = 0
    problems: list[tuple[int, int, str]] = field(default_factory=list)
    """Each problem has a kind, a row and a reason."""
    present: list[str] = field(default_factory=list)
    compared: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    has_ids: bool = False
    runs: Written = field(default_factory=list)

    def count(self, rows: Rows, first: int) -> None:
        for kind, count in enumerate(np.bincount(rows.kinds).tolist()):
            if count and kind not in (kinds.TEXT, kinds.NOT_A_RECORD):
                room = max(MAX_PROBLEMS - self.kinds[kind], 0)
                listed = np.flatnonzero(rows.kinds == kind)[:room]
                self.problems += [(kind, first + row, rows.reason(row)) for row in listed.tolist()]
            self.kinds[kind] += count
        self.compared = list(dict.fromkeys([*self.compared, *rows.compared]))
        self.has_ids |= bool(rows.ids.bounds[-1])
        self.present = self.present or (rows.present if kinds.NO_FIELD in rows.kinds else [])


@dataclass(frozen=True)
class Scanner:
    sources: list[RowSource]
    parts: list[list[SourceExtent]]
    fields: Fields
    by_length: bool
    budget: Budget
    comparer: Comparer | None
    """There is no comparer if keys cannot be made yet, as with TF-IDF."""
    first_keyed: int
    """The parts before this one get no keys."""

    def __call__(self, task: Task, part: int) -> dict[str, Any]:
        scanned, first = Scanned([0] * len(self.parts[part])), 0
        writer = KeyWriter(task.folder, self.budget.values)
        comparer = self.comparer if part >= self.first_keyed else None

        def sketch(block: tuple[int, int | None, Rows]) -> Any:
            return *block, list(keys_of(block[2].texts, comparer, self.budget.block))

        with ExitStack() as stack:
            entries, texts, ids = (
                stack.enter_context((task.folder / name).open("wb"))
                for name in ("entries", "texts", "ids")
            )
            read = self._read(task, part)
            for piece, offset, rows, keyed in lazy_map(sketch, read, task.threads):
                table = np.empty(len(rows.kinds), ENTRY)
                if offset is None or rows.places is None:
                    table["start"] = texts.tell() + rows.texts.bounds[:-1]
                    table["size"] = rows.texts.sizes
                    table["file"] = -1 - part
                    texts.write(rows.texts.data.data)
                else:
                    table["start"] = offset + rows.places[0]
                    table["size"], table["file"] = rows.places[1], self.parts[part][piece].source
                table["id_start"] = ids.tell() + rows.ids.bounds[:-1]
                table["id_size"] = rows.ids.sizes
                table["row_size"] = 0 if rows.ends is None else np.diff(rows.ends, prepend=0)
                ids.write(rows.ids.data.data)
                entries.write(table.view(np.uint8).data)
                if self.by_length or self.fields.rank:
                    ranks = self._ranks(rows)
                    scanned.ranked += int(np.count_nonzero(~np.isnan(ranks)))
                    columns.append(task.folder / "ranks", ranks)
                for numbers, keys, short in keyed:
                    writer.add_keys(first + numbers, keys)
                    scanned.short += short
                note_ignored(task.folder, scanned.ignored, rows.ignored, first, len(table))
                scanned.count(rows, first)
                scanned.piece_rows[piece] += len(table)
                first += len(table)
                if scanned.kinds[kinds.NO_FIELD] > HOPELESS_ROWS and not scanned.kinds[kinds.TEXT]:
                    raise LeitongError(self.fields.lacking(scanned.present))
        scanned.runs = writer.flush()
        return asdict(scanned)

    def _read(self, task: Task, part: int) -> Iterator[tuple[int, int | None, Rows]]:
        """Yield each block of rows, with the number of its piece and its offset in the file."""
        pieces = self.parts[part]
        for number, (source, extent) in enumerate(pieces):
            offset = self.sources[source].offset(extent)
            on_progress = within(task.on_progress, number, len(pieces))
            for rows in self.sources[source].read(extent, self.budget.block, on_progress):
                yield number, offset, rows
                if offset is not None and rows.ends is not None:
                    offset += int(rows.ends.max(initial=0))

    def _ranks(self, rows: Rows) -> F64:
        if not self.by_length:
            return np.full(len(rows.kinds), np.nan) if rows.ranks is None else rows.ranks
        following = np.flatnonzero(rows.texts.data & 0xC0 == 0x80).searchsorted(rows.texts.bounds)
        return np.asarray(rows.texts.sizes - np.diff(following), np.float64)


def keys_of(texts: Texts, comparer: Comparer | None, size: int) -> Iterator[tuple[I64, U64, int]]:
    """Yield for each block the rows that have text, their keys, and how many of them are short."""
    if comparer is not None:
        for block in blocks(texts.bounds + ROW_COST * np.arange(len(texts.bounds)), 2 * size):
            part = texts.rows(block)
            keys, has_text = comparer.keys(part), part.sizes > 0
            numbers = np.arange(block.start, block.stop)
            yield *keys.of(numbers, has_text), int(has_text[keys.whole].sum())
