"""Read a file as plain UTF-8, whatever its compression and encoding, and convert it back."""

import codecs
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import IO, Literal, NamedTuple, TypeAlias

import numpy as np

from leitong.reading.compression import compressed, compression_of, decompressed
from leitong.reading.decoding import encoding_of
from leitong.runtime.arrays import U8
from leitong.runtime.errors import UnreadableError

Standard: TypeAlias = Literal["any", "json", "utf-8"]
"""A standard is what a format prescribes for the encoding of its files."""
MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    "\ufeff".encode("gb18030"): "gb18030",
}
SAMPLE_BYTES = 1 << 16
MAX_SEARCHED_BYTES = 1 << 22  # Searching further for non-ASCII lines slows every English file.
MAX_CHARACTER_BYTES = 4


class Cursor(ABC):
    position = 0

    @abstractmethod
    def peek(self, size: int) -> U8:
        """Return the next `size` bytes, or fewer at the end, without moving on."""

    def skip(self, size: int) -> None:
        self.position += size


class FileCursor(Cursor):
    """Read a span of a plain file. Were it mapped, a file that shrinks would kill the process."""

    def __init__(self, file: IO[bytes], start: int, stop: int) -> None:
        self._file, self.position, self._stop = file, start, stop

    def peek(self, size: int) -> U8:
        data = np.empty(max(min(size, self._stop - self.position), 0), np.uint8)
        self._file.seek(self.position)
        data = data[: self._file.readinto(data.data)]  # type: ignore[attr-defined]
        data.flags.writeable = False  # A stream's bytes are read-only, so one kernel serves.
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


class Storage(NamedTuple):
    compression: str | None
    encoding: str
    mark: bytes
    """The file begins with this byte order mark."""

    @classmethod
    def of(cls, stream: IO[bytes], standard: Standard, chosen: str | None) -> "Storage":
        compression = compression_of(stream)
        head = decompressed(stream, compression).read(MAX_CHARACTER_BYTES)
        if mark := next(filter(head.startswith, MARKS), b""):
            return cls(compression, MARKS[mark], mark)
        if standard == "utf-8":
            return cls(compression, "utf-8", b"")
        is_json = standard == "json" and not chosen
        searched = SAMPLE_BYTES if is_json else MAX_SEARCHED_BYTES
        sample = _sample(decompressed(stream, compression), searched)
        encoding = encoding_of(b"".join(sample), chosen)
        # JSON is UTF-8 by its standard. Only Chinese Windows is known to write it otherwise.
        return cls(compression, "utf-8" if is_json and not _has_han(encoding) else encoding, b"")

    @property
    def is_plain(self) -> bool:
        """Say whether offsets in the text are offsets in the file, apart from the mark."""
        return self.compression is None and self.encoding == "utf-8"

    def cursor(self, stream: IO[bytes]) -> Cursor:
        """Return a cursor at the first byte after the mark."""
        read = decompressed(stream, self.compression).read
        read(len(self.mark))
        if self.encoding == "utf-8":
            return StreamCursor(read)
        decoder = codecs.getincrementaldecoder(self.encoding)(self._errors)

        def read_recoded(size: int) -> bytes:
            block = read(size + MAX_CHARACTER_BYTES)
            try:
                return decoder.decode(block, not block).encode("utf-8", "surrogatepass")
            except UnicodeError as error:
                raise UnreadableError("unread.damaged_text", error=str(error)) from error

        def read_some(size: int) -> bytes:
            return read_recoded(size) or read_recoded(size)  # A last scrap comes out on closing.

        return StreamCursor(read_some)

    def stored(self, rows: bytes | memoryview) -> bytes | memoryview:
        """Encode and compress whole rows as the file does. The results may be concatenated."""
        if self.encoding != "utf-8":
            rows = str(rows, "utf-8", "surrogatepass").encode(self.encoding, self._errors)
        return compressed(rows, self.compression)

    def opening(self) -> bytes | memoryview:
        """Return what comes before the rows. Alone, it is a valid file with no rows."""
        return compressed(self.mark, self.compression)

    @property
    def _errors(self) -> str:
        """Bad bytes are carried through, so that a kept row is written as it was."""
        return "surrogatepass" if self.encoding.startswith("utf") else "surrogateescape"


def _sample(content: IO[bytes], within: int) -> list[bytes]:
    """Return the first lines that are not ASCII, since only they tell encodings apart."""
    lines = list[bytes]()
    for _ in range(within // SAMPLE_BYTES):
        block = content.read(SAMPLE_BYTES) + content.readline(SAMPLE_BYTES)
        if not block.isascii():
            lines += [line for line in block.splitlines(keepends=True) if not line.isascii()]
        if not block or sum(map(len, lines)) >= SAMPLE_BYTES:
            break
    return lines


def _has_han(encoding: str) -> bool:
    return bool("中".encode(encoding, "ignore"))
