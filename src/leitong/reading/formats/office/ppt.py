"""Read a binary .ppt file's slides and notes. The names are from [MS-PPT] and [MS-ODRAW]."""

from collections.abc import Iterator
from struct import iter_unpack
from typing import NamedTuple

from leitong.reading.formats.office.compound import Compound
from leitong.reading.formats.office.package import MIN_PART_BYTES, Budget
from leitong.reading.formats.office.ppt_records import (
    NOTHING,
    WIDE,
    Record,
    Run,
    live_records,
    runs_of,
)
from leitong.reading.formats.office.sight import CLEAR, Box, Canvas, Paint, is_unseen
from leitong.reading.formats.office.transcript import Transcript
from leitong.runtime.errors import UnreadableError

DOCUMENT_ATOM, SLIDE_ATOM, SLIDE_PERSIST, DRAWING, SCHEME = 1001, 1007, 1011, 1036, 2032
OBJECTS, EMBEDDED, STRING, PROGRAM = 1033, 4044, 4026, 2
SLIDE_LIST, SLIDES, MASTERS, NOTES = 4080, 0, 1, 2
TEXT_REFERENCE, TEXT_HEADER, PLACEHOLDER, FOOTER_OF_2007 = 3998, 3999, 3011, 1056
SHAPES, GROUP, SHAPE, GROUP_BOX = 0xF002, 0xF003, 0xF004, 0xF009
KIND, OPTIONS, TEXT, CHILD_ANCHOR, ANCHOR, CLIENT = 0xF00A, 0xF00B, 0xF00D, 0xF00F, 0xF010, 0xF011
WORD_ART, PICTURE, FILL_TYPE, FILL_COLOUR, OPACITY = 0xC0, 0x104, 0x180, 0x181, 0x182
FILL_FLAGS, GROUP_FLAGS, IS_COMPLEX = 0x1BF, 0x3BF, 0x8000
SETS_FILLED, IS_FILLED, IS_HIDDEN, IS_SCHEME = 0x100000, 0x10, 0x20002, 8
FOLLOWS_SCHEME, FOLLOWS_BACKGROUND = 2, 4
RECTANGLES = (1, 2, 202)
MARGINAL = (7, 8, 9, 10)  # These placeholders are the date, number, footer and header.
DUAL = "PP97_DUALSTORAGE"  # A file for PowerPoint 95 as well keeps its newer copy here.
MAX_MASTERS = 2  # A title master follows a main one.


class _Sheet(NamedTuple):
    """This is a slide, a master or a page of notes, with its texts in the document's outline."""

    record: Record
    outline: list[list[Record]]

    @property
    def drawing(self) -> Record:
        return self.record.child(DRAWING).child(SHAPES)

    @property
    def links(self) -> tuple[int, ...]:
        """Return the ids of its master and its notes, and the flags for what it takes after."""
        atom = self.record.child(SLIDE_ATOM)
        return atom.fields("12x2IH") if atom.body else (0, 0, 0)


def write(file: Compound, transcript: Transcript) -> None:
    folder = f"{DUAL}/" if DUAL in file else ""
    if not folder and "PersistentStorage Directory" in file:
        raise UnreadableError("unread.old_slides")
    streams = (file.read(folder + name) for name in ("PowerPoint Document", "Current User"))
    document, records = live_records(*streams)
    slides, masters, notes = (_sheets(document, kind, records) for kind in (SLIDES, MASTERS, NOTES))
    page, budget = Box(0, 0, *document.child(DOCUMENT_ATOM).fields("2i")), Budget()
    for sheet in slides.values():
        lineage = [sheet]
        while len(lineage) <= MAX_MASTERS and (master := masters.get(lineage[-1].links[0])):
            lineage.append(master)
        note = notes.get(sheet.links[1], _Sheet(NOTHING, []))
        budget.spend(MIN_PART_BYTES + len(sheet.record.body) + len(note.record.body))
        transcript.begin_slide()
        _Slide(lineage, page).write(transcript)
        for shape, _, _ in _shapes(note.drawing.child(GROUP), page):
            transcript.write_lines(["".join(run.text for run in _runs(shape, note, []))])
    for embedded in document.child(OBJECTS).children(EMBEDDED):
        transcript.skip_object(str(embedded.child(STRING, PROGRAM).body, WIDE, "replace"))


def _sheets(document: Record, kind: int, records: dict[int, Record]) -> dict[int, _Sheet]:
    sheets, sheet = {}, _Sheet(NOTHING, [])
    for atom in document.child(SLIDE_LIST, kind).children():
        if atom.kind == SLIDE_PERSIST:
            persist_id, slide_id = atom.fields("I8xI")
            sheet = sheets[slide_id] = _Sheet(records.get(persist_id, NOTHING), [])
        elif atom.kind == TEXT_HEADER:
            sheet.outline.append([])
        elif sheet.outline:
            sheet.outline[-1].append(atom)
    return sheets


