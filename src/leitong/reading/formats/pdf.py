"""PDF: the text of its pages, less running heads, with the pages that could not be read."""

import re
from collections import Counter
from itertools import groupby

import pypdfium2

from leitong.document import Document
from leitong.errors import UnreadableError
from leitong.reading.formats.draft import Draft
from leitong.reading.formats.garbled import is_garbled
from leitong.reading.formats.pdf_fonts import StandInFonts
from leitong.reading.formats.pdf_page import Line, Page, read_page

MOSTLY = 0.8  # A file with this share of its pages unread is skipped.
FEW_CHARACTERS = 50  # No more than a caption.
LONGEST_HEAD = 150
ROW_POINTS = 4
VARYING = re.compile(r"[\W\d_]+|\b[ivxIVX]+\b|[Ⅰ-ⅻ第页共]|\b[Pp]age\b|\bof\b")
SOFT_HYPHEN = "\xad"  # For the two marks by which pdfium gives a hyphen at the end of a line.
DATE = re.compile(r"D:(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)")

StandInFonts().setup()


def read(data: bytes) -> Document:
    try:
        file = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise UnreadableError("encrypted; save it without a password") from error
        raise UnreadableError("a damaged or incomplete PDF; ask for it again") from error
    with file:
        pages = []
        for page in file:
            pages.append(read_page(page))
            page.close()
        said = file.get_metadata_dict()

    draft, page_starts, pictures, garbled, blank = Draft(), [], [], [], 0
    for number, (page, text) in enumerate(zip(pages, _bodies(pages), strict=True), 1):
        page_starts.append(draft.length)
        draft.write(page.hidden, hidden=True)
        if is_garbled(text):
            garbled.append(number)
            continue
        if page.is_picture and len("".join(text.split())) < FEW_CHARACTERS:
            pictures.append(number)
        elif not text.strip():
            blank += 1
        draft.write(text.replace("\x02", SOFT_HYPHEN).replace("\ufffe", SOFT_HYPHEN))
        draft.end_line()

    if len(pictures) + len(garbled) >= MOSTLY * (len(pages) - blank) > 0:
        cause = (
            "its fonts give garbage"
            if len(garbled) > len(pictures)
            else "its pages are only images"
        )
        raise UnreadableError(f"unreadable: {cause}; ask for the Word file, or run OCR")
    warnings = [
        f"{what}: {_listed(numbers)}"
        for what, numbers in (
            ("possible evasion: pages that are only images were not read", pictures),
            ("pages whose fonts give garbage were not read", garbled),
        )
        if numbers
    ]
    dates = {"created": _date(said["CreationDate"]), "modified": _date(said["ModDate"])}
    return draft.finish({"author": said["Author"], **dates}, warnings, page_starts)


def _bodies(pages: list[Page]) -> list[str]:
    """Each page without the margin lines that, numbers aside, recur at one height."""

    def key(line: Line) -> tuple[int, str] | None:
        if line.margin_height is None or len(line.text) > LONGEST_HEAD:
            return None
        return round(line.margin_height / ROW_POINTS), VARYING.sub("", line.text)

    keys = [[key(line) for line in page.lines] for page in pages]
    seen = Counter(found for of_page in keys for found in set(of_page) if found)
    running = {found for found, count in seen.items() if count > 1 or not found[1]}
    # A short chapter's head occurs once, but in the row of all the others.
    rows = Counter(row for row, words in running if words for _ in range(seen[row, words]))
    running |= {found for found in seen if rows[found[0]] > len(pages) / 2}
    return [
        "\n".join(
            line.text
            for line, found in zip(page.lines, of_page, strict=True)
            if found not in running
        )
        for page, of_page in zip(pages, keys, strict=True)
    ]


def _listed(numbers: list[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0]))
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _date(stamp: str) -> str | None:
    return found.expand(r"\1-\2-\3T\4:\5") if (found := DATE.match(stamp)) else None
