"""`summary.xlsx`. Every text is written as a string, so none can be a formula or a link."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import Any

from leitong.report import wording
from leitong.results.check import CheckResult, Submission
from leitong.runtime.messages import Language

Cell = str | float | int | None
TEXT_WIDTH, FIGURE_WIDTH = 34, 16


def workbook(result: CheckResult, say: Language) -> bytes:
    from xlsxwriter import Workbook

    papers, rank = result.documents, wording.rank_name(result, say)
    ratios = [label for label, _ in wording.ratios(papers[0], say).values()]
    roll = wording.Roll(result)
    with Workbook(data := BytesIO(), {"in_memory": True}) as book:
        _add_sheet(
            book,
            say("page.authors"),
            [
                *(
                    say("overview.author"),
                    say("overview.name"),
                    rank,
                    say("ratio.most_copied"),
                    say("ratio.closest_author"),
                ),
                *(say("ratio.overall"), say("ratio.unmarked"), say("ratio.characters")),
                *(say("overview.documents"), say("overview.not_checked"), say("overview.warnings")),
            ],
            (_row_of(submission, roll, say) for submission in result.submissions),
        )
        _add_sheet(
            book,
            say("overview.documents"),
            [
                say("overview.document"),
                say("overview.author"),
                rank,
                say("ratio.closest_author"),
                *ratios,
                say("ratio.characters"),
                say("overview.warnings"),
            ],
            (
                [
                    paper.id,
                    paper.author,
                    paper.closeness,
                    paper.closest.author if paper.closest else None,
                    *(ratio for _, ratio in wording.ratios(paper, say).values()),
                    paper.counted_characters,
                    "; ".join(map(say.message, paper.warnings)),
                ]
                for paper in papers
            ),
        )
        pairs = [(p, s) for p in papers for s in wording.named_sources(p)[: wording.SOURCES_NAMED]]
        pairs.sort(key=lambda pair: -(pair[1].similarity or pair[1].distinctive_ratio))
        _add_sheet(
            book,
            say("overview.pairs"),
            [
                say("overview.document"),
                say("overview.source"),
                say(f"{result.kind}.strength"),
                say("ratio.share_of_document"),
            ],
            ([p.id, s.id, s.similarity or s.distinctive_ratio, s.ratio] for p, s in pairs),
        )
        if result.skipped:
            skipped = ([file.id, say.message(file.reason)] for file in result.skipped)
            _add_sheet(
                book,
                say("overview.not_checked"),
                [say("overview.document"), say("overview.cause")],
                skipped,
            )
        if result.side_files:
            paths = ([path, say(f"side.{s.kind}")] for s in result.side_files for path in s.paths)
            _add_sheet(
                book, say("overview.side_files"), [say("paper.files"), say("overview.kind")], paths
            )
    return data.getvalue()


def _row_of(submission: Submission, roll: wording.Roll, say: Language) -> list[Cell]:
    closest = submission.most_copied or submission.closest
    alarms = (text for id_ in submission.documents for text in roll.alarms(roll.papers[id_]))
    return [
        submission.author,
        submission.name,
        submission.closeness,
        submission.most_copied.id if submission.most_copied else None,
        roll.title(closest.author) if closest else None,
        submission.ratio,
        submission.ratio_without_quotations,
        submission.counted_characters,
        len(submission.documents),
        len(submission.skipped),
        "; ".join(map(say.message, dict.fromkeys(alarms))),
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
