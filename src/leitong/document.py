"""The one model of a document. Readers fill it in; later stages only read it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

# A line break inside a sentence is only wrapping.
PARAGRAPH_BREAK = re.compile(r"(?<=[。！？.!?…”」])[^\S\r\n]*+[\r\n]\s*|\n[^\S\n]*\n\s*")
CODE_FILE = "file"
"""The label of the parts of a program."""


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
    title: str = ""


class Origin(NamedTuple):
    """Where a document came from: the folders, archives and file on the way to it."""

    parts: tuple[str, ...] = ()
    below_root: int = 1
    """How many of them lie below the path that the user gave."""


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    origin: Origin = field(default_factory=Origin)
    parts: tuple[Span, ...] = ()
    """Cover, chapters, references and so on, in order. A reader gives only the top headings."""
    left_out: tuple[Span, ...] = ()
    """What is neither compared nor counted, in order, labelled with the reason."""
    page_starts: tuple[int, ...] = ()
    properties: Mapping[str, str] = field(default_factory=dict)
    """What the file says of its author and dates."""
    warnings: tuple[str, ...] = ()
    author: str | None = None
    """As a library was told, like the year."""
    year: int | None = None

    @property
    def is_code(self) -> bool:
        return bool(self.parts) and self.parts[0].label == CODE_FILE

    @property
    def counted_text(self) -> str:
        """The text with blanks for what is left out, so that no offset moves."""
        if not self.left_out:
            return self.text
        pieces, done = [], 0
        for span in self.left_out:
            pieces += [self.text[done : span.start], " " * (span.end - span.start)]
            done = span.end
        return "".join([*pieces, self.text[done:]])

    def page_at(self, offset: int) -> int | None:
        """Counted from 1, in formats that have pages."""
        return bisect_right(self.page_starts, offset) or None

    def leaving_out(self, spans: Iterable[Span]) -> "Document":
        """With these left out too. Where spans overlap, the earlier keeps the text."""
        disjoint, done = [], 0
        for span in sorted([*self.left_out, *spans], key=lambda span: span.start):
            if span.end > max(span.start, done):
                disjoint.append(replace(span, start=max(span.start, done)))
                done = span.end
        return replace(self, left_out=tuple(disjoint))
