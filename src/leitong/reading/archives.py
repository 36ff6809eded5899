"""Open zip files, whether archives or office documents, and limit what they unpack to."""

import io
import os
import zipfile
from dataclasses import dataclass
from functools import partial
from typing import IO

from leitong.reading import limits
from leitong.reading.files import REPORT_MARKER, File, is_clutter
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message
from leitong.text.document import Origin


def open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    """Open a zip, which need not name its encoding: macOS writes UTF-8, Chinese Windows GBK."""
    for encoding in ("utf-8", "gb18030", "cp437"):
        try:
            return zipfile.ZipFile(stream, metadata_encoding=encoding)
        except UnicodeDecodeError:
            continue
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            break
    raise UnreadableError("unread.damaged_zip")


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

    def spend(self, members: list[zipfile.ZipInfo]) -> None:
        self.spent += sum(member.file_size for member in members)
        self.members += len(members)
        self.require_kept()

    def require_kept(self) -> None:
        limits.require_within(self.spent, self.size, "subject.unpacked_archive")
        if self.members > limits.MAX_MEMBERS:
            raise UnreadableError(
                "unread.too_many_files", what=Message("subject.archive"), limit=limits.MAX_MEMBERS
            )


def in_archive(stream: IO[bytes], origin: Origin, allowance: Allowance, nesting: int) -> list[File]:
    """List the members. They are read into memory, so no name can lead to a file on disk."""
    if nesting == limits.MAX_NESTING:
        raise UnreadableError("unread.too_deep", limit=nesting)
    archive = open_zip(stream)
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    allowance.spend(members)
    paths = [
        tuple(p for p in m.filename.replace("\\", "/").split("/") if p.strip(".")) for m in members
    ]
    reports = [path[:-1] for path in paths if path[-1:] == (REPORT_MARKER,)]
    files = [
        File(
            Origin(origin.parts + path, origin.below_root + len(path)),
            partial(_open_member, archive, member),
        )
        for member, path in zip(members, paths, strict=True)
        if path and not member.is_dir() and not any(map(is_clutter, path))
        if not any(path[: len(report)] == report for report in reports)
    ]
    if not files and not reports:
        raise UnreadableError("unread.empty_archive")
    return files


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1:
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
