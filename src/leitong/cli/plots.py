"""Plots in plain text."""

from collections.abc import Mapping, Sequence
from math import ceil, log1p

HEIGHT, WIDTH = 10, 50
OVERLAP = "#"


def print_curves(curves: Mapping[str, Sequence[tuple[float, float]]], x_label: str) -> None:
    """Points with both coordinates from 0 to 1, each curve drawn with its own character."""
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
    """Equal bins from 0 to 1, on a log scale since nearly all candidates score low."""
    for number, count in enumerate(counts):
        bar = "█" * ceil(WIDTH * 0.8 * log1p(count) / log1p(max(*counts, 1)))
        print(f"{number / len(counts):.2f}–{(number + 1) / len(counts):.2f} |{bar} {count:,}")
