"""Tell a PDF's scanned pages from its screenshots, and draw pages for OCR.

Honest students' screenshots look alike, so they must not be read. A screenshot has a caption or
leaves much of the page empty, and a scan fills the page.
"""

from typing import Any, Literal

import pypdfium2.raw as pdfium

from leitong.reading.formats.scan import Sheet

MIN_SCAN_SHARE = 0.8  # Screenshots in real reports cover up to three quarters of a page.
MIN_PASTED_SHARE = 0.55  # A pasted page takes this share of both the width and the height.
PAINTED_WIDTH, MAX_PIXELS = 1650, 16_000_000  # This is 200 dpi on A4.


def ocr_of(page: Any, sheet: Sheet, is_mostly_lost: bool) -> Literal["never", "if prose", "always"]:
    if not sheet.is_picture:
        return "always" if sheet.garbage else "never"
    shares, has_caption = _picture_shares(page), bool(sheet.text.strip())
    is_upright = page.get_width() < page.get_height()
    if is_mostly_lost:
        return "if prose" if has_caption and not _fill_a_page(shares) else "always"
    if _fill_a_page(shares):  # A slide with a title often has a picture for its background.
        return "always" if is_upright else "never" if has_caption else "if prose"
    # Without any picture, the text was drawn as outlines.
    is_like_a_page = not shares or any(min(share) >= MIN_PASTED_SHARE for share in shares)
    return "if prose" if is_like_a_page and is_upright and not has_caption else "never"


def picture_of(page: Any, sheet: Sheet) -> Any:
    """Draw the page as a Pillow image. A garbled page is drawn without its screenshots."""
    if sheet.garbage and not _fill_a_page(_picture_shares(page)):
        for screenshot in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]):
            pdfium.FPDFPageObj_SetIsActive(screenshot.raw, False)
    width, height = page.get_size()
    scale = min(PAINTED_WIDTH / min(width, height), (MAX_PIXELS / width / height) ** 0.5)
    return page.render(scale).to_pil().copy()


def _picture_shares(page: Any) -> list[tuple[float, float]]:
    """Return each picture's share of the page's width and height."""
    left, bottom, right, top = page.get_bbox()
    shares = []
    for picture in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]):
        box, form = picture.get_bounds(), picture.container
        while form:
            box, form = form.get_matrix().on_rect(*box), form.container
        shares.append(((box[2] - box[0]) / (right - left), (box[3] - box[1]) / (top - bottom)))
    return shares


def _fill_a_page(shares: list[tuple[float, float]]) -> bool:
    return sum(width * height for width, height in shares) >= MIN_SCAN_SHARE
