"""A document while a reader writes it."""

from collections.abc import Mapping, Sequence

from leitong.document import Document, Span

WHITE = 240  # On every channel, or more: too pale to read on paper.
TINY_POINTS = 3.0


def is_white(colour: Sequence[int] | None) -> bool:
    return colour is not None and min(colour[:3]) >= WHITE


class Draft:
    def __init__(self) -> None:
        self.length = self.hidden = self._heading_start = 0
        self._pieces: list[str] = []
        self._headings: list[tuple[int, Span]] = []

    def write(self, text: str | None, hidden: bool = False) -> None:
        """Text that no reader of the page can see is only counted."""
        if text and hidden:
            self.hidden += sum(map(str.isalnum, text))
        elif text:
            self._pieces.append(text)
            self.length += len(text)

    @property
    def at_line_start(self) -> bool:
        return not self._pieces or self._pieces[-1].endswith("\n")

    def end_line(self) -> None:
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
        warnings: Sequence[str] = (),
        page_starts: Sequence[int] = (),
    ) -> Document:
        # A level that is used once is the title's.
        levels = [level for level, _ in self._headings]
        top = min((level for level in set(levels) if levels.count(level) > 1), default=None)
        if self.hidden:
            hidden = f"{self.hidden:,} characters of hidden, white or tiny text were not counted"
            warnings = [f"possible evasion: {hidden}", *warnings]
        return Document(
            "",
            "".join(self._pieces),
            parts=tuple(span for level, span in self._headings if level == top),
            page_starts=tuple(page_starts),
            properties={name: value for name, value in (properties or {}).items() if value},
            warnings=tuple(warnings),
        )
