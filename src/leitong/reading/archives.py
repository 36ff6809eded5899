"""List the files in an archive, open zips of any kind, and limit what they unpack to."""

import io
import os
import re
import struct
import zipfile
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from typing import IO, NamedTuple

from leitong.reading import limits
from leitong.reading.files import REPORT_MARKER, File, is_clutter, refuse
from leitong.reading.member_names import decoded_names
from leitong.reading.unpacking.events import Block, Entry
from leitong.reading.unpacking.process import events_of
from leitong.reading.unpacking.store import Store
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message
from leitong.text.document import Origin

ZIP, SEVEN_ZIP, RAR = rb"PK(\x03\x04|\x05\x06)", rb"7z\xbc\xaf\x27\x1c", rb"Rar!\x1a\x07"
TAR = rb".{257}ustar *\0"
ENCRYPTED_FLAG, UTF8_FLAG, UNICODE_PATH_FIELD = 1, 0x800, 0x7075
PROCESS_BYTES = 1 << 17  # An unpacker is slow to start, so it counts as this much content.
THE_REST = "…"
"""This name stands for the files that are lost when an archive breaks off."""


class Member(NamedTuple):
    name: str
    open: Callable[[], IO[bytes]]


def open_zip(stream: IO[bytes], encoding: str | None = None) -> zipfile.ZipFile:
    """Open a zip, and give its members their right names."""
    try:
        archive = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise UnreadableError("unread.damaged_zip") from error
    members = archive.infolist()
    names = decoded_names([_name_in_zip(member) for member in members], encoding)
    for member, name in zip(members, names, strict=True):
        member.filename = name.partition("\0")[0].replace("\\", "/")
    archive.NameToInfo = {member.filename: member for member in members}
    return archive


def _name_in_zip(member: zipfile.ZipInfo) -> str | bytes:
    """A name is Unicode if a flag says so, or if an extra field has a copy that is up to date."""
    if member.flag_bits & UTF8_FLAG:
        return member.orig_filename
    name, extra = member.orig_filename.encode("cp437"), io.BytesIO(member.extra)
    with suppress(struct.error, UnicodeDecodeError):
        while head := extra.read(4):
            kind, size = struct.unpack("<HH", head)
            field = extra.read(size)
            if kind == UNICODE_PATH_FIELD and field[:5] == struct.pack("<BI", 1, zlib.crc32(name)):
                return field[5:].decode() or name
    return name


def require_bounded_package(stream: IO[bytes]) -> None:
    """Refuse an office document that would unpack to too much, before its reader sees it."""
    members = open_zip(stream).infolist()
    xml = sum(member.file_size for member in members if member.filename.endswith(".xml"))
    limits.require_within(xml, limits.MAX_XML_BYTES, "subject.unpacked_text")
    whole = sum(member.file_size for member in members)
    limits.require_within(whole, 2 * limits.MAX_FILE_BYTES, "subject.unpacked_file")


@dataclass
class Allowance:
    """An allowance limits what one archive, with the archives inside it, may unpack to."""

    size: int
    spent: int = 0
    members: int = 0

    @classmethod
    def for_archive(cls, stream: IO[bytes]) -> "Allowance":
        size = limits.UNPACKED_TIMES_ALLOWED * stream.seek(0, os.SEEK_END)
        return cls(max(size, limits.UNPACKED_BYTES_ALLOWED))

    def spend(self, size: int, members: int = 1) -> None:
        self.spent += size
        self.members += members
        self.require_kept()

    def require_kept(self) -> None:
        limits.require_within(self.spent, self.size, "subject.unpacked_archive")
        if self.members > limits.MAX_MEMBERS:
            raise UnreadableError(
                "unread.too_many_files", what=Message("subject.archive"), limit=limits.MAX_MEMBERS
            )


def in_archive(
    stream: IO[bytes],
    origin: Origin,
    allowance: Allowance,
    nesting: int,
    encoding: str | None = None,
) -> list[File]:
    """List the members. None is saved under its name, so no name can lead to a file on disk."""
    if nesting == limits.MAX_NESTING:
        raise UnreadableError("unread.too_deep", limit=nesting)
    stream.seek(0)
    if re.match(ZIP, head := stream.read(8)):
        members = _in_zip(stream, allowance, encoding)
    else:
        kind = "7z" if re.match(SEVEN_ZIP, head) else "RAR" if re.match(RAR, head) else "tar"
        members = _unpacked(stream, kind, allowance, encoding)
    members.sort(key=lambda member: member.name)
    paths = [tuple(p for p in re.split(r"[/\\]", m.name) if p.strip(".")) for m in members]
    reports = [path[:-1] for path in paths if path[-1:] == (REPORT_MARKER,)]
    files = [
        File(Origin(origin.parts + path, origin.below_root + len(path)), member.open)
        for member, path in zip(members, paths, strict=True)
        if path and not any(map(is_clutter, path))
        if not any(path[: len(report)] == report for report in reports)
    ]
    if not files and not reports:
        raise UnreadableError("unread.empty_archive")
    return files


def _unpacked(
    stream: IO[bytes], kind: str, allowance: Allowance, encoding: str | None
) -> list[Member]:
    """Unpack all at once, since in a solid archive each member depends on those before it."""
    allowance.spend(PROCESS_BYTES, members=0)
    store = Store()
    with closing(events_of(stream, kind)) as events:
        for event in events:
            if isinstance(event, Entry):
                allowance.spend(store.announce(event).size)
            elif isinstance(event, Block):
                store.add(event)
            elif store.entries:
                store.failure = event
            else:
                raise UnreadableError(event)
    names = decoded_names([entry.name for entry in store.entries], encoding)
    members = [
        Member(name, partial(store.open, number))
        for number, name in enumerate(names)
        if not store.entries[number].is_folder
    ]
    if store.failure and kind == "tar":  # The others list all their members first.
        members.append(Member(THE_REST, partial(refuse, store.failure)))
    return members


def _in_zip(stream: IO[bytes], allowance: Allowance, encoding: str | None) -> list[Member]:
    archive = open_zip(stream, encoding)
    members = archive.infolist()
    allowance.spend(sum(member.file_size for member in members), len(members))
    return [
        Member(member.filename, partial(_open_member, archive, member))
        for member in members
        if not member.filename.endswith("/")
    ]


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & ENCRYPTED_FLAG:
        raise UnreadableError("unread.encrypted_archive")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python unpacks the other methods without a bound on memory.
        raise UnreadableError("unread.unusual_packing")
    limits.require_within(member.file_size, limits.MAX_FILE_BYTES, "subject.file")
    try:
        with archive.open(member) as stream:
            return io.BytesIO(stream.read(member.file_size))
    except Exception as error:  # zipfile and zlib raise half a dozen kinds of error for damage.
        raise UnreadableError("unread.damaged_member") from error
