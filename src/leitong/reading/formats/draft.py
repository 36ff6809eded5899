"""Build a document as a reader writes it, and judge whether its hidden text is padding.

Honest files hide text too: labels in figures, and a template's hints. None of it is counted, so a
wrong guess changes only the wording of a warning.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from leitong.runtime.messages import Message
from leitong.text.document import Document, Span

MIN_PADDING_SHARE = 0.02  # Hidden text below this share of the visible text moves no ratio.
MIN_PADDING = 200  # More hidden characters are padding, however long the document is.
MIN_SPLICES = 5  # Fewer insertions into sentences come with formulae and pasted text.
MIN_SENTENCE = 8  # A line of a smaller `_size` is a label, whatever its punctuation.
MAX_LABEL = 24  # This is a `_size`. A higher one would pass a column of unpunctuated padding.
MAX_LABEL_SHARE = 0.5  # Hidden text above this share of the visible text is not just labels.
MAX_SIZE_PER_HINT = 40  # A lower value suspects wordy hints; a higher lets one word excuse much.

HINT = re.compile(
    r"[宋黑楷]体|仿宋|字[体号]|[一二三四五小]号|小[二三四五]|行距|居中|缩进|加粗|页[眉脚码]|模[板版]"
    r"|此[处页行框]|填写|删除|打印|格式|窗体[顶底]端"
    r"|(?i:\b(?:(?:top|bottom) of form|equation (?:chapter|section)|template|font|delete this)\b)"
)

WHITE = 240  # A colour with at least this on every channel is too pale to read on paper.
TINY_POINTS = 3.0
MAX_BESIDE = 40  # This many characters on each side of hidden text are enough to tell a sentence.


class Hidden(NamedTuple):
    """This is a stretch of hidden text within one line."""

    text: str
    beside: str
    """This is the visible text of the same line."""


def hidden_text_warnings(stretches: Sequence[Hidden], visible: str) -> list[Message]:
    count = sum(letter.isalnum() for stretch in stretches for letter in stretch.text)
    if not count:
        return []
    note = Message("warning.hidden_text", count=count)
    is_padding = _is_padding(stretches, _size(visible))
    return [Message("warning.evasion", what=note) if is_padding else note]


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
    """Count the letters, with two Latin letters standing for one Chinese character."""
    return sum(0.5 if letter.isascii() else 1 for letter in text if letter.isalpha())


def is_white(colour: Sequence[int] | None) -> bool:
    return colour is not None and min(colour[:3]) >= WHITE


class Draft:
    def __init__(self) -> None:
        self.length = self._heading_start = 0
        self.hidden: list[Hidden] = []
        """A reader adds here the hidden text that it finds apart from what it writes."""
        self._hidden_at: list[tuple[int, list[str]]] = []
        self._is_hiding = False
        self._pieces: list[str] = []
        self._headings: list[tuple[int, Span]] = []

    def write(self, text: str | None, hidden: bool = False) -> None:
        """Append text. Text that is `hidden` from someone who reads the page is only noted."""
        if text and hidden:
            if not self._is_hiding:
                self._hidden_at.append((self.length, []))
            self._hidden_at[-1][1].append(text)
            self._is_hiding = True
        elif text:
            self._is_hiding = False
            self._pieces.append(text)
            self.length += len(text)

    @property
    def at_line_start(self) -> bool:
        return not self._pieces or self._pieces[-1].endswith("\n")

    def end_line(self) -> None:
        self._is_hiding = False
        if not self.at_line_start:
            self.write("\n")

    def begin_heading(self) -> None:
        self.end_line()
        self._heading_start = self.length

    def end_heading(self, level: int) -> None:
        if self.length > self._heading_start:
            self._headings.append((level, Span(self._heading_start, self.length, "heading")))
        self.end_line()

    def finish(
        self,
        properties: Mapping[str, str | None] | None = None,
        warnings: Sequence[Message] = (),
        page_starts: Sequence[int] = (),
    ) -> Document:
        # A level that is used once is the title's.
        levels = [level for level, _ in self._headings]
        top = min((level for level in set(levels) if levels.count(level) > 1), default=None)
        text = "".join(self._pieces)
        hidden = [Hidden("".join(pieces), _beside(text, at)) for at, pieces in self._hidden_at]
        return Document(
            "",
            text,
            parts=tuple(span for level, span in self._headings if level == top),
            page_starts=tuple(page_starts),
            properties={name: value for name, value in (properties or {}).items() if value},
            warnings=(*hidden_text_warnings(self.hidden + hidden, text), *warnings),
        )


def _beside(text: str, at: int) -> str:
    before, after = text[max(at - MAX_BESIDE, 0) : at], text[at : at + MAX_BESIDE]
    return before.rpartition("\n")[2] + after.partition("\n")[0]
