"""Keep an archive's unpacked members, so that they can be read in any order."""

import io
import os
import weakref
from collections import Counter
from tempfile import SpooledTemporaryFile
from typing import IO

from leitong.reading import limits
from leitong.reading.unpacking.events import DAMAGED, IRREGULAR, Block, Entry
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message

IN_MEMORY_BYTES = 32 * limits.MB


class Store:
    """All content lies in one nameless file, so no member's name can lead anywhere on disk."""

    def __init__(self) -> None:
        self.entries = list[Entry]()
        self.failure: Message | None = None
        """This says why unpacking stopped before the end."""
        self._file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115 (it outlives this call)
        weakref.finalize(self, self._file.close)
        self._numbers, self._originals = dict[str | bytes, int](), dict[int, int]()
        self._starts, self._sizes = dict[int, int](), Counter[int]()

    def announce(self, entry: Entry) -> Entry:
        """Note an entry, and return it. A hard link takes its original's size and content."""
        number = len(self.entries)
        if entry.original in self._numbers:
            original = self._numbers[entry.original]
            self._originals[number] = self._originals.get(original, original)
            entry = self.entries[original]._replace(name=entry.name)
        elif entry.original:
            entry = entry._replace(refusal=IRREGULAR)
        self._numbers[entry.name] = number
        self.entries.append(entry)
        return entry

    def add(self, block: Block) -> None:
        number, content = block
        entry = self.entries[number]
        if isinstance(content, Message):
            self.entries[number] = entry._replace(refusal=content)
            return
        self._starts.setdefault(number, self._file.seek(0, os.SEEK_END))
        self._sizes[number] += len(content)
        if self._sizes[number] <= entry.size:
            self._file.write(content)

    def open(self, number: int) -> IO[bytes]:
        entry = self.entries[number := self._originals.get(number, number)]
        limits.require_within(entry.size, limits.MAX_FILE_BYTES, "subject.file")
        if entry.refusal or self._sizes[number] != entry.size:
            raise UnreadableError(entry.refusal or self.failure or DAMAGED)
        self._file.seek(self._starts.get(number, 0))
        return io.BytesIO(self._file.read(entry.size))
