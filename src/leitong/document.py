"""The one model of a document. Readers fill it in; later stages only read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Span:
    """Code points `start` to `end`, end excluded, and what they are."""

    start: int
    end: int
    label: str


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    parts: tuple[Span, ...] = ()
    """Chapters, references and the like, in order."""
    left_out: tuple[Span, ...] = ()
    """What is neither compared nor counted, labelled with the reason."""
    locations: tuple[Span, ...] = ()
    """Pages, or the files of a submission."""
    author: str | None = None
    properties: Mapping[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()

    @property
    def counted_text(self) -> str:
        """The text with blanks for what is left out, so that no offset moves."""
        pieces, done = [], 0
        for span in sorted(self.left_out, key=lambda span: span.start):
            start = max(span.start, done)
            if span.end > start:
                pieces += [self.text[done:start], " " * (span.end - start)]
                done = span.end
        return "".join([*pieces, self.text[done:]])
