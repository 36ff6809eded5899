"""Split RTF into control words and text, and decode that text by its code page."""

import codecs
import re
from collections.abc import Iterator

from leitong.reading import limits

TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?"
    rb"|((?:[^\\{}]++|\\'[\r\n]*+[0-9a-fA-F][\r\n]*+[0-9a-fA-F]|\\[\\{}])++)"
    rb"|\\?(.)",
    re.DOTALL,
)
ESCAPE = re.compile(rb"\\'(..)|\\(.)")
STRUCTURE = re.compile(rb"\{|\}|\\(?:bin(\d{1,10}) ?|[\\{}])")

# These are Windows's code pages, by a font's character set.
CODE_PAGES = {
    **{0: 1252, 2: 1252, 77: 10000, 78: 932, 79: 949, 80: 936, 81: 950, 128: 932, 129: 949},
    **{130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256},
    **{186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850},
}
CODECS = {936: "gb18030", 54936: "gb18030", 10000: "mac_roman", 10007: "mac_cyrillic"}


class Tokens:
    """Iterate over a control word with its number, or an empty word with the bytes of a text.

    Braces and control symbols count as words.
    """

    def __init__(self, data: bytes) -> None:
        self._data, self._at, self._skipped = data, 0, 0

    def __iter__(self) -> Iterator[tuple[str, int | None, bytes]]:
        while token := TOKEN.match(self._data, self._at):
            self._at = token.end()
            limits.require_within(self._at - self._skipped, limits.MAX_TEXT_BYTES, "subject.text")
            word, number, text, symbol = token.groups()
            if text:
                yield "", None, ESCAPE.sub(_unescaped, text.translate(None, b"\r\n\0"))
            elif word == b"bin":
                self._skip_to(self._at + max(int(number or 0), 0))
            else:
                yield (word or symbol).decode("latin-1"), int(number) if number else None, b""

    def skip_group(self) -> None:
        """Go to the brace that closes the group. Pictures are passed over in one search."""
        depth = 0
        while token := STRUCTURE.search(self._data, self._at):
            depth += (token[0] == b"{") - (token[0] == b"}")
            if depth < 0:
                break
            self._skip_to(token.end() + int(token[1] or 0))
        self._skip_to(token.start() if token else len(self._data))

    def _skip_to(self, at: int) -> None:
        self._at, self._skipped = at, self._skipped + at - self._at


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return escape[2] or bytes([int(escape[1], 16)])


def decoder_for(code_page: int) -> codecs.IncrementalDecoder:
    """The decoder keeps a character's first byte until the rest comes."""
    try:
        return codecs.getincrementaldecoder(CODECS.get(code_page, f"cp{code_page}"))("replace")
    except LookupError:
        return decoder_for(1252)
