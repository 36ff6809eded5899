"""Run a stage's tasks, on this machine or on a cluster. A stage does not know which.

A task fills a folder, which takes its final name only when it is whole. So a task may be lost or
run twice, and a run that was killed skips the tasks that it finished.
"""

import json
import shutil
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

from leitong.deduplication.cluster import Cluster
from leitong.runtime.errors import LeitongError
from leitong.runtime.progress import Progress, ProgressCallback, no_progress

Item = TypeVar("Item")
RESULT = "result.json"
WATCH_SECONDS = 1  # A cluster that finishes nothing for this long is asked if it is still there.


class Task(NamedTuple):
    folder: Path
    threads: int
    """A task gets several threads where its stage has too few tasks for the cores."""
    on_progress: ProgressCallback


class FinishedTask(NamedTuple):
    folder: Path
    result: Any
    """This is what the task returned, after a round trip through JSON."""


class Workspace(NamedTuple):
    folder: Path
    threads: int
    cluster: Cluster | None
    progress: Progress

    def run(
        self,
        stage: str,
        title: str,
        work: Callable[[Task, Item], Any],
        items: Sequence[Item],
        leading: int | None = None,
    ) -> list[FinishedTask]:
        """Run a task for each item. If only some items are heavy, `leading` says how many."""
        folders = [self.folder / f"{stage}-{number}" for number in range(len(items))]
        shares = [float(folder.exists()) for folder in folders]
        due = [number for number, share in enumerate(shares) if not share]
        threads = max(self.threads // max(leading or len(due), 1), 1)

        def on_progress(number: int, share: float) -> None:
            shares[number] = share
            self.progress(title, sum(shares) / len(shares))

        def attempt(number: int) -> Callable[[], None]:
            callback = no_progress if self.cluster else partial(on_progress, number)
            return partial(_attempt, work, Task(folders[number], threads, callback), items[number])

        if min(len(due), self.threads) < 2 and not self.cluster:
            for number in due:
                attempt(number)()
        else:
            with ThreadPoolExecutor(self.threads) as pool:
                futures = {(self.cluster or pool).submit(attempt(n)): n for n in due}
                try:
                    for future in self._finishing(list(futures)):
                        future.result()
                        on_progress(futures[future], 1.0)
                finally:
                    for future in futures:
                        future.cancel()
        return [_done(folder) for folder in folders]

    def once(self, step: str, work: Callable[[Path], Any]) -> FinishedTask:
        """Run a single step in this process, unless an earlier run finished it."""
        folder = self.folder / step
        _attempt(lambda task, _: work(task.folder), Task(folder, 1, no_progress), None)
        return _done(folder)

    def _finishing(self, futures: list[Future[None]]) -> Iterator[Future[None]]:
        finished = SimpleQueue[Future[None]]()
        for future in futures:
            future.add_done_callback(finished.put)
        due = len(futures)
        while due:
            try:
                yield finished.get(timeout=WATCH_SECONDS)
                due -= 1
            except Empty:
                if self.cluster:
                    self.cluster.require_alive()

    def discard_attempts(self) -> None:
        for folder in self.folder.glob("*.attempt"):
            shutil.rmtree(folder, ignore_errors=True)


def _done(folder: Path) -> FinishedTask:
    if not folder.exists():
        raise LeitongError(f"the workers' files are not in {folder.parent}; use shared storage")
    return FinishedTask(folder, json.loads((folder / RESULT).read_bytes()))


def _attempt(work: Callable[[Task, Item], Any], task: Task, item: Item) -> None:
    if task.folder.exists():
        return
    if not task.folder.parent.exists():
        raise LeitongError(f"a worker cannot see {task.folder.parent}; use shared storage")
    scratch = task.folder.with_name(f"{uuid.uuid4().hex[:12]}.attempt")
    scratch.mkdir()
    try:
        result = work(task._replace(folder=scratch), item)
        (scratch / RESULT).write_bytes(json.dumps(result).encode())
        scratch.rename(task.folder)
    except BaseException:
        shutil.rmtree(scratch, ignore_errors=True)
        if not task.folder.exists():  # If the folder exists, another attempt finished first.
            raise
