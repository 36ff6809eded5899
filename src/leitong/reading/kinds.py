"""What a file is, judged by its content first, since extensions are often wrong."""

import re
import zipfile
from typing import IO, Literal, TypeAlias

from leitong.reading import limits
from leitong.reading.records.compression import COMPRESSIONS, compression_of, decompressed
from leitong.runtime.errors import UnreadableError

Kind: TypeAlias = Literal[
    "text", "markdown", "html", "latex", "rtf", "doc", "docx", "pdf", "zip", "code"
]
TableKind: TypeAlias = Literal[
    "jsonl", "json", "csv", "tsv", "lines", "wet", "parquet", "arrow", "xlsx"
]

HEAD_BYTES = 2048
BINARY_KINDS = ("doc", "docx", "pdf", "rtf")
MAX_FIRST_LINE_BYTES = 1 << 24  # A .json file with a longer first line is not tried as JSONL.
TABLE_MAGIC: dict[TableKind, re.Pattern[bytes]] = {
    "parquet": re.compile(rb"PAR1\x15"),
    "arrow": re.compile(rb"ARROW1\0\0|FEA1\0|\xff{4}(?s:...)\0(?s:.)\0\0\0"),
    "wet": re.compile(rb"WARC/\d\.\d+\r?\n"),
}
TABLE_SUFFIXES: dict[str, TableKind] = {
    **dict.fromkeys(("jsonl", "ndjson", "jsonlines"), "jsonl"),
    **dict.fromkeys(("tsv", "tab"), "tsv"),
    **dict.fromkeys(("arrow", "arrows", "feather"), "arrow"),
    "json": "json",
    "csv": "csv",
    "parquet": "parquet",
    "wet": "wet",
}
PACKED = re.compile(r"\.(gz|gzip|zst|zstd|xz|bz2)$")
JSON_START = re.compile(rb'\{ ?"[^"\n]+" ?:|\[\s*\{\s*"[^"\n]+"\s*:')
BYTE_ORDER_MARK = b"\xef\xbb\xbf\xff\xfe"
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
        rb"7z\xbc\xaf|\x04\"M\x18|(?s:.{257})ustar|"
        + b"|".join(compression.magic for compression in COMPRESSIONS.values())
    ): "an archive, but not zip; unpack it",
    re.compile(
        rb"(?s:ORC(\n[\0-\x08]|..\0)|Obj\x01|SQLite format 3\0|\x93NUMPY|\x89HDF|<stata_dta>"
        rb"|\x80([\x04\x05]\x95|[\x02\x03][]}(c]))"
    ): "data in a format that is not read; save it as JSONL or Parquet",
    re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*"): "an image; ask for the text",
    re.compile(
        rb"(?s:\W{,4}xml.{,200}mso-application|MIME-Version:.{,400}multipart/related)"
    ): f"Word XML or MHT; {SAVE_AGAIN}",
}
PDF = re.compile(rb"(?s:.{,1024})%PDF-\d\.\d[\s%]")
HTML = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html[\s>])", re.IGNORECASE)


def table_kind_of(stream: IO[bytes], name: str, lines: bool) -> TableKind | None:
    """None for a file that is one document. The stream is left at its start."""
    try:
        return _table_kind(stream, PACKED.sub("", name.lower()).rpartition(".")[2], lines)
    finally:
        stream.seek(0)


def _table_kind(stream: IO[bytes], suffix: str, lines: bool) -> TableKind | None:
    compression = compression_of(stream)
    head = decompressed(stream, compression).read(HEAD_BYTES)
    if kind := next((kind for kind, magic in TABLE_MAGIC.items() if magic.match(head)), None):
        return kind
    if head.startswith(BINARY_DOCUMENT):
        return "xlsx" if head.startswith(b"PK") and _is_workbook(stream) else None
    if lines:
        return "lines"
    named, start = TABLE_SUFFIXES.get(suffix), _bare(head)
    if named not in ("json", "jsonl") and (named or not JSON_START.match(start)):
        return named
    may_be_whole = start.startswith(b"[") or (named == "json" and start.startswith(b"{"))
    is_whole = may_be_whole and not _has_a_value_a_line(decompressed(stream, compression))
    return "json" if is_whole else "jsonl"


def _bare(text: bytes) -> bytes:
    """Without what UTF-16 and white space add, so that brackets can be looked for."""
    return text.replace(b"\0", b"").lstrip(BYTE_ORDER_MARK).strip()


def _has_a_value_a_line(content: IO[bytes]) -> bool:
    first = _bare(content.readline(MAX_FIRST_LINE_BYTES))
    return first[:1] + first[-1:] in (b"{}", b"[]") and bool(_bare(content.read(HEAD_BYTES)))


def _is_workbook(stream: IO[bytes]) -> bool:
    try:
        return "xl/workbook.xml" in open_zip(stream).namelist()
    except UnreadableError:
        return False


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
        limits.require_within(size, limits.MAX_XML_BYTES, "its unpacked text")
        limits.require_within(
            sum(m.file_size for m in members.values()), 2 * limits.MAX_FILE_BYTES, "unpacked, it"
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
