"""`Document` is the one model of a document. Readers fill it in; later stages only read it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import islice, takewhile
from typing import Literal, NamedTuple

from leitong.runtime.messages import Message

# A line break inside a sentence is only wrapping.
PARAGRAPH_BREAK = re.compile(r"(?<=[。！？.!?…”」])[^\S\r\n]*+[\r\n]\s*|\n[^\S\n]*\n\s*")
CODE_FILE = "file"
"""Each part of a program has this label."""


class Style(StrEnum):
    """A style says what a character of a program belongs to. A library stores these letters."""

    KEYWORD = "k"
    TYPE = "t"
    PREAMBLE = "p"
    """This covers imports, and modifiers such as `public`."""
    NAME = "i"
    DEFINED = "f"
    """This is the name of a function or a class, where it is defined."""
    STRING = "s"
    NUMBER = "n"
    COMMENT = "c"
    MARK = "o"


def paragraphs(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each paragraph."""
    edges = [len(text) - len(text.lstrip())]
    for found in PARAGRAPH_BREAK.finditer(text, edges[0]):
        edges += found.span()
    edges.append(len(text))
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [(start, start + len(text[start:end].rstrip())) for start, end in spans if start < end]


@dataclass(frozen=True, slots=True)
class Span:
    """A span labels the code points from `start` up to, but not including, `end`."""

    start: int
    end: int
    label: str
    title: str = ""


class Origin(NamedTuple):
    """An origin lists the folders, archives and file on the way to a document."""

    parts: tuple[str, ...] = ()
    below_root: int = 1
    """This many of the parts lie below the path that the user gave."""
    is_given: bool = False
    """This is true if the document is that path itself."""

    @property
    def steps(self) -> tuple[str, ...]:
        """Return the parts that the document's id is made of."""
        return self.parts[-self.below_root :]

    def up_to(self, depth: int) -> "Origin":
        """Return the origin of the enclosing folder or archive that has `depth` parts."""
        return Origin(self.parts[:depth], max(self.below_root - len(self.parts[depth:]), 1))


def shared_folders(origins: Iterable[Origin]) -> int:
    """Count the folders that hold all of the origins."""
    levels = zip(*{origin.parts[:-1] for origin in origins}, strict=False)
    return sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, levels))


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    origin: Origin = field(default_factory=Origin)
    parts: tuple[Span, ...] = ()
    """The cover, chapters, references and so on come in order. A reader gives only top headings."""
    left_out: tuple[Span, ...] = ()
    """These spans are neither compared nor counted. They are in order, and each label says why."""
    page_starts: tuple[int, ...] = ()
    recognised: tuple[int, ...] = ()
    """These pages, counted from 1, were read by OCR."""
    scan_digest: str = ""
    """A file that went through OCR has its SHA-256 here, by which a library knows it again."""
    properties: Mapping[str, str] = field(default_factory=dict)
    """The properties are what the file says of its author and dates."""
    warnings: tuple[Message, ...] = ()
    author: str | None = None
    """The author and the year are those that a library was told."""
    year: int | None = None
    styles: str = field(default="", repr=False)
    """In a program, each character has a `Style` letter here, or a blank."""

    @property
    def is_code(self) -> bool:
        return bool(self.parts) and self.parts[0].label == CODE_FILE

    @property
    def kind(self) -> Literal["prose", "code"]:
        """Return the name that selects the messages and the view for the document."""
        return "code" if self.is_code else "prose"

    @property
    def counted_text(self) -> str:
        """Return the text with blanks for what is left out, so that no offset moves."""
        return self.counted(0, len(self.text))

    def counted(self, start: int, end: int) -> str:
        """Return the part of `counted_text` from `start` to `end`."""
        pieces, first = [], bisect_right(self.left_out, start, key=lambda span: span.end)
        for span in takewhile(lambda span: span.start < end, islice(self.left_out, first, None)):
            blanks = " " * (min(span.end, end) - max(span.start, start))
            pieces += [self.text[start : span.start], blanks]
            start = span.end
        return "".join([*pieces, self.text[start:end]])

    def page_at(self, offset: int) -> int | None:
        """Return the page number, counted from 1, or None in a format without pages."""
        return bisect_right(self.page_starts, offset) or None

    def recognised_spans(self) -> dict[int, tuple[int, int]]:
        """Return the start and end of each page that was read by OCR."""
        edges = (*self.page_starts, len(self.text))
        return {page: (edges[page - 1], edges[page]) for page in self.recognised}

    def leaving_out(self, spans: Iterable[Span]) -> "Document":
        """Return a copy that leaves out these spans too. Of overlapping spans, the earlier wins."""
        disjoint, done = [], 0
        for span in sorted([*self.left_out, *spans], key=lambda span: span.start):
            if span.end > max(span.start, done):
                disjoint.append(replace(span, start=max(span.start, done)))
                done = span.end
        return replace(self, left_out=tuple(disjoint))
