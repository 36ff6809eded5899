"""Read a web page that was saved as one file, as Word and browsers do."""

import email

from leitong.reading.decoding import read_text
from leitong.reading.formats import html
from leitong.runtime.errors import UnreadableError
from leitong.text.document import Document

RUNNING_HEADS = "/header.htm"  # Word keeps its headers and footers in this part.


def read(data: bytes) -> Document:
    pages, sheets = [], []
    for part in email.message_from_bytes(data.lstrip(b"\xef\xbb\xbf \t\r\n")).walk():
        kind, place = part.get_content_type(), str(part.get("Content-Location", ""))
        if kind in ("text/html", "text/css") and not place.endswith(RUNNING_HEADS):
            content = part.get_payload(decode=True)
            if isinstance(content, bytes) and kind == "text/html":
                pages.append(read_text(content))
            elif isinstance(content, bytes):  # A style sheet may hide text.
                sheets.append(f"<style>{content.decode('utf-8', 'replace')}</style>")
    if not pages:
        raise UnreadableError("unread.no_text")
    return html.read_markup("".join(sheets + pages))
