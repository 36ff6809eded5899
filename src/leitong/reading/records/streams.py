"""A file's bytes as plain UTF-8, whatever its compression and encoding, and the way back."""

import codecs
from typing import IO, NamedTuple

from leitong.reading.kinds import TableKind
from leitong.reading.plain import encoding_of
from leitong.reading.records.compression import compressed, compression_of, decompressed
from leitong.reading.records.cursors import Cursor, StreamCursor
from leitong.runtime.errors import UnreadableError

MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    "\ufeff".encode("gb18030"): "gb18030",
}
SAMPLE_BYTES = 1 << 16
MAX_SEARCHED_BYTES = 1 << 22  # For lines that are not ASCII. More would slow every English file.
LONGEST_CHARACTER = 4


class Storage(NamedTuple):
    compression: str | None
    encoding: str
    mark: bytes
    """The byte order mark that the file begins with."""

    @classmethod
    def of(cls, stream: IO[bytes], kind: TableKind) -> "Storage":
        compression = compression_of(stream)
        head = decompressed(stream, compression).read(LONGEST_CHARACTER)
        if mark := next(filter(head.startswith, MARKS), b""):
            return cls(compression, MARKS[mark], mark)
        if kind == "wet":
            return cls(compression, "utf-8", b"")
        is_json = kind in ("json", "jsonl")
        sample = _sample(
            decompressed(stream, compression), SAMPLE_BYTES if is_json else MAX_SEARCHED_BYTES
        )
        encoding = _encoding(sample)
        # JSON is UTF-8 by its standard. Only Chinese Windows is known to write it otherwise.
        return cls(compression, "utf-8" if is_json and not _has_han(encoding) else encoding, b"")

    @property
    def is_plain(self) -> bool:
        """Whether offsets in the text are offsets in the file, apart from the mark."""
        return self.compression is None and self.encoding == "utf-8"

    def cursor(self, stream: IO[bytes]) -> Cursor:
        """At the first byte after the mark."""
        read = decompressed(stream, self.compression).read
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
        return compressed(rows, self.compression)

    def opening(self) -> bytes | memoryview:
        """What comes before the rows. Alone, it is a whole file with none."""
        return compressed(self.mark, self.compression)

    @property
    def _errors(self) -> str:
        """Bad bytes are carried through, so that a kept row is written as it was."""
        return "surrogatepass" if self.encoding.startswith("utf") else "surrogateescape"


def _sample(content: IO[bytes], within: int) -> list[bytes]:
    """The first lines that are not ASCII, since only they tell encodings apart."""
    lines = list[bytes]()
    for _ in range(within // SAMPLE_BYTES):
        block = content.read(SAMPLE_BYTES) + content.readline(SAMPLE_BYTES)
        if not block.isascii():
            lines += [line for line in block.splitlines(keepends=True) if not line.isascii()]
        if not block or sum(map(len, lines)) >= SAMPLE_BYTES:
            break
    return lines


def _encoding(lines: list[bytes]) -> str:
    """The detector takes UTF-8 with few accents, and a little GBK, for a Western encoding."""
    if 2 * sum(_decodes(line, "utf-8") for line in lines) >= len(lines):
        return "utf-8"
    sample = b"".join(lines)
    encoding = encoding_of(sample)
    is_unsure = encoding == "utf-8" or not _has_han(encoding)
    return "gb18030" if is_unsure and _decodes(sample, "gb2312") else encoding


def _decodes(data: bytes, encoding: str) -> bool:
    """The last character may be cut off."""
    try:
        codecs.getincrementaldecoder(encoding)().decode(data)
    except UnicodeError:
        return False
    return True


def _has_han(encoding: str) -> bool:
    return bool("中".encode(encoding, "ignore"))
