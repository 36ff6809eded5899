"""This module writes `summary.xlsx` and CSV files. No text in them can be a formula or a link."""

import codecs
import csv
from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

from leitong.report import wording
from leitong.results.check import CheckedDocument, CheckResult, Submission
from leitong.runtime.errors import LeitongError
from leitong.runtime.messages import Language

Cell = str | float | int | None
TEXT_WIDTH, FIGURE_WIDTH = 34, 16
AUTHOR_COLUMNS = (
    *("overview.author", "overview.name", "{kind}.rank", "ratio.most_copied"),
    *("ratio.closest_author", "ratio.overall", "ratio.unmarked", "ratio.characters"),
    *("overview.documents", "overview.not_checked", "overview.warnings"),
)
DOCUMENT_COLUMNS = (
    *("overview.document", "overview.author", "{kind}.rank", "ratio.closest_author"),
    *("ratio.overall", "ratio.unmarked", "ratio.others", "ratio.largest", "ratio.distinctive"),
    *("ratio.characters", "overview.warnings"),
)
PAIR_COLUMNS = "overview.document", "overview.source", "{kind}.strength", "ratio.share_of_document"

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def workbook(result: CheckResult, say: Language) -> bytes:
    from xlsxwriter import Workbook

    lookup, papers = wording.ResultLookup(result), result.documents
    pairs = [(p, s) for p in papers for s in wording.named_sources(p)[: wording.MAX_SOURCES_NAMED]]
    pairs.sort(key=lambda pair: -(pair[1].similarity or pair[1].distinctive_ratio))
    author_rows = [_author_row(one, lookup, say) for one in result.submissions]
    pair_rows = [(p.id, s.id, s.similarity or s.distinctive_ratio, s.ratio) for p, s in pairs]
    sheets: dict[str, tuple[Sequence[str], Sequence[Sequence[Cell]]]] = {
        "page.authors": (AUTHOR_COLUMNS, author_rows),
        "overview.documents": (DOCUMENT_COLUMNS, [_document_row(paper, say) for paper in papers]),
        "overview.pairs": (PAIR_COLUMNS, pair_rows),
    }
    if skipped := [(file.id, say.message(file.reason)) for file in result.skipped]:
        sheets["overview.not_checked"] = ("overview.document", "overview.cause"), skipped
    if paths := [(path, say(f"side.{s.kind}")) for s in result.side_files for path in s.paths]:
        sheets["overview.side_files"] = ("paper.files", "overview.kind"), paths
    with Workbook(data := BytesIO(), {"in_memory": True}) as book:
        for name, (columns, rows) in sheets.items():
            _add_sheet(book, say(name), [say(c.format(kind=result.kind)) for c in columns], rows)
    return data.getvalue()


def _author_row(one: Submission, lookup: wording.ResultLookup, say: Language) -> list[Cell]:
    closest = one.most_copied or one.closest
    document = one.most_copied.id if one.most_copied else None
    partner = lookup.title(closest.author) if closest else None
    alarms = (text for id_ in one.documents for text in lookup.alarms(lookup.papers[id_]))
    return [
        *(one.author, one.name, one.closeness, document, partner),
        *(one.ratio, one.ratio_without_quotations, one.counted_characters),
        *(len(one.documents), len(one.skipped), "; ".join(map(say.message, dict.fromkeys(alarms)))),
    ]


def _document_row(paper: CheckedDocument, say: Language) -> list[Cell]:
    return [
        *(paper.id, paper.author, paper.closeness, paper.closest.author if paper.closest else None),
        *(ratio for _, ratio in wording.ratios(paper, say).values()),
        *(paper.counted_characters, "; ".join(map(say.message, paper.warnings))),
    ]


def _add_sheet(
    book: Any, name: str, headings: Sequence[str], rows: Iterable[Sequence[Cell]]
) -> None:
    sheet, share = book.add_worksheet(name), book.add_format({"num_format": "0.0%"})
    sheet.write_row(0, 0, headings, book.add_format({"bold": True, "bottom": 1}))
    widths, row = [FIGURE_WIDTH] * len(headings), 0
    for row, cells in enumerate(rows, 1):
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                widths[column], text = TEXT_WIDTH, cell.encode("utf-8", "replace").decode()
                if text.startswith("<r>"):  # XlsxWriter would take it for its own markup.
                    text = f" {text}"
                sheet.write_string(row, column, text)
            elif cell is not None:
                sheet.write_number(row, column, cell, share if isinstance(cell, float) else None)
    for column, width in enumerate(widths):
        sheet.set_column(column, column, width)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, row, len(headings) - 1)


def write_csv(file: Path, headings: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    """Write a CSV file in which no text is a formula. Without its BOM, Excel would read GBK."""
    try:
        with file.open("w", encoding="utf-8-sig", errors="replace", newline="") as stream:
            csv.writer(stream).writerows([headings, *(map(_as_text, row) for row in rows)])
    except PermissionError as error:
        raise LeitongError(f"cannot write {file}: it is read-only, or open in Excel") from error


def is_own_csv(file: Path, headings: Sequence[str]) -> bool:
    """Say whether `write_csv` wrote the file with these headings, so a rerun may replace it."""
    header = codecs.BOM_UTF8 + ",".join(headings).encode() + b"\r\n"
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(len(header)) == header


def _as_text(cell: str | float) -> str | float:
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
