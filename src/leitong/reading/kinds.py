"""What a file is, judged by its content first, since extensions are often wrong."""

import re
import zipfile
from typing import IO, Literal, TypeAlias

from leitong.errors import UnreadableError
from leitong.reading import limits

Kind: TypeAlias = Literal[
    "text", "markdown", "html", "latex", "rtf", "doc", "docx", "pdf", "zip", "code"
]
TableKind: TypeAlias = Literal["jsonl", "csv", "tsv", "parquet", "lines"]

HEAD_BYTES = 2048
BINARY_KINDS = ("doc", "docx", "pdf", "rtf")
TABLES: dict[str, TableKind] = {
    **dict.fromkeys(("jsonl", "ndjson", "json"), "jsonl"),
    **dict.fromkeys(("tsv", "tab"), "tsv"),
    "csv": "csv",
    "parquet": "parquet",
}
PACKED = re.compile(r"\.(gz|gzip|zst|zstd)$")
JSON_LINE = re.compile(rb'(\xef\xbb\xbf)?\{ ?"[^"\n]+" ?:')
BINARY_DOCUMENT = (b"PK\3\4", b"\xd0\xcf\x11\xe0", b"%PDF-")
BY_SUFFIX: dict[str, Kind] = {
    **dict.fromkeys(("md", "markdown"), "markdown"),
    **dict.fromkeys(("html", "htm", "xhtml"), "html"),
    **dict.fromkeys(("tex", "ltx"), "latex"),
}
SAVE_AGAIN = "save it as .docx or PDF"
REFUSED = {
    re.compile(
        rb"CAJ\0|HN\0\0|KDH 2|\xc8\0\0\0"
    ): "a CAJ file; get the PDF from CNKI, or print it to PDF",
    re.compile(rb"Rar!\x1a"): "a RAR archive; unpack it, or pack it as zip",
    re.compile(
        rb"7z\xbc\xaf|\x1f\x8b|\(\xb5/\xfd|\xfd7zXZ|(?s:.{257})ustar"
    ): "an archive, but not zip; unpack it",
    re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*"): "an image; ask for the text",
    re.compile(
        rb"(?s:\W{,4}xml.{,200}mso-application|MIME-Version:.{,400}multipart/related)"
    ): f"Word XML or MHT; {SAVE_AGAIN}",
}
PDF = re.compile(rb"(?s:.{,1024})%PDF-\d\.\d[\s%]")
HTML = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html[\s>])", re.IGNORECASE)


def table_kind_of(stream: IO[bytes], name: str, lines: bool) -> TableKind | None:
    """None for a file that is one document. The stream is left at its start."""
    head = stream.read(HEAD_BYTES)
    stream.seek(0)
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    if head.startswith(BINARY_DOCUMENT):
        return None
    if lines:
        return "lines"
    suffix = PACKED.sub("", name.lower()).rpartition(".")[2]
    return TABLES.get(suffix, "jsonl" if JSON_LINE.match(head) else None)


def kind_of(stream: IO[bytes], name: str) -> Kind:
    head = stream.read(HEAD_BYTES)
    if head.startswith((b"PK\3\4", b"PK\5\6")):
        return _kind_of_zip(stream)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return "doc"
    for signature, reason in REFUSED.items():
        if signature.match(head):
            raise UnreadableError(reason)
    suffix = name.rpartition(".")[2].lower()
    if head.startswith(b"%PDF-") or (suffix in ("pdf", "caj") and PDF.match(head)):
        return "pdf"
    if head.startswith(b"{\\rtf"):
        return "rtf"
    return "html" if HTML.match(head) else BY_SUFFIX.get(suffix, "text")


def is_binary_document(stream: IO[bytes], name: str) -> bool:
    """Whether it is a Word or PDF file under whatever name. The stream is left at its start."""
    try:
        # An old spreadsheet begins as a .doc file does.
        return kind_of(stream, name) in BINARY_KINDS and not name.lower().endswith((".xls", ".vsd"))
    except UnreadableError:
        return False
    finally:
        stream.seek(0)


def _kind_of_zip(stream: IO[bytes]) -> Kind:
    members = {member.filename: member for member in open_zip(stream).infolist()}
    if "[Content_Types].xml" in members and any(name.startswith("word/") for name in members):
        size = sum(member.file_size for name, member in members.items() if name.endswith(".xml"))
        limits.require_within(size, limits.MOST_XML_BYTES, "its unpacked text")
        limits.require_within(
            sum(m.file_size for m in members.values()), 2 * limits.MOST_FILE_BYTES, "unpacked, it"
        )
        return "docx"
    if members.keys() & {"[Content_Types].xml", "mimetype", "Index/Document.iwa", "OFD.xml"}:
        raise UnreadableError(f"slides, a spreadsheet or another office format; {SAVE_AGAIN}")
    return "zip"


def open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    """A zip need not say how its names are encoded: macOS writes UTF-8, Chinese Windows GBK."""
    for encoding in ("utf-8", "gb18030", "cp437"):
        try:
            return zipfile.ZipFile(stream, metadata_encoding=encoding)
        except UnicodeDecodeError:
            continue
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            break
    raise UnreadableError("a damaged or incomplete zip or .docx file; ask for it again")
