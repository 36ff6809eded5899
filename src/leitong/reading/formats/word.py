"""Read a Word or WPS file in any of its formats, and a .ppt file, which starts like a .doc."""

import base64
import io
import re
import struct
import zipfile
from functools import partial

from lxml import etree

from leitong.reading import limits
from leitong.reading.decoding import read_text
from leitong.reading.formats import html, mht, rtf
from leitong.reading.formats.office import doc, docx, ppt
from leitong.reading.formats.office.compound import Compound
from leitong.reading.formats.office.package import Budget, Package, parse
from leitong.reading.formats.office.transcript import Transcript
from leitong.runtime.errors import UnreadableError
from leitong.text.document import Document

ZIP, COMPOUND = b"PK", b"\xd0\xcf\x11\xe0"
MAIN_PART = "word/document.xml"
MIME = re.compile(rb"(?im)^content-type:\s*(multipart|text)/")
WORD_XML = re.compile(rb"<(\w+:)?(wordDocument|package|document)\s[^>]*schemas\.")
MARKUP = re.compile(rb"(?i)<(!doctype|html|head|body|meta|div|p|span|table|h\d|[uo]l|br)\b")
FLAT = "{http://schemas.microsoft.com/office/2006/xmlPackage}"
HEAD_BYTES = 4096


def read(data: bytes) -> Document:
    return _read(data, Budget(), nesting=0)


def _read(data: bytes, budget: Budget, nesting: int) -> Document:
    """Read a file, or a chunk that is embedded in one and may be in another format."""
    if nesting > limits.MAX_NESTING:
        raise UnreadableError("unread.too_deep", limit=limits.MAX_NESTING)
    if data.startswith(COMPOUND):
        return _read_compound(data)
    if data.startswith(ZIP):
        return _read_package(Package(data, budget), nesting)
    budget.spend(0 if nesting else len(data))  # A chunk was counted when it was unpacked.
    head = data[:HEAD_BYTES].replace(b"\0", b"")
    if WORD_XML.search(head) and not MIME.search(head):
        return _read_package(Package(_zipped(data, budget), budget), nesting)
    if head.lstrip().startswith(rb"{\rtf"):
        return rtf.read(data)
    if MIME.search(head):
        return mht.read(data)
    return html.read(data) if MARKUP.search(head) else Document("", read_text(data))


def _read_package(package: Package, nesting: int) -> Document:
    transcript = Transcript()
    read_chunk = partial(_read, budget=package.budget, nesting=nesting + 1)
    docx.write(package.main(MAIN_PART), transcript, read_chunk)
    return transcript.document(package.properties())


def _zipped(data: bytes, budget: Budget) -> bytes:
    """Make a package of Word XML, which is either one part or a list of them."""
    root, packed = parse(read_text(data).encode(), budget, "utf-8"), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as package:
        if root.tag != FLAT + "package":
            package.writestr(MAIN_PART, etree.tostring(root, encoding="utf-8"))
        for part in root.iterfind(FLAT + "part"):
            xml = part.find(FLAT + "xmlData/*")
            binary = base64.b64decode(part.findtext(FLAT + "binaryData", ""))
            content = binary if xml is None else etree.tostring(xml, encoding="utf-8")
            package.writestr(part.get(FLAT + "name", "?"), content)
    return packed.getvalue()


def _read_compound(data: bytes) -> Document:
    transcript = Transcript()
    try:
        file = Compound(data)
        if "EncryptedPackage" in file:
            raise UnreadableError("unread.encrypted")
        if "WordDocument" not in file and "PowerPoint Document" not in file:
            raise UnreadableError("unread.office")
        (doc if "WordDocument" in file else ppt).write(file, transcript)
    except (OSError, LookupError, ValueError, struct.error) as error:
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise UnreadableError("unread.encrypted") from error
        raise UnreadableError("unread.damaged_office", error=str(error)[:80]) from error
    return transcript.document(file.properties())
