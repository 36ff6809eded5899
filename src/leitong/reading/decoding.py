"""Detect the encoding of bytes, and decode them to text."""

import codecs
import re
from itertools import islice
from pathlib import Path

import cchardet

from leitong.runtime.errors import JobError, SettingsError, UnreadableError, cause_of

MAX_GARBLED = 0.2  # A file with a higher share of bad characters was misread, not damaged.
BAD_CHARACTERS = re.compile(r"[\ufffd\x00-\x08\x0e-\x19\x1c-\x1f]+")
TELLING = re.compile(rb"[^\n]*\n?")
MAX_RUNS, REPEATS = 1000, 8


def read_text_file(path: Path) -> str:
    """Read a file that a job cannot do without, such as a word list, or raise `JobError`."""
    try:
        return read_text(path.read_bytes())
    except (OSError, UnreadableError) as error:
        cause = getattr(error, "strerror", cause_of(error))
        raise JobError("error.cannot_read", path=path, cause=cause) from error


def codec_named(name: str) -> str:
    try:
        b"a".decode(name, "replace")  # This refuses codecs that give no text, such as zip.
    except (LookupError, UnicodeError) as error:
        raise SettingsError(f"{name!r} is no encoding; try utf-8, gb18030 or big5") from error
    return codecs.lookup(name).name


def encoding_of(data: bytes) -> str:
    """The detector counts evidence, so a short text is repeated: one é is then enough for UTF-8."""
    sample = b"".join(islice((run[0] for run in TELLING.finditer(data)), MAX_RUNS))
    try:
        return codecs.lookup(cchardet.detect(sample * REPEATS)["encoding"] or "gb18030").name
    except LookupError as error:
        raise UnreadableError("unread.unknown_encoding", error=str(error)) from error


def read_text(data: bytes, encoding: str | None = None) -> str:
    text = data.decode(encoding or encoding_of(data), "replace").removeprefix("\ufeff")
    visible = text.rstrip("\0")  # Downloads are sometimes padded.
    if sum(map(len, BAD_CHARACTERS.findall(visible))) > MAX_GARBLED * len(visible):
        raise UnreadableError("unread.not_text")
    return text
