"""The commands and their options."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from typer import Argument, Option

import leitong
from leitong.cli import tables
from leitong.cli.terminal import note
from leitong.results import Result

app = typer.Typer(
    help="Find copied and near-duplicate text, Chinese first. Nothing leaves this machine.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Shown = TypeVar("Shown", bound=Result)
Paths = Annotated[
    list[Path], Argument(metavar="PATH...", help="Files and folders.", readable=False)
]
Json = Annotated[bool, Option("--json", help="Print one JSON object, not a table.")]


def show(result: Shown, as_json: bool, as_table: Callable[[Shown], None]) -> None:
    if as_json:
        print(result.to_json())
    else:
        as_table(result)
    tables.note_skipped(getattr(result, "skipped", ()))


@app.command()
def check(
    paths: Paths,
    against: Annotated[
        list[Path] | None,
        Option(help="More sources, which are not checked themselves. Repeatable."),
    ] = None,
    output: Annotated[Path, Option("--output", "-o", help="The report's folder.")] = Path(
        "leitong-report"
    ),
    as_json: Json = False,
) -> None:
    """Show which documents share text, how much, and where."""
    show(leitong.check(paths, against=against or (), output=output), as_json, tables.show_check)
    note(f"Report: {output / 'index.html'}")


@app.command()
def compare(a: Path, b: Path, as_json: Json = False) -> None:
    """Show the passages that two documents share."""
    show(leitong.compare(a, b), as_json, tables.show_comparison)


@app.command()
def pairs(
    paths: Paths,
    threshold: Annotated[float, Option(help="The least similarity, from 0 to 1.")] = 0.6,
    as_json: Json = False,
) -> None:
    """List the pairs of documents that are alike as wholes."""
    show(leitong.pairs(paths, threshold=threshold), as_json, tables.show_pairs)
