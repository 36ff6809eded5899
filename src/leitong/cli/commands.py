"""The commands."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Context, Option

import leitong
from leitong.cli import advice, tables
from leitong.cli import options as shared
from leitong.cli.library import added_lines, library_app
from leitong.cli.options import chosen
from leitong.cli.tables import show
from leitong.cli.terminal import note, progress_bar
from leitong.reading.overwriting import require_spared
from leitong.report.spreadsheet import is_own_csv, write_csv
from leitong.runtime import settings
from leitong.runtime.errors import SettingsError
from leitong.runtime.messages import Lang, Language
from leitong.runtime.settings import Settings

PAIR_HEADINGS, HIT_HEADINGS = ("a", "b", "similarity"), ("id", "similarity", "paragraph")

app = typer.Typer(
    help="Find copied and near-duplicate text, Chinese first. Nothing leaves this machine.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.add_typer(library_app, name="library")


@app.command()
def check(
    context: Context,
    paths: shared.Paths,
    against: Annotated[
        list[Path] | None,
        Option(help="More sources or a library, not checked themselves. Repeatable."),
    ] = None,
    template: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Text that everyone was given. Repeatable.")
    ] = None,
    authors: Annotated[
        str | None,
        Option(
            metavar="folder|REGEX",
            help="Which files are one author's.",
            show_default="by students' folders, numbers and names",
        ),
    ] = None,
    include: shared.Include = None,
    exclude: shared.Exclude = None,
    code: shared.Code = False,
    language: shared.CodeLanguage = None,
    output: Annotated[Path, Option("--output", "-o", help="The report's folder.")] = Path(
        "leitong-report"
    ),
    handouts: Annotated[
        bool,
        Option("--handouts", help="Also write a file for each author, without the others' names."),
    ] = False,
    lang: shared.LangOption = None,
    add_to: Annotated[
        Path | None, Option(metavar="LIBRARY", help="Then add the checked documents to it.")
    ] = None,
    year: Annotated[
        int | None, Option(help="With --add-to, the year to store.", show_default="this year")
    ] = None,
    text_field: shared.TextField = None,
    id_field: shared.IdField = None,
    lines: shared.Lines = False,
    as_json: shared.Json = False,
) -> None:
    """Show which students share text, how much, and where."""
    with progress_bar() as progress:
        result = leitong.check(
            paths,
            against=against,
            template=template,
            authors=authors,
            output=output,
            handouts=handouts,
            lang=lang,
            add_to=add_to,
            year=year,
            progress=progress,
            **chosen(context),
        )
    show(result, as_json, tables.show_check)
    for line in added_lines(result.filing) if result.filing else ():
        note(line)
    note(Language(result.language)("overview.written", path=output / "index.html"))


@app.command()
def compare(
    context: Context,
    a: Path,
    b: Path,
    code: shared.Code = False,
    language: shared.CodeLanguage = None,
    unit: shared.UnitOption = Settings.unit,
    ngram: shared.Ngram = None,
    stopwords: shared.Stopwords = None,
    user_dict: shared.UserDict = None,
    text_field: shared.TextField = None,
    id_field: shared.IdField = None,
    lines: shared.Lines = False,
    as_json: shared.Json = False,
) -> None:
    """Show the passages that two documents share, and how alike they are as wholes."""
    show(leitong.compare(a, b, **chosen(context)), as_json, tables.show_comparison)


@app.command()
def pairs(
    context: Context,
    paths: shared.Paths,
    code: shared.Code = False,
    language: shared.CodeLanguage = None,
    method: shared.MethodOption = Settings.method,
    threshold: shared.Threshold = None,
    unit: shared.UnitOption = Settings.unit,
    ngram: shared.Ngram = None,
    stopwords: shared.Stopwords = None,
    user_dict: shared.UserDict = None,
    containment: shared.Containment = False,
    num_perm: shared.NumPerm = Settings.num_perm,
    bands: shared.Bands = None,
    rows: shared.Rows = None,
    bits: shared.Bits = Settings.bits,
    distance: shared.Distance = None,
    weights: shared.WeightsOption = Settings.weights,
    heaviest: shared.Heaviest = None,
    seed: shared.Seed = Settings.seed,
    text_field: shared.TextField = None,
    id_field: shared.IdField = None,
    lines: shared.Lines = False,
    csv: shared.Csv = None,
    as_json: shared.Json = False,
) -> None:
    """List the pairs of documents that are alike as wholes."""
    if csv:
        require_spared(csv, [*paths, stopwords, user_dict], is_own_csv(csv, PAIR_HEADINGS))
    result = leitong.pairs(paths, **chosen(context))
    show(result, as_json, tables.show_pairs)
    if csv:
        write_csv(csv, PAIR_HEADINGS, ((p.a, p.b, p.similarity) for p in result.pairs))


@app.command()
def search(
    context: Context,
    within: Annotated[list[Path], Option("--in", help="Files, folders or a library. Repeatable.")],
    file: Annotated[Path | None, Argument(help="The document to search for.")] = None,
    text: Annotated[str | None, Option(help="The text to search for, in place of a file.")] = None,
    section: Annotated[
        str,
        Option(help="Search only these parts, such as abstract,conclusion.", show_default=False),
    ] = "",
    top: Annotated[int, Option(help="The most documents to list.")] = settings.TOP,
    method: Annotated[
        shared.MethodName | None,
        Option(help="How to rank.", show_default="cosine; minhash for --containment"),
    ] = None,
    containment: shared.Containment = False,
    unit: shared.UnitOption = Settings.unit,
    ngram: shared.Ngram = None,
    stopwords: shared.Stopwords = None,
    user_dict: shared.UserDict = None,
    bits: shared.Bits = Settings.bits,
    weights: shared.WeightsOption = Settings.weights,
    heaviest: shared.Heaviest = None,
    seed: shared.Seed = Settings.seed,
    text_field: shared.TextField = None,
    id_field: shared.IdField = None,
    lines: shared.Lines = False,
    csv: shared.Csv = None,
    as_json: shared.Json = False,
) -> None:
    """List the documents most like a file or a paragraph."""
    if (file is None) == (text is None):
        raise SettingsError("give either a FILE or --text to search for")
    if csv:
        require_spared(csv, [file, *within, stopwords, user_dict], is_own_csv(csv, HIT_HEADINGS))
    result = leitong.search(file or text or "", within, top=top, section=section, **chosen(context))
    show(result, as_json, tables.show_search)
    if csv:
        found = ((h.id, h.similarity, h.paragraph.text if h.paragraph else "") for h in result.hits)
        write_csv(csv, HIT_HEADINGS, found)


@app.command()
def dedup(
    context: Context,
    paths: shared.Paths,
    output: Annotated[Path, Option("--output", "-o", help="A new or empty folder.")],
    threshold: Annotated[
        float | None,
        Option(
            help="The least similarity of a duplicate, in each of its parts.",
            show_default=f"{settings.DEDUP_THRESHOLD} for documents; other rows must say the same",
        ),
    ] = None,
    method: shared.MethodOption = Settings.method,
    against: Annotated[
        list[Path] | None,
        Option(help="Also drop what duplicates this corpus or library. Repeatable."),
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
    text_field: shared.TextField = None,
    ignore_field: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A field in which duplicates may differ. Repeatable.",
            rich_help_panel=shared.RECORDS,
        ),
    ] = None,
    id_field: shared.IdField = None,
    lines: shared.Lines = False,
    unit: shared.UnitOption = "token",
    ngram: shared.Ngram = None,
    stopwords: shared.Stopwords = None,
    user_dict: shared.UserDict = None,
    num_perm: shared.NumPerm = Settings.num_perm,
    bands: shared.Bands = None,
    rows: shared.Rows = None,
    bits: shared.Bits = Settings.bits,
    distance: shared.Distance = None,
    weights: shared.WeightsOption = Settings.weights,
    seed: shared.Seed = Settings.seed,
    as_json: shared.Json = False,
) -> None:
    """Write a corpus again without its near-duplicates, and say why each row went."""
    with progress_bar() as progress:
        result = leitong.dedup(
            paths,
            output,
            against=against or None,
            keep=keep,
            ignore_field=ignore_field,
            dry_run=dry_run,
            memory=memory,
            cluster=cluster,
            progress=progress,
            **chosen(context),
        )
    show(result, as_json, tables.show_dedup)
    tables.note_problems(result)
    if result.counts.rows == 1 and not against:
        note("The whole input is one row. If each of its lines is a text, give --lines.")
    note(f"Written to {output}")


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


@app.command()
def tune(
    threshold: Annotated[float, Option(help="The least Jaccard similarity to find.")],
    num_perm: shared.NumPerm = Settings.num_perm,
    bands: shared.Bands = None,
    rows: shared.Rows = None,
    as_json: shared.Json = False,
) -> None:
    """Choose MinHash bands and rows for a threshold, or see what given ones do."""
    tuning = leitong.tune(threshold, num_perm=num_perm, bands=bands, rows=rows)
    show(tuning, as_json, advice.show_tuning)


@app.command()
def evaluate(
    context: Context,
    paths: shared.Paths,
    sample: Annotated[int, Option(help="Documents to rewrite.")] = settings.SAMPLE,
    known: Annotated[
        Path | None,
        Option(metavar="CSV", help="Rows of two ids that are alike, in place of rewrites."),
    ] = None,
    threshold: shared.Threshold = settings.THRESHOLD,
    unit: shared.UnitOption = Settings.unit,
    ngram: shared.Ngram = None,
    stopwords: shared.Stopwords = None,
    user_dict: shared.UserDict = None,
    seed: shared.Seed = Settings.seed,
    text_field: shared.TextField = None,
    id_field: shared.IdField = None,
    lines: shared.Lines = False,
    as_json: shared.Json = False,
) -> None:
    """Measure every method on your own documents, and recommend settings."""
    result = leitong.evaluate(paths, sample=sample, known=known, **chosen(context))
    show(result, as_json, advice.show_evaluation)
