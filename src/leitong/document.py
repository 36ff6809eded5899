"""The one model of a document. Readers fill it in; later stages only read it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

# A line break inside a sentence is only wrapping.
PARAGRAPH_BREAK = re.compile(r"(?<=[。！？.!?…”」])[^\S\r\n]*+[\r\n]\s*|\n[^\S\n]*\n\s*")


def paragraphs(text: str) -> list[tuple[int, int]]:
    """The start and end of each."""
    edges = [len(text) - len(text.lstrip())]
    for found in PARAGRAPH_BREAK.finditer(text, edges[0]):
        edges += found.span()
    edges.append(len(text))
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [(start, start + len(text[start:end].rstrip())) for start, end in spans if start < end]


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