class _Slide:
    def __init__(self, lineage: list[_Sheet], page: Box) -> None:
        self._lineage, self._page = lineage, page
        scheme = self._source(FOLLOWS_SCHEME).record.child(SCHEME, 1)
        self._scheme = list(iter_unpack("3Bx", scheme.body))
        background = self._source(FOLLOWS_BACKGROUND).drawing.child(SHAPE)
        self._canvas = Canvas(page, self._fill(background))

    def _source(self, follows: int) -> _Sheet:
        own = (sheet for sheet in self._lineage if not sheet.links[2] & follows)
        return next(own, self._lineage[-1])

    def write(self, transcript: Transcript) -> None:
        for sheet in reversed(self._lineage):
            for shape, box, is_hidden in _shapes(sheet.drawing.child(GROUP), self._page):
                if not is_hidden:
                    self._canvas.paint(box, self._fill(shape))
                if sheet is self._lineage[0]:
                    transcript.pictures += PICTURE in _options(shape)
                    is_gone, ground = (
                        is_hidden or not box.touches(self._page),
                        self._canvas.ground(box),
                    )
                    runs = _runs(shape, sheet, self._scheme)
                    transcript.write_on_slide(
                        [(r.text, is_gone or is_unseen(r.ink, r.points, ground)) for r in runs]
                    )

    def _fill(self, shape: Record) -> Paint:
        options = _options(shape)
        if PICTURE in options:
            return None
        flags = options.get(FILL_FLAGS, 0)
        if not flags & IS_FILLED and (flags & SETS_FILLED or _placeholder(shape)):
            return CLEAR
        is_plain = not options.get(FILL_TYPE) and OPACITY not in options
        *colour, form = options.get(FILL_COLOUR, 0xFFFFFF).to_bytes(4, "little")
        if not is_plain or shape.child(KIND).instance not in RECTANGLES or form > IS_SCHEME:
            return None
        return dict(enumerate(self._scheme)).get(colour[0]) if form == IS_SCHEME else tuple(colour)


def _shapes(group: Record, page: Box) -> Iterator[tuple[Record, Box, bool]]:
    """Yield each shape with its box, and whether it is set to be hidden."""
    for child in list(group.children(GROUP, SHAPE))[1:]:
        head = child.child(SHAPE) if child.kind == GROUP else child
        box = _box(head) or page
        is_hidden = _options(head).get(GROUP_FLAGS, 0) & IS_HIDDEN == IS_HIDDEN
        if child.kind == SHAPE:
            yield child, box, is_hidden
            continue
        inner = Box(*own.fields("4i")) if (own := head.child(GROUP_BOX)).body else box
        for shape, its_box, hides in _shapes(child, inner):
            yield shape, its_box.moved(inner, box), is_hidden or hides


def _box(shape: Record) -> Box | None:
    if (anchor := shape.child(CHILD_ANCHOR)).body:
        return Box(*anchor.fields("4i"))
    if (anchor := shape.child(ANCHOR)).body:
        top, left, right, bottom = anchor.fields("4h" if len(anchor.body) < 16 else "4i")
        return Box(left, top, right, bottom)
    return None


def _entries(shape: Record) -> list[tuple[int, ...]]:
    table = shape.child(OPTIONS)
    return list(iter_unpack("<HI", table.body[: 6 * table.instance]))


def _options(shape: Record) -> dict[int, int]:
    return {key & 0x3FFF: value for key, value in _entries(shape)}


def _placeholder(shape: Record) -> int:
    atom = shape.child(CLIENT).child(PLACEHOLDER)
    return int(atom.fields("4xB")[0]) if atom.body else 0


def _runs(shape: Record, sheet: _Sheet, scheme: list[tuple[int, ...]]) -> Iterator[Run]:
    if _placeholder(shape) in MARGINAL or shape.child(CLIENT).child(FOOTER_OF_2007).body:
        return
    atoms = list(shape.child(TEXT).children())
    if (reference := shape.child(TEXT).child(TEXT_REFERENCE)).body:
        (index,) = reference.fields("I")
        atoms = sheet.outline[index] if index < len(sheet.outline) else []
    yield from runs_of(atoms, scheme)
    entries = _entries(shape)
    at = 6 * len(entries)  # Long values follow the entries, in their order.
    for key, size in entries:
        if key & IS_COMPLEX:
            if key & 0x3FFF == WORD_ART:
                art = shape.child(OPTIONS).body[at : at + size]
                yield Run(str(art, WIDE, "replace").strip("\0"))
            at += size
