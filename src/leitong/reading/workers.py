"""Readers run in processes of their own: pdfium is not thread-safe, and any reader may crash.

The processes are started as `python -m`, so a caller's script needs no `__main__` guard.
"""

import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Self

from leitong.reading import limits
from leitong.reading.formats.scan import Scan
from leitong.reading.processes import started
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message
from leitong.runtime.threads import thread_count
from leitong.text.document import Document

COMMAND = [sys.executable, "-P", "-m", "leitong.reading.formats"]


class Worker:
    def __init__(self) -> None:
        self._process = started(COMMAND)

    def call(self, request: tuple[object, ...], seconds: float) -> Any:
        """Return the answer or why there is none. A lost process raises `UnreadableError`."""
        assert self._process.stdin
        assert self._process.stdout
        watchdog = threading.Timer(seconds, self._process.kill)
        watchdog.start()
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            answer = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            watchdog.join(0.1)
            reason = "unread.reader_crashed" if watchdog.is_alive() else "unread.reader_timed_out"
            raise UnreadableError(reason, limit=round(seconds)) from error
        finally:
            watchdog.cancel()
        return answer

    def close(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


class Workers:
    """Workers are started as they are needed, and one that is lost is replaced."""

    def __init__(self) -> None:
        self._calls = ThreadPoolExecutor(thread_count())
        # Each file has a thread that waits for its calls. Only a few files wait in memory.
        self._files = ThreadPoolExecutor(2 * thread_count())
        self._room = threading.Semaphore(2 * thread_count())
        self._idle: list[Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            self._files.shutdown(wait=failure is None)
        finally:  # A long scan may be interrupted.
            self._calls.shutdown(cancel_futures=True)
            self._files.shutdown()
            for worker in self._idle:
                worker.close()

    def submit(
        self, reader: str, data: bytes, recognise: Callable[[Scan], Document] | None = None
    ) -> Future[Document | Message]:
        """Read a file. If its reader finds scanned pages, `recognise` makes the document."""
        self._room.acquire()
        return self._files.submit(self._read, reader, data, recognise)

    def call(self, function: str, *arguments: object, seconds: float) -> Future[Any]:
        """Call a function, named as `module:name`. If it fails, the answer is a `Message`."""
        return self._calls.submit(self._call, (function, *arguments), seconds)

    def _read(
        self, reader: str, data: bytes, recognise: Callable[[Scan], Document] | None
    ) -> Document | Message:
        try:
            call: Future[Document | Scan | Message]
            call = self.call(reader, data, seconds=limits.READER_SECONDS)
            if not isinstance(answer := call.result(), Scan):
                return answer
            return recognise(answer) if recognise else answer.document({})
        except UnreadableError as error:
            return error.reason
        finally:
            self._room.release()

    def _call(self, request: tuple[object, ...], seconds: float) -> Any:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = Worker()
        try:
            answer = worker.call(request, seconds)
        except UnreadableError as error:
            worker.close()
            return error.reason
        self._idle.append(worker)
        return answer
