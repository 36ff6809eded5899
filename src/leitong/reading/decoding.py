"""Detect the encoding of bytes, and decode them to text."""

import codecs
import io
import re
from itertools import islice
from pathlib import Path

import cchardet

from leitong.runtime.errors import JobError, SettingsError, UnreadableError, cause_of

MAX_GARBLED = 0.1  # A file with a higher share of bad characters was misread, not damaged.
BAD_CHARACTERS = re.compile(r"[\ufffd\x00-\x08\x0e-\x19\x1c-\x1f]+")
MAX_STRAY = 0.2  # In damaged UTF-8, so many of the bytes beyond ASCII may be out of place.
# The detector needs more evidence than a roster or a comment has, so a short sample is repeated.
SAMPLE_LINES, MAX_REPEATED, REPEATS = 1000, 4096, 8
# Every real file that it took for EUC was GBK, and Big5 is written with Windows's additions.
CODECS = {None: "gb18030", "EUC-TW": "gb18030", "EUC-JP": "gb18030", "BIG5": "cp950"}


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
    return codecs.lookup(name).name.removesuffix("-sig")


def encoding_of(data: bytes, chosen: str | None = None) -> str:
    """UTF-8 is known by its grammar, since the detector can misread a text with an emoji."""
    stray = len(data) - len(data.decode("utf-8", "ignore").encode())
    if not stray or stray <= MAX_STRAY * (len(data) - len(data.decode("ascii", "ignore"))):
        return "utf-8"
    if chosen:  # It is only for the other files, since a class hands in both kinds.
        return chosen
    sample = b"".join(
        islice((line for line in io.BytesIO(data) if not line.isascii()), SAMPLE_LINES)
    )
    found = cchardet.detect((sample + b"\n") * (REPEATS if len(sample) < MAX_REPEATED else 1))
    try:
        return codecs.lookup(CODECS.get(found["encoding"], found["encoding"])).name
    except LookupError as error:
        raise UnreadableError("unread.unknown_encoding", error=str(error)) from error


def read_text(data: bytes, encoding: str | None = None) -> str:
    text = data.decode(encoding_of(data, encoding), "replace").removeprefix("\ufeff")
    visible = text.rstrip("\0")  # Downloads are sometimes padded.
    if sum(map(len, BAD_CHARACTERS.findall(visible))) > MAX_GARBLED * len(visible):
        raise UnreadableError("unread.not_text")
    return text
