"""Read the two kinds of CNKI's CAJ file that hold a PDF."""

import re
import struct

import numpy as np

from leitong.reading.formats import pdf
from leitong.reading.formats.scan import Scan
from leitong.runtime.errors import UnreadableError
from leitong.text.document import Document

KDH_HEADER_BYTES, KDH_MASK = 254, b"FZHMEI"
PAGE_TABLE = struct.Struct("<16xII")  # The header gives the count of pages and the table's offset.
PAGE = struct.Struct("<III")  # A page has an offset, a length and the number of its object.
OBJECT_START = re.compile(rb"(?<!\d)(\d{1,7}) 0 obj")
PARENT = re.compile(rb"/Parent\s+(\d{1,7})")
LOST_PARENT = (
    b"<</MediaBox[0 0 612 842]>>"  # Pages may inherit their size. This holds A4 or Letter.
)


def read(data: bytes) -> Document | Scan:
    return pdf.read(pdf_in(data))


def pdf_in(data: bytes) -> bytes:
    try:
        return _unmasked(data) if data.startswith(b"KDH") else _rebuilt(data)
    except (struct.error, ValueError) as error:
        raise UnreadableError("unread.damaged_caj") from error


def _unmasked(data: bytes) -> bytes:
    """A KDH file is a header, a whole PDF under a fixed mask, and some metadata."""
    body = np.frombuffer(data, np.uint8, offset=KDH_HEADER_BYTES)
    mask = np.frombuffer(KDH_MASK * (len(body) // len(KDH_MASK) + 1), np.uint8, len(body))
    whole = (body ^ mask).tobytes()
    return whole[: whole.rindex(b"%%EOF")] + b"%%EOF\n"


def _rebuilt(data: bytes) -> bytes:
    """A CAJ file has a PDF's objects, but a table of its own in place of the tree of pages."""
    count, table = PAGE_TABLE.unpack_from(data)
    pages = [PAGE.unpack_from(data, table + PAGE.size * number) for number in range(count)]
    objects = _objects(data[min(offset for offset, _, _ in pages) :])
    if not all(number in objects for _, _, number in pages):
        raise ValueError
    for _, _, number in pages:
        if parent := PARENT.search(objects[number]):
            objects.setdefault(int(parent[1]), LOST_PARENT)
    tree, catalog = max(objects) + 1, max(objects) + 2
    kids = b" ".join(b"%d 0 R" % number for _, _, number in pages)
    objects[tree] = b"<</Type/Pages/Count %d/Kids[%b]>>" % (count, kids)
    objects[catalog] = b"<</Type/Catalog/Pages %d 0 R>>" % tree
    body = b"".join(b"%d 0 obj%bendobj\n" % item for item in objects.items())
    return b"%%PDF-1.7\n%btrailer<</Root %d 0 R>>\n%%%%EOF\n" % (body, catalog)


def _objects(body: bytes) -> dict[int, bytes]:
    """Return the objects by number. Scraps of others lie between them, and have no `endobj`."""
    objects = {}
    for piece in body.split(b"endobj")[:-1]:
        if starts := list(OBJECT_START.finditer(piece)):
            objects[int(starts[-1][1])] = piece[starts[-1].end() :]
    return objects
