"""A progress bar on stderr, where that is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from leitong.progress import Progress, unwatched


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield unwatched
        return
    from rich import console, progress

    columns = ("{task.description}", progress.BarColumn(), progress.TaskProgressColumn())
    with progress.Progress(
        *columns, progress.TimeElapsedColumn(), console=console.Console(stderr=True), transient=True
    ) as bar:
        # Just short of the whole, since Rich stops the clock of a task that is complete.
        task = bar.add_task("Starting", total=1.001)
        yield lambda stage, share: bar.update(task, description=stage, completed=share)
