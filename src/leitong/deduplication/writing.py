"""The last stage writes the kept rows and the list of duplicates, and gathers their statistics."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from json.encoder import encode_basestring
from pathlib import Path

import numpy as np

from leitong.deduplication.corpus import Corpus, differing_fields
from leitong.deduplication.row_states import NO_KEEPER, RowStates
from leitong.deduplication.workspace import Task
from leitong.index import columns
from leitong.reading.files import LISTING
from leitong.results.dedup import Bin, DuplicateGroup
from leitong.runtime.arrays import I64, Bool

MAX_GROUPS, BINS = 10, 50
LINES_AT_A_TIME = 1 << 15


@dataclass(frozen=True)
class OutputWriter:
    corpus: Corpus
    row_states: RowStates

    def __call__(self, task: Task, job: tuple[bool, range]) -> None:
        """Write either the kept rows of some sources, or the duplicates among some rows."""
        are_sources, numbers = job
        if are_sources:
            for number in numbers:
                self.corpus.sources[number].write_kept(task, self.verdicts(number))
        else:
            self._list(task.folder / LISTING, numbers)

    def verdicts(self, source: int) -> Iterator[tuple[Bool, I64]]:
        first, last = self.corpus.source_bounds[source : source + 2].tolist()
        for window in columns.windows(last, first):
            kept = self.row_states.duplicate_of(window)["keeper"] == NO_KEEPER
            yield kept, self.corpus.window(window)["row_size"].astype(np.int64)

    def _list(self, path: Path, rows: range) -> None:
        quoted = encode_basestring
        with path.open("wb") as file:
            for window in columns.windows(rows.stop, rows.start):
                duplicate_of = self.row_states.duplicate_of(window)
                dropped = np.flatnonzero(duplicate_of["keeper"] != NO_KEEPER)
                cuts = range(LINES_AT_A_TIME, len(dropped), LINES_AT_A_TIME)
                for some in np.split(dropped, cuts):
                    ours = self.corpus.labels(window.start + some)
                    theirs = self.corpus.labels(duplicate_of["keeper"][some])
                    pairs = zip(ours, theirs, duplicate_of["score"][some].tolist(), strict=True)
                    lines = [
                        f'{{"id": {quoted(id_)}, "duplicate_of": {quoted(kept_id)}, '
                        f'"similarity": {score}, "file": {quoted(name)}, "row": {row}, '
                        f'"duplicate_of_file": {quoted(kept_name)}, '
                        f'"duplicate_of_row": {kept_row}}}\n'
                        for (id_, name, row), (kept_id, kept_name, kept_row), score in pairs
                    ]
                    file.write("".join(lines).encode())

    def differences(self, names: Sequence[list[str]]) -> dict[str, int]:
        """Count, for each ignored field, the dropped rows that differ in it from their keepers."""
        counts = Counter[str]()
        for window in columns.windows(self.corpus.rows) if any(names) else ():
            keepers = self.row_states.duplicate_of(window)["keeper"]
            dropped = np.flatnonzero(keepers != NO_KEEPER)
            rows = window.start + dropped
            counts.update(differing_fields(self.corpus, names, rows, keepers[dropped]))
        return dict(sorted((+counts).items()))

    def statistics(self, scratch: Path) -> tuple[tuple[Bin, ...], tuple[DuplicateGroup, ...], int]:
        """Return the histogram, the largest groups, and how many rows matched `against`."""
        columns.fill(scratch, self.corpus.rows, np.int32(0))
        histogram, for_against = np.zeros(BINS + 1, np.int64), 0
        for window in columns.windows(self.corpus.rows):
            duplicate_of = self.row_states.duplicate_of(window)
            duplicate_of = duplicate_of[duplicate_of["keeper"] != NO_KEEPER]
            bins = (duplicate_of["score"] * BINS).round(9).astype(np.int64)
            histogram += np.bincount(bins, minlength=BINS + 1)
            keepers, counts = np.unique(duplicate_of["keeper"], return_counts=True)
            columns.mapped(scratch, np.int32, "r+")[keepers] += counts
            for_against += int(counts[keepers < self.corpus.first_own].sum())
        groups = list[tuple[int, int]]()
        for window in columns.windows(self.corpus.rows):
            sizes = columns.read(scratch, np.int32, window)
            rows = np.flatnonzero(sizes)
            rows = rows[np.argsort(-sizes[rows], kind="stable")[:MAX_GROUPS]]
            groups += zip((-sizes[rows]).tolist(), (window.start + rows).tolist(), strict=True)
        groups = sorted(groups)[:MAX_GROUPS]
        labels = self.corpus.labels(np.array([row for _, row in groups], np.int64))
        first = int(np.flatnonzero(histogram).min(initial=BINS + 1))
        shown = tuple(Bin(n / BINS, int(histogram[n])) for n in range(first, BINS + 1))
        labelled = zip(labels, groups, strict=True)
        largest = tuple(DuplicateGroup(*label, -size) for label, (size, _) in labelled)
        return shown, largest, for_against
