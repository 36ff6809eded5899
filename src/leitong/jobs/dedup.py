"""`dedup` and `unique` remove the near-duplicates from a corpus."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from leitong.deduplication.budget import Budget
from leitong.deduplication.cluster import connected
from leitong.deduplication.damage import read_around_damage
from leitong.deduplication.destination import Destination
from leitong.deduplication.inputs import FoundFiles, files_of, sources_of
from leitong.deduplication.library_sources import LibrarySource, bands_suffice
from leitong.deduplication.pipeline import Plan
from leitong.deduplication.sources import MemorySource, RowSource
from leitong.deduplication.spool import Spool
from leitong.deduplication.stamps import InputFiles
from leitong.deduplication.workspace import Workspace
from leitong.methods.bands import MIN_RECALL, choose_banding
from leitong.methods.base import Method, method_for, settings_from
from leitong.methods.jaccard import Jaccard
from leitong.reading.files import LIBRARY_CATALOGUE
from leitong.reading.inputs import Given, Inputs
from leitong.reading.memory import InMemory, kept_of
from leitong.reading.records.fields import Fields, TextField
from leitong.results.dedup import DedupResult
from leitong.runtime.errors import JobError, LeitongError, SettingsError, is_full_disk
from leitong.runtime.progress import Progress, no_progress
from leitong.runtime.settings import Options, dedup_defaults
from leitong.text.items import listed

MIN_AGREEING_BITS = 7 / 8  # With fewer, some of a million unrelated rows always match.


def dedup(
    inputs: Inputs,
    output: Path | str | None = None,
    *,
    against: Inputs | None = None,
    keep: str = "first",
    text_field: TextField = None,
    ignore_field: TextField = None,
    id_field: str | None = None,
    lines: bool = False,
    encoding: str | None = None,
    ocr: bool = True,
    dry_run: bool = False,
    memory: int | str | None = None,
    cluster: str | None = None,
    progress: Progress = no_progress,
    **options: Unpack[Options],
) -> DedupResult:
    """Take the rows in order, and drop each that is a near-duplicate of an earlier kept row.

    The kept rows of files are written under `output`, unless `dry_run` is set. The kept rows of
    data in memory are the result's `kept`, in the type that they came in.

    `keep` sets the order: "first", "longest" or "max:FIELD". Rows that duplicate the corpus or
    library `against` are dropped too. docs/dedup.md explains the other options.
    """
    containment = options.pop("containment", False)
    is_exact, method = options.get("method") == "exact", _method(options)
    if containment and (against is None or is_exact or method.settings.threshold is None):
        raise SettingsError("containment needs against, a threshold, and a method other than exact")
    if keep not in ("first", "longest") and not (keep.startswith("max:") and keep[4:]):
        raise SettingsError(f"keep must be first, longest or max:FIELD, not {keep!r}")
    fields = Fields.of(text_field, id_field, lines, encoding, ocr)
    fields = fields.by_parts(ignore_field, keep.partition(":")[2] or None, is_verbatim=is_exact)
    budget, folder = Budget.of(memory), None if output is None else Path(output).absolute()

    if isinstance(inputs, str | bytes) or isinstance(against, str | bytes):
        raise TypeError("give a Path, or a list of texts, not one text")
    own, others = Given.of(inputs), Given.of(against)
    if own.urls or others.urls:
        raise JobError("error.no_pages_in_dedup")
    is_in_memory = own.data is not None or others.data is not None
    if cluster and (is_in_memory or folder is None):
        raise SettingsError("a cluster needs files and an output folder, all on shared storage")
    with_rows = folder is not None and bool(own.paths or own.libraries) and not dry_run

    with _folder(folder) as target, ExitStack() as cleanup:
        spool = Spool(target, lines, cleanup, fields.encoding)
        ours, theirs = _find_files(own, others, target, spool)
        paths = [Path(str(file.real_path)) for file in ours.files + theirs.files]
        paths += [path / LIBRARY_CATALOGUE for path in own.libraries + others.libraries]
        files = InputFiles(paths, spool.digests)
        mine = _sources(own, "", sources_of(ours.files, [], fields, True), None, fields, budget)
        asking = mine if bands_suffice(method) and not containment else None
        rest = sources_of(theirs.files, ours.files, fields, False)
        sources = mine, _sources(others, "against", rest, asking, fields, budget)
        plan = Plan(*sources, method, containment, fields, keep)
        destination = Destination(target, plan, files, is_repeatable=not is_in_memory)
        if earlier := destination.finished(with_rows):
            return earlier
        with connected(cluster) as executor, destination.working():
            workspace = Workspace(destination.work, budget.threads, executor, progress)
            workspace.discard_attempts()
            pipeline = read_around_damage(plan, workspace, budget, destination.restart)
            pipeline.resolve()
            result, written = pipeline.write(with_rows)
            problems = (*ours.passed_over, *theirs.passed_over, *result.problems)
            result = destination.publish(replace(result, problems=problems), written)
            kept = None if own.data is None else kept_of(own.data, pipeline.kept())
        assert isinstance(result.listing, Path)
        listing = result.listing if folder else result.listing.read_bytes()
        return replace(result, listing=listing, kept=kept)


def _find_files(
    own: Given, others: Given, output: Path, spool: Spool
) -> tuple[FoundFiles, FoundFiles]:
    """Find the files of the inputs and of `against`.

    A path of `against` within an input folder, such as a test set beside its training data, is not
    an input.
    """
    roots = {path.resolve() for path in own.paths}
    spared = [path for path in others.paths if not roots.isdisjoint(path.resolve().parents)]
    held_out = {file.real_path for file in files_of(spared, output, spool, set()).files}
    ours = files_of(own.paths, output, spool, seen := set(held_out))
    theirs = files_of(others.paths, output, spool, seen - held_out)
    for given, found, purpose in (
        (own, ours, "to deduplicate"),
        (others, theirs, "in --against, but for the inputs themselves"),
    ):
        if given.paths and not found.files:
            cause = "".join(f": {one.file}: {one.reason}" for one in found.passed_over[:1])
            raise LeitongError(f"no files {purpose}{cause}")
    return ours, theirs


def _sources(
    given: Given,
    name: str,
    files: list[RowSource],
    asking: list[RowSource] | None,
    fields: Fields,
    budget: Budget,
) -> list[RowSource]:
    """List the sources of rows: libraries first, then files, and then data in memory."""
    sources = [*(LibrarySource.of(path, asking, budget) for path in given.libraries), *files]
    if given.data is not None:
        sources.append(MemorySource(name, (memory := InMemory.of(given.data, fields)).size, memory))
    return sources


def _method(options: Options) -> Method:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"dedup has no option {min(unknown)}")
    if options.get("method") == "exact":
        if (threshold := options.get("threshold")) not in (None, 1):
            raise SettingsError(f"method exact takes no threshold, not {threshold}")
        options["threshold"] = 1.0
    settings = settings_from({**options, **dedup_defaults(options)}, unit="token")
    method, limit = method_for(settings, tolerated=Jaccard.options), settings.min_similarity
    is_likely = choose_banding(limit, settings.num_perm).probability(limit) >= MIN_RECALL
    if not limit or not (is_likely or settings.bands or settings.rows):
        raise SettingsError(f"threshold {limit} is too low for num-perm {settings.num_perm}")
    if settings.threshold is None and limit < MIN_AGREEING_BITS:
        raise SettingsError(
            f"at distance {settings.distance}, unrelated rows would match by chance"
        )
    return method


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
    """Return the texts that `dedup` keeps. The options are those of `dedup`."""
    return list(dedup(listed(texts), **options).kept)
