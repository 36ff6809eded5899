"""Going through a file's bytes, with a look ahead of any length."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from io import BufferedReader

import numpy as np

from leitong.runtime.arrays import U8


class Cursor(ABC):
    position = 0

    @abstractmethod
    def peek(self, size: int) -> U8:
        """The next so many bytes, or fewer at the end."""

    def skip(self, size: int) -> None:
        self.position += size


class FileCursor(Cursor):
    """Reads a span of a plain file. Were it mapped, a file that shrinks would kill the process."""

    def __init__(self, file: BufferedReader, start: int, stop: int) -> None:
        self._file, self.position, self._stop = file, start, stop

    def peek(self, size: int) -> U8:
        data = np.empty(max(min(size, self._stop - self.position), 0), np.uint8)
        self._file.seek(self.position)
        data = data[: self._file.readinto(data.data)]
        data.flags.writeable = False  # As a stream's bytes are, so one compiled kernel serves.
        return data


class StreamCursor(Cursor):
    def __init__(self, read: Callable[[int], bytes]) -> None:
        """`read` gives about as many bytes as it is asked for, and none only at the end."""
        self._read, self._ready = read, b""

    def peek(self, size: int) -> U8:
        while len(self._ready) < size and (more := self._read(size - len(self._ready))):
            self._ready += more
        return np.frombuffer(self._ready, np.uint8)[:size]

    def skip(self, size: int) -> None:
        super().skip(size)
        self._ready = self._ready[size:]
