"""Resolve, in rounds, which rows are kept and which kept row each of the others duplicates.

In the first round each row is compared only with the first row of each of its buckets, which
resolves most rows. Dropped rows then leave their buckets, and each later round compares the rows
that are still pending with more of those that remain. So 100,000 copies of one text cost 100,000
comparisons, and make no chain.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from leitong.deduplication.buckets import (
    EARLIER_BITS,
    REACH_GROWTH,
    Buckets,
    Members,
    Sample,
    due_pairs,
    largest,
    later_pairs,
    samples_of,
)
from leitong.deduplication.budget import Budget
from leitong.deduplication.comparing import Comparer
from leitong.deduplication.corpus import ROW_COST, Corpus
from leitong.deduplication.keys import ROW_BITS, KeyWriter, collisions
from leitong.deduplication.pair_filter import (
    REST_BANDING,
    PairFilter,
    Sketcher,
    SketchFiles,
    boilerplate_of,
)
from leitong.deduplication.row_states import DROPPED, EDGE, MORE, PENDING, RowStates, edges_of
from leitong.deduplication.workspace import FinishedTask, Task, Workspace
from leitong.index import columns
from leitong.index.external_sort import Range, Runs, RunWriter, Written
from leitong.runtime.arrays import F64, I32, Bool, blocks, bounds_of

SIZE_BITS = 32
NEVER_OVERSIZED = 1 << 31
PROPOSING, VERIFYING = "Finding candidates", "Verifying"


def _runs_written(tasks: Sequence[FinishedTask], payload_bits: int) -> Runs:
    return Runs.of(((task.folder, task.result["runs"], 0) for task in tasks), payload_bits)


@dataclass(frozen=True)
class Resolver:
    """The resolver runs the rounds. Its methods that take a `Task` may run on any machine."""

    corpus: Corpus
    row_states: RowStates
    comparer: Comparer
    budget: Budget

    def resolve(self, workspace: Workspace, keys: Runs) -> None:
        collide = partial(self.collide, keys, True)
        first = workspace.run("collide", PROPOSING, collide, keys.ranges())
        if not self._round(workspace, 1, first):
            return
        stored, sketches = self._split_oversized(workspace, [task.folder for task in first])
        reach = REACH_GROWTH
        while True:
            propose = partial(self.propose, sketches, reach)
            proposed = workspace.run(f"propose-{reach}", PROPOSING, propose, stored)
            if not self._round(workspace, reach, proposed):
                return
            reach *= REACH_GROWTH

    def _round(self, workspace: Workspace, reach: int, proposed: list[FinishedTask]) -> int:
        """Verify the proposed pairs and decide their rows. Return how many are still pending."""
        pairs = _runs_written(proposed, EARLIER_BITS)
        ranges = self._row_ranges(pairs)
        verified = workspace.run(f"verify-{reach}", VERIFYING, partial(self.verify, pairs), ranges)

        def decide(_: Path) -> int:
            self.row_states.begin_round(self.corpus.rows)
            return sum(
                self.row_states.decide(columns.read(task.folder / "edges", EDGE, slice(*written)))
                for task in verified
                for written in task.result
            )

        return int(workspace.once(f"decide-{reach}", decide).result)

    def _split_oversized(
        self, workspace: Workspace, folders: list[Path]
    ) -> tuple[list[tuple[Path, int]], SketchFiles]:
        """Give the rows of oversized buckets new keys, which ignore their boilerplate.

        Return the folders of open buckets, each with the size from which a bucket there is
        oversized, and the sketches for the pair filter.
        """
        pruned = workspace.run("prune", PROPOSING, self.prune, folders)
        samples = largest([tuple(s) for task in pruned for s in task.result["samples"]])
        oversized_from = samples[-1][0] if samples else NEVER_OVERSIZED

        def find_boilerplate(folder: Path) -> None:
            rows = self.row_states.rows(np.array([positions for _, positions in samples], np.int32))
            columns.append(folder / "terms", boilerplate_of(rows, self.corpus, self.comparer))

        boilerplate = workspace.once("boilerplate", find_boilerplate).folder / "terms"
        members = _runs_written(pruned, SIZE_BITS)
        sketch = partial(self.sketch_again, members, boilerplate, oversized_from)
        sketched = workspace.run("sketch-again", PROPOSING, sketch, self._row_ranges(members))
        keys = _runs_written(sketched, ROW_BITS)
        rests = workspace.run("rests", PROPOSING, partial(self.collide, keys, False), keys.ranges())
        stored = [(task.folder, oversized_from) for task in pruned]
        stored += [(task.folder, NEVER_OVERSIZED) for task in rests]
        return stored, SketchFiles([task.folder for task in sketched])

    def _row_ranges(self, runs: Runs) -> list[Range]:
        return runs.ranges(self.corpus.rows, min_tasks=len(self.corpus.parts) // 2)

    def collide(self, keys: Runs, proposes: bool, task: Task, span: Range) -> dict[str, Written]:
        writer = RunWriter(task.folder, self.budget.values)
        for number, pieces in enumerate(keys.read(span, self.budget.values)):
            rows, bounds = collisions(pieces)
            buckets = Buckets(self.row_states.positions(rows), bounds)
            buckets = buckets.in_order() if self.row_states.is_reordered else buckets
            if self.corpus.first_own:
                is_own = buckets.positions >= self.corpus.first_own
                buckets = buckets.only(buckets.with_any_later(is_own))
            buckets.save(task.folder, number)
            if proposes:
                writer.add(buckets.first_pairs(self.corpus.first_own))
        return {"runs": writer.flush()}

    def verify(self, pairs: Runs, task: Task, span: Range) -> list[tuple[int, int]]:
        """Score the pairs and write their edges. Return batch bounds that never split a row."""
        batches, size = [], 0
        for values in pairs.merged(span, self.budget.values):
            later, earlier, has_more = due_pairs(values)
            scores = self._scores(self.row_states.rows(later), self.row_states.rows(earlier))
            # Each pair gives its edge if it verifies, and then `MORE` if its row has more.
            targets = np.column_stack([earlier, np.full_like(earlier, MORE)]).ravel()
            due = np.column_stack([scores >= self.comparer.method.threshold, has_more]).ravel()
            edges = edges_of(later.repeat(2), targets, scores.repeat(2))[due]
            columns.append(task.folder / "edges", edges)
            batches.append((size, size + len(edges)))
            size += len(edges)
        return batches

    def _scores(self, a: I32, b: I32) -> F64:
        rows, places = np.unique(np.r_[a, b], return_inverse=True)
        entries, places = self.corpus.entries(rows), places.reshape(2, -1)
        scores, sizes = np.empty(len(a)), (entries["size"] + ROW_COST)[places].sum(axis=0)
        for block in blocks(bounds_of(sizes), 2 * self.budget.block):
            needed, within = np.unique(places[:, block].ravel(), return_inverse=True)
            texts = self.corpus.texts(entries[needed])
            scores[block] = self.comparer.scores(texts, *within.astype(np.int32).reshape(2, -1))
        return scores

    def prune(self, task: Task, folder: Path) -> dict[str, Any]:
        """Keep the buckets that are still open. List their members, each with its bucket's size."""
        writer, samples = RunWriter(task.folder, self.budget.values), list[Sample]()
        for number, buckets in enumerate(Buckets.load(folder, self.budget.values)):
            buckets = self._still_open(buckets)[0]
            buckets.save(task.folder, number)
            samples = largest(samples + samples_of(buckets))
            rows = self.row_states.rows(buckets.positions).astype(np.int64)
            writer.add((rows << SIZE_BITS | buckets.sizes.repeat(buckets.sizes)).view(np.uint64))
        return {"runs": writer.flush(), "samples": samples}

    def sketch_again(
        self, members: Runs, boilerplate: Path, oversized_from: int, task: Task, span: Range
    ) -> dict[str, Written]:
        terms, comparer = columns.read(boilerplate, np.uint64), self.comparer
        sketcher = Sketcher(terms, comparer.method.min_jaccard, comparer.method.settings.seed ^ 1)
        writer = KeyWriter(task.folder, self.budget.values)
        (task.folder / "rows").touch()
        for values in members.merged(span, self.budget.values):
            rows, sizes = np.divmod(values.view(np.int64), 1 << SIZE_BITS)
            is_last = np.diff(rows, append=-1) != 0  # A row's last bucket is its largest.
            rows, in_oversized = rows[is_last].astype(np.int32), sizes[is_last] >= oversized_from
            for block, texts in self.corpus.blocks(rows, self.budget.block):
                sketches, signatures = sketcher.sketch(comparer.bags(texts))
                columns.append(task.folder / "rows", block)
                columns.append(task.folder / "sketches", sketches)
                keyed = in_oversized[rows.searchsorted(block)] & ~sketches["is_thin"]
                writer.add_keys(block[keyed], REST_BANDING.keys(signatures[keyed]))
        return {"runs": writer.flush()}

    def propose(
        self, sketches: SketchFiles, reach: int, task: Task, stored: tuple[Path, int]
    ) -> dict[str, Written]:
        (folder, oversized_from), limit = stored, self.budget.values
        writer = RunWriter(task.folder, limit)
        for saved in Buckets.load(folder, limit // 8):
            buckets, is_open = self._still_open(saved)
            if len(buckets.positions):
                found, places = sketches.of(self.row_states.rows(buckets.positions))
                states = self.row_states.states(buckets.positions)
                members = Members(states, found["is_thin"][places], places)
                pair_filter = PairFilter.of(found, self.comparer.method.min_jaccard)
                is_oversized = saved.sizes[is_open] >= oversized_from
                for pairs in later_pairs(buckets, members, is_oversized, pair_filter, reach, limit):
                    writer.add(pairs)
        return {"runs": writer.flush()}

    def _still_open(self, buckets: Buckets) -> tuple[Buckets, Bool]:
        """Remove dropped rows. Return the buckets that are still open, and a mask of them.

        A bucket is open if a pending row in it has a candidate.
        """
        states = self.row_states.states(buckets.positions)
        buckets, states = buckets.where(states < DROPPED), states[states < DROPPED]
        is_open = buckets.with_any_later(states == PENDING)
        return buckets.only(is_open), is_open
