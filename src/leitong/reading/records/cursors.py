"""Going through a file's bytes, with a look ahead of any length."""

import mmap
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import IO

import numpy as np

from leitong.arrays import U8


class Cursor(ABC):
    position = 0

    @abstractmethod
    def peek(self, size: int) -> U8:
        """The next so many bytes, or fewer at the end."""

    def skip(self, size: int) -> None:
        self.position += size


class MappedCursor(Cursor):
    """Maps only what is looked at. That copies nothing, and was eight times as fast as reading."""

    def __init__(self, file: IO[bytes], start: int, stop: int) -> None:
        self._file, self.position, self._stop = file, start, stop

    def peek(self, size: int) -> U8:
        if (size := min(size, self._stop - self.position)) <= 0:
            return np.frombuffer(b"", np.uint8)
        lead = self.position % mmap.ALLOCATIONGRANULARITY
        window = mmap.mmap(
            self._file.fileno(), lead + size, access=mmap.ACCESS_READ, offset=self.position - lead
        )
        return np.frombuffer(window, np.uint8, size, lead)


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
