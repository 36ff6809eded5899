"""This module defines every command but those under `library`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import leitong
from leitong.cli import advice, tables
from leitong.cli import options as shared
from leitong.cli.library import added_lines, library_app
from leitong.cli.options import Place, PlaceArgument, PlaceOption, command
from leitong.cli.tables import show
from leitong.cli.terminal import note, progress_bar
from leitong.reading.overwriting import require_spared
from leitong.report.spreadsheets import is_own_csv, write_csv
from leitong.runtime import settings
from leitong.runtime.errors import SettingsError
from leitong.runtime.messages import Lang, Language

REPORT_FOLDER = Path("leitong-report")
MATCHING = (shared.methods, shared.cutoffs, shared.features, shared.bands)
PAIR_HEADINGS, HIT_HEADINGS = ("a", "b", "similarity"), ("id", "similarity", "paragraph")

app = typer.Typer(
    help="Find copied and near-duplicate text, Chinese first. Your text stays on this machine.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.add_typer(library_app, name="library")


def _checking(
    against: Annotated[
        list[Place] | None,
        PlaceOption(help="More sources, a web page or a library; not checked. Repeatable."),
    ] = None,
    template: Annotated[
        list[Place] | None, PlaceOption(help="Text that everyone was given. Repeatable.")
    ] = None,
    authors: Annotated[
        str | None,
        Option(
            metavar="folder|REGEX",
            help="Which files are one author's.",
            show_default="by students' folders, numbers and names",
        ),
    ] = None,
    output: Annotated[Path, Option("--output", "-o", help="The report's folder.")] = REPORT_FOLDER,
    handouts: Annotated[
        bool,
        Option("--handouts", help="Also write a file for each author, without the others' names."),
    ] = False,
    lang: Annotated[
        Lang | None, Option(help="The language.", show_default="the documents'")
    ] = None,
    add_to: Annotated[
        Path | None, Option(metavar="LIBRARY", help="Then add the checked documents to it.")
    ] = None,
    year: Annotated[
        int | None, Option(help="With --add-to, the year to store.", show_default="this year")
    ] = None,
) -> None: ...


@command(app, _checking, shared.side_files, shared.programs, shared.reading)
def check(paths: shared.Paths, as_json: shared.Json = False, **options: Any) -> None:
    """Show which students share text, how much, and where."""
    with progress_bar() as progress:
        result = leitong.check(paths, progress=progress, **options)
    show(result, as_json, tables.show_check)
    for line in added_lines(result.filing) if result.filing else ():
        note(line)
    note(Language(result.language)("overview.written", path=options["output"] / "index.html"))


@command(app, shared.programs, shared.features, shared.reading)
def compare(
    a: Annotated[Place, PlaceArgument()],
    b: Annotated[Place, PlaceArgument()],
    as_json: shared.Json = False,
    **options: Any,
) -> None:
    """Show the passages that two documents share, and how alike they are as wholes."""
    show(leitong.compare(a, b, **options), as_json, tables.show_comparison)


@command(app, shared.programs, *MATCHING, shared.reading)
def pairs(
    paths: shared.Paths, csv: shared.Csv = None, as_json: shared.Json = False, **options: Any
) -> None:
    """List the pairs of documents that are alike as wholes."""
    _require_spared(csv, PAIR_HEADINGS, [*paths, *options.values()])
    show(result := leitong.pairs(paths, **options), as_json, tables.show_pairs)
    if csv:
        write_csv(csv, PAIR_HEADINGS, ((p.a, p.b, p.similarity) for p in result.pairs))


def _searching(
    within: Annotated[
        list[Place], PlaceOption("--in", help="Files, folders or a library. Repeatable.")
    ],
    section: Annotated[
        str | None, Option(help="Search only these parts, such as abstract,conclusion.")
    ] = None,
    top: Annotated[int, Option(help="The most documents to list.")] = settings.TOP,
    method: Annotated[
        shared.MethodName | None,
        Option(help="How to rank.", show_default="cosine; minhash for --containment"),
    ] = None,
) -> None: ...


@command(app, _searching, shared.methods, shared.features, shared.reading)
def search(
    file: Annotated[Place | None, PlaceArgument(help="The document to search for.")] = None,
    text: Annotated[str | None, Option(help="The text to search for, in place of a file.")] = None,
    csv: shared.Csv = None,
    as_json: shared.Json = False,
    **options: Any,
) -> None:
    """List the documents most like a file or a paragraph."""
    if (file is None) == (text is None):
        raise SettingsError("give either a FILE or --text to search for")
    _require_spared(csv, HIT_HEADINGS, [file, *options["within"], *options.values()])
    show(result := leitong.search(file or text or "", **options), as_json, tables.show_search)
    if csv:
        found = ((h.id, h.similarity, h.paragraph.text if h.paragraph else "") for h in result.hits)
        write_csv(csv, HIT_HEADINGS, found)


def _require_spared(csv: Path | None, headings: Sequence[str], arguments: list[Any]) -> None:
    if csv:
        paths = [argument for argument in arguments if isinstance(argument, Path)]
        require_spared(csv, paths, is_own_csv(csv, headings))


def _deduplicating(
    output: Annotated[Path, Option("--output", "-o", help="A new or empty folder.")],
    threshold: Annotated[
        float | None,
        Option(
            help="The least similarity of a duplicate, in each of its parts.",
            show_default=f"{settings.DEDUP_THRESHOLD} for documents; other rows must say the same",
        ),
    ] = None,
    against: Annotated[
        list[Place] | None,
        PlaceOption(
            metavar="PATH", help="Also drop what duplicates this corpus or library. Repeatable."
        ),
    ] = None,
    containment: Annotated[
        bool, Option("--containment", help="Drop the rows that contain an item of --against.")
    ] = False,
    keep: Annotated[
        str, Option(metavar="first|longest|max:FIELD", help="Which of a group to keep.")
    ] = "first",
    dry_run: Annotated[bool, Option("--dry-run", help="Write the lists, but no rows.")] = False,
    memory: Annotated[
        str | None,
        Option(metavar="SIZE", help="The most to use.", show_default="768M, or 256M a core"),
    ] = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler to run on.")
    ] = None,
    ignore_field: Annotated[
        list[str] | None,
        shared.Record(metavar="NAME", help="A field in which duplicates may differ. Repeatable."),
    ] = None,
    unit: shared.UnitOption = "token",
) -> None: ...


@command(app, _deduplicating, shared.reading, *MATCHING)
def dedup(paths: shared.Paths, as_json: shared.Json = False, **options: Any) -> None:
    """Write a corpus again without its near-duplicates, and say why each row went."""
    with progress_bar() as progress:
        result = leitong.dedup(paths, progress=progress, **options)
    show(result, as_json, tables.show_dedup)
    tables.note_problems(result)
    if result.counts.rows == 1 and not options.get("against"):
        note("The whole input is one row. If each of its lines is a text, give --lines.")
    note(f"Written to {options['output']}")


@app.command()
def serve(
    library: Annotated[
        Path | None, Option(metavar="LIBRARY", help="To check against, add to and search.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8765,
    lang: Annotated[Lang | None, Option(help="The language.", show_default="the browser's")] = None,
    browser: Annotated[bool, Option(help="Open the page, if run in a terminal.")] = True,
) -> None:
    """Serve a page to drop files on, to this machine only."""
    from leitong.web.server import run

    run(library, port, lang, browser and sys.stdout.isatty())


@command(app, shared.bands)
def tune(
    threshold: Annotated[float, Option(help="The least Jaccard similarity to find.")],
    as_json: shared.Json = False,
    **options: Any,
) -> None:
    """Choose MinHash bands and rows for a threshold, or see what given ones do."""
    show(leitong.tune(threshold, **options), as_json, advice.show_tuning)


def _evaluating(
    sample: Annotated[int, Option(help="Documents to rewrite.")] = settings.SAMPLE,
    known: Annotated[
        Path | None,
        Option(metavar="CSV", help="Rows of two ids that are alike, in place of rewrites."),
    ] = None,
    threshold: shared.Threshold = settings.THRESHOLD,
    seed: shared.Seed = settings.Settings.seed,
) -> None: ...


@command(app, _evaluating, shared.features, shared.reading)
def evaluate(paths: shared.Paths, as_json: shared.Json = False, **options: Any) -> None:
    """Measure every method on your own documents, and recommend settings."""
    show(leitong.evaluate(paths, **options), as_json, advice.show_evaluation)
