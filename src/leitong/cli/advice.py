"""This module prints the results of `tune` and `evaluate`, as tables and text charts."""

from collections.abc import Mapping, Sequence
from math import ceil, log1p

from leitong.cli.terminal import print_table
from leitong.results.similarity import Evaluation, Outcome, Tuning

HEIGHT, WIDTH = 10, 50
OVERLAP = "#"


def show_tuning(tuning: Tuning) -> None:
    r1, r2, p1, p2 = (getattr(tuning.sensitivity, name) for name in ("r1", "r2", "p1", "p2"))
    print(f"{tuning.bands} bands of {tuning.rows} rows, from {tuning.num_perm} hashes.")
    print(
        f"A pair at {tuning.threshold:g} is a candidate with probability {tuning.probability:.4f}."
    )
    print(f"\n1 - (1 - s^{tuning.rows})^{tuning.bands}")
    print_curves({"*": tuning.curve}, "similarity s")
    print(f"\n(r1, r2, p1, p2) = ({r1:.3f}, {r2:.3f}, {p1:.4f}, {p2:.4f}), in Jaccard distance.")
    print(
        f"A million documents take {tuning.signature_mb_per_million:,} MB as signatures, and up to "
        f"{tuning.index_mb_per_million:,} MB as an index."
    )


def show_evaluation(result: Evaluation) -> None:
    print(f"{result.known_pairs:,} known pairs among {result.documents:,} documents.\n")
    _print_outcomes(result.methods)
    for reaches, words in ((True, "reaches"), (False, "falls short of")):
        if methods := [name for name, value in result.reaches_baseline.items() if value == reaches]:
            print(f"Recall {words} 90% of difflib's for: {', '.join(methods)}.")
    print("\nBy threshold")
    _print_outcomes(result.threshold_sweep)
    for method in ("minhash", "cosine"):
        sweep = [outcome for outcome in result.threshold_sweep if outcome.method == method]
        print(f"{method}: R recall, P precision, # both")
        recall = [(o.threshold, o.recall["all"]) for o in sweep]
        precision = [(o.threshold, o.precision) for o in sweep if o.precision is not None]
        print_curves({"R": recall, "P": precision}, "threshold")
        print()
    print("By num-perm")
    _print_outcomes(result.num_perm_sweep)
    print("Exact scores of the MinHash candidates")
    print_histogram(result.candidate_scores)
    best = result.recommended
    num_perm = f" --num-perm {best.num_perm}" if best.num_perm else ""
    print(
        f"\nRecommended for pairs: --method {best.method} --threshold {best.threshold:g}{num_perm}"
    )


def _print_outcomes(outcomes: Sequence[Outcome]) -> None:
    recalls = (f"Recall: {level}" for level in outcomes[0].recall)
    print_table(
        ("Method", "Threshold", "Hashes", *recalls, "Precision", "Candidates", "Seconds"),
        (
            (
                outcome.method,
                f"{outcome.threshold:.2f}",
                str(outcome.num_perm or ""),
                *(f"{recall:.0%}" for recall in outcome.recall.values()),
                "–" if outcome.precision is None else f"{outcome.precision:.0%}",
                f"{outcome.candidates:,}",
                f"{outcome.seconds:.2f}",
            )
            for outcome in outcomes
        ),
    )
    print()


def print_curves(curves: Mapping[str, Sequence[tuple[float, float]]], x_label: str) -> None:
    """Plot each curve with its own character. Both coordinates run from 0 to 1."""
    grid = [[" "] * (WIDTH + 1) for _ in range(HEIGHT + 1)]
    for mark, points in curves.items():
        for x, y in points:
            row, column = grid[round(y * HEIGHT)], round(x * WIDTH)
            row[column] = mark if row[column] in (" ", mark) else OVERLAP
    for height in range(HEIGHT, -1, -1):
        print(f"{height / HEIGHT:4.1f} |{''.join(grid[height])}".rstrip())
    print("      " + "+".join([""] + ["-" * (WIDTH // 5 - 1)] * 5 + [""]))
    print("     " + "".join(f"{step / 5:<{WIDTH // 5}.1f}" for step in range(6)).rstrip(), x_label)


def print_histogram(counts: Sequence[int]) -> None:
    """Plot equal bins from 0 to 1. The scale is logarithmic, since most candidates score low."""
    for number, count in enumerate(counts):
        bar = "█" * ceil(WIDTH * 0.8 * log1p(count) / log1p(max(*counts, 1)))
        print(f"{number / len(counts):.2f}–{(number + 1) / len(counts):.2f} |{bar} {count:,}")
