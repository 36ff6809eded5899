"""List every known format, and detect which of them a file is in.

A file is judged by its content first, since extensions are often wrong. Readers are named and not
imported, so that a run loads only the libraries that its files need.
"""

import re
from typing import IO, Literal, NamedTuple

from leitong.reading.archives import RAR, SEVEN_ZIP, TAR, ZIP, open_zip
from leitong.reading.compression import compression_of, decompressed

HEAD_BYTES = 2048
MAX_FIRST_LINE_BYTES = 1 << 24  # A .json file with a longer first line is not tried as JSONL.
PACKED_SUFFIX = re.compile(r"\.(gz|gzip|zst|zstd|xz|bz2)$")
VOLUME_SUFFIX = re.compile(r"\.((7z|zip|rar|tar|tar\.\w+)\.\d{3}|z\d\d)$")
BYTE_ORDER_MARK = b"\xef\xbb\xbf\xff\xfe"
DOCUMENTS, TABLES = "leitong.reading.formats.", "leitong.reading.records."


class Format(NamedTuple):
    role: Literal["document", "table", "archive", "refused"]
    reader: str
    """This names a document's reading function or a table's `Table` class, as `module:name`.

    For a refused format, it is the id of the message that says what to do.
    """
    magic: bytes = b""
    """This pattern matches the first bytes of a binary format, and decides whatever the name."""
    member: str = ""
    """If the format is a kind of zip, this pattern matches a line in the list of its members."""
    suffixes: tuple[str, ...] = ()
    """These suffixes name a text format. A format with `magic` must have one of them as well."""
    opening: bytes = b""
    """This pattern matches the start of a text format, after any white space."""


def _header(separator: bytes) -> bytes:
    """Match a line of column names, one of which is `text` or `content`."""
    return rb'(?=.*\b(text|content)\b)[\w"]*(%b[\w"]+)+\r?\n' % separator


