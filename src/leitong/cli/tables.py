"""Each result as the terminal shows it."""

from collections.abc import Iterable

from leitong.cli.terminal import excerpt, note, print_table, printable
from leitong.report.wording import percent
from leitong.results import CheckedDocument, CheckResult, Comparison, PairsResult, Skipped

SOURCES_SHOWN = 3


def note_skipped(skipped: Iterable[Skipped]) -> None:
    for file in skipped:
        note(f"Skipped {file.id}: {file.reason}")


def show_check(result: CheckResult) -> None:
    print_table(
        ("Document", "Shared", "Passages", "Shares with"),
        ((d.id, percent(d.ratio), str(len(d.passages)), _sources(d)) for d in result.documents),
    )
    print(f"\nCompared with {result.compared_with:,} other documents, not with CNKI or the web.")


def _sources(document: CheckedDocument) -> str:
    shown = [f"{s.id} ({percent(s.ratio)})" for s in document.sources[:SOURCES_SHOWN]]
    rest = len(document.sources) - len(shown) + document.more_sources
    return ", ".join(shown) + (f" and {rest:,} more" if rest else "")


def show_comparison(result: Comparison) -> None:
    print(printable(f"{percent(result.ratio)} of {result.a} is shared with {result.b}"))
    print(printable(f"{percent(result.source_ratio)} of {result.b} is shared with {result.a}"))
    if result.passages:
        text = result.read[result.a].text
        print()
        print_table(
            ("In the first", "In the second", "Kind", "Alike", "Text"),
            (
                (
                    f"{p.start}–{p.end}",
                    f"{p.source_start}–{p.source_end}",
                    p.kind,
                    percent(p.similarity),
                    excerpt(text[p.start : p.end]),
                )
                for p in result.passages
            ),
        )


def show_pairs(result: PairsResult) -> None:
    if result.pairs:
        print_table(
            ("A", "B", "Similarity"), ((p.a, p.b, f"{p.similarity:.3f}") for p in result.pairs)
        )
        print()
    print(f"Pairs found among {result.documents:,} documents: {len(result.pairs):,}")
