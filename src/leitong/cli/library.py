"""This module defines the `library` commands, and prints their results."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import leitong
from leitong.cli import options as shared
from leitong.cli.options import command
from leitong.cli.tables import show
from leitong.cli.terminal import print_table, printable, progress_bar
from leitong.reading.urls import MAX_PAGES
from leitong.results.library import AddResult, Listing, Removal, Verification

library_app = typer.Typer(
    help="Keep documents to check against, year after year.", no_args_is_help=True
)

MAX_NAMED = 30
Folder = Annotated[Path, Argument(metavar="LIBRARY", help="The library's folder.")]
Ids = Annotated[list[str], Argument(metavar="ID...", help="As `library list` shows them.")]


def _describing(
    author: Annotated[str | None, Option(help="The author of all of them.")] = None,
    year: Annotated[int | None, Option(help="The year of all of them.")] = None,
) -> None: ...


def _crawling(
    follow: Annotated[
        int, Option(metavar="N", help="Also store a site's articles, up to N links from its page.")
    ] = 0,
    max_pages: Annotated[
        int, Option(metavar="N", help="With --follow, the most pages to fetch from an address.")
    ] = MAX_PAGES,
) -> None: ...


@command(library_app, _describing, _crawling, shared.side_files, shared.programs, shared.reading)
def add(
    library: Folder,
    paths: shared.Paths,
    metadata: Annotated[
        Path | None, Option(metavar="CSV", help="A table with the columns id, author and year.")
    ] = None,
    as_json: shared.Json = False,
    **options: Any,
) -> None:
    """Store documents, in a new library if there is none."""
    with progress_bar() as progress:
        added = leitong.Library(library).add(paths, metadata=metadata, progress=progress, **options)
    show(added, as_json, lambda added: print("\n".join(added_lines(added))))


@command(library_app, _describing)
def edit(library: Folder, ids: Ids, as_json: shared.Json = False, **options: Any) -> None:
    """Correct the author or the year of stored documents."""
    show(leitong.Library(library).edit(ids, **options), as_json, _show_listing)


@library_app.command()
def remove(library: Folder, ids: Ids, as_json: shared.Json = False) -> None:
    """Take documents, with their text, off the disk."""
    show(leitong.Library(library).remove(ids), as_json, _show_removal)


@library_app.command("list")
def list_(library: Folder, as_json: shared.Json = False) -> None:
    """List the stored documents."""
    show(leitong.Library(library).list(), as_json, _show_listing)


@library_app.command()
def verify(
    library: Folder,
    repair: Annotated[bool, Option("--repair", help="Make faulty key files again.")] = False,
    as_json: shared.Json = False,
) -> None:
    """Read the whole library. The exit status is 1 if anything is wrong."""
    verification = leitong.Library(library).verify(repair=repair)
    show(verification, as_json, _show_verification)
    raise typer.Exit(1 if verification.faults else 0)


def added_lines(result: AddResult) -> list[str]:
    renamed = [d for d in result.added if d.id != d.given_id]
    known = [d for d in result.already if d.id != d.given_id]
    lines = [f"{d.given_id} is stored as {d.id}: its id was taken" for d in renamed]
    lines += [f"{d.given_id} is there already, as {d.id}" for d in known]
    if len(lines) > MAX_NAMED:
        lines[MAX_NAMED:] = [f"… and {len(lines) - MAX_NAMED:,} more, which --json lists"]
    lines.append(f"Added: {len(result.added):,}. Already in the library: {len(result.already):,}.")
    return list(map(printable, lines))


def _show_removal(removal: Removal) -> None:
    print(f"Removed: {len(removal.removed):,}.")


def _show_listing(listing: Listing) -> None:
    print_table(
        ("Document", "Author", "Year", "Added", "Characters"),
        (
            (d.id, d.author or "", str(d.year or ""), d.added, f"{d.characters:,}")
            for d in listing.documents
        ),
    )
    print(f"\nDocuments: {len(listing.documents):,}")


def _show_verification(verification: Verification) -> None:
    lines = [f"Repaired: {fault}" for fault in verification.repaired]
    lines += [f"Fault: {fault}" for fault in verification.faults]
    if not verification.faults:
        lines.append(f"The library is sound. Documents: {verification.documents:,}")
    elif all("key file" in fault for fault in verification.faults):
        lines.append("No text is lost. Run this again with --repair.")
    print("\n".join(map(printable, lines)))
