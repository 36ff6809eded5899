"""The pipeline runs the stages in order: it reads the rows, resolves duplicates, and writes."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from leitong.deduplication.budget import Budget
from leitong.deduplication.comparing import Comparer, ExactComparer
from leitong.deduplication.contamination import Decontaminator
from leitong.deduplication.corpus import Corpus
from leitong.deduplication.frequencies import TermCounter
from leitong.deduplication.inputs import FILE_COST, parts_of
from leitong.deduplication.keys import ROW_BITS
from leitong.deduplication.named_fields import (
    compared_in,
    kinds_in,
    require_named_fields,
    require_texts,
    warn_of_other_fields,
)
from leitong.deduplication.resolving import Resolver
from leitong.deduplication.row_states import NO_KEEPER, RowStates
from leitong.deduplication.scanning import MAX_PROBLEMS, Scanned, Scanner
from leitong.deduplication.sources import RowSource
from leitong.deduplication.workspace import Workspace
from leitong.deduplication.writing import OutputWriter
from leitong.index import columns
from leitong.index.external_sort import Runs
from leitong.methods.base import Method
from leitong.methods.exact import Exact
from leitong.reading.files import LISTING
from leitong.reading.records.fields import Fields
from leitong.reading.records.rows import MALFORMED, NO_FIELD, NO_TEXT, NOT_A_RECORD, TEXT
from leitong.results.dedup import Counts, DedupResult, Input, Problem
from leitong.runtime.arrays import Bool, blocks, bounds_of
from leitong.runtime.errors import LeitongError
from leitong.runtime.settings import DEDUP_THRESHOLD, SHORT_TEXT

MAX_ROWS = 2**31 - 1
WRITING_TASK = 1 << 26  # Small files are written together, about this many bytes to a task.
ADVICE = (
    "Short texts and structured records were dropped only for rows that say the same. To see "
    f"how many more rows {DEDUP_THRESHOLD} would take, run again with "
    f"--threshold {DEDUP_THRESHOLD} --dry-run and another output folder."
)


@dataclass(frozen=True)
class Plan:
    """A plan holds everything that the result depends on."""

    own: list[RowSource]
    against: list[RowSource]
    method: Method
    containment: bool
    fields: Fields
    keep: str

    def described(self) -> dict[str, Any]:
        """Return the settings as `summary.json` lists them."""
        chosen, fields = self.method.settings, self.fields
        described: dict[str, Any] = {"method": chosen.method, "threshold": chosen.min_similarity}
        if chosen.method != "exact":
            names: tuple[str, ...] = ("unit", "num_perm", "bands", "rows", "seed")
            names += self.method.options if chosen.threshold is None else ()
            described |= {"ngram": chosen.shingle_size} | {n: getattr(chosen, n) for n in names}
            described |= {"short_text": min(chosen.short_text, SHORT_TEXT)}
            described |= {"stopwords": [*chosen.stopwords], "user_dict": [*chosen.user_dict]}
        described |= {"containment": self.containment, "keep": self.keep}
        return described | {
            "text_field": [*fields.text],
            "ignore_field": [*fields.ignored],
            "id_field": fields.id,
            "lines": fields.lines,
            "encoding": fields.encoding,
            "ocr": fields.ocr,
        }


def listed(sources: list[RowSource]) -> tuple[Input, ...]:
    return tuple(Input(source.name, source.size) for source in sources)


class Pipeline:
    def __init__(self, plan: Plan, workspace: Workspace, budget: Budget) -> None:
        """Read the input, which is the first stage."""
        self._plan, self._workspace, self._budget = plan, workspace, budget
        sources, others = plan.against + plan.own, len(plan.against)
        parts = parts_of(sources, range(others))
        self._first_own_part = len(parts)
        self._first_keyed_part = len(parts) if plan.containment else 0
        parts += parts_of(sources, range(others, len(sources)))
        comparer = (ExactComparer if isinstance(plan.method, Exact) else Comparer)(plan.method)
        self._comparer = None if plan.method.uses_idf else comparer
        by_length, first_keyed = plan.keep == "longest", self._first_keyed_part
        scanner = Scanner(
            sources, parts, plan.fields, by_length, budget, self._comparer, first_keyed
        )
        done = workspace.run("read", "Reading", scanner, range(len(parts)))
        self._scanned = [Scanned(**task.result) for task in done]

        source_rows = np.zeros(len(sources), np.int64)
        for pieces, scanned in zip(parts, self._scanned, strict=True):
            np.add.at(source_rows, [piece.source for piece in pieces], scanned.piece_rows)
        bounds = bounds_of([sum(scanned.piece_rows) for scanned in self._scanned])
        folders, first_own = [task.folder for task in done], int(bounds[self._first_own_part])
        self._corpus = Corpus(sources, bounds_of(source_rows), folders, bounds, first_own)
        self._require_usable()
        is_reordered = plan.keep != "first"
        create = partial(RowStates.create, corpus=self._corpus, is_reordered=is_reordered)
        self._row_states = RowStates(workspace.once("row_states", create).folder, is_reordered)

    def resolve(self) -> None:
        corpus, settings, workspace = self._corpus, self._plan.method.settings, self._workspace
        if self._plan.containment:
            Decontaminator(corpus, self._row_states, settings, self._budget).drop_rows(workspace)
        parts = range(self._first_keyed_part, len(corpus.parts))
        comparer, folders = self._comparer, corpus.parts[parts.start :]
        if comparer is None:
            counter = TermCounter(corpus, self._plan.method, self._budget)
            comparer = counter.weighted(workspace, kinds_in(self._scanned)[TEXT])
            keyed = workspace.run("keys", "Sketching", partial(counter.write_keys, comparer), parts)
            folders = [task.folder for task in keyed]
            for part, task in zip(parts, keyed, strict=True):
                self._scanned[part].runs, self._scanned[part].short = task.result
        written = [self._scanned[part].runs for part in parts]
        firsts = corpus.part_bounds[parts.start : parts.stop].tolist()
        keys = Runs.of(zip(folders, written, firsts, strict=True), ROW_BITS)
        Resolver(corpus, self._row_states, comparer, self._budget).resolve(workspace, keys)

    def kept(self) -> Bool:
        """Say which rows of the last source are kept. Data in memory comes last."""
        rows = slice(*self._corpus.source_bounds[-2:].tolist())
        return np.asarray(self._row_states.duplicate_of(rows)["keeper"] == NO_KEEPER)

    def write(self, with_rows: bool) -> tuple[DedupResult, list[Path]]:
        """Write the output. Return the result, and the task folders that hold the kept rows."""
        corpus, plan = self._corpus, self._plan
        writer = OutputWriter(corpus, self._row_states)
        own = range(len(plan.against), len(corpus.sources))
        sizes = bounds_of([source.size + FILE_COST for source in plan.own])
        jobs = [(True, own[some]) for some in blocks(sizes, WRITING_TASK)] if with_rows else []
        rows = pairwise(corpus.part_bounds[self._first_own_part :].tolist())
        listing = [(False, range(first, last)) for first, last in rows]
        stage = "write" if with_rows else "list"
        done = self._workspace.run(stage, "Writing", writer, jobs + listing, leading=len(jobs))

        path = self._workspace.folder / LISTING
        columns.concatenate(path, [task.folder / LISTING for task in done[len(jobs) :]])
        histogram, groups, for_against = writer.statistics(self._workspace.folder / "groups")
        counts = self._counts(sum(bin_.rows for bin_ in histogram), for_against)
        needs_advice = counts.short and plan.method.settings.short_text == SHORT_TEXT
        result = DedupResult(
            counts=counts,
            settings=plan.described(),
            compared_fields=compared_in(self._scanned[self._first_own_part :]),
            differing_fields=writer.differences([scanned.ignored for scanned in self._scanned]),
            advice=ADVICE if needs_advice else None,
            inputs=listed(plan.own),
            against=listed(plan.against),
            largest_groups=groups,
            histogram=histogram,
            problems=self._problems(),
            listing=path,
        )
        return result, [task.folder for task in done[: len(jobs)]]

    def _counts(self, dropped: int, for_against: int) -> Counts:
        own = self._scanned[self._first_own_part :]
        kinds = kinds_in(own)
        rows = sum(kinds[:NOT_A_RECORD])
        return Counts(
            rows=rows,
            kept=rows - dropped,
            dropped=dropped,
            dropped_for_against=for_against,
            without_text=kinds[NO_TEXT] + kinds[NO_FIELD],
            malformed=kinds[MALFORMED],
            short=0 if isinstance(self._comparer, ExactComparer) else sum(s.short for s in own),
            against_rows=self._against_rows(),
        )

    def _against_rows(self) -> int:
        unread = sum(source.unread for source in self._plan.against)
        return kinds_in(self._scanned[: self._first_own_part])[TEXT] + unread

    def _problems(self) -> tuple[Problem, ...]:
        found, counts = [], [0] * NOT_A_RECORD
        for scanned, first in zip(self._scanned, self._corpus.part_bounds.tolist(), strict=False):
            for kind, row, reason in scanned.problems:
                counts[kind] += 1
                if counts[kind] <= MAX_PROBLEMS:
                    found.append((first + row, reason))
        found.sort()
        labels = self._corpus.labels(np.array([row for row, _ in found], np.int64))
        return tuple(
            Problem(*label[1:], reason) for label, (_, reason) in zip(labels, found, strict=True)
        )

    def _require_usable(self) -> None:
        if self._corpus.rows > MAX_ROWS:
            raise LeitongError(f"over the limit of {MAX_ROWS:,} rows; go in steps, with --against")
        plan, split = self._plan, self._first_own_part
        against, own = self._scanned[:split], self._scanned[split:]
        sides = (against, plan.against, "in --against, "), (own, plan.own, "")
        for parts, sources, where in sides:
            require_texts(plan.fields, parts, where)
            if (kinds := kinds_in(parts))[MALFORMED] and not kinds[TEXT]:
                names = {source.name for source in sources}
                first = min(self._problems(), key=lambda problem: problem.file not in names)
                raise LeitongError(
                    f"{where}nothing is readable: {first.file}:{first.row}: {first.reason}"
                )
        if plan.against and not self._against_rows():
            raise LeitongError("--against has no text")
        require_named_fields(plan.fields, own, against)
        if not plan.containment:
            warn_of_other_fields(own, against)
