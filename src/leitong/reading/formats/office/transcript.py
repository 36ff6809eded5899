"""Collect an office file's text, and keep account of what in it could not be read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from leitong.reading.formats.draft import Draft
from leitong.reading.formats.office.package import Part
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message
from leitong.text.document import Document

NOTE_MARK = "†"  # As punctuation it splits no passage, yet it shows that the sentence cites.
MIN_CHARACTERS_PER_PICTURE = 50  # A file with less text gets a warning that it is mostly pictures.
WORDLESS = ("Equation", "MathType", "PBrush", "Paint.", "Photo", "MSPhotoEd", "Word.Picture")
"""Objects of these programs are formulae and pictures, which have no prose to lose."""
MAX_NAMES = 5


class Transcript(Draft):
    def __init__(self) -> None:
        super().__init__()
        self.pictures = 0
        self._slide_starts: list[int] = []
        self._leftovers: set[str] = set()
        self._unread: set[str] = set()
        self._notices: list[Message] = []

    def begin_slide(self) -> None:
        self.end_line()
        self._slide_starts.append(self.length)

    def write_on_slide(self, runs: Sequence[tuple[str, bool]]) -> None:
        """Write runs of text, hidden or not. What a template leaves on many slides counts once."""
        if all(hidden for _, hidden in runs):
            if (whole := "".join(text for text, _ in runs)) in self._leftovers:
                return
            self._leftovers.add(whole)
        for text, hidden in runs:
            self.write(text, hidden)
        self.end_line()

    def write_lines(self, lines: Iterable[str], hidden: bool = False) -> None:
        for line in lines:
            self.end_line()
            self.write(line, hidden)
        self.end_line()

    def insert(self, document: Document) -> None:
        self.write_lines([document.text])
        self._notices += document.warnings

    def skip_object(self, program: str | None) -> None:
        if not (program or "").startswith(WORDLESS):
            self._unread.add(program or "OLE")

    @contextmanager
    def attempt(self, part: Part, name: str) -> Iterator[None]:
        """Name a damaged side part in a warning and go on, unless the file is past its limit."""
        try:
            yield
        except UnreadableError:
            if part.package.budget.is_overdrawn:
                raise
            self._unread.add(name)

    def document(self, properties: Mapping[str, str | None]) -> Document:
        warnings = list(dict.fromkeys(self._notices))
        if names := sorted(name[:60] for name in self._unread):
            listed = ", ".join(names[:MAX_NAMES]) + "…" * (len(names) > MAX_NAMES)
            warnings.append(Message("warning.embedded", names=listed))
        if self.pictures * MIN_CHARACTERS_PER_PICTURE > self.length:
            warnings.append(Message("warning.mostly_pictures", count=self.pictures))
        return self.finish(properties, warnings, self._slide_starts)
