"""Bytes to text."""

import re

import cchardet

from leitong.errors import UnreadableError

MOST_GARBLED = 0.2  # The share of bad characters above which a file was misread, not damaged.
BAD_CHARACTERS = re.compile(r"[\ufffd\x00-\x08\x0e-\x19\x1c-\x1f]+")


def decode(data: bytes) -> str:
    encoding: str = cchardet.detect(data)["encoding"] or "utf-8"
    return data.decode(encoding, "replace").removeprefix("\ufeff")


def read_text(data: bytes) -> str:
    try:
        text = decode(data)
    except LookupError as error:
        raise UnreadableError(f"{error}; save it as UTF-8") from error
    visible = text.rstrip("\0")  # Downloads are sometimes padded.
    if sum(map(len, BAD_CHARACTERS.findall(visible))) > MOST_GARBLED * len(visible):
        raise UnreadableError(
            "not text, or in an encoding that was not recognised; save it as UTF-8"
        )
    return text
