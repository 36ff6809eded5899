"""Find how the lines of a pictured page lie, and the order in which they are read."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.float32]
"""Each line has four corners, clockwise, and each corner has an x and a y."""

MAX_SLANT = np.radians(20)  # A long line that crosses the others more steeply is a watermark.
MIN_LONG_LINE = 3  # This many times its height, a line is long enough to have a direction.
MARGIN = 0.14  # The top and bottom margins each take this share of the page's height.
MIN_COLUMN_LINES, MIN_COLUMN_SHARE = 3, 0.35  # The cells of a table are fewer or narrower.


def angle_of(boxes: Boxes) -> float:
    """Return the direction of most of the text, which may be out by half a turn."""
    along = _sides(boxes)[0]
    lengths, angles = np.abs(along), np.angle(along)
    agree = np.abs(np.sin(angles[:, None] - angles)) < np.sin(MAX_SLANT)
    return float(np.angle(np.sum(along[agree[np.argmax(agree @ lengths)]] ** 2)) / 2)


def levelled(boxes: Boxes, angle: float) -> Boxes:
    cos, sin = np.cos(angle), np.sin(angle)
    return boxes @ np.array([(cos, -sin), (sin, cos)], np.float32)


def squared(boxes: Boxes, angle: float) -> Boxes:
    """Keep the lines that run at this angle, and begin each at the top left of its text."""
    along, across = _sides(boxes)
    is_level = np.abs(np.sin(np.angle(along) - angle)) <= np.sin(MAX_SLANT)
    boxes = boxes[is_level | (np.abs(along) < MIN_LONG_LINE * np.abs(across))]
    first = levelled(boxes, angle).sum(axis=2).argmin(axis=1)
    return np.take_along_axis(boxes, (first[:, None] + np.arange(4))[..., None] % 4, axis=1)


def margin_heights(boxes: Boxes, page: Boxes) -> list[float | None]:
    """Only the top row and the bottom row may be running heads, since a scan's heights vary."""
    heights = (boxes[..., 1] - page[..., 1].min()) / np.ptp(page[..., 1])
    top = min(heights.max(axis=1).min(), MARGIN)
    bottom = max(heights.min(axis=1).max(), 1 - MARGIN)
    middles = heights.mean(axis=1).tolist()
    return [y if y < top else y - 1 if y > bottom else None for y in middles]


def in_reading_order(boxes: Boxes) -> Iterator[list[int]]:
    """Yield the boxes of each row. Between the lines that span two columns, the left is first."""
    left, right = boxes[..., 0].min(axis=1), boxes[..., 0].max(axis=1)
    width = right.max() - left.min()
    places = left.min() + width * np.linspace(0.4, 0.6, 41)[:, None]
    crossing = (left < places) & (places < right)
    gutter = np.argmin(crossing.sum(axis=1))
    spans, is_left = crossing[gutter], left < places[gutter]
    is_wide = ~spans & (right - left > MIN_COLUMN_SHARE * width)
    has_columns = min(is_wide[is_left].sum(), is_wide[~is_left].sum()) >= MIN_COLUMN_LINES
    downwards = np.argsort(boxes[..., 1].mean(axis=1)).tolist()
    for is_whole, numbers in groupby(downwards, lambda number: spans[number] or not has_columns):
        band = list(numbers)
        yield from _rows(boxes, [number for number in band if is_whole or is_left[number]])
        yield from _rows(boxes, [number for number in band if not (is_whole or is_left[number])])


def _rows(boxes: Boxes, downwards: list[int]) -> Iterator[list[int]]:
    rows: list[list[int]] = []
    for number in downwards:
        if rows and boxes[number, :, 1].mean() < boxes[rows[-1][0], 2:, 1].mean():
            rows[-1].append(number)
        else:
            rows.append([number])
    return (sorted(row, key=lambda number: boxes[number, 0, 0]) for row in rows)


def _sides(boxes: Boxes) -> NDArray[np.complex128]:
    """Return the long sides and the short sides, as complex numbers."""
    sides = (boxes[:, [1, 3]] - boxes[:, :1]) @ np.array([1, 1j])
    return np.take_along_axis(sides, np.argsort(-np.abs(sides)), axis=1).T
