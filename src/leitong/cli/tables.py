"""Each result as the terminal shows it."""

from collections.abc import Callable
from typing import TypeVar

from leitong.cli.terminal import excerpt, note, print_table, printable
from leitong.deduplication.outcome import DedupResult
from leitong.document import Document
from leitong.language import Language
from leitong.report import wording
from leitong.report.wording import percent, verdict
from leitong.results import (
    CheckedDocument,
    CheckResult,
    Comparison,
    PairsResult,
    Result,
    SearchResult,
)
from leitong.settings import Settings

PARAGRAPH_SHOWN = 60
PROBLEMS_SHOWN = 20


Shown = TypeVar("Shown", bound=Result)


def show(result: Shown, as_json: bool, as_table: Callable[[Shown], None]) -> None:
    if as_json:
        print(result.to_json())
    else:
        as_table(result)
    say = Language(getattr(result, "language", "en"))
    for file in getattr(result, "skipped", ()):
        note(say("Skipped {id}: {reason}", id=file.id, reason=say.message(file.reason)))
    for notice in getattr(result, "warnings", ()):
        note(f"{notice.id}: {notice.warning}")


def show_check(result: CheckResult) -> None:
    say = Language(result.language)
    ratios = (say("Ratio"), say("Unquoted"), say("Not own"), say("Largest"))
    print_table(
        (
            say("Document"),
            wording.rank_name(result, say),
            *ratios,
            say("Characters"),
            "",
            say("Shares with"),
        ),
        (
            (
                d.id,
                percent(wording.closeness(d)),
                *[percent(ratio) for _, ratio in wording.ratios(d, say).values()][: len(ratios)],
                f"{d.counted_characters:,}",
                "!" if d.warnings else "",
                _sources(d, say),
            )
            for d in result.documents
        ),
    )
    lines = ["", *(line(result, say) for line in (wording.legend, wording.medians, wording.scope))]
    lines += ["", wording.grouping(result, say)]
    lines += [f"  {a.name}: {', '.join(a.documents)}" for a in result.authors.with_several_files]
    lines += [
        "  " + say("Not matched by the pattern: {id}", id=id_) for id_ in result.authors.unmatched
    ]
    lines += [say("Share much: {ids}", ids=", ".join(group.documents)) for group in result.groups]
    lines += [
        f"! {d.id}: {say.message(warning)}" for d in result.documents for warning in d.warnings
    ]
    print("\n".join(map(printable, lines)))


def _sources(document: CheckedDocument, say: Language) -> str:
    (named, rest), own = wording.named_sources(document), f", {say('own work')}"
    shown = ", ".join(f"{s.id} ({percent(wording.strength(s))}{own * s.own})" for s in named)
    if rest and not named:
        return say("only common text")
    return f"{shown} {say('and {count} more', count=rest)}" if rest else shown


def show_comparison(result: Comparison) -> None:
    if is_code := result.read[result.a].is_code:
        print(f"Similarity: {percent(result.similarity)}")
    print(printable(f"{percent(result.ratio)} of {result.a} is shared with {result.b}"))
    print(printable(f"{percent(result.source_ratio)} of {result.b} is shared with {result.a}"))
    print("Each was compared with the other only, not with CNKI or the web.")
    if not is_code:
        _show_scores(result)
    if result.passages:
        _show_passages(result)


def _show_scores(result: Comparison) -> None:
    scores = result.scores
    print()
    print_table(
        (f"By {result.settings.unit}", "Score", ""),
        [
            ("Jaccard", f"{scores.jaccard:.3f}", verdict(scores.jaccard, result.settings)),
            ("First in second", f"{scores.containment:.3f}", ""),
            ("Second in first", f"{scores.source_containment:.3f}", ""),
            ("TF-IDF cosine", f"{scores.cosine:.3f}", ""),
            ("SimHash distance", str(scores.simhash_distance), "of 64 bits"),
        ],
    )


def _show_passages(result: Comparison) -> None:
    first, second = result.read[result.a], result.read[result.b]
    print()
    print_table(
        ("In the first", "In the second", "Kind", "Alike", "Text"),
        (
            (
                _place(first, p.start, p.end),
                _place(second, p.source_start, p.source_end),
                p.kind,
                percent(p.similarity),
                excerpt(first.text[p.start : p.end]),
            )
            for p in result.passages
        ),
    )


def _place(document: Document, start: int, end: int) -> str:
    if not document.is_code:
        return f"{start}–{end}"
    file = next(part for part in document.parts if start < part.end)
    first, last = (
        1 + document.text.count("\n", file.start, min(at, file.end - 1)) for at in (start, end - 1)
    )
    return f"{file.title}:{first}–{last}"


def show_pairs(result: PairsResult) -> None:
    if result.pairs:
        rows = (
            (
                p.a,
                p.b,
                f"{p.similarity:.3f}",
                "" if result.is_code else _remark(p.similarity, result.settings),
            )
            for p in result.pairs
        )
        print_table(("A", "B", "Similarity", ""), rows)
        print()
    print(f"Pairs found among {result.documents:,} documents: {len(result.pairs):,}")


def show_search(result: SearchResult) -> None:
    if not result.hits:
        print(f"None of {result.documents:,} documents has anything in common with the query.")
        return
    print_table(
        ("Document", "Similarity", "", "Closest paragraph"),
        (
            (
                hit.id,
                f"{hit.similarity:.3f}",
                _remark(hit.similarity, result.settings),
                excerpt(hit.paragraph.text, PARAGRAPH_SHOWN) if hit.paragraph else "",
            )
            for hit in result.hits
        ),
    )


def show_dedup(result: DedupResult) -> None:
    counts = result.counts
    figures = {
        "Read": counts.rows,
        "Kept": counts.kept,
        "Dropped": counts.dropped,
        "Dropped for a row of --against": counts.dropped_for_against or None,
        "Kept as they have no text": counts.without_text or None,
        "Kept as they could not be read": counts.malformed or None,
        "Too short to match any but the same text": counts.short or None,
    }
    shown = {name: count for name, count in figures.items() if count is not None}
    print_table(
        ("", "Rows", "Share"),
        ((name, f"{n:,}", percent(n / max(counts.rows, 1))) for name, n in shown.items()),
    )
    if result.largest_groups:
        print()
        print_table(
            ("Most copied", "File", "Row", "Duplicates"),
            ((g.id, g.file, str(g.row), f"{g.duplicates:,}") for g in result.largest_groups[:5]),
        )


def note_problems(result: DedupResult) -> None:
    for problem in result.problems[:PROBLEMS_SHOWN]:
        note(f"Not compared, {problem.file}:{problem.row}: {problem.reason}")
    if len(result.problems) > PROBLEMS_SHOWN:
        note("More are listed in summary.json.")


def _remark(similarity: float, settings: Settings) -> str:
    if settings.method == "simhash":
        return f"distance {round((1 - similarity) * settings.bits)}"
    return verdict(similarity, settings)
