"""This module writes the report's folder.

A marker file lists what was written, so that a rerun replaces nothing else.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from leitong.reading.files import REPORT_LOCK, REPORT_MARKER, is_vacant
from leitong.reading.overwriting import require_spared
from leitong.report.pages import Pages, script
from leitong.report.spreadsheets import workbook
from leitong.report.wording import file_name, title
from leitong.results.check import CheckResult, Submission
from leitong.runtime.errors import JobError
from leitong.runtime.messages import Message
from leitong.runtime.progress import ProgressCallback
from leitong.text.document import shared_folders

INDEX, WORKBOOK = "index.html", "summary.xlsx"
OURS = re.compile(r"(papers|handouts)/[^/\\:]+\.html")
UNFIT_FOR_NAMES = re.compile(
    r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]|^\.|^(?=(?i:con|prn|aux|nul|com\d|lpt\d)\b)'
)
MAX_NAME_BYTES = 200  # Disks allow 255.


@contextmanager
def report_folder(folder: Path, inputs: Sequence[Path] = ()) -> Iterator[None]:
    """Lock the folder for one check. An unusable folder fails before the work is done."""
    from filelock import FileLock, Timeout

    for name in (INDEX, WORKBOOK, "report.js", "papers", "handouts"):
        require_spared(folder / name, inputs, is_ours=True)
    _ensure_writable(folder)
    is_new, lock = not folder.exists(), FileLock(folder / REPORT_LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout as error:
        raise JobError("error.report_busy", folder=folder) from error
    except OSError as error:
        raise JobError("error.report_unwritable", folder=folder, cause=error.strerror) from error
    try:
        yield
    finally:
        lock.release()
        if not (folder / REPORT_MARKER).exists():  # A check that failed leaves nothing behind.
            with suppress(OSError):
                (folder / REPORT_LOCK).unlink(missing_ok=True)
                if is_new:
                    folder.rmdir()


def _ensure_writable(folder: Path) -> None:
    """Refuse a folder that cannot be written, or that holds someone's own files."""
    if folder.exists() and not folder.is_dir():
        raise JobError("error.report_unwritable", folder=folder, cause=Message("error.is_a_file"))
    if not (folder / REPORT_MARKER).exists() and not is_vacant(folder):
        raise JobError("error.report_occupied", folder=folder)
    try:
        (folder / WORKBOOK).open("r+b").close()
    except FileNotFoundError:
        pass
    except PermissionError as error:
        raise JobError("error.workbook_open", path=folder / WORKBOOK) from error


def write_report(
    result: CheckResult, folder: Path, handouts: bool, on_progress: ProgressCallback
) -> None:
    _ensure_writable(folder)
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
            on_progress(done / len(files))
            content = make()
            data = content.encode("utf-8", "replace") if isinstance(content, str) else content
            (folder / name).write_bytes(data)
    except OSError as error:
        raise JobError("error.report_unwritable", folder=folder, cause=error.strerror) from error


def _files(result: CheckResult, handouts: bool) -> Iterator[tuple[str, Callable[[], str | bytes]]]:
    pages = Pages(result)
    yield "report.js", script
    for paper in result.documents:
        yield f"papers/{pages.names[paper.id]}", partial(pages.paper, paper)
    uses = Counter[str]()
    shared = shared_folders(result.read[d.id].origin for d in result.documents)
    for submission in result.submissions if handouts else ():
        name = _handout_name(result, submission, shared)
        uses[name.casefold()] += 1  # Some disks ignore case.
        name += f" ({uses[name.casefold()]})" * (uses[name.casefold()] > 1)
        yield f"handouts/{name}.html", partial(pages.handout, submission)
    yield WORKBOOK, partial(workbook, result, pages.say)
    yield INDEX, pages.overview


def _handout_name(result: CheckResult, submission: Submission, shared: int) -> str:
    """Name a handout after a lone document that shows whose it is, or else after the student.

    The `shared` folders or zip of the class are left out, since they may name its monitor.
    """
    id_, names = submission.documents[0], [title(submission), file_name(title(submission))]
    if submission.author in submission.documents:
        steps = len(result.read[id_].origin.parts) - shared
        names = ["/".join(id_.split("/")[-steps:]), file_name(id_)]
    elif len(submission.documents) == 1 and submission.author in id_:
        start = id_.rfind("/", 0, id_.rindex(submission.author)) + 1
        names.insert(0, id_[start:])
    fit = [UNFIT_FOR_NAMES.sub("_", name).encode() for name in names]
    name = next((name for name in fit if len(name) <= MAX_NAME_BYTES), fit[-1])
    if len(name) > MAX_NAME_BYTES:  # A name stands before a long title, or after it.
        name = name[: MAX_NAME_BYTES // 2] + b"~" + name[-MAX_NAME_BYTES // 2 :]
    return name.decode(errors="ignore")
