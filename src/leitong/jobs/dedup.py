"""`dedup`: a corpus without its near-duplicates."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack, get_args

from leitong.deduplication.budget import Budget
from leitong.deduplication.cluster import connected
from leitong.deduplication.damage import read_around_damage
from leitong.deduplication.destination import Destination, require_usable
from leitong.deduplication.inputs import files_of, sources_of
from leitong.deduplication.memory_sources import kept_of, source_of
from leitong.deduplication.pipeline import Plan
from leitong.deduplication.pipes import Pipes, is_pipe
from leitong.deduplication.sources import RowSource
from leitong.deduplication.stamps import InputFiles
from leitong.deduplication.workspace import Workspace
from leitong.jobs.shelves import split_libraries
from leitong.methods.bands import MIN_RECALL, choose_banding
from leitong.methods.options import settings_from
from leitong.reading.files import LIBRARY_CATALOGUE, File
from leitong.reading.records.fields import Fields, TextField
from leitong.results.dedup import DedupResult, Problem
from leitong.runtime.errors import LeitongError, SettingsError, is_full_disk
from leitong.runtime.progress import Progress, no_progress
from leitong.runtime.settings import (
    DedupMethod,
    FeatureOptions,
    Settings,
    dedup_defaults,
    require_choice,
)
from leitong.text.items import listed


def dedup(
    inputs: Any,
    output: Path | str | None = None,
    *,
    threshold: float | None = None,
    method: DedupMethod = "minhash",
    against: Any = None,
    containment: bool = False,
    keep: str = "first",
    text_field: TextField = None,
    ignore_field: TextField = None,
    id_field: str | None = None,
    lines: bool = False,
    dry_run: bool = False,
    memory: int | str | None = None,
    cluster: str | None = None,
    progress: Progress = no_progress,
    **options: Unpack[FeatureOptions],
) -> DedupResult:
    """Take rows in order, and drop each that is like an earlier kept one.

    `inputs` and `against` are each Paths, or else a list of texts or of dicts, texts by id, an
    Arrow table, a pandas or Polars frame, or a Hugging Face `Dataset`. The kept rows of files are
    written under `output`; those of data in memory are the result's `kept`. `Path("-")` is standard
    input. docs/dedup.md explains the options.
    """
    settings = _settings(method, threshold, options)
    if containment and (against is None or method == "exact"):
        raise SettingsError("containment needs against, and a method other than exact")
    if keep not in ("first", "longest") and not (keep.startswith("max:") and keep[4:]):
        raise SettingsError(f"keep must be first, longest or max:FIELD, not {keep!r}")
    fields = Fields.of(text_field, id_field, lines, rank=keep[4:] if keep[:4] == "max:" else None)
    fields = fields.by_parts(ignore_field, is_verbatim=method == "exact")
    budget, folder = Budget.of(memory), None if output is None else Path(output).absolute()

    own, others = _Given(inputs), _Given(against)
    libraries, others.paths = split_libraries(others.paths)
    is_in_memory = own.data is not None or others.data is not None
    if cluster and (is_in_memory or folder is None):
        raise SettingsError("a cluster needs files and an output folder, all on shared storage")
    with_rows = folder is not None and own.data is None and not dry_run

    with _folder(folder) as target, ExitStack() as cleanup:
        if any(map(is_pipe, own.paths + others.paths)):  # A pipe can be read only once.
            require_usable(target)
        _find_files(own, others, target, pipes := Pipes(target, lines, cleanup))
        paths = [Path(str(file.real_path)) for file in own.files + others.files]
        files = InputFiles(paths + [path / LIBRARY_CATALOGUE for path in libraries], pipes.digests)
        sources = own.sources("", [], fields), others.sources("against", own.files, fields)
        if libraries:
            from leitong.deduplication.library_sources import StoredTexts, bands_suffice

            asking = sources[0] if bands_suffice(method, settings, containment) else None
            sources[1][:0] = [StoredTexts.of(path, asking, fields, budget) for path in libraries]
        plan = Plan(*sources, method, settings, containment, fields, keep)
        destination = Destination(target, plan, files, is_repeatable=not is_in_memory)
        if earlier := destination.finished(with_rows):
            return earlier
        with connected(cluster) as executor, destination.working():
            workspace = Workspace(destination.work, budget.threads, executor, progress)
            workspace.discard_attempts()
            pipeline = read_around_damage(plan, workspace, budget, destination.restart)
            pipeline.resolve()
            result, written = pipeline.write(with_rows)
            problems = (*own.passed_over, *others.passed_over, *result.problems)
            result = destination.publish(replace(result, problems=problems), written)
            kept = None if own.data is None else kept_of(own.data, pipeline.kept())
        assert isinstance(result.listing, Path)
        listing = result.listing if folder else result.listing.read_bytes()
        return replace(result, listing=listing, kept=kept)


class _Given:
    """One argument: paths, data in memory, or nothing."""

    def __init__(self, given: Any) -> None:
        if isinstance(given, str | bytes):
            raise TypeError("give a Path, or a list of texts, not one text")
        given = [given] if isinstance(given, os.PathLike) else given
        given = list(given) if isinstance(given, Iterator | set | tuple) else given
        are_paths = isinstance(given, list) and bool(given)
        are_paths = are_paths and all(isinstance(item, os.PathLike) for item in given)
        self.paths = list(map(Path, given)) if are_paths else []
        self.data: Any = None if are_paths else given
        self.files: list[File] = []
        self.passed_over: list[Problem] = []

    def find_files(self, purpose: str, output: Path, pipes: Pipes, seen: set[str | None]) -> None:
        self.files, passed_over = files_of(self.paths, output, pipes, seen)
        self.passed_over = [Problem(name, 1, reason) for name, reason in passed_over]
        if self.paths and not self.files:
            cause = "".join(f": {name}: {reason}" for name, reason in passed_over[:1])
            raise LeitongError(f"no files {purpose}{cause}")

    def sources(self, name: str, others: list[File], fields: Fields) -> list[RowSource]:
        if self.data is not None:
            return [source_of(self.data, name, fields)]
        return sources_of(self.files, others, fields, are_own=not name)


def _find_files(own: _Given, others: _Given, output: Path, pipes: Pipes) -> None:
    """What is named within an input folder, as a test set beside its training data, is no input."""
    roots = {path.resolve() for path in own.paths}
    spared = [path for path in others.paths if not roots.isdisjoint(path.resolve().parents)]
    held_out = {file.real_path for file in files_of(spared, output, pipes, set()).files}
    own.find_files("to deduplicate", output, pipes, seen := set(held_out))
    others.find_files("in --against, but for the inputs themselves", output, pipes, seen - held_out)


def _settings(method: DedupMethod, threshold: float | None, options: FeatureOptions) -> Settings:
    require_choice("method", method, get_args(DedupMethod))
    if unknown := options.keys() - FeatureOptions.__annotations__.keys():
        raise TypeError(f"dedup has no option {min(unknown)}")
    if method == "exact" and threshold not in (None, 1):
        raise SettingsError(f"method exact takes no threshold, not {threshold}")
    chosen = dedup_defaults(1.0 if method == "exact" else threshold)
    settings = settings_from(options, unit="token", **chosen)
    least = settings.min_similarity
    banding = choose_banding(least, settings.num_perm, settings.bands, settings.rows)
    if not least or (
        banding.probability(least) < MIN_RECALL and not (settings.bands or settings.rows)
    ):
        raise SettingsError(f"threshold {least} is too low for num-perm {settings.num_perm}")
    return settings


@contextmanager
def _folder(output: Path | None) -> Iterator[Path]:
    try:
        if output is not None:
            yield output
        else:
            with tempfile.TemporaryDirectory(prefix="leitong-") as temporary:
                yield Path(temporary)
    except OSError as error:
        if not is_full_disk(error):
            raise
        where = output or tempfile.gettempdir()
        raise LeitongError(
            f"the disk is full at {where} ({error.strerror}); make room, and run again to resume"
        ) from error


def unique(texts: Iterable[str], **options: Any) -> list[str]:
    """The texts that `dedup` keeps, with the same options."""
    return list(dedup(listed(texts), **options).kept)
