"""The report's folder. A marker lists what was written, so a rerun replaces nothing else."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from leitong.errors import LeitongError
from leitong.progress import Report
from leitong.reading.files import REPORT_MARKER, is_clutter
from leitong.report.pages import Pages, script
from leitong.report.workbook import workbook
from leitong.results import CheckResult

INDEX, WORKBOOK = "index.html", "summary.xlsx"
OURS = re.compile(r"(papers|handouts)/[^/\\:]+\.html")
UNFIT_FOR_NAMES = re.compile(
    r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]|^\.|^(?=(?i:con|prn|aux|nul|com\d|lpt\d)\b)'
)
LONGEST_NAME = 50


def ensure_writable(folder: Path) -> None:
    """Fail before the work is done, and never write among someone's own files."""
    if folder.exists() and not folder.is_dir():
        raise LeitongError(f"cannot write the report to {folder}: it is a file")
    is_ours = not folder.exists() or (folder / REPORT_MARKER).exists()
    if not is_ours and not all(is_clutter(entry.name) for entry in folder.iterdir()):
        raise LeitongError(f"{folder} holds other files; choose a new folder for the report")
    try:
        (folder / WORKBOOK).open("r+b").close()
    except FileNotFoundError:
        pass
    except PermissionError as error:
        raise LeitongError(
            f"cannot replace {folder / WORKBOOK}: close it in Excel, or choose another folder"
        ) from error


def write_report(result: CheckResult, folder: Path, handouts: bool, report: Report) -> None:
    ensure_writable(folder)
    files, marker = dict(_files(result, handouts)), folder / REPORT_MARKER
    try:
        # The overview goes first and returns last, so that half a report never looks whole.
        (folder / INDEX).unlink(missing_ok=True)
        for name in marker.read_text(encoding="utf-8").split("\n") if marker.exists() else ():
            if OURS.fullmatch(name):
                (folder / name).unlink(missing_ok=True)
        for parent in {(folder / name).parent for name in files}:
            parent.mkdir(parents=True, exist_ok=True)
        marker.write_bytes("\n".join(files).encode())
        for done, (name, make) in enumerate(files.items()):
            report(done / len(files))
            content = make()
            data = content.encode("utf-8", "replace") if isinstance(content, str) else content
            (folder / name).write_bytes(data)
    except OSError as error:
        raise LeitongError(f"cannot write the report to {folder}: {error.strerror}") from error


def _files(result: CheckResult, handouts: bool) -> Iterator[tuple[str, Callable[[], str | bytes]]]:
    pages = Pages(result)
    yield "report.js", script
    uses = Counter[str]()
    for paper in result.documents:
        yield f"papers/{pages.names[paper.id]}", partial(pages.paper, paper)
        if handouts:
            name = UNFIT_FOR_NAMES.sub("_", paper.id[-LONGEST_NAME:])
            uses[name.casefold()] += 1  # Some disks tell no capital from a small letter.
            name += f" ({uses[name.casefold()]})" * (uses[name.casefold()] > 1)
            yield f"handouts/{name}.html", partial(pages.handout, paper)
    yield WORKBOOK, partial(workbook, result, pages.say)
    yield INDEX, pages.overview
