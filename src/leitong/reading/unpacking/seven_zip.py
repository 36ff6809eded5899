"""Unpack a 7z, one solid block after another.

py7zr's own `extract` gives up at the first bad member or odd name, so its decoders are driven here.
"""

import zlib
from itertools import groupby
from typing import IO, Any

import py7zr

from leitong.reading import limits
from leitong.reading.unpacking.events import (
    DAMAGED,
    ENCRYPTED,
    IRREGULAR,
    UNUSUAL,
    Block,
    Entry,
    Events,
    reason_for,
)
from leitong.runtime.messages import Message

READ_BYTES = 1 << 16


def unpack(stream: IO[bytes]) -> Events:
    try:
        archive: Any = py7zr.SevenZipFile(stream)
    except py7zr.PasswordRequired:
        yield ENCRYPTED
        return
    members = list(archive.files)
    yield from map(_entry, members)
    packed = (member for member in members if not member.emptystream)
    position = archive.afterheader
    for solid, some in groupby(packed, lambda member: member.folder):
        stream.seek(position)
        position += sum((inside := list(some))[0].file_properties()["packsizes"])
        yield from _solid_block(stream, solid, inside)


def _entry(member: Any) -> Entry:
    refusal = IRREGULAR if member.is_symlink or member.is_junction else None
    return Entry(member.filename, member.uncompressed, member.is_directory, refusal)


def _solid_block(stream: IO[bytes], solid: Any, members: list[Any]) -> Events:
    size = members[0].compressed
    while members and not _entry(members[-1]).is_wanted:
        members.pop()
    done = 0
    try:
        decoder = solid.get_decompressor(size)
        decoder.block_size = READ_BYTES  # Some decoders unpack all that they are given at once.
        for member in members:
            yield from _content(stream, decoder, member)
            done += 1
    except Exception as error:  # Each decoder has errors of its own.
        yield from (Block(member.id, _reason_for(error)) for member in members[done:])
    solid.decompressor = None  # This frees its dictionary.


def _content(stream: IO[bytes], decoder: Any, member: Any) -> Events:
    left, checksum, is_wanted = member.uncompressed, 0, _entry(member).is_wanted
    while left:
        position, size = stream.tell(), min(left, limits.MB)
        block = decoder.decompress(stream, size)
        if not block and stream.tell() == position:
            raise EOFError
        # The decoder takes input at every call, and would hoard all that it does not need yet.
        decoder.block_size = READ_BYTES if len(block) < size else 1
        left, checksum = left - len(block), zlib.crc32(block, checksum)
        if is_wanted:
            yield Block(member.id, bytes(block))
    if member.crc32 not in (None, checksum):
        yield Block(member.id, DAMAGED)


def _reason_for(error: Exception) -> Message:
    if isinstance(error, py7zr.PasswordRequired):
        return ENCRYPTED
    is_unusual = isinstance(error, py7zr.UnsupportedCompressionMethodError)
    return UNUSUAL if is_unusual else reason_for(error)
