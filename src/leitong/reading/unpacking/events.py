"""An unpacker reports what it finds as a stream of these events."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from leitong.reading import limits
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message

DAMAGED, IRREGULAR = Message("unread.damaged_member"), Message("unread.irregular")
ENCRYPTED, UNUSUAL = Message("unread.encrypted_archive"), Message("unread.unusual_packing")


class Entry(NamedTuple):
    """An entry announces a member before any of it is unpacked. Entries are numbered from 0."""

    name: str | bytes
    """A name is bytes if the archive does not say what encoding it is in."""
    size: int
    is_folder: bool = False
    refusal: Message | None = None
    original: str | bytes | None = None
    """A file that is stored once for several names has the name of an earlier entry here."""

    @property
    def is_wanted(self) -> bool:
        has_content = not (self.is_folder or self.refusal or self.original)
        return has_content and self.size <= limits.MAX_FILE_BYTES


class Block(NamedTuple):
    """A block is the next piece of an entry's content, or the reason why it has none."""

    number: int
    content: bytes | Message


Events: TypeAlias = Iterator[Entry | Block | Message]
"""A message ends the stream, and says why the rest of the archive is lost."""


def reason_for(error: BaseException, otherwise: Message = DAMAGED) -> Message:
    if isinstance(error, MemoryError):
        return Message("unread.unpacking_memory")
    return error.reason if isinstance(error, UnreadableError) else otherwise
