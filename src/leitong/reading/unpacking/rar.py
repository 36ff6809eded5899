"""Unpack a RAR of any version. rars returns whole members, so they are asked for in batches."""

import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate, groupby
from typing import IO, Any

import rars

from leitong.reading import limits
from leitong.reading.unpacking.events import (
    ENCRYPTED,
    IRREGULAR,
    UNUSUAL,
    Block,
    Entry,
    Events,
    reason_for,
)
from leitong.runtime.messages import Message

BATCH_BYTES = 32 * limits.MB
SOLID_BATCH_BYTES = 512 * limits.MB  # Each batch of a solid archive is decoded from its start.
MAX_WORKSPACE_BYTES = 2048 * limits.MB


def unpack(stream: IO[bytes]) -> Events:
    try:
        archive = rars.RarFile(getattr(stream, "name", None) or stream.read())
    except rars.PasswordRequired:
        yield ENCRYPTED
        return
    members = archive.infolist()
    entries = [_entry(archive, member) for member in members]
    yield from entries
    is_solid = any(member.is_solid for member in members)
    options = rars.ReadOptions(
        max_total_output_bytes=sum(entry.size for entry in entries),
        max_reader_workspace_bytes=MAX_WORKSPACE_BYTES,
    )
    wanted = [member for member, entry in zip(members, entries, strict=True) if entry.is_wanted]
    for batch in _batches(wanted, SOLID_BATCH_BYTES if is_solid else BATCH_BYTES):
        for block in _blocks(partial(archive.read_many, options=options), batch):
            yield block
            if is_solid and isinstance(block.content, Message):
                yield block.content  # Every later member depends on this one.
                return


def _entry(archive: Any, member: Any) -> Entry:
    name = member.orig_filename_bytes
    with suppress(UnicodeDecodeError):
        name = name.decode()
    entry = Entry(name, member.file_size, member.is_dir())
    if member.is_encrypted:
        return entry._replace(refusal=ENCRYPTED)
    if member.is_split_before or member.is_split_after:
        return entry._replace(refusal=Message("unread.volume"))
    if stat.S_ISLNK(member.file_attr & 0xFFFF):
        return entry._replace(refusal=IRREGULAR)
    if not member.compress_size:
        with suppress(rars.Error, ValueError):
            return entry._replace(size=0, original=archive.readlink(member).decode())
    return entry


def _batches(members: list[Any], size: int) -> Iterator[list[Any]]:
    ends = accumulate(member.file_size for member in members)
    return (list(batch) for _, batch in groupby(members, lambda _: next(ends) // size))


def _blocks(read: Callable[[list[Any]], list[bytes]], batch: list[Any]) -> Iterator[Block]:
    """One bad member fails its whole batch, so the batch is halved until it is found."""
    try:
        contents = read(batch)
    except Exception as error:
        if len(batch) == 1:
            is_unusual = isinstance(error, rars.UnsupportedRarFeature)
            yield Block(batch[0].member_index, UNUSUAL if is_unusual else reason_for(error))
            return
        yield from _blocks(read, batch[: len(batch) // 2])
        yield from _blocks(read, batch[len(batch) // 2 :])
    else:
        for member, content in zip(batch, contents, strict=True):
            for start in range(0, len(content), limits.MB):
                yield Block(member.member_index, content[start : start + limits.MB])
