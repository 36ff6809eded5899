"""A file's bytes as plain UTF-8, whatever its compression and encoding, and the way back."""

import codecs
import gzip
import zlib
from collections.abc import Callable
from typing import IO, Any, NamedTuple

from leitong.errors import UnreadableError
from leitong.reading.plain import encoding_of
from leitong.reading.records.cursors import Cursor, StreamCursor

MAGIC = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}
HEAD_BYTES = 1 << 16
LONGEST_CHARACTER = 4
GZIP_LEVEL = 3  # A tenth larger than gzip's usual 6, and four times as fast.


class Storage(NamedTuple):
    compression: str | None
    encoding: str
    mark: bytes
    """The byte order mark that the file begins with."""

    @classmethod
    def of(cls, stream: IO[bytes]) -> "Storage":
        start = stream.read(4)
        compression = next((name for magic, name in MAGIC.items() if start.startswith(magic)), None)
        head = _unpacked(stream, compression)(HEAD_BYTES)
        encoding = encoding_of(head[: head.rfind(b"\n") + 1 or None])
        if encoding in ("utf-16", "utf-32"):  # Their rows are written back in the same byte order.
            encoding += "-le" if head.startswith(codecs.BOM_LE) else "-be"
        encoding = "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding
        mark = "\ufeff".encode(encoding, "ignore")
        return cls(compression, encoding, mark if head.startswith(mark) else b"")

    @property
    def is_plain(self) -> bool:
        """Whether offsets in the text are offsets in the file, apart from the mark."""
        return self.compression is None and self.encoding == "utf-8"

    def cursor(self, stream: IO[bytes]) -> Cursor:
        """At the first byte after the mark."""
        read = _unpacked(stream, self.compression)
        read(len(self.mark))
        if self.encoding == "utf-8":
            return StreamCursor(read)
        decoder = codecs.getincrementaldecoder(self.encoding)(self._errors)

        def read_recoded(size: int) -> bytes:
            block = read(size + LONGEST_CHARACTER)
            try:
                return decoder.decode(block, not block).encode("utf-8", "surrogatepass")
            except UnicodeError as error:
                raise UnreadableError(f"damaged text ({error}); save it as UTF-8") from error

        def read_some(size: int) -> bytes:
            return read_recoded(size) or read_recoded(size)  # A last scrap comes out on closing.

        return StreamCursor(read_some)

    def stored(self, rows: bytes | memoryview) -> bytes | memoryview:
        """Whole rows as the file would hold them. Such pieces may be laid end to end."""
        if self.encoding != "utf-8":
            rows = str(rows, "utf-8", "surrogatepass").encode(self.encoding, self._errors)
        return self._packed(rows)

    def opening(self) -> bytes | memoryview:
        """What comes before the rows. Alone, it is a whole file with none."""
        return self._packed(self.mark)

    def _packed(self, rows: bytes | memoryview) -> bytes | memoryview:
        if self.compression == "gzip":
            return gzip.compress(rows, GZIP_LEVEL, mtime=0)
        if self.compression == "zstd":
            return bytes(_arrow().compress(rows, "zstd", asbytes=True))
        return rows

    @property
    def _errors(self) -> str:
        """Bad bytes are carried through, so that a kept row is written as it was."""
        return "surrogatepass" if self.encoding.startswith("utf") else "surrogateescape"


def _arrow() -> Any:
    import pyarrow  # It takes 0.1 s to load, and only zstd needs it here.

    return pyarrow


def _unpacked(stream: IO[bytes], compression: str | None) -> Callable[[int], bytes]:
    """A function that reads on from the start."""
    stream.seek(0)
    if compression is None:
        return stream.read
    if compression == "gzip":
        source = gzip.GzipFile(fileobj=stream)
    else:
        source = _arrow().CompressedInputStream(_LeftOpen(stream), compression)

    def read(size: int) -> bytes:
        try:
            return source.read(size)
        except (OSError, EOFError, zlib.error) as error:
            raise UnreadableError(f"a damaged or incomplete {compression} file: {error}") from error

    return read


class _LeftOpen:
    """Arrow closes a stream that it has wrapped."""

    closed = False

    def __init__(self, stream: IO[bytes]) -> None:
        self.read = stream.read

    def close(self) -> None:
        pass
