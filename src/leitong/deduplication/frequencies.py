"""Count each term's document frequency by external sort, and then write the rows' TF-IDF keys."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from leitong.deduplication.budget import Budget
from leitong.deduplication.comparing import Comparer
from leitong.deduplication.corpus import Corpus
from leitong.deduplication.keys import KeyWriter
from leitong.deduplication.workspace import Task, Workspace
from leitong.index import columns
from leitong.index.external_sort import Range, Runs, RunWriter, Written
from leitong.methods.bags import Bags
from leitong.methods.base import Method

TITLE = "Counting terms"
NAMES = ("terms", "frequencies")


@dataclass(frozen=True)
class TermCounter:
    corpus: Corpus
    method: Method
    budget: Budget

    def weighted(self, workspace: Workspace, documents: int) -> Comparer:
        listed = workspace.run("terms", TITLE, self.list_terms, range(len(self.corpus.parts)))
        terms = Runs.of(((task.folder, task.result, 0) for task in listed), payload_bits=0)
        counted = workspace.run("count", TITLE, partial(self.count, terms), terms.ranges())

        def join(folder: Path) -> None:
            for name in NAMES:
                columns.concatenate(folder / name, [task.folder / name for task in counted])

        return Comparer(self.method, (workspace.once("frequencies", join).folder, documents))

    def list_terms(self, task: Task, part: int) -> Written:
        writer = RunWriter(task.folder, self.budget.values)
        for _, texts in self.corpus.part_blocks(part, self.budget.block):
            shingled = Comparer(self.method).shingles(texts)
            writer.add(Bags.of(shingled.by_row(shingled.parts)).terms)
        return writer.flush()

    def count(self, terms: Runs, task: Task, span: Range) -> None:
        """Write the document frequencies above 1. Most terms are in one row, and are left out."""
        for name in NAMES:
            (task.folder / name).touch()
        for values in terms.merged(span, self.budget.values):
            firsts = np.flatnonzero(np.r_[True, values[1:] != values[:-1]])
            frequencies = np.diff(firsts, append=len(values)).astype(np.int32)
            columns.append(task.folder / "terms", values[firsts[frequencies > 1]])
            columns.append(task.folder / "frequencies", frequencies[frequencies > 1])

    def write_keys(self, comparer: Comparer, task: Task, part: int) -> tuple[Written, int]:
        """Write a part's keys. Return the sorted runs, and the number of short rows."""
        writer, short = KeyWriter(task.folder, self.budget.values), 0
        for rows, texts in self.corpus.part_blocks(part, self.budget.block):
            keys = comparer.keys(texts)
            writer.add_keys(*keys.of(rows - self.corpus.part_bounds[part], texts.sizes > 0))
            short += len(keys.whole)
        return writer.flush(), short
