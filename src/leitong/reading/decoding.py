"""Bytes to text."""

import codecs
import re
from pathlib import Path

import cchardet

from leitong.runtime.errors import JobError, UnreadableError, cause_of

MAX_GARBLED = 0.2  # The share of bad characters above which a file was misread, not damaged.
BAD_CHARACTERS = re.compile(r"[\ufffd\x00-\x08\x0e-\x19\x1c-\x1f]+")


def read_text_file(path: Path) -> str:
    """For a file that a job cannot do without, such as a word list."""
    try:
        return read_text(path.read_bytes())
    except (OSError, UnreadableError) as error:
        raise JobError(
            "error.cannot_read", path=path, cause=getattr(error, "strerror", cause_of(error))
        ) from error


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
