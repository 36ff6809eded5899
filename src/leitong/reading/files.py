"""Find the files at a path. A `File` looks the same on disk, in a pipe or in an archive."""

import io
import json
import os
import re
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from leitong.reading import limits, saved_datasets
from leitong.runtime.errors import JobError, UnreadableError
from leitong.text.document import Origin

REPORT_MARKER, LIBRARY_CATALOGUE = ".leitong-report", "leitong-library.sqlite"
STANDARD_INPUT = (Path("-"), Path("/dev/stdin"))
REPORT_LOCK = ".leitong-lock"
WORK, KEPT, LISTING, SUMMARY = ".leitong-work", "kept", "duplicates.jsonl", "summary.json"
CLUTTER = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini", REPORT_LOCK}
# Programs hide folders such as `.git` and files such as `.env`. A title may begin with .NET.
HIDDEN_FOLDER = re.compile(r"\.[a-z_][\w.-]*|\.(Trash|Spotlight|Temporary|Rproj).*", re.ASCII)
HIDDEN_FILE = re.compile(
    r"(?i)\.[_~#].*|\.(?!.+\.(docx?|wps|rtf|odt|epub|pptx?|pdf|caj|kdh|te?xt|tex|md|html?"
    r"|zip|7z|rar|tar(\.\w+)?|tgz)$).*"
)


@dataclass(frozen=True, slots=True)
class File:
    origin: Origin
    open: Callable[[], IO[bytes]]
    """This function returns a stream that can seek, or raises `UnreadableError`."""
    real_path: str | None = None
    is_metadata: bool = False
    """If true, the file only describes the saved data set that it lies in."""

    def read(self, limit: int) -> bytes:
        with self.open() as stream:
            return read_within(stream, limit)


def read_within(stream: IO[bytes], limit: int) -> bytes:
    limits.require_within(stream.seek(0, os.SEEK_END), limit, "subject.file")
    stream.seek(0)
    return stream.read()


def is_clutter(name: str) -> bool:
    """Say whether this is an Office lock file, or something that a file manager left behind."""
    return name.startswith("~$") or name.lower() in CLUTTER


def is_vacant(folder: Path) -> bool:
    """Say whether the folder holds nothing that its owner would see."""
    return all(is_clutter(e.name) or HIDDEN_FILE.fullmatch(e.name) for e in folder.glob("*"))


def hidden_root(origin: Origin) -> Origin | None:
    """Return the hidden folder that a file lies in, or the file itself if it is hidden."""
    last = len(origin.parts) - 1
    for depth in () if origin.is_given else range(last + 1 - origin.below_root, last + 1):
        if (HIDDEN_FILE if depth == last else HIDDEN_FOLDER).fullmatch(origin.parts[depth]):
            return origin.up_to(depth + 1)
    return None


def with_hidden_refused(files: Iterable[File]) -> Iterator[File]:
    """A hidden folder stands for all its files, so that it is listed once as unread."""
    roots = set[Origin]()
    for file in files:
        if not (root := hidden_root(file.origin)):
            yield file
        elif root not in roots:
            roots.add(root)
            yield File(root, partial(refuse, "unread.hidden"))


def on_disk(root: Path, with_metadata: bool = False) -> list[File]:
    """Return the file, what comes through the pipe, or the folder's files in order of name."""
    if is_pipe(root):
        data = b"".join(islice(pipe_blocks(root), limits.MAX_FILE_BYTES // limits.MB + 1))
        limits.require_within(len(data), limits.MAX_FILE_BYTES, "subject.file")
        return [File(Origin((pipe_name(root),), is_given=True), partial(io.BytesIO, data))]
    if not root.exists():
        raise JobError("error.no_such_path", path=root)
    real, root = os.path.realpath(root), Path(os.path.abspath(root))  # noqa: PTH100 (a link keeps its name)
    parts = (root.anchor.rstrip("\\/"), *root.parts[1:])
    if not root.is_dir():
        return [disk_file(real, Origin(parts, is_given=True))]
    return [f for f in _walk(real, Origin(parts, 0), {real}) if with_metadata or not f.is_metadata]


def is_pipe(path: Path) -> bool:
    return path in STANDARD_INPUT or path.is_fifo()


def pipe_name(pipe: Path) -> str:
    return "stdin" if pipe in STANDARD_INPUT else pipe.name


def pipe_blocks(pipe: Path) -> Iterator[bytes]:
    """An empty pipe is an error, since it most likely means that the command before it failed."""
    with nullcontext(sys.stdin.buffer) if pipe in STANDARD_INPUT else pipe.open("rb") as stream:
        if not (first := stream.read(limits.MB)):
            raise JobError("error.empty_pipe", name=pipe_name(pipe))
        yield first
        yield from iter(partial(stream.read, limits.MB), b"")


def disk_file(real_path: str, origin: Origin) -> File:
    return File(origin, partial(_open_on_disk, Path(real_path)), real_path)


def _walk(folder: str, origin: Origin, visited: set[str]) -> Iterator[File]:
    itself = Origin(origin.parts, max(origin.below_root, 1))
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:  # Opening the folder will fail too, and that failure is reported.
        yield disk_file(folder, itself)
        return
    names = {entry.name for entry in entries}
    if REPORT_MARKER in names:
        return
    if LIBRARY_CATALOGUE in names:
        yield File(itself, partial(refuse, "unread.library"), folder)
        return
    if _is_dedup_output(Path(folder), names):
        yield File(itself, partial(refuse, "unread.earlier_output"), folder)
        entries = [entry for entry in entries if entry.name not in (WORK, KEPT, LISTING, SUMMARY)]
    metadata, strays = saved_datasets.sort_out(Path(folder), names)
    for entry in entries:
        real = os.path.realpath(entry.path) if entry.is_symlink() else entry.path
        if is_clutter(entry.name) or real in visited:
            continue
        below = Origin((*origin.parts, entry.name), origin.below_root + 1)
        if os.path.isdir(real):  # noqa: PTH112 (it never raises)
            visited.add(real)
            yield from _walk(real, below, visited)
        elif entry.name in strays:
            yield File(below, partial(refuse, "unread.stray_shard"), real)
        elif entry.name in metadata:
            yield replace(disk_file(real, below), is_metadata=True)
        else:
            yield disk_file(real, below)


def _is_dedup_output(folder: Path, names: set[str]) -> bool:
    """Recognise the output by its summary, which every version writes, or by unfinished work."""
    if WORK in names or SUMMARY not in names or names.isdisjoint((KEPT, LISTING)):
        return WORK in names
    try:
        return {"counts", "inputs", "job"} <= set(json.loads((folder / SUMMARY).read_bytes()))
    except (OSError, ValueError, TypeError):
        return False


def refuse(reason: str) -> IO[bytes]:
    raise UnreadableError(reason)


def _open_on_disk(path: Path) -> IO[bytes]:
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode) and not stat.S_ISDIR(mode):
            raise UnreadableError("unread.irregular")
        return path.open("rb")
    except OSError as error:
        raise UnreadableError("unread.cannot_open", error=error.strerror) from error
