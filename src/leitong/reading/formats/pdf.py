"""Read a PDF's text without running heads and watermarks, and find the pages for OCR."""

import ctypes
import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import closing
from importlib.resources import files
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from leitong.reading.formats.garbled import legible
from leitong.reading.formats.pdf_fields import filled_pages
from leitong.reading.formats.pdf_page import Line, Page, read_page
from leitong.reading.formats.pdf_scans import ocr_of, picture_of
from leitong.reading.formats.running_heads import bodies
from leitong.reading.formats.scan import Scan, Sheet, is_mostly_lost
from leitong.reading.formats.watermarks import tiled, watermarks
from leitong.runtime.errors import UnreadableError
from leitong.text.document import Document

CJK_CHARSETS = {
    pdfium.FXFONT_GB2312_CHARSET,
    pdfium.FXFONT_CHINESEBIG5_CHARSET,
    pdfium.FXFONT_SHIFTJIS_CHARSET,
    pdfium.FXFONT_HANGEUL_CHARSET,
}
STAND_IN = files(__package__).joinpath("stand_in.ttf").read_bytes()
HANDLE = 1

MAX_CAPTION = 50  # A page of pictures with fewer characters than this has only a caption.
AS_TYPED = {
    # Pdfium has two marks for a hyphen at the end of a line.
    **dict.fromkeys((0x02, 0xFFFE), "\xad"),
    # Many fonts map 文 and 目 to the radicals that look the same, which would hide a heading.
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)},
}
MISTYPED = re.compile(f"[{''.join(map(chr, AS_TYPED))}]")
DATE = re.compile(r"D:(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)")


class StandInFonts(pypdfium2.PdfSysfontBase):  # type: ignore[misc]
    """Pdfium gets these fonts in place of those that a PDF does not embed.

    Pdfium drops text that has no glyphs, so on a machine with no CJK font it would lose the Chinese
    of many journals. Here every CJK font is one of squares, and the machine's fonts are never used,
    so a PDF gives the same text everywhere.
    """

    def EnumFonts(self, *_: Any) -> None:
        pass

    def MapFont(self, _: Any, weight: int, italic: int, charset: int, *__: Any) -> int | None:
        return HANDLE if charset in CJK_CHARSETS else None

    def GetFont(self, *_: Any) -> None:
        return None

    def GetFontData(self, _: Any, handle: int, table: int, buffer: Any, size: int) -> int:
        if table:
            return 0
        if buffer and size >= len(STAND_IN):
            ctypes.memmove(buffer, STAND_IN, len(STAND_IN))
        return len(STAND_IN)

    def GetFaceName(self, *_: Any) -> int:
        return 0

    def GetFontCharset(self, *_: Any) -> int:
        return int(pdfium.FXFONT_GB2312_CHARSET)

    def DeleteFont(self, *_: Any) -> None:
        pass


StandInFonts().setup()


def read(data: bytes) -> Document | Scan:
    try:
        file = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise UnreadableError("unread.encrypted") from error
        raise UnreadableError("unread.damaged_pdf") from error
    with file:
        pages = []
        for page in filled_pages(file):
            pages.append(read_page(page))
            page.close()
        said, pages = file.get_metadata_dict(), _without_watermarks(pages)
        sheets = list(map(_sheet, pages, bodies([page.lines for page in pages])))
        is_lost = is_mostly_lost(sheets)
        for number, sheet in enumerate(sheets):
            if sheet.is_picture or sheet.garbage:
                with closing(file[number]) as page:
                    sheets[number] = sheet._replace(ocr=ocr_of(page, sheet, is_lost))

    hidden = [stretch for page in pages for stretch in page.hidden]
    dates = {"created": _date(said["CreationDate"]), "modified": _date(said["ModDate"])}
    scan = Scan(data, f"{__name__}:paint", sheets, hidden, {"author": said["Author"], **dates})
    return scan if scan.wanted else scan.document({})


def paint(data: bytes, sheet: Sheet, number: int) -> Any:
    """A worker finds this here, so that it has the stand-in fonts before it draws a page."""
    with pypdfium2.PdfDocument(data) as file:
        return picture_of(file[number - 1], sheet)


def _sheet(page: Page, body: str) -> Sheet:
    text = legible(MISTYPED.sub(lambda found: AS_TYPED[ord(found[0])], body))
    if len(text) < len(body):
        return Sheet(text, garbage=len(body) - len(text))
    return Sheet(text, is_picture=page.is_picture and len("".join(text.split())) < MAX_CAPTION)


def _without_watermarks(pages: list[Page]) -> list[Page]:
    """A watermark has a style of its own, or is tiled over the same places of most pages."""
    lines = [line for page in pages for line in page.lines]
    places = Counter((line.origin, line.text) for line in lines)
    fixed = {place for place, count in places.items() if count > max(1, len(pages) / 2)}
    plain = {
        text
        for page in pages
        for text in tiled([line.text for line in page.lines if (line.origin, line.text) in fixed])
    }
    candidates: list[tuple[Hashable, str]] = [line.overlay for line in lines if line.overlay]
    candidates += [(line.text, line.text) for line in lines if line.text in plain]
    marks = watermarks(candidates, len(pages))

    def cleared(page: Page) -> Iterator[Line]:
        for line in page.lines:
            if line.overlay and line.overlay.style in marks:
                if rest := line.text.replace(line.overlay.text, "", 1).strip():
                    yield line._replace(text=rest)
            elif line.text not in marks:
                yield line

    return [page._replace(lines=list(cleared(page))) for page in pages]


def _date(stamp: str) -> str | None:
    return found.expand(r"\1-\2-\3T\4:\5") if (found := DATE.match(stamp)) else None
