"""Open the streams and properties of a compound file, which holds a .doc or a .ppt file."""

import codecs
import io
from contextlib import suppress
from datetime import datetime

import olefile

from leitong.reading.decoding import read_text
from leitong.runtime.errors import UnreadableError

SUMMARY = "\x05SummaryInformation"
CODE_PAGE, PROPERTIES = 1, {"author": 4, "last_modified_by": 8, "created": 12, "modified": 13}
UNTRUSTED_PAGES = (1200, 1252)  # Many programs declare these, whatever they write.
FIRST_YEAR = 1980  # An earlier date stands for none.


class Compound:
    def __init__(self, data: bytes) -> None:
        self.data, self._file = data, olefile.OleFileIO(io.BytesIO(data))

    def __contains__(self, name: str) -> bool:
        return bool(self._file.exists(name))

    def read(self, name: str) -> bytes:
        # The library would follow a circle of sectors for as long as the stream claims to be.
        if max(self._file.get_size(name), self._file.root.size) > len(self.data):
            raise OSError(f"{name} is larger than its file")
        return bytes(self._file.openstream(name).read())

    def properties(self) -> dict[str, str | None]:
        try:
            self.read(SUMMARY)
            found = self._file.getproperties(SUMMARY, convert_time=True)
        except OSError:
            return {}
        page = (found.get(CODE_PAGE) or 0) & 0xFFFF
        return {name: _text(found.get(number), page) for name, number in PROPERTIES.items()}


def _text(value: object, code_page: int) -> str | None:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%dT%H:%M:%SZ}" if value.year >= FIRST_YEAR else None
    if isinstance(value, bytes):
        if code_page not in UNTRUSTED_PAGES:
            with suppress(LookupError, UnicodeError):
                return codecs.decode(value, f"cp{code_page}")
        with suppress(UnreadableError):
            return read_text(value)
    # The library reads on past the end of the wide strings that WPS writes.
    return value.partition("\0")[0] if isinstance(value, str) else None
