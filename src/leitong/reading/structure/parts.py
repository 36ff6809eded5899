"""Divide a document into its parts, and leave out those that do not count."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from leitong.reading.structure import matter
from leitong.reading.structure.headings import chapter_headings, named_headings
from leitong.reading.structure.references import references_anywhere, references_under
from leitong.text.document import Document, Span

SECTION_WORDS = {
    "introduction": "[绪导引]论|[引前导序绪]言|introduction",
    "conclusion": "结[论语]|结束语|总结|conclu",
}


def divide(document: Document) -> Document:
    text = document.text
    if "\n" not in text.strip():
        return replace(document, parts=(Span(0, len(text), "body"),))
    named = named_headings(text)
    tables = _contents(text, named)
    first = min((heading.start for heading in named + tables), default=len(text))
    # These go before chapters are sought, since their lines look like headings.
    covers = matter.cover(text, 0, first)
    document = document.leaving_out([*covers, *tables, *matter.furniture(text)])
    counted = document.counted_text
    named = [heading for heading in named if counted[heading.start : heading.end].strip()]
    headings = _outline(chapter_headings(document), named + covers + tables)

    parts: list[Span] = []
    left_out: list[Span] = []
    edges = [Span(0, 0, "body"), *headings, Span(len(text), len(text), "body")]
    is_front = True
    for heading, following in pairwise(edges):
        found: list[Span] = []
        if heading.label == "references":
            left_out += references_under(text, heading, following.start)
        elif heading.label == "declaration":
            found = matter.declaration(text, heading, following.start)
        elif heading.label in ("cover", "contents"):
            found = [heading]
        elif heading.label == "abstract":
            found = matter.abstract(text, heading, following.start)
        start = found[-1].end if found else heading.start
        is_front = is_front and heading.label not in ("abstract", "chapter")
        if is_front and found and heading.label != "cover":
            found += matter.cover(text, start, following.start)
        parts += found
        left_out += [part for part in found if part.label != "abstract"]
        start = found[-1].end if found else start
        if text[start : following.start].strip():
            rest = Span(start, following.start, "body")
            parts.append(rest if found else replace(heading, end=following.start))
    parts = [part for part in parts if part.start < part.end]
    document = document.leaving_out(left_out)
    return replace(document.leaving_out(_other_references(document)), parts=tuple(parts))


def _other_references(document: Document) -> Iterator[Span]:
    """Find the lists of references in the text that still counts."""
    size = len(document.text)
    for before, after in pairwise([Span(0, 0, ""), *document.left_out, Span(size, size, "")]):
        yield from references_anywhere(document.text, before.end, after.start)


def _contents(text: str, named: list[Span]) -> list[Span]:
    """Return the tables of contents in order, with overlapping ones merged."""
    found = list(matter.contents_anywhere(text))
    end = 0
    for heading in named:
        if heading.label == "contents" and heading.start >= end:
            found.append(matter.contents(text, heading))
            end = found[-1].end
    tables: list[Span] = []
    for table in sorted(found, key=lambda table: table.start):
        if tables and table.start <= tables[-1].end:
            tables[-1] = replace(tables[-1], end=max(tables[-1].end, table.end))
        else:
            tables.append(table)
    return tables


def _outline(chapters: list[Span], named: list[Span]) -> list[Span]:
    """Order the top headings. A named one wins, but a bare 引言 inside chapters is a section."""
    by_start = {chapter.start: chapter for chapter in chapters}
    for heading in named:
        is_inside = chapters and chapters[0].start < heading.start < chapters[-1].start
        if heading.label != "chapter" or not is_inside:
            by_start[heading.start] = heading
    outline: list[Span] = []
    for start in sorted(by_start):
        heading, last = by_start[start], outline[-1] if outline else Span(0, 0, "")
        goes_on = heading.label == last.label == "declaration" and heading.title.startswith("本人")
        # A numbered line among the references is an entry, unless it says that it is a chapter.
        is_numbered = heading.label == "chapter" and heading.title[:1].isdigit()
        is_entry = last.label == "references" and is_numbered
        if start >= last.end and not goes_on and not is_entry:
            outline.append(heading)
    return outline


def only_sections(document: Document, names: list[str]) -> Document:
    """Leave out all but the parts of these kinds, or with these words in their titles."""
    patterns = (SECTION_WORDS.get(name.lower(), re.escape(name)) for name in names)
    wanted = re.compile("|".join(patterns), re.IGNORECASE)
    others = [
        Span(part.start, part.end, "other sections")
        for part in document.parts
        if not wanted.search(f"{part.label} {part.title} {part.title.replace(' ', '')}")
    ]
    return document.leaving_out(others)
