"""The fonts that pdfium gets in place of those a PDF does not embed.

Pdfium drops text that has no glyphs, so on a machine with no CJK font it would lose the Chinese
of many journals. Here every CJK font is one of squares, and the machine's fonts are never used,
so a PDF gives the same text everywhere.
"""

import ctypes
from importlib.resources import files
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

CJK_CHARSETS = {
    pdfium.FXFONT_GB2312_CHARSET,
    pdfium.FXFONT_CHINESEBIG5_CHARSET,
    pdfium.FXFONT_SHIFTJIS_CHARSET,
    pdfium.FXFONT_HANGEUL_CHARSET,
}
STAND_IN = files(__package__).joinpath("stand_in.ttf").read_bytes()
HANDLE = 1


class StandInFonts(pypdfium2.PdfSysfontBase):  # type: ignore[misc]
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
