"""This module prints the results of `check`, `compare`, `pairs`, `search` and `dedup`."""

from collections.abc import Callable
from typing import TypeVar

from leitong.cli.terminal import excerpt, note, print_table, printable
from leitong.report import wording
from leitong.report.views import VIEWS
from leitong.report.wording import percent, verdict
from leitong.results import Result
from leitong.results.check import CheckResult, Comparison, Submission
from leitong.results.dedup import DedupResult
from leitong.results.similarity import PairsResult, SearchResult
from leitong.runtime.messages import Language
from leitong.runtime.settings import Settings

MAX_EXCERPT = 60
MAX_PROBLEMS_SHOWN = 20
MAX_COMMON_SHOWN = 3


Shown = TypeVar("Shown", bound=Result)


def show(result: Shown, as_json: bool, as_table: Callable[[Shown], None]) -> None:
    """Print a result as JSON or as a table, and note skipped files and warnings on stderr."""
    if as_json:
        print(result.to_json())
    else:
        as_table(result)
    say = Language(getattr(result, "language", "en"))
    for file in getattr(result, "skipped", ()):
        note(say("overview.skipped", id=file.id, reason=say.message(file.reason)))
    if side_files := getattr(result, "side_files", ()):
        note(wording.set_aside(side_files, say))
    for notice in getattr(result, "warnings", ()):
        note(f"{notice.id}: {notice.warning}")


def show_check(result: CheckResult) -> None:
    say, lookup = Language(result.language), wording.ResultLookup(result)
    has_documents = any(one.documents != (one.author,) for one in result.submissions)
    headings = [say("overview.author"), wording.rank_name(result, say)]
    headings += [say("ratio.most_copied") if has_documents else "", say("ratio.overall_short")]
    headings += [say("ratio.unmarked_short"), say("ratio.characters")]
    headings += ["", say("overview.shares_with")]

    def row(one: Submission) -> tuple[str, ...]:
        most_copied = one.most_copied.id if one.most_copied and has_documents else ""
        return (
            wording.title(one),
            percent(one.closeness),
            excerpt(wording.file_name(most_copied)),
            percent(one.ratio),
            percent(one.ratio_without_quotations),
            f"{one.counted_characters:,}",
            "!" * lookup.is_flagged(one),
            ", ".join(f"{author} ({percent(share)})" for author, share in lookup.partners(one)),
        )

    print_table(headings, map(row, result.submissions))
    remarks = (
        wording.legend,
        wording.medians,
        wording.scope,
        wording.added_earlier,
        wording.grouping,
    )
    lines = ["", *filter(None, (remark(result, say) for remark in remarks))]
    lines += ["  " + say("overview.unmatched", id=id_) for id_ in result.authors.unmatched]
    lines += [say("overview.group_members", ids=", ".join(g.authors)) for g in result.groups]
    lines += _common_lines(result, say)
    for mark, warnings in (("!", lookup.alarms), ("-", lookup.notes)):
        lines += [
            f"{mark} {d.id}: {say.message(w)}"
            for d in lookup.papers_with(warnings)
            for w in warnings(d)
        ]
    print("\n".join(map(printable, lines)))


def _common_lines(result: CheckResult, say: Language) -> list[str]:
    lines = [f"{say('overview.common')}:"] * bool(result.common)
    for passage in result.common[:MAX_COMMON_SHOWN]:
        opening = excerpt(passage.text, MAX_EXCERPT)
        lines.append(f"  “{opening}” {wording.sharing(passage, result, say)}")
    return [*lines, f"  {say('overview.common_advice')}"] if lines else []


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
    first = result.read[result.a]
    view = VIEWS[first.kind](result.read)
    print()
    print_table(
        ("In the first", "In the second", "Kind", "Alike", "Text"),
        (
            (
                view.place(result.a, p.start, p.end),
                view.place(result.b, p.source_start, p.source_end),
                p.kind,
                percent(p.similarity),
                excerpt(first.text[p.start : p.end]),
            )
            for p in result.passages
        ),
    )


def show_pairs(result: PairsResult) -> None:
    if result.pairs:
        rows = []
        for pair in result.pairs:
            remark = _remark(pair.similarity, result.settings) if result.kind == "prose" else ""
            rows.append((pair.a, pair.b, f"{pair.similarity:.3f}", remark))
        print_table(("A", "B", "Similarity", ""), rows)
        print()
    print(f"Pairs found among {result.documents:,} documents: {len(result.pairs):,}")


def show_search(result: SearchResult) -> None:
    if not result.hits:
        print(f"None of {result.documents:,} documents has anything in common with the query.")
        return
    rows = []
    for hit in result.hits:
        held = f"holds {hit.held:.0%} of the query"
        remark = held if hit.holds else _remark(hit.similarity, result.settings)
        paragraph = excerpt(hit.paragraph.text, MAX_EXCERPT) if hit.paragraph else ""
        rows.append((hit.id, f"{hit.similarity:.3f}", remark, paragraph))
    print_table(("Document", "Similarity", "", "Closest paragraph"), rows)


def show_dedup(result: DedupResult) -> None:
    counts = result.counts
    by_outcome = {
        "Read": counts.rows,
        "Kept": counts.kept,
        "Dropped": counts.dropped,
        "Dropped for a row of --against": counts.dropped_for_against or None,
        "Kept as they have no text": counts.without_text or None,
        "Kept as they could not be read": counts.malformed or None,
        "Short or structured, so compared strictly": counts.short or None,
    }
    shown = {name: count for name, count in by_outcome.items() if count is not None}
    print_table(
        ("", "Rows", "Share"),
        ((name, f"{n:,}", percent(n / max(counts.rows, 1))) for name, n in shown.items()),
    )
    differing = ", ".join(f"{name} ({n:,})" for name, n in result.differing_fields.items())
    remarks = [
        result.compared_fields and f"Fields compared: {', '.join(result.compared_fields)}.",
        differing
        and f"Ignored fields in which dropped rows differ from their keepers: {differing}.",
        result.advice,
    ]
    for remark in filter(None, remarks):
        print(f"\n{printable(str(remark))}")
    if result.largest_groups:
        print()
        print_table(
            ("Most copied", "File", "Row", "Duplicates"),
            ((g.id, g.file, str(g.row), f"{g.duplicates:,}") for g in result.largest_groups[:5]),
        )


def note_problems(result: DedupResult) -> None:
    for problem in result.problems[:MAX_PROBLEMS_SHOWN]:
        note(f"Not compared, {problem.file}:{problem.row}: {problem.reason}")
    if len(result.problems) > MAX_PROBLEMS_SHOWN:
        note("More are listed in summary.json.")


def _remark(similarity: float, settings: Settings) -> str:
    if settings.method == "simhash" and settings.threshold is None:
        return f"distance {round((1 - similarity) * settings.bits)}"
    return verdict(similarity, settings)