FORMATS = {
    "parquet": Format("table", TABLES + "parquet:ParquetTable", rb"PAR1\x15"),
    "arrow": Format(
        "table", TABLES + "arrow_files:ArrowTable", rb"ARROW1\0\0|FEA1\0|\xff{4}...\0.\0\0\0"
    ),
    "wet": Format("table", TABLES + "wet:WetTable", rb"WARC/\d\.\d+\r?\n"),
    "xlsx": Format("table", TABLES + "workbooks:WorkbookTable", ZIP, r"xl/workbook\.xml"),
    "docx": Format(
        "document", DOCUMENTS + "word_scans:read", ZIP, r"(?s:\[Content_Types\]\.xml\n.*^word/.*)"
    ),
    "pptx": Format("document", DOCUMENTS + "slides:read", ZIP, r"ppt/presentation\.xml"),
    "epub": Format(
        "document", DOCUMENTS + "epub:read", ZIP, r"(?s:\A(?=.*\.opf$).*^META-INF/container\.xml)"
    ),
    "odt": Format(
        "document", DOCUMENTS + "opendocument:read", ZIP, r"(?s:content\.xml\n.*^mimetype)"
    ),
    "office": Format(
        "refused",
        "unread.office",
        ZIP,
        r"\[Content_Types\]\.xml|mimetype|Index/Document\.iwa|OFD\.xml",
    ),
    "zip": Format("archive", "", ZIP),
    "7z": Format("archive", "", SEVEN_ZIP),
    "rar": Format("archive", "", RAR),
    "tar": Format("archive", "", TAR),
    "volume": Format("refused", "unread.volume", rb"PK\x07\x08"),
    "doc": Format("document", DOCUMENTS + "word:read", rb"\xd0\xcf\x11\xe0"),
    "pdf": Format("document", DOCUMENTS + "pdf:read", rb"%PDF-"),
    "rtf": Format("document", DOCUMENTS + "rtf:read", rb"\{\\rtf"),
    "caj": Format("document", DOCUMENTS + "caj:read", rb"CAJ\0|KDH 2"),
    "other caj": Format("refused", "unread.caj", rb"HN\0\0|\xc8\0\0\0|TEB\0"),
    "other archive": Format("refused", "unread.other_archive", rb"\x04\"M\x18"),
    "other data": Format(
        "refused",
        "unread.other_data",
        rb"ORC(\n[\0-\x08]|..\0)|Obj\x01|SQLite format 3\0|\x93NUMPY|\x89HDF|<stata_dta>"
        rb"|\x80([\x04\x05]\x95|[\x02\x03][]}(c])",
    ),
    "image": Format(
        "document",
        DOCUMENTS + "image:read",
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM.{12}[\x0c(48@l|]\0\0\0",
    ),
    "heic": Format("refused", "unread.heic", rb"\0...ftyp(hei[cxms]|hev[cx]|m[is]f1|avi[fs])"),
    "word xml": Format(
        "document",
        DOCUMENTS + "word:read",
        rb"\W{,4}xml.{,200}mso-application|MIME-Version:.{,400}multipart/related",
    ),
    "wrapped pdf": Format(
        "document", DOCUMENTS + "pdf:read", rb".{,1024}%PDF-\d\.\d[\s%]", suffixes=("pdf", "caj")
    ),
    "jsonl": Format(
        "table",
        TABLES + "lines:JsonLinesTable",
        suffixes=("jsonl", "ndjson", "jsonlines"),
        opening=rb'\{ ?"[^"\n]+" ?:|\[\s*\{\s*"[^"\n]+"\s*:',
    ),
    "json": Format("table", TABLES + "json_arrays:JsonArrayTable", suffixes=("json",)),
    "csv": Format("table", TABLES + "delimited:CsvTable", suffixes=("csv",), opening=_header(b",")),
    "tsv": Format(
        "table", TABLES + "delimited:TsvTable", suffixes=("tsv", "tab"), opening=_header(b"\t")
    ),
    "lines": Format("table", TABLES + "lines:LinesTable"),
    "html": Format(
        "document",
        DOCUMENTS + "html:read",
        suffixes=("html", "htm", "xhtml"),
        opening=rb"(?i)(<\?xml[^>]*>\s*)?<(!doctype html|html[\s>])",
    ),
    "markdown": Format("document", DOCUMENTS + "markdown:read", suffixes=("md", "markdown")),
    "latex": Format("document", DOCUMENTS + "latex:read", suffixes=("tex", "ltx")),
    "text": Format("document", ""),
}
"""A file has the first format that fits it."""
# A file with one of these names but not its magic is damaged, and its reader will say so.
BINARY_TABLES = {"parquet": "parquet", "wet": "wet"}
BINARY_TABLES |= dict.fromkeys(("arrow", "arrows", "feather"), "arrow")


def format_of(stream: IO[bytes], name: str, lines: bool = False) -> str:
    """Return the name of a file's format, and leave the stream at its start.

    With `lines`, every text file is a table of lines. A damaged zip raises `UnreadableError`.
    """
    try:
        if VOLUME_SUFFIX.search(name.lower()):
            return "volume"
        suffix = PACKED_SUFFIX.sub("", name.lower()).rpartition(".")[2]
        packing = compression_of(stream)
        head = decompressed(stream, packing).read(HEAD_BYTES)
        found = _by_magic(head, suffix, None if packing else stream)
        found = found or ("lines" if lines else _of_text(_bare(head), suffix))
        if found in ("json", "jsonl"):
            is_whole = _bare(head).startswith((b"[", b"{") if suffix == "json" else b"[")
            is_array = is_whole and not _has_a_value_a_line(decompressed(stream, packing))
            return "json" if is_array else "jsonl"
        may_be_packed = found == "tar" or FORMATS[found].role == "table"
        return "other archive" if packing and not may_be_packed else found
    finally:
        stream.seek(0)


def _by_magic(head: bytes, suffix: str, stream: IO[bytes] | None) -> str | None:
    members = ""
    if stream and re.match(ZIP, head):
        members = "\n".join(sorted(open_zip(stream).namelist()))
    for name, known in FORMATS.items():
        is_alike = known.magic and re.match(known.magic, head, re.DOTALL)
        is_named = not known.suffixes or suffix in known.suffixes
        if is_alike and is_named and re.search(f"(?m)^(?:{known.member or '.*'})$", members):
            return name
    return None


def _of_text(start: bytes, suffix: str) -> str:
    """A table's suffix decides first, then how the text opens, and then any other suffix."""
    texts = {name: known for name, known in FORMATS.items() if not known.magic}
    named = next((name for name, known in texts.items() if suffix in known.suffixes), "text")
    if FORMATS[named := BINARY_TABLES.get(suffix, named)].role == "table":
        return named
    openings = {name: known.opening for name, known in texts.items() if known.opening}
    return next((name for name, opening in openings.items() if re.match(opening, start)), named)


def _bare(text: bytes) -> bytes:
    """Drop what UTF-16 and white space add, so that brackets can be looked for."""
    return text.replace(b"\0", b"").lstrip(BYTE_ORDER_MARK).strip()


def _has_a_value_a_line(content: IO[bytes]) -> bool:
    first = _bare(content.readline(MAX_FIRST_LINE_BYTES))
    return first[:1] + first[-1:] in (b"{}", b"[]") and bool(_bare(content.read(HEAD_BYTES)))
