"""The one model of a document. Readers fill it in; later stages only read it."""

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
"""The label of the parts of a program."""


class Style(StrEnum):
    """What a character of a program belongs to. A library stores these letters."""

    KEYWORD = "k"
    TYPE = "t"
    PREAMBLE = "p"
    """Imports, and modifiers such as `public`."""
    NAME = "i"
    DEFINED = "f"
    """The name of a function or a class, where it is defined."""
    STRING = "s"
    NUMBER = "n"
    COMMENT = "c"
    MARK = "o"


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
    is_given: bool = False
    """Whether it is that path itself."""

    @property
    def steps(self) -> tuple[str, ...]:
        """The parts that its id is made of."""
        return self.parts[-self.below_root :]

    def up_to(self, depth: int) -> "Origin":
        """The folder or archive with so many parts."""
        return Origin(self.parts[:depth], max(self.below_root - len(self.parts[depth:]), 1))


def shared_folders(origins: Iterable[Origin]) -> int:
    """How many folders hold them all."""
    levels = zip(*{origin.parts[:-1] for origin in origins}, strict=False)
    return sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, levels))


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
    warnings: tuple[Message, ...] = ()
    author: str | None = None
    """As a library was told, like the year."""
    year: int | None = None
    styles: str = field(default="", repr=False)
    """Of a program: the `Style` of each character, or a blank."""

    @property
    def is_code(self) -> bool:
        return bool(self.parts) and self.parts[0].label == CODE_FILE

    @property
    def kind(self) -> Literal["prose", "code"]:
        """It names the messages and the view that suit the document."""
        return "code" if self.is_code else "prose"

    @property
    def counted_text(self) -> str:
        """The text with blanks for what is left out, so that no offset moves."""
        return self.counted(0, len(self.text))

    def counted(self, start: int, end: int) -> str:
        """A part of `counted_text`."""
        pieces, first = [], bisect_right(self.left_out, start, key=lambda span: span.end)
        for span in takewhile(lambda span: span.start < end, islice(self.left_out, first, None)):
            pieces += [
                self.text[start : span.start],
                " " * (min(span.end, end) - max(span.start, start)),
            ]
            start = span.end
        return "".join([*pieces, self.text[start:end]])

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
