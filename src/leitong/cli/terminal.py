"""This module writes plain aligned tables, notes and a progress bar to the terminal.

A row is one line, so that it can be searched. Control characters in users' text are replaced.
"""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.cells import cell_len

from leitong.runtime.progress import Progress, no_progress

CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
FIGURE = re.compile(r"[\d.,%–-]*")


def printable(text: str) -> str:
    return CONTROLS.sub("\ufffd", text)


def excerpt(text: str, length: int = 30) -> str:
    words = " ".join(text[: 20 * length].split())
    return words if len(words) <= length else words[: length - 1] + "…"


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    columns = []
    for heading, *cells in zip(headings, *rows, strict=True):
        if not heading and not any(cells):
            continue
        are_figures = all(map(FIGURE.fullmatch, cells))
        cells = [heading, *map(printable, cells)]
        widths = list(map(cell_len, cells))
        widest = max(widths)
        cells.insert(1, ("─" if heading else " ") * widest)
        widths.insert(1, widest)
        pads = (" " * (widest - width) for width in widths)
        columns.append([p + c if are_figures else c + p for c, p in zip(cells, pads, strict=True)])
    print("\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True)))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import console, progress

    columns = ("{task.description}", progress.BarColumn(), progress.TaskProgressColumn())
    with progress.Progress(
        *columns, progress.TimeElapsedColumn(), console=console.Console(stderr=True), transient=True
    ) as bar:
        # The total is never quite reached, since Rich stops the clock of a complete task.
        task = bar.add_task("Starting", total=1.001)
        yield lambda stage, share: bar.update(task, description=stage, completed=share)
