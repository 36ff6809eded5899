"""Manage the output folder. A run works in a hidden folder there, and writes the summary last."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from leitong.deduplication.cluster import ClusterError
from leitong.deduplication.pipeline import Plan
from leitong.deduplication.stamps import (
    InputChangedError,
    InputFiles,
    occupied,
    output_digest,
    require_usable,
)
from leitong.reading.files import KEPT, LISTING, SUMMARY, WORK
from leitong.results.dedup import DedupResult
from leitong.runtime.errors import LeitongError

STAMP = "plan.json"
WORK_FORMAT = 3  # An unfinished run of another format is started again.


class Destination:
    """A destination starts, resumes and publishes a job, and recognises one that is finished.

    The `job` in a summary is a digest of the plan and its inputs, followed by one of the output.
    """

    def __init__(self, folder: Path, plan: Plan, inputs: InputFiles, is_repeatable: bool) -> None:
        """A job with data in memory is not repeatable, as nothing shows that data is the same."""
        self._folder, self._plan, self._inputs = folder, plan, inputs
        self.work, self._is_repeatable = folder / WORK / "stages", is_repeatable
        names = [[source.name for source in side] for side in (plan.own, plan.against)]
        stamps = inputs.stamps if is_repeatable else []
        self._stamp = json.dumps([WORK_FORMAT, plan.described(), names, stamps]).encode()
        self._job = hashlib.sha256(self._stamp).hexdigest()[:16]

    def finished(self, with_rows: bool) -> DedupResult | None:
        """Return this very job's result, if the folder holds it. Refuse any other contents."""
        names = require_usable(self._folder)
        if not names or (SUMMARY not in names and self._is_resumable()):
            return None
        if SUMMARY not in names or not (result := self._earlier()):
            raise occupied(self._folder)
        is_whole = self._is_as_written(result.job)
        if KEPT not in names and (with_rows or not is_whole):  # There are no rows to lose.
            return None
        if not is_whole:
            raise LeitongError(
                f"the output in {self._folder} has changed since it was written; "
                "choose another folder, or empty it"
            )
        shutil.rmtree(self._folder / WORK, ignore_errors=True)
        return result

    @contextmanager
    def working(self) -> Iterator[None]:
        """Lock the work folder. Keep it for a rerun, unless this run ends well or has bad input."""
        is_new = not self._folder.exists()
        self.work.parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.work.with_name("lock"), timeout=0):
                if not self._is_resumable():
                    self.restart({})
                try:
                    yield
                except Exception:  # An input that changes can cause any error at all.
                    self._inputs.require_unchanged()
                    raise
        except Timeout as error:
            raise LeitongError(f"another run is writing to {self._folder}") from error
        except LeitongError as error:
            if isinstance(error, InputChangedError) or not (
                isinstance(error, ClusterError) or (self.work / "row_states").exists()
            ):
                shutil.rmtree(self.work.parent, ignore_errors=True)
                if is_new:
                    with suppress(OSError):
                        self._folder.rmdir()
            raise
        shutil.rmtree(self.work.parent, ignore_errors=True)

    def restart(self, files: Mapping[str, bytes]) -> None:
        """Empty the work folder but for these files. The stamp goes first and comes back last."""
        (self.work / STAMP).unlink(missing_ok=True)
        shutil.rmtree(self.work, ignore_errors=True)
        self.work.mkdir(exist_ok=True)
        for name, content in {**files, STAMP: self._stamp}.items():
            (self.work / name).write_bytes(content)

    def publish(self, result: DedupResult, kept: list[Path]) -> DedupResult:
        self._inputs.require_unchanged()
        (self._folder / SUMMARY).unlink(missing_ok=True)
        if kept and not (self._folder / KEPT).exists():
            (gathered := self.work / KEPT).mkdir(exist_ok=True)
            for folder in kept:
                _move_into(gathered, folder / KEPT)
            for source in self._plan.own:
                source.complete(gathered, self._job)
            gathered.rename(self._folder / KEPT)
        (self.work / LISTING).replace(self._folder / LISTING)
        without_job = _summary(replace(result, job=""))
        digest, latest = output_digest(self._folder, (KEPT, LISTING), without_job)
        result = replace(result, job=self._job + digest, listing=self._folder / LISTING)
        (summary := self.work / SUMMARY).write_bytes(_summary(result))
        if summary.stat().st_mtime_ns < latest:  # A worker's clock may be ahead.
            os.utime(summary, ns=(latest, latest))
        summary.replace(self._folder / SUMMARY)
        return result

    def _is_resumable(self) -> bool:
        stamp = self.work / STAMP
        return self._is_repeatable and stamp.exists() and stamp.read_bytes() == self._stamp

    def _earlier(self) -> DedupResult | None:
        summary = self._folder / SUMMARY
        try:
            result = DedupResult.from_json(summary.read_bytes(), self._folder / LISTING)
        except (ValueError, KeyError, TypeError):
            return None
        return result if self._is_repeatable and str(result.job).startswith(self._job) else None

    def _is_as_written(self, job: str) -> bool:
        """Check the output's digest, and its times, which show an edit inside a large file."""
        summary = self._folder / SUMMARY
        without_job = summary.read_bytes().replace(job.encode(), b"")
        digest, latest = output_digest(self._folder, (KEPT, LISTING), without_job)
        return job == self._job + digest and latest <= summary.stat().st_mtime_ns


def _summary(result: DedupResult) -> bytes:
    return (json.dumps(json.loads(result.to_json()), ensure_ascii=False, indent=2) + "\n").encode()


def _move_into(target: Path, source: Path) -> None:
    """A folder that the target lacks moves as a whole."""
    for entry in list(os.scandir(source)) if source.exists() else ():
        if entry.is_dir() and (target / entry.name).exists():
            _move_into(target / entry.name, Path(entry))
        else:
            os.rename(entry, f"{target}/{entry.name}")  # noqa: PTH104 (a Path costs more than the move)
