"""Unpack a tar, plain or compressed, in one pass."""

import tarfile
from functools import partial
from typing import IO, cast

from leitong.reading import limits
from leitong.reading.compression import compression_of, decompressed
from leitong.reading.unpacking.events import IRREGULAR, Block, Entry, Events

SPARE_BYTES, HEADER_BYTES = 16 * limits.MB, 8192


def unpack(stream: IO[bytes]) -> Events:
    tape = _Tape(decompressed(stream, compression_of(stream)))
    with tarfile.TarFile(fileobj=cast("IO[bytes]", tape), encoding="utf-8") as archive:
        for number, member in enumerate(archive):
            tape.end += member.size + HEADER_BYTES
            yield (entry := _entry(member))
            if entry.is_wanted and (content := archive.extractfile(member)):
                for block in iter(partial(content.read, limits.MB), b""):
                    yield Block(number, block)
    # tarfile takes a damaged header for the end, and stops before gzip's checksum.
    if tape.last != bytes(tarfile.BLOCKSIZE) or tape.read(limits.MB).strip(b"\0"):
        raise tarfile.ReadError


def _entry(member: tarfile.TarInfo) -> Entry:
    if member.size < 0:
        raise tarfile.ReadError
    name = member.name.encode("utf-8", "surrogateescape")
    if member.islnk():
        return Entry(name, 0, original=member.linkname.encode("utf-8", "surrogateescape"))
    return Entry(name, member.size, member.isdir(), None if member.isfile() else IRREGULAR)


class _Tape:
    """A tape only moves forward, and only to `end`, since tarfile reads a header of any size."""

    def __init__(self, content: IO[bytes]) -> None:
        self._content, self._position = content, 0
        self.end, self.last = SPARE_BYTES, b""

    def read(self, size: int) -> bytes:
        if not 0 <= size <= min(self.end - self._position, SPARE_BYTES):
            raise tarfile.ReadError
        self.last = self._content.read(size)
        self._position += len(self.last)
        return self.last

    def seek(self, position: int) -> None:
        while position != self._position:
            if not self.read(min(position - self._position, limits.MB)):
                raise tarfile.ReadError

    def tell(self) -> int:
        return self._position
