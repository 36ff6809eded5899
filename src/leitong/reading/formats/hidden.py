"""Telling padding from the hidden text of honest files: labels in figures, and a template's hints.

Neither is counted, so a wrong guess changes only the wording of a warning.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from leitong.runtime.messages import Message

MIN_PADDING_SHARE = 0.02  # Of the visible text. Less would not move a ratio.
MIN_PADDING = 200  # Characters that are padding however long the document is.
MIN_SPLICES = 5  # Insertions into sentences. Fewer come with formulae and pasted text.
MIN_SENTENCE = 8  # In `size`. A line with less is a label, whatever its punctuation.
MAX_LABEL = 24  # In `size`. Higher would pass a column of unpunctuated padding.
MAX_LABEL_SHARE = 0.5  # Of the visible text. More is no longer a figure's labels.
MAX_SIZE_PER_HINT = 40  # Lower suspects wordy hints; higher lets one word excuse a paragraph.

HINT = re.compile(
    r"[宋黑楷]体|仿宋|字[体号]|[一二三四五小]号|小[二三四五]|行距|居中|缩进|加粗|页[眉脚码]|模[板版]"
    r"|此[处页行框]|填写|删除|打印|格式|窗体[顶底]端"
    r"|(?i:\b(?:(?:top|bottom) of form|equation (?:chapter|section)|template|font|delete this)\b)"
)


class Hidden(NamedTuple):
    """A stretch of hidden text within one line."""

    text: str
    beside: str
    """The visible text of that line."""


def hidden_text_warnings(stretches: Sequence[Hidden], visible: str) -> list[Message]:
    count = sum(letter.isalnum() for stretch in stretches for letter in stretch.text)
    if not count:
        return []
    note = Message("warning.hidden_text", count=count)
    return [
        Message("warning.evasion", what=note) if _is_padding(stretches, _size(visible)) else note
    ]


def _is_padding(stretches: Sequence[Hidden], visible: float) -> bool:
    suspects = [s for s in stretches if any(map(str.isalnum, s.text)) and not _is_hint(s.text)]
    splices = sum(_size(s.beside) >= MIN_SENTENCE for s in suspects)
    running = sum(_size(s.text) for s in suspects if _size(s.beside) or not _is_label(s.text))
    return (
        splices >= MIN_SPLICES
        or running > min(MIN_PADDING, MIN_PADDING_SHARE * visible)
        or sum(_size(s.text) for s in suspects) > MAX_LABEL_SHARE * visible
    )


def _is_hint(text: str) -> bool:
    return MAX_SIZE_PER_HINT * len(HINT.findall(text)) > _size(text)


def _is_label(text: str) -> bool:
    return _size(text) < (MIN_SENTENCE if "，" in text or "。" in text else MAX_LABEL)


def _size(text: str) -> float:
    """Its letters, of which two Latin ones stand for one Chinese."""
    return sum(0.5 if letter.isascii() else 1 for letter in text if letter.isalpha())
