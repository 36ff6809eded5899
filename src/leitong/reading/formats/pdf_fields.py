"""Open a PDF's pages with what was typed into their fields and text boxes as part of the page."""

from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as pdfium

# These add text or can cover it. The others, such as highlights and stamps, are a reader's marks.
MERGED = {
    pdfium.FPDF_ANNOT_WIDGET,
    pdfium.FPDF_ANNOT_FREETEXT,
    pdfium.FPDF_ANNOT_SQUARE,
    pdfium.FPDF_ANNOT_CIRCLE,
}


def filled_pages(file: Any) -> Iterator[Any]:
    """Yield each page. Its annotations are merged into it, so hidden ones are found as usual."""
    file.init_forms()  # Pdfium then draws the fields that have a value but no appearance.
    for number in range(len(file)):
        page = file[number]
        if _select(page) and pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY):
            page.close()
            page = file[number]
        yield page


def _select(page: Any) -> bool:
    """Hide the annotations that are not to be merged, and tell whether any are left."""
    is_any_left = False
    for at in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, at)
        is_for_print = pdfium.FPDFAnnot_GetFlags(annotation) & pdfium.FPDF_ANNOT_FLAG_NOVIEW
        if pdfium.FPDFAnnot_GetSubtype(annotation) in MERGED and not is_for_print:
            is_any_left = True
        else:
            pdfium.FPDFAnnot_SetFlags(annotation, pdfium.FPDF_ANNOT_FLAG_HIDDEN)
        pdfium.FPDFPage_CloseAnnot(annotation)
    return is_any_left
