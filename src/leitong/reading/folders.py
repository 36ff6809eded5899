"""Finding the files below a path."""

import os
from collections.abc import Iterator
from pathlib import Path

from leitong.errors import LeitongError

REPORT_MARKER = ".leitong-report"
CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}


def is_clutter(name: str) -> bool:
    """Hidden files, Office's lock files, and what file managers leave behind."""
    return name.startswith((".", "~$")) or name.lower() in CLUTTER


def find_files(root: Path) -> list[tuple[Path, int]]:
    """Each file in order of name, with the number of trailing path parts that make its id."""
    if not root.exists():
        raise LeitongError(f"no such file or folder: {root}")
    root = Path(os.path.abspath(root))  # noqa: PTH100 (a link keeps its own name)
    return list(_walk(root, 1, {root.resolve()})) if root.is_dir() else [(root, 1)]


def _walk(folder: Path, depth: int, visited: set[Path]) -> Iterator[tuple[Path, int]]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield folder, max(depth - 1, 1)  # Reading it will fail too, and so be reported.
        return
    if any(entry.name == REPORT_MARKER for entry in entries):
        return
    for entry in entries:
        path = folder / entry.name
        if is_clutter(entry.name):
            continue
        if not entry.is_dir():
            yield path, depth
        elif (real := path.resolve()) not in visited:
            visited.add(real)
            yield from _walk(path, depth + 1, visited)
