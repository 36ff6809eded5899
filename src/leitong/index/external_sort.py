"""An external sort orders more 64-bit values than memory holds.

Some tasks write sorted runs. Others each read one range of keys from all the runs.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leitong.index import columns
from leitong.runtime.arrays import I64, U64

FILE = "runs"
VALUES_PER_TASK, MIN_VALUES_PER_TASK, USUAL_TASKS = 1 << 26, 1 << 14, 8
Range = tuple[int, int]
Written = list[tuple[int, int]]
"""This lists each run's size, and the row from which the rows in its values are counted."""


class RunWriter:
    def __init__(self, folder: Path, limit: int) -> None:
        self._path, self._limit = folder / FILE, limit
        self._held: list[U64] = []
        self._size = 0
        self._written: Written = []
        self.first_row = 0

    def add(self, values: U64) -> None:
        self._held.append(values)
        self._size += len(values)
        if self._size >= self._limit:
            self.flush()

    def flush(self) -> Written:
        """End the current run, and return all runs so far."""
        if self._size:
            values = np.concatenate(self._held)
            values.sort()
            columns.append(self._path, values)
            self._written.append((self._size, self.first_row))
        self._held, self._size = [], 0
        return self._written


class Run(NamedTuple):
    path: Path
    start: int
    stop: int
    first_row: int


class Runs(NamedTuple):
    runs: list[Run]
    payload_bits: int
    """Values that differ only in this many low bits have one key, and are read together."""

    @classmethod
    def of(cls, tasks: Iterable[tuple[Path, Written, int]], payload_bits: int) -> "Runs":
        """Gather the runs, given each task's folder, what it wrote, and its first row."""
        runs = []
        for folder, written, first_row in tasks:
            start = 0
            for size, later in written:
                runs.append(Run(folder / FILE, start, start + size, first_row + later))
                start += size
        return cls(runs, payload_bits)

    def ranges(self, keys: int | None = None, min_tasks: int = 0) -> list[Range]:
        """Return ranges of keys to share out: at least `min_tasks`, if there are enough values."""
        keys = keys or 1 << (64 - self.payload_bits)
        size = sum(run.stop - run.start for run in self.runs)
        few = min(USUAL_TASKS, ceil(size / MIN_VALUES_PER_TASK))
        tasks = max(few, ceil(size / VALUES_PER_TASK), min(min_tasks, size // 64))
        return _divided((0, keys), tasks)

    def read(self, keys: Range, limit: int) -> Iterator[list[tuple[U64, int]]]:
        """Yield each run's values and first row, up to `limit` values at a time.

        Only the values of a single key can exceed `limit`.
        """
        starts, stops = self._places(list(keys)).T
        size = int((stops - starts).sum())
        if size > limit and keys[1] - keys[0] > 1:
            for narrower in _divided(keys, ceil(1.1 * size / limit)):
                yield from self.read(narrower, limit)
        elif size:
            yield [
                (columns.read(run.path, np.uint64, slice(start, stop)), run.first_row)
                for run, start, stop in zip(self.runs, starts, stops, strict=True)
                if start < stop
            ]

    def merged(self, keys: Range, limit: int) -> Iterator[U64]:
        for pieces in self.read(keys, limit):
            values = np.concatenate([values for values, _ in pieces])
            pieces.clear()
            values.sort()
            yield values

    def _places(self, keys: list[int]) -> I64:
        # Search for the last value before each key, since the one after the last would overflow.
        before = np.array([max((key << self.payload_bits) - 1, 0) for key in keys], np.uint64)
        places = []
        for path, runs in groupby(self.runs, lambda run: run.path):
            values = columns.mapped(path, np.uint64)
            for run in runs:
                found = values[run.start : run.stop].searchsorted(before, "right")
                places.append(run.start + np.where(np.array(keys) > 0, found, 0))
        return np.array(places, np.int64).reshape(-1, len(keys))


def _divided(keys: Range, count: int) -> list[Range]:
    low, high = keys
    edges = {low + (high - low) * step // max(count, 1) for step in range(count + 1)}
    return list(pairwise(sorted(edges)))
