"""Detect the encoding of bytes, and decode them to text."""

import codecs
import re
from pathlib import Path

import cchardet

from leitong.runtime.errors import JobError, UnreadableError, cause_of

MAX_GARBLED = 0.2  # A file with a higher share of bad characters was misread, not damaged.
BAD_CHARACTERS = re.compile(r"[\ufffd\x00-\x08\x0e-\x19\x1c-\x1f]+")


def read_text_file(path: Path) -> str:
    """Read a file that a job cannot do without, such as a word list, or raise `JobError`."""
    try:
        return read_text(path.read_bytes())
    except (OSError, UnreadableError) as error:
        cause = getattr(error, "strerror", cause_of(error))
        raise JobError("error.cannot_read", path=path, cause=cause) from error


def encoding_of(data: bytes) -> str:
    try:
        return codecs.lookup(cchardet.detect(data)["encoding"] or "utf-8").name
    except LookupError as error:
        raise UnreadableError("unread.unknown_encoding", error=str(error)) from error


def read_text(data: bytes) -> str:
    text = data.decode(encoding_of(data), "replace").removeprefix("\ufeff")
    visible = text.rstrip("\0")  # Downloads are sometimes padded.
    if sum(map(len, BAD_CHARACTERS.findall(visible))) > MAX_GARBLED * len(visible):
        raise UnreadableError("unread.not_text")
    return text
