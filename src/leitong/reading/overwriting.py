"""Make sure that a command does not write over what it reads."""

from collections.abc import Iterable
from pathlib import Path

from leitong.reading.files import on_disk
from leitong.runtime.errors import JobError


def require_spared(target: Path, inputs: Iterable[Path], is_ours: bool = False) -> None:
    """Refuse a target that is an input, holds one or lies in one, under whatever name.

    A target that an earlier run wrote, and so `is_ours`, may lie in a folder of inputs.
    """
    if not target.exists():
        return
    for path in (path for path in inputs if path.exists()):
        if _is_within(path, target) or (not is_ours and _holds(path, target)):
            raise JobError("error.would_overwrite", path=target)


def _is_within(path: Path, folder: Path) -> bool:
    return any(map(folder.samefile, (path, *path.resolve().parents)))


def _holds(folder: Path, target: Path) -> bool:
    """Say whether the target lies in the folder, or a link in the folder leads to it."""
    if not folder.is_dir() or _is_within(target, folder):
        return folder.is_dir()
    paths = (Path(file.real_path) for file in on_disk(folder) if file.real_path)
    return any(path.exists() and _is_within(target, path) for path in paths)
