"""Limits on input. Each is far above any real hand-in; docs/input.md lists them."""

from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message

MB = 1 << 20
MAX_FILE_BYTES = 512 * MB
MAX_TEXT_BYTES = 64 * MB
"""Of a text, HTML, Markdown or LaTeX file, and of the text in any file."""
MAX_SOURCE_BYTES = 4 * MB
MAX_XML_BYTES = 256 * MB
"""Inside a .docx file."""
UNPACKED_BYTES_ALLOWED, UNPACKED_TIMES_ALLOWED = 256 * MB, 50
"""An archive may unpack to so much, or to so many times its size if that is more."""
MAX_ROW_BYTES = 128 * MB
MAX_TABLE_BYTES, RECORD_BYTES = 4096 * MB, 400
"""Of a file of records that is held in memory, where each record costs so much besides its text."""
MAX_MEMBERS = 100_000
MAX_NESTING = 4
READER_SECONDS = 120.0
READER_MEMORY_BYTES = 4096 * MB


def require_within(size: int, limit: int, subject: str) -> None:
    if size > limit:
        raise UnreadableError("unread.too_large", what=Message(subject), limit=limit // MB)
