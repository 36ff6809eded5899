"""An `Upload` takes one batch from its files to its report.

The uploaded files are deleted as soon as they have been read.
"""

import logging
import os
import re
import secrets
import shutil
import threading
from collections.abc import Callable, Mapping
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO, Literal, TypeAlias, get_args

from leitong.jobs.check import run_check
from leitong.jobs.check_inputs import CheckInputs, read_check_inputs
from leitong.jobs.stored import store_batch
from leitong.reading.inputs import Given, Reading
from leitong.reading.limits import MAX_MEMBERS, MB
from leitong.reading.records.fields import USUAL_FIELDS
from leitong.reading.submissions.authors import Authorship
from leitong.reading.submissions.side_files import USUAL_SELECTION
from leitong.reading.urls import Url
from leitong.report.folder import write_report
from leitong.results.library import AddResult
from leitong.runtime.errors import JobError, LeitongError, cause_of
from leitong.runtime.messages import Lang, Message

Role: TypeAlias = Literal["papers", "template", "earlier"]
Stage: TypeAlias = Literal["uploading", "working", "read", "done", "failed"]

MAX_BYTES = 8192 * MB
# Windows would take these for a drive, a folder or a device, or would drop them from a name.
UNFIT = re.compile(r'[\x00-\x1f<>:"\\|?*]|[. ]$|^(?=(?i:con|prn|aux|nul|com\d|lpt\d)\s*(?:\.|$))')
UNFIT_ANYWHERE = re.compile(r"\x00|^\.{0,2}$")


class Upload:
    def __init__(self, work: Path) -> None:
        self.id = secrets.token_urlsafe(16)
        self.folder = work / self.id
        self.stage: Stage = "uploading"
        self.activity, self.share, self.error = "", 0.0, ""
        self._read: tuple[CheckInputs, Authorship] | None = None
        self._guessed: Mapping[str, str] = {}
        self._bytes = self._files = 0

    def receive(self, role: Role, name: str, content: IO[bytes], size: int) -> None:
        """Save a file. Whatever its name, it stays within the uploads and replaces no other."""
        self._require("uploading")
        self._bytes, self._files = self._bytes + size, self._files + 1
        batch = Message("subject.batch")
        if self._bytes > MAX_BYTES:
            raise JobError("unread.too_large", what=batch, limit=MAX_BYTES // MB)
        if self._files > MAX_MEMBERS:
            raise JobError("unread.too_many_files", what=batch, limit=MAX_MEMBERS)
        unfit = UNFIT if os.name == "nt" else UNFIT_ANYWHERE
        steps = (unfit.sub("_", step) or "_" for step in name.split("/"))
        path = wanted = self._uploads(role).joinpath(*steps)
        path.parent.mkdir(parents=True, exist_ok=True)
        for copy in count(2):
            if not path.exists():
                break
            path = wanted.with_stem(f"{wanted.stem} ({copy})")
        try:
            with path.open("xb") as file:
                shutil.copyfileobj(content, file)
        except OSError as error:  # Half a file must not be checked as if it were whole.
            self.error = Message("error.upload_lost", name=name, error=error.strerror)
            self.stage = "failed"
            self.discard()
            raise JobError(self.error) from error

    def read(self, library: Path | None, urls: list[Url], is_code: bool) -> None:
        self._require("uploading")

        on_progress = partial(self._report_progress, Message("stage.reading"))
        reading = Reading(USUAL_FIELDS, USUAL_SELECTION, is_code, on_progress)

        def work() -> None:
            papers, template, earlier = (
                [path] if (path := self._uploads(role)).exists() else [] for role in get_args(Role)
            )
            given, against = Given.of(papers), Given.of(filter(None, [*earlier, *urls, library]))
            try:
                loaded = read_check_inputs(given, against, Given.of(template), reading)
            finally:
                shutil.rmtree(self.folder / "uploads", ignore_errors=True)
            self._read = loaded, loaded.authorship(None)
            self._guessed = self._read[1].authors

        self._start(work, "read")

    def check(self, corrections: Mapping[str, str], lang: Lang | None) -> None:
        self._require("read", "done", "failed")
        loaded = self.as_read()[0]
        changes = {
            i: a.strip() for i, a in corrections.items() if a.strip() != self._guessed.get(i)
        }
        self._read = loaded, (authorship := loaded.authorship(changes or None))

        def work() -> None:
            result = run_check(loaded, authorship, lang, self._report_progress)
            on_progress = partial(self._report_progress, Message("stage.writing"))
            write_report(result, self.folder / "report", handouts=True, on_progress=on_progress)

        self._start(work, "done")

    def archive(self) -> Path:
        self._require("done")
        stem = str(self.folder / "leitong-report")
        return Path(shutil.make_archive(stem, "zip", self.folder / "report"))

    def add_to(self, library: Path) -> AddResult:
        loaded, authorship = self.as_read()
        return store_batch(loaded.as_read, authorship, None, library)

    def as_read(self) -> tuple[CheckInputs, Authorship]:
        """Return what was read, with the authors as they were last corrected."""
        if self._read is None:
            raise JobError("error.not_read_yet")
        return self._read

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _uploads(self, role: Role) -> Path:
        return self.folder / "uploads" / role

    def _report_progress(self, activity: str, share: float) -> None:
        self.activity, self.share = activity, share

    def _require(self, *stages: Stage) -> None:
        if self.stage not in stages:
            raise JobError("error.wrong_step")

    def _start(self, work: Callable[[], None], then: Stage) -> None:
        def attempt() -> None:
            try:
                work()
                self.stage = then
            except Exception as error:  # Whatever it was, the page must not wait for ever.
                if not isinstance(error, LeitongError):
                    logging.getLogger("leitong").exception("The check failed.")
                self.error, self.stage = cause_of(error), "failed"

        self.stage, self.activity, self.share = "working", Message("stage.reading"), 0.0
        threading.Thread(target=attempt, daemon=True).start()
