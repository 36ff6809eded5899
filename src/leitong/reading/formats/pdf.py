"""Read a PDF's text without running heads and watermarks, and note the unreadable pages."""

import ctypes
import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterator
from importlib.resources import files
from itertools import groupby
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from leitong.reading.formats.draft import Draft
from leitong.reading.formats.garbled import legible
from leitong.reading.formats.pdf_page import Line, Page, read_page
from leitong.reading.formats.watermarks import tiled, watermarks
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message
from leitong.text.document import Document

CJK_CHARSETS = {
    pdfium.FXFONT_GB2312_CHARSET,
    pdfium.FXFONT_CHINESEBIG5_CHARSET,
    pdfium.FXFONT_SHIFTJIS_CHARSET,
    pdfium.FXFONT_HANGEUL_CHARSET,
}
STAND_IN = files(__package__).joinpath("stand_in.ttf").read_bytes()
HANDLE = 1

MAX_UNREAD_SHARE = 0.8  # A file with this share of its pages unread is skipped.
MAX_CAPTION = 50  # A page of pictures with fewer characters than this has only a caption.
MAX_RUNNING_HEAD = 150  # A margin line with more characters is never taken for a running head.
ROW_POINTS = 4  # Heights are rounded to this many points, to tell which lines share a row.
VARYING = re.compile(r"[\W\d_]+|\b[ivxIVX]+\b|[Ⅰ-ⅻ第页共]|\b[Pp]age\b|\bof\b")
AS_TYPED = {
    # Pdfium has two marks for a hyphen at the end of a line.
    **dict.fromkeys((0x02, 0xFFFE), "\xad"),
    # Many fonts map 文 and 目 to the radicals that look the same, which would hide a heading.
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)},
}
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


def read(data: bytes) -> Document:
    try:
        file = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise UnreadableError("unread.encrypted") from error
        raise UnreadableError("unread.damaged_pdf") from error
    with file:
        pages = []
        for page in file:
            pages.append(read_page(page))
            page.close()
        said = file.get_metadata_dict()

    pages = _without_watermarks(pages)
    draft, page_starts, pictures, garbled, lost, blank = Draft(), [], [], [], 0, 0
    for number, (page, body) in enumerate(zip(pages, _bodies(pages), strict=True), 1):
        page_starts.append(draft.length)
        draft.hidden += page.hidden
        text = legible(body.translate(AS_TYPED))
        if len(text) < len(body):
            garbled.append(number)
            lost += 2 * len(text) < len(body)
        elif page.is_picture and len("".join(text.split())) < MAX_CAPTION:
            pictures.append(number)
        elif not text.strip():
            blank += 1
        draft.write(text)
        draft.end_line()

    if len(pictures) + lost >= MAX_UNREAD_SHARE * (len(pages) - blank) > 0:
        cause = "unread.garbled_fonts" if lost > len(pictures) else "unread.image_pages"
        raise UnreadableError("unread.needs_ocr", cause=Message(cause))
    unread = {"warning.image_pages": pictures, "warning.garbled_pages": garbled}
    warnings = [Message(what, pages=_listed(some)) for what, some in unread.items() if some]
    dates = {"created": _date(said["CreationDate"]), "modified": _date(said["ModDate"])}
    return draft.finish({"author": said["Author"], **dates}, warnings, page_starts)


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


def _bodies(pages: list[Page]) -> list[str]:
    """Return each page's text without the margin lines that, numbers aside, recur at one height."""

    def key(line: Line) -> tuple[int, str] | None:
        if line.margin_height is None or len(line.text) > MAX_RUNNING_HEAD:
            return None
        return round(line.margin_height / ROW_POINTS), VARYING.sub("", line.text)

    seen = Counter(found for page in pages for found in set(map(key, page.lines)) if found)
    running = {found for found, count in seen.items() if count > 1 or not found[1]}
    # A short chapter's head occurs once, but in the row of all the others.
    rows = Counter(row for row, words in running if words for _ in range(seen[row, words]))
    running |= {found for found in seen if rows[found[0]] > len(pages) / 2}
    return ["\n".join(line.text for line in p.lines if key(line) not in running) for p in pages]


def _listed(numbers: list[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0]))
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _date(stamp: str) -> str | None:
    return found.expand(r"\1-\2-\3T\4:\5") if (found := DATE.match(stamp)) else None
