"""Read and write gzip, zstd, xz and bzip2. Each allows its frames to be concatenated."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Callable
from importlib import import_module
from typing import IO, Any, NamedTuple

from leitong.runtime.errors import UnreadableError

READ_BYTES = 1 << 16
GZIP_LEVEL = 3  # Files are a tenth larger than at gzip's usual 6, but made four times as fast.
XZ_PRESET = 2  # Its window holds a whole piece; the usual 6 takes five times the memory.
MAX_ZSTD_WINDOW_BITS = 31  # `zstd --long=31` needs it. Only such a file costs that memory.


class Compression(NamedTuple):
    module: str
    """The module is imported when a file needs it."""
    suffix: str
    magic: bytes
    compress: Callable[[Any, bytes | memoryview], bytes]
    decompressor: Callable[[Any], Any] | None


COMPRESSIONS = {
    "gzip": Compression(
        "gzip",
        ".gz",
        rb"\x1f\x8b",
        lambda module, data: module.compress(data, GZIP_LEVEL, mtime=0),
        None,
    ),
    "zstd": Compression(
        "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
        ".zst",
        rb"\(\xb5/\xfd|[P-_]\*M\x18",  # pzstd begins with a skippable frame.
        lambda module, data: module.compress(data),
        lambda module: module.ZstdDecompressor(
            options={module.DecompressionParameter.window_log_max: MAX_ZSTD_WINDOW_BITS}
        ),
    ),
    "xz": Compression(
        "lzma",
        ".xz",
        rb"\xfd7zXZ\0",
        lambda module, data: module.compress(data, preset=XZ_PRESET),
        lambda module: module.LZMADecompressor(module.FORMAT_XZ),
    ),
    "bzip2": Compression(
        "bz2",
        ".bz2",
        rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)",
        lambda module, data: module.compress(data),
        lambda module: module.BZ2Decompressor(),
    ),
}


def compression_of(stream: IO[bytes]) -> str | None:
    stream.seek(0)
    head = stream.read(16)
    return next((name for name, one in COMPRESSIONS.items() if re.match(one.magic, head)), None)


def compressed(data: bytes | memoryview, name: str | None) -> bytes | memoryview:
    if name is None:
        return data
    return COMPRESSIONS[name].compress(import_module(COMPRESSIONS[name].module), data)


def decompressed(stream: IO[bytes], name: str | None) -> IO[bytes]:
    """Return the content from its start. Reading a damaged part raises `UnreadableError`."""
    stream.seek(0)
    return stream if name is None else io.BufferedReader(_Content(stream, name))


class _Content(io.RawIOBase):
    def __init__(self, stream: IO[bytes], name: str) -> None:
        module, start = import_module(COMPRESSIONS[name].module), COMPRESSIONS[name].decompressor
        own = [getattr(module, n) for n in ("LZMAError", "ZstdError") if hasattr(module, n)]
        self._name, self._errors = name, (OSError, EOFError, zlib.error, *own)
        self._source = (
            _Frames(stream, lambda: start(module)) if start else gzip.GzipFile(fileobj=stream)
        )

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._source.read(len(buffer))
        except self._errors as error:
            raise UnreadableError(
                "unread.damaged_file", kind=self._name, error=str(error)
            ) from error
        except MemoryError as error:  # Its header asks for a huge dictionary.
            raise UnreadableError("unread.unpacking_memory") from error
        buffer[: len(data)] = data
        return len(data)


class _Frames:
    """Read frame after frame. Python's own readers take a damaged later frame for the end."""

    def __init__(self, stream: IO[bytes], start: Callable[[], Any]) -> None:
        self._stream, self._start, self._frame = stream, start, start()

    def read(self, size: int) -> bytes:
        while True:
            data = b""
            if self._frame.eof:
                data = self._frame.unused_data
                while not (data := data.lstrip(b"\0")):  # Frames may be padded.
                    if not (data := self._stream.read(READ_BYTES)):
                        return b""
                self._frame = self._start()
            elif self._frame.needs_input and not (data := self._stream.read(READ_BYTES)):
                raise EOFError("it ends too soon")
            if content := self._frame.decompress(data, size):
                return bytes(content)
