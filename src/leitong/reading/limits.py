"""These limits on input are far above any real hand-in. docs/input.md lists them."""

from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message

MB = 1 << 20
MAX_FILE_BYTES = 512 * MB
MAX_TEXT_BYTES = 64 * MB
"""This limits a text, HTML, Markdown or LaTeX file, and the text found in any file."""
MAX_SOURCE_BYTES = 4 * MB
MAX_XML_BYTES = 256 * MB
"""This limits the XML inside an office document."""
UNPACKED_BYTES_ALLOWED, UNPACKED_TIMES_ALLOWED = 256 * MB, 50
"""An archive may unpack to this many bytes, or to this many times its size if that is more."""
MAX_ROW_BYTES = 128 * MB
MAX_TABLE_BYTES, RECORD_BYTES = 4096 * MB, 400
"""A table held in memory is limited, and each record counts `RECORD_BYTES` besides its text."""
MAX_MEMBERS = 100_000
MAX_NESTING = 4
READER_SECONDS = 120.0
READER_MEMORY_BYTES = 4096 * MB


def require_within(size: int, limit: int, subject: str) -> None:
    if size > limit:
        raise UnreadableError("unread.too_large", what=Message(subject), limit=limit // MB)
