"""The corpus numbers the rows of all sources from 0, and reads any row's text or id on demand.

A text in plain JSONL is read again from the input. Any other was copied to its part's folder. That
folder also holds hashes of the ignored fields, which tell where duplicates differ in them.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from leitong.deduplication.sources import RowSource, TableFile
from leitong.index import columns
from leitong.reading.records.json_scan import unescaped
from leitong.runtime.arrays import I32, I64, U32, Array, blocks, bounds_of
from leitong.text.texts import Texts

ENTRY = np.dtype(
    [
        ("start", np.int64),
        ("id_start", np.int64),
        ("size", np.int32),
        ("id_size", np.int32),
        ("row_size", np.int32),
        ("file", np.int32),  # This is the source's number or, for a copied text, -1 - part.
    ]
)
MAX_READ_GAP = 1 << 13  # Reading a gap this long costs no more than asking again.
ROW_COST = 128  # A row's sketch takes as much memory as this many bytes of text do.

MAX_IGNORED_FIELDS = 64  # Each field costs four bytes a row on disk.


@dataclass(frozen=True)
class Corpus:
    sources: list[RowSource]
    source_bounds: I64
    parts: list[Path]
    part_bounds: I64
    first_own: int
    """The rows before this one are those of `against`."""

    @property
    def rows(self) -> int:
        return int(self.part_bounds[-1])

    def entries(self, rows: Array) -> Array:
        """Return the `ENTRY` of each row. The rows must ascend."""
        found = [columns.take(path / "entries", ENTRY, at) for path, at, _ in self.split(rows)]
        return np.concatenate([np.empty(0, ENTRY), *found])

    def window(self, rows: slice) -> Array:
        return self.entries(np.arange(rows.start, rows.stop))

    def texts(self, entries: Array) -> Texts:
        """Read the texts of the entries, which must be in the order of their rows."""
        files, starts, sizes = entries["file"], entries["start"], entries["size"].astype(np.int64)
        stops = starts + sizes
        is_apart = np.ones(len(entries), np.bool_)
        is_apart[1:] = (files[1:] != files[:-1]) | (starts[1:] - stops[:-1] > MAX_READ_GAP)
        firsts, read_of = np.flatnonzero(is_apart), is_apart.cumsum() - 1
        bounds = bounds_of(stops[np.r_[firsts[1:], len(entries)] - 1] - starts[firsts])
        data = np.empty(bounds[-1], np.uint8)
        reads = list(zip(starts[firsts].tolist(), pairwise(bounds.tolist()), strict=True))
        changes = np.flatnonzero(np.diff(files[firsts])) + 1
        for first, last in pairwise([0, *changes.tolist(), len(reads)]):
            _read_spans(self._path(int(files[firsts[first]])), reads[first:last], data.data)
        data.flags.writeable = False  # A file's blocks are too, so one compiled kernel serves both.
        offsets = bounds[read_of] + starts - starts[firsts][read_of]
        return unescaped(data, offsets, sizes, files >= 0)

    def blocks(self, rows: Array, size: int) -> Iterator[tuple[I32, Texts]]:
        """Yield the rows that have text, with their texts, about `size` bytes at a time."""
        entries = self.entries(rows)
        rows, entries = rows[entries["size"] > 0], entries[entries["size"] > 0]
        for block in blocks(bounds_of(entries["size"] + ROW_COST), size) if len(rows) else ():
            yield rows[block], self.texts(entries[block])

    def part_blocks(self, part: int, size: int) -> Iterator[tuple[I32, Texts]]:
        for window in columns.windows(self.part_bounds[part + 1], self.part_bounds[part]):
            yield from self.blocks(np.arange(window.start, window.stop, dtype=np.int32), size)

    def labels(self, rows: Array) -> list[tuple[str, str, int]]:
        """Return the id, file and row number of each row."""
        distinct, places = np.unique(rows, return_inverse=True)
        entries, ids = self.entries(distinct), list[str]()
        for path, _, chosen in self.split(distinct):
            data = columns.mapped(path / "ids", np.uint8)
            starts, sizes = entries["id_start"][chosen], entries["id_size"][chosen]
            ids += Texts.cut(data, starts, sizes).strings()
        numbers = self.source_bounds.searchsorted(distinct, "right") - 1
        local = (distinct - self.source_bounds[numbers]).tolist()
        found = zip(numbers.tolist(), local, ids, strict=True)
        labels = [self.sources[number].label(row, id_) for number, row, id_ in found]
        return [labels[place] for place in places.tolist()]

    def split(self, rows: Array) -> Iterator[tuple[Path, Array, slice]]:
        """Yield each part that holds some rows: its folder, their numbers in it, their slice."""
        cuts = rows.searchsorted(self.part_bounds)
        for part in np.flatnonzero(np.diff(cuts)).tolist():
            chosen = slice(cuts[part], cuts[part + 1])
            yield self.parts[part], rows[chosen] - self.part_bounds[part], chosen

    def _path(self, file: int) -> Path:
        if file < 0:
            return self.parts[-1 - file] / "texts"
        source = self.sources[file]
        assert isinstance(source, TableFile)
        return source.path


def _read_spans(path: Path, reads: list[tuple[int, tuple[int, int]]], target: memoryview) -> None:
    """Read from each offset in the file into its span of the target."""
    with path.open("rb", buffering=0) as file:
        number = file.fileno()
        for offset, (start, stop) in reads:
            if hasattr(os, "preadv"):  # This saves a call, and so a wait for the GIL.
                os.preadv(number, [target[start:stop]], offset)
            else:
                file.seek(offset)
                file.readinto(target[start:stop])


def note_ignored(
    folder: Path, names: list[str], hashes: Mapping[str, U32], first: int, count: int
) -> None:
    """Append a block's hashes to the part's column for each ignored field.

    `names` lists the fields that have a column so far, and new ones are added to it.
    """
    for name, column in hashes.items():
        if name not in names and len(names) < MAX_IGNORED_FIELDS and column.any():
            columns.fill(_ignored_column(folder, len(names)), first, np.uint32(0))
            names.append(name)
    for number, name in enumerate(names):
        column = hashes.get(name, np.zeros(count, np.uint32))
        columns.append(_ignored_column(folder, number), column)


def differing_fields(
    corpus: Corpus, names: Sequence[list[str]], a: Array, b: Array
) -> dict[str, int]:
    """Count the pairs of rows that differ in each field. `names` lists each part's fields."""
    every = sorted(set().union(*names))
    rows, places = np.unique(np.r_[a, b], return_inverse=True)
    hashes = np.zeros((len(every), len(rows)), np.uint32)
    for folder, local, chosen in corpus.split(rows):
        for number, name in enumerate(names[corpus.parts.index(folder)]):
            column = _ignored_column(folder, number)
            hashes[every.index(name), chosen] = columns.take(column, np.uint32, local)
    ours, theirs = places.reshape(2, -1)
    return {
        name: int(np.count_nonzero(of[ours] != of[theirs]))
        for name, of in zip(every, hashes, strict=True)
    }


def _ignored_column(folder: Path, number: int) -> Path:
    return folder / f"ignored-{number}"
