"""These functions run work on every core.

Results keep their order, so the number of threads never changes the output.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from typing import TypeVar

from leitong.runtime.errors import SettingsError
from leitong.runtime.progress import ProgressCallback

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count() -> int:
    """Return `LEITONG_THREADS` if it is set, or else the number of cores this process may use."""
    if chosen := os.environ.get("LEITONG_THREADS"):
        if not chosen.isdecimal() or int(chosen) < 1:
            raise SettingsError(f"LEITONG_THREADS must be 1 or more, not {chosen!r}")
        return int(chosen)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_map(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    if len(items) < 2 or (threads := thread_count()) == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


def map_with_progress(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    on_progress: ProgressCallback,
    is_light: bool = False,
) -> list[Result]:
    """Map `work` over the items, and report progress after each.

    Light work runs in one thread: it is mostly Python, so threads would only fight over the GIL.
    """
    done = count(1)

    def watched(item: Item) -> Result:
        result = work(item)
        on_progress(next(done) / len(items))
        return result

    return list(map(watched, items)) if is_light else thread_map(watched, items)


def lazy_map(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, ahead: int | None = None
) -> Iterator[Result]:
    """Map `work` over more items than memory holds, taking only a few ahead of the results."""
    if threads < 2 and not ahead:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        running = deque[Future[Result]]()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > (ahead or 2 * threads):
                yield running.popleft().result()
        yield from (future.result() for future in running)
