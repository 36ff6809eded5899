"""Files, alike whether they lie on disk or in an archive."""

import io
import json
import os
import re
import stat
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from leitong.reading import limits, saved_datasets
from leitong.reading.kinds import open_zip
from leitong.runtime.errors import LeitongError, UnreadableError
from leitong.text.document import Origin

REPORT_MARKER, LIBRARY_CATALOGUE = ".leitong-report", "leitong-library.sqlite"
REPORT_LOCK = ".leitong-lock"
DEDUP_OUTPUT = WORK, KEPT, LISTING, SUMMARY = (
    ".leitong-work",
    "kept",
    "duplicates.jsonl",
    "summary.json",
)
CLUTTER = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini", REPORT_LOCK}
# Programs hide folders such as `.git` and files such as `.env`. A title may begin with .NET.
HIDDEN_FOLDER = re.compile(r"\.[a-z_][\w.-]*|\.(Trash|Spotlight|Temporary|Rproj).*", re.ASCII)
HIDDEN_FILE = re.compile(
    r"(?i)\.[_~#].*|\.(?!.+\.(docx?|wps|rtf|pdf|caj|te?xt|tex|md|html?|zip)$).*"
)
HIDDEN = "hidden; give its own path to have it read"
EARLIER_OUTPUT = "an output of dedup; give the path of its folder kept to have that read"
STRAY_SHARD = "a cache or another file that is no part of the saved data set"


@dataclass(frozen=True, slots=True)
class File:
    origin: Origin
    open: Callable[[], IO[bytes]]
    """Gives a stream that can seek, or raises `UnreadableError`."""
    real_path: str | None = None
    is_metadata: bool = False
    """Whether it only describes the saved data set that it lies in."""

    def read(self, limit: int) -> bytes:
        with self.open() as stream:
            return read_within(stream, limit)


def read_within(stream: IO[bytes], limit: int) -> bytes:
    limits.require_within(stream.seek(0, os.SEEK_END), limit, "the file")
    stream.seek(0)
    return stream.read()


def is_clutter(name: str) -> bool:
    """Office's lock files, and what file managers leave behind."""
    return name.startswith("~$") or name.lower() in CLUTTER


def is_vacant(folder: Path) -> bool:
    """Whether it holds nothing that its owner would see."""
    return all(is_clutter(e.name) or HIDDEN_FILE.fullmatch(e.name) for e in folder.glob("*"))


def hidden_root(origin: Origin) -> Origin | None:
    """The hidden folder that a file lies in, or the file itself if it is hidden."""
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
            yield File(root, partial(_refuse, HIDDEN))


def on_disk(root: Path, with_metadata: bool = False) -> list[File]:
    """The file, or the files below the folder in order of name."""
    if not root.exists():
        raise LeitongError(f"no such file or folder: {root}")
    real, root = os.path.realpath(root), Path(os.path.abspath(root))  # noqa: PTH100 (a link keeps its name)
    parts = (root.anchor.rstrip("\\/"), *root.parts[1:])
    if not root.is_dir():
        return [disk_file(real, Origin(parts, is_given=True))]
    return [f for f in _walk(real, Origin(parts, 0), {real}) if with_metadata or not f.is_metadata]


def disk_file(real_path: str, origin: Origin) -> File:
    return File(origin, partial(_open_on_disk, Path(real_path)), real_path)


def _walk(folder: str, origin: Origin, visited: set[str]) -> Iterator[File]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:  # Opening it will fail too, and so be reported.
        yield disk_file(folder, Origin(origin.parts, max(origin.below_root, 1)))
        return
    names, itself = {e.name for e in entries}, Origin(origin.parts, max(origin.below_root, 1))
    if REPORT_MARKER in names:
        return
    if LIBRARY_CATALOGUE in names:
        refuse = partial(_refuse, "a library; give its own path to --against or --in")
        yield File(itself, refuse, folder)
        return
    if _is_dedup_output(Path(folder), names):
        yield File(itself, partial(_refuse, EARLIER_OUTPUT), folder)
        entries = [entry for entry in entries if entry.name not in DEDUP_OUTPUT]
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
            yield File(below, partial(_refuse, STRAY_SHARD), real)
        elif entry.name in metadata:
            yield replace(disk_file(real, below), is_metadata=True)
        else:
            yield disk_file(real, below)


def _is_dedup_output(folder: Path, names: set[str]) -> bool:
    """It is known by its summary, which every version has written, or by its unfinished work."""
    if WORK in names or SUMMARY not in names or names.isdisjoint((KEPT, LISTING)):
        return WORK in names
    try:
        return {"counts", "inputs", "job"} <= set(json.loads((folder / SUMMARY).read_bytes()))
    except (OSError, ValueError, TypeError):
        return False


def _refuse(reason: str) -> IO[bytes]:
    raise UnreadableError(reason)


def _open_on_disk(path: Path) -> IO[bytes]:
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode) and not stat.S_ISDIR(mode):
            raise UnreadableError("not a regular file")
        return path.open("rb")
    except OSError as error:
        raise UnreadableError(f"cannot be opened: {error.strerror}") from error


@dataclass
class Allowance:
    """What an archive, with those inside it, may unpack to."""

    size: int
    spent: int = 0
    members: int = 0

    @classmethod
    def for_archive(cls, stream: IO[bytes]) -> "Allowance":
        size = limits.UNPACKED_TIMES_ALLOWED * stream.seek(0, os.SEEK_END)
        return cls(max(size, limits.UNPACKED_BYTES_ALLOWED))

    def spend(self, members: list[zipfile.ZipInfo]) -> None:
        self.spent += sum(member.file_size for member in members)
        self.members += len(members)
        self.require_kept()

    def require_kept(self) -> None:
        limits.require_within(self.spent, self.size, "unpacked, the archive")
        if self.members > limits.MAX_MEMBERS:
            raise UnreadableError(
                f"the archive has more files than the limit of {limits.MAX_MEMBERS:,}"
            )


def in_archive(stream: IO[bytes], origin: Origin, allowance: Allowance, nesting: int) -> list[File]:
    """Members are read into memory and never written out, so no name can lead anywhere."""
    if nesting == limits.MAX_NESTING:
        raise UnreadableError(f"archives nest deeper than the limit of {nesting}")
    archive = open_zip(stream)
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    allowance.spend(members)
    paths = [
        tuple(p for p in m.filename.replace("\\", "/").split("/") if p.strip(".")) for m in members
    ]
    reports = [path[:-1] for path in paths if path[-1:] == (REPORT_MARKER,)]
    files = [
        File(
            Origin(origin.parts + path, origin.below_root + len(path)),
            partial(_open_member, archive, member),
        )
        for member, path in zip(members, paths, strict=True)
        if path and not member.is_dir() and not any(map(is_clutter, path))
        if not any(path[: len(report)] == report for report in reports)
    ]
    if not files and not reports:
        raise UnreadableError("the archive is empty")
    return files


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1:
        raise UnreadableError("the archive is encrypted; unpack it with its password")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python unpacks the other methods without a bound on memory.
        raise UnreadableError("packed by an unusual method; unpack the archive first")
    limits.require_within(member.file_size, limits.MAX_FILE_BYTES, "the file")
    try:
        with archive.open(member) as stream:
            return io.BytesIO(stream.read(member.file_size))
    except Exception as error:  # zipfile and zlib have half a dozen ways of saying this.
        raise UnreadableError("damaged in the archive; ask for it again") from error
