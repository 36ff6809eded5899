"""Take the running heads and page numbers out of a file's pages."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Protocol

MAX_RUNNING_HEAD = 150  # A margin line with more characters is never taken for a running head.
ROW_POINTS = 4  # Heights are rounded to this many points, to tell which lines share a row.
VARYING = re.compile(r"[\W\d_]+|\b[ivxIVX]+\b|[Ⅰ-ⅻ第页共]|\b[Pp]age\b|\bof\b")


class PlacedLine(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def margin_height(self) -> float | None: ...


def bodies(pages: Sequence[Sequence[PlacedLine]], row_points: float = ROW_POINTS) -> list[str]:
    """Return each page's text without the margin lines that, numbers aside, recur at one height."""

    def key(line: PlacedLine) -> tuple[int, str] | None:
        if line.margin_height is None or len(line.text) > MAX_RUNNING_HEAD:
            return None
        return round(line.margin_height / row_points), VARYING.sub("", line.text)

    seen = Counter(found for page in pages for found in set(map(key, page)) if found)
    running = {found for found, count in seen.items() if count > 1 or not found[1]}
    # A short chapter's head occurs once, but in the row of all the others.
    rows = Counter(row for row, words in running if words for _ in range(seen[row, words]))
    running |= {found for found in seen if rows[found[0]] > len(pages) / 2}
    return ["\n".join(line.text for line in page if key(line) not in running) for page in pages]
