"""`summary.xlsx`. Every text is written as a string, so none can be a formula or a link."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import Any

from leitong.language import Language
from leitong.report import wording
from leitong.results import CheckResult

Cell = str | float | int | None
TEXT_WIDTH, FIGURE_WIDTH = 34, 16


def workbook(result: CheckResult, say: Language) -> bytes:
    from xlsxwriter import Workbook

    papers, rank = result.documents, wording.rank_name(result, say)
    ratios = [label for label, _ in wording.ratios(papers[0], say).values()]
    with Workbook(data := BytesIO(), {"in_memory": True}) as book:
        _add_sheet(
            book,
            say("Documents"),
            [
                say("Document"),
                say("Author"),
                rank,
                say("Closest author"),
                *ratios,
                say("Characters"),
                say("Warnings"),
            ],
            (
                [
                    paper.id,
                    paper.author,
                    wording.closeness(paper),
                    paper.closest.author if paper.closest else None,
                    *(ratio for _, ratio in wording.ratios(paper, say).values()),
                    paper.counted_characters,
                    "; ".join(map(say.message, paper.warnings)),
                ]
                for paper in papers
            ),
        )
        pairs = [(p, s) for p in papers for s in wording.named_sources(p)[0] if not s.own]
        pairs.sort(key=lambda pair: -(pair[1].similarity or pair[1].distinctive_ratio))
        _add_sheet(
            book,
            say("Pairs"),
            [
                say("Document"),
                say("Source"),
                rank if result.is_code else say("Without common text"),
                say("Share of the document"),
            ],
            ([p.id, s.id, s.similarity or s.distinctive_ratio, s.ratio] for p, s in pairs),
        )
        if result.skipped:
            skipped = ([file.id, say.message(file.reason)] for file in result.skipped)
            _add_sheet(book, say("Not checked"), [say("Document"), say("Cause")], skipped)
    return data.getvalue()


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
