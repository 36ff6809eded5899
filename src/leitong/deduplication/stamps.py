"""Tell whether the input files and the output folder are still what they were."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from leitong.reading.files import KEPT, LISTING, SUMMARY, is_clutter
from leitong.runtime.errors import LeitongError

SAMPLE_BYTES = 1 << 16  # Only an output file's ends are hashed, which saves a whole pass.


class InputChangedError(LeitongError):
    """None of the work that was done can be trusted."""


class InputFiles:
    """This records the state of the input files before any of them is read."""

    def __init__(self, paths: Sequence[Path], digests: Mapping[Path, str]) -> None:
        self._states = {path: _state(path) for path in paths if path not in digests}
        self.stamps = [digests.get(p) or (str(p), *self._states[p][:2]) for p in paths]
        """A rerun recognises the inputs by these stamps."""

    def require_unchanged(self) -> None:
        for path, state in self._states.items():
            if _state(path) != state:
                raise InputChangedError(
                    f"{path} changed during the run; run it again once it is whole"
                )


def _state(path: Path) -> tuple[int, ...]:
    """Return size, time and inode. The inode reveals a replacement of the same size and time."""
    try:
        stat = path.stat()
    except OSError:
        return ()
    return stat.st_size, stat.st_mtime_ns, stat.st_ino


def output_digest(folder: Path, names: Sequence[str], summary: bytes) -> tuple[str, int]:
    """Return a digest of the files' names, sizes and ends, and the time of the latest write."""
    digest, latest = hashlib.sha256(summary), 0
    for name in (name for top in names for name in _files(folder, top)):
        with (folder / name).open("rb", buffering=0) as file:
            stat = os.fstat(file.fileno())
            digest.update(os.fsencode(f"{name}\0{stat.st_size}\0") + file.read(SAMPLE_BYTES))
            if stat.st_size > SAMPLE_BYTES:
                file.seek(-SAMPLE_BYTES, os.SEEK_END)
                digest.update(file.read())
        latest = max(latest, stat.st_mtime_ns)
    return digest.hexdigest()[:16], latest


def _files(folder: Path, name: str) -> Iterator[str]:
    if (folder / name).is_dir():
        for below in sorted(path.name for path in (folder / name).iterdir()):
            yield from () if is_clutter(below) else _files(folder, f"{name}/{below}")
    elif (folder / name).exists():
        yield name


def require_usable(folder: Path) -> set[str]:
    """Refuse a folder that holds anything but an output. Return the names in it."""
    if folder.exists() and not folder.is_dir():
        raise LeitongError(f"{folder} is a file; choose another output folder")
    names = {path.name for path in folder.glob("*") if path.name[0] != "."}
    names = {name for name in names if not is_clutter(name)}
    if not names <= {KEPT, LISTING, SUMMARY}:
        raise occupied(folder)
    return names


def occupied(folder: Path) -> LeitongError:
    return LeitongError(f"{folder} has other contents; choose another folder, or empty it")
