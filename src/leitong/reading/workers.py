"""Readers run in processes of their own: pdfium is not thread-safe, and any reader may crash.

The processes are started as `python -m`, so a caller's script needs no `__main__` guard.
"""

import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Self

from leitong.reading import limits
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message
from leitong.runtime.threads import thread_count
from leitong.text.document import Document

COMMAND = [sys.executable, "-P", "-m", "leitong.reading.formats"]


class Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )

    def read(self, reader: str, data: bytes) -> Document | Message:
        """Return the document or why there is none. A lost process raises `UnreadableError`."""
        assert self._process.stdin
        assert self._process.stdout
        watchdog = threading.Timer(limits.READER_SECONDS, self._process.kill)
        watchdog.start()
        try:
            pickle.dump((reader, data), self._process.stdin)
            self._process.stdin.flush()
            answer: Document | Message = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            watchdog.join(0.1)
            reason = "unread.reader_crashed" if watchdog.is_alive() else "unread.reader_timed_out"
            raise UnreadableError(reason, limit=round(limits.READER_SECONDS)) from error
        finally:
            watchdog.cancel()
        return answer

    def close(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


class Workers:
    """Workers are started as they are needed, and one that is lost is replaced."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(thread_count())
        self._room = threading.Semaphore(2 * thread_count())  # Only a few files wait in memory.
        self._idle: list[Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._threads.shutdown(cancel_futures=failure is not None)
        for worker in self._idle:
            worker.close()

    def submit(self, reader: str, data: bytes) -> Future[Document | Message]:
        self._room.acquire()
        return self._threads.submit(self._read, reader, data)

    def _read(self, reader: str, data: bytes) -> Document | Message:
        try:
            try:
                worker = self._idle.pop()
            except IndexError:
                worker = Worker()
            try:
                answer = worker.read(reader, data)
            except UnreadableError as error:
                worker.close()
                return error.reason
            self._idle.append(worker)
            return answer
        finally:
            self._room.release()
