"""The output folder. A run works in a hidden folder there, and `summary.json` comes last."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from leitong.deduplication.outcome import DedupResult
from leitong.deduplication.pipeline import Plan
from leitong.deduplication.sources import FileSource
from leitong.deduplication.writing import LISTING
from leitong.errors import LeitongError
from leitong.reading.files import is_clutter

WORK, KEPT, SUMMARY = ".leitong-work", "kept", "summary.json"
WORK_FORMAT = 1  # An unfinished run of another format is started again.


class Destination:
    def __init__(self, folder: Path, plan: Plan, files: list[Path]) -> None:
        self._folder, self._plan, self._files = folder, plan, files
        self.work = folder / WORK / "stages"
        self._stamp = self._stamped()
        self._job = hashlib.sha256(self._stamp).hexdigest()[:16]

    def finished(self, with_rows: bool) -> DedupResult | None:
        """The result of this very job, if the folder holds it. Anything else there is refused."""
        if self._folder.exists() and not self._folder.is_dir():
            raise LeitongError(f"{self._folder} is a file; choose another output folder")
        names = {path.name for path in self._folder.glob("*") if path.name[0] != "."}
        names = {name for name in names if not is_clutter(name)}
        if names <= {KEPT, LISTING, SUMMARY}:
            if SUMMARY in names and (result := self._earlier()):
                if LISTING in names and (not with_rows or self._has_kept()):
                    shutil.rmtree(self._folder / WORK, ignore_errors=True)
                    return result
                if KEPT not in names:  # A dry run, to be followed by the real one.
                    return None
            elif not names or (SUMMARY not in names and self._is_resumable()):
                return None
        raise LeitongError(f"{self._folder} has other contents; choose another folder, or empty it")

    @contextmanager
    def working(self) -> Iterator[None]:
        """The work stays for the next run, unless this one ends well or its input is at fault."""
        is_new = not self._folder.exists()
        self.work.parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.work.with_name("lock"), timeout=0):
                if not self._is_resumable():
                    (self.work / "plan.json").unlink(missing_ok=True)
                    shutil.rmtree(self.work, ignore_errors=True)
                    self.work.mkdir()
                    (self.work / "plan.json").write_bytes(self._stamp)
                yield
        except Timeout as error:
            raise LeitongError(f"another run is writing to {self._folder}") from error
        except LeitongError:
            if not (self.work / "ledger").exists():
                shutil.rmtree(self.work.parent, ignore_errors=True)
                if is_new:
                    self._folder.rmdir()
            raise
        shutil.rmtree(self.work.parent, ignore_errors=True)

    def publish(self, result: DedupResult, kept: list[Path]) -> DedupResult:
        if self._stamped() != self._stamp:
            raise LeitongError("an input changed during the run; run it again")
        result = replace(result, job=self._job)
        (self._folder / SUMMARY).unlink(missing_ok=True)
        if kept and not (self._folder / KEPT).exists():
            (gathered := self.work / KEPT).mkdir(exist_ok=True)
            for folder in kept:
                _move_into(gathered, folder / KEPT)
            gathered.rename(self._folder / KEPT)
        summary = json.dumps(json.loads(result.to_json()), ensure_ascii=False, indent=2) + "\n"
        (self.work / SUMMARY).write_bytes(summary.encode())
        for name in (LISTING, SUMMARY):
            (self.work / name).replace(self._folder / name)
        return replace(result, listing=self._folder / LISTING)

    def _stamped(self) -> bytes:
        files = [
            (str(path), stat.st_size, stat.st_mtime_ns)
            for path in self._files
            for stat in [path.stat()]
        ]
        names = [[source.name for source in side] for side in (self._plan.own, self._plan.against)]
        return json.dumps([WORK_FORMAT, self._plan.described(), names, files]).encode()

    def _is_resumable(self) -> bool:
        stamp = self.work / "plan.json"
        return bool(self._files) and stamp.exists() and stamp.read_bytes() == self._stamp

    def _earlier(self) -> DedupResult | None:
        summary = self._folder / SUMMARY
        try:
            result = DedupResult.from_json(summary.read_bytes(), self._folder / LISTING)
        except (ValueError, KeyError, TypeError):
            return None
        return result if self._files and result.job == self._job else None

    def _has_kept(self) -> bool:
        tables = (source.name for source in self._plan.own if isinstance(source, FileSource))
        return all((self._folder / KEPT / name).exists() for name in ("", *tables))


def _move_into(target: Path, source: Path) -> None:
    """A folder that the target lacks moves as a whole."""
    for entry in list(os.scandir(source)) if source.exists() else ():
        if entry.is_dir() and (target / entry.name).exists():
            _move_into(target / entry.name, Path(entry))
        else:
            os.rename(entry, f"{target}/{entry.name}")  # noqa: PTH104 (a Path costs more than the move)
