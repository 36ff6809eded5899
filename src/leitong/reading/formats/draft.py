"""A document while a reader writes it."""

from collections.abc import Mapping, Sequence

from leitong.reading.formats.hidden import Hidden, hidden_text_warnings
from leitong.runtime.messages import Message
from leitong.text.document import Document, Span

WHITE = 240  # On every channel, or more: too pale to read on paper.
TINY_POINTS = 3.0
MAX_BESIDE = 40  # Characters on each side of hidden text: enough to tell a sentence.


def is_white(colour: Sequence[int] | None) -> bool:
    return colour is not None and min(colour[:3]) >= WHITE


class Draft:
    def __init__(self) -> None:
        self.length = self._heading_start = 0
        self.hidden: list[Hidden] = []
        """Hidden text that the reader found apart from what it writes."""
        self._hidden_at: list[tuple[int, list[str]]] = []
        self._is_hiding = False
        self._pieces: list[str] = []
        self._headings: list[tuple[int, Span]] = []

    def write(self, text: str | None, hidden: bool = False) -> None:
        """Text that no reader of the page can see is only noted."""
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
