"""Decode the names in an archive, which seldom says what encoding they are in."""

import re
from collections.abc import Sequence
from contextlib import suppress

from leitong.reading.decoding import encoding_of
from leitong.runtime.errors import UnreadableError

# Some GBK is valid UTF-8 as well: 谢伟 reads as лΰ. A real word keeps to one alphabet.
WORD = re.compile(r"[A-Za-z\xc0-\u07ff]+|[\x80-\x9f]")
REAL_WORD = re.compile(
    r"(?=.*[A-Za-z])[A-Za-z\xc0-\u021b\u0300-\u036f]+|[×àéè]"
    r"|[\u0386-\u03ce\u0300-\u0308]{3,}|[\u0400-\u045f\u0490\u0491\u0300-\u0308]{3,}"
    r"|[\u05d0-\u05ea]{3,}|[\u0621-\u06d3]{3,}"
)
WIDE = re.compile("[\u3000-\u9fff\uac00-\ud7a3]{2}")
PAIR = re.compile(rb"[\x80-\xff].?")
EVERYDAY = {
    "gb18030": re.compile(rb"[\xa1\xa3\xb0-\xf7][\xa1-\xfe]"),
    "cp950": re.compile(rb"[\xa1\xa4-\xc6][\x40-\x7e\xa1-\xfe]"),
    "cp437": re.compile(rb"[\x80-\x9a\xa0-\xa5\xe1][ -@_-z]"),
}
"""These pairs of bytes are everyday characters in GBK and Big5, and accented letters in DOS."""
MIN_EVERYDAY = 0.6
SAMPLE_BYTES = 1 << 16


def decoded_names(names: Sequence[str | bytes], chosen: str | None = None) -> list[str]:
    """One name is little evidence, so all that are not plainly UTF-8 share an encoding."""
    raw = [name for name in names if isinstance(name, bytes) and not name.isascii()]
    legacy = dict.fromkeys(name for name in raw if not WIDE.search(_decoded(name, "utf-8")))
    encoding = _encoding_of_names(b"\n".join(legacy), chosen)
    return [
        name.decode(encoding if name in legacy else "utf-8", "replace")
        if isinstance(name, bytes)
        else name
        for name in names
    ]


def _encoding_of_names(names: bytes, chosen: str | None) -> str:
    """The detector misreads one short GBK name in ten, so it comes after a test for Chinese."""
    if not names or _is_utf8(names):
        return "utf-8"
    if chosen and _decoded(names, chosen) and _decoded(b"/.", chosen) == "/.":
        return chosen
    pairs = PAIR.findall(names[:SAMPLE_BYTES])
    everyday = {
        encoding: sum(bool(codes.match(pair)) for pair in pairs) / len(pairs)
        for encoding, codes in EVERYDAY.items()
        if pairs and _decoded(names, encoding)
    }
    candidates = sorted(everyday, key=lambda encoding: -everyday[encoding])
    if not candidates or everyday[candidates[0]] < MIN_EVERYDAY:
        with suppress(UnreadableError):
            candidates.insert(0, encoding_of(names))
    return next((encoding for encoding in candidates if _decoded(names, encoding)), "cp437")


def _is_utf8(names: bytes) -> bool:
    """One real word or wide character is proof enough, since GBK hardly ever gives either."""
    text = _decoded(names, "utf-8")
    words = [word for word in WORD.findall(text) if not word.isascii()]
    has_proof = not words or max(text) > "\u07ff" or any(map(REAL_WORD.fullmatch, words))
    return bool(text) and has_proof


def _decoded(name: bytes, encoding: str) -> str:
    """Return nothing if the bytes are not in this encoding."""
    try:
        return name.decode(encoding)
    except UnicodeError:
        return ""
