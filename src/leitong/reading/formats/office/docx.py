"""Read WordprocessingML's body, text boxes and notes, but no comments, headers or deletions."""

from collections.abc import Callable
from typing import NamedTuple

from leitong.reading.formats.office.drawing import Palette, fill_in, graphic_lines
from leitong.reading.formats.office.fields import Fields, shown_by
from leitong.reading.formats.office.package import Element, Part, R, attribute, find, name_of
from leitong.reading.formats.office.sight import CLEAR, PAPER, Paint, colour_of
from leitong.reading.formats.office.styles import (
    BODY_LEVEL,
    Look,
    Styles,
    W,
    is_hidden,
    look_of,
    over,
    shade_of,
    styled,
    value_at,
)
from leitong.reading.formats.office.transcript import NOTE_MARK, Transcript
from leitong.reading.formats.watermarks import tiled, watermarks
from leitong.text.document import Document

UNSHOWN = {
    *("del", "moveFrom", "rt", "hdr", "ftr", "binData", "delText", "delInstrText"),
    *("pPr", "rPr", "tblPr", "trPr", "tcPr", "sectPr", "sdtPr", "tblGrid"),
}
UNSHOWN_IN_2003 = ("Word.Deletion", "Word.Comment")
CHUNK_COST = 3  # HTML and RTF are slower to read than XML, so they count this many times more.
TEXT, RUN_PROPERTIES = W + "t", W + "rPr"
MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


class _Place(NamedTuple):
    """This is what an element inherits from those around it."""

    part: Part
    look: Look
    ground: Paint
    is_hidden: bool = False
    is_in_hidden: bool = False
    """This holds within a text box or a note whose own run is hidden."""


def write(part: Part, transcript: Transcript, read_chunk: Callable[[bytes], Document]) -> None:
    _Walker(part, transcript, read_chunk).write()


class _Walker:
    def __init__(
        self, part: Part, transcript: Transcript, read_chunk: Callable[[bytes], Document]
    ) -> None:
        self._main, self._transcript, self._read_chunk = part, transcript, read_chunk
        styles = part.related("styles")
        self._styles = Styles(styles.xml if styles else find(part.xml, "w:styles"))
        page = colour_of(attribute(part.xml, "w:background", W + "color")) or PAPER
        self._page = _Place(part, self._styles.defaults, PAPER if page == PAPER else None)
        self._watermarks = _watermarks(part.xml)
        self._palette: Palette | None = None
        self._fields = Fields(transcript)
        self._floating: list[tuple[Element, _Place]] = []
        self._notes: dict[tuple[str, str | None], bool] = {}  # A cited note may be hidden.

    def write(self) -> None:
        package = self._main.package
        for chunk in self._main.xml.iter(
            W + "altChunk"
        ):  # Too many are refused before any is read.
            name = self._main.linked(chunk.get(R + "id")).name
            package.budget.spend(CHUNK_COST * package.size_of(name))
        for body in self._main.xml.iterfind(W + "body"):
            self._visit(body, self._page)
        for kind in ("footnote", "endnote"):
            if any(cited == kind for cited, _ in self._notes):
                with self._transcript.attempt(self._main, f"{kind}s"):
                    self._write_notes(kind)

    def _write_notes(self, kind: str) -> None:
        if part := self._main.related(f"{kind}s"):
            for note in part.xml:
                if (hidden := self._notes.get((kind, note.get(W + "id")))) is not None:
                    self._visit(note, self._page._replace(part=part, is_in_hidden=hidden))

    def _visit(self, parent: Element, place: _Place) -> None:
        for element in parent:
            name = name_of(element)
            if name in UNSHOWN:
                continue
            if name == "t":
                self._transcript.write(element.text, place.is_hidden)
            elif name in MARKS:
                self._transcript.write(MARKS[name], place.is_hidden)
            else:
                HANDLERS.get(name, _Walker._visit)(self, element, place)

    def _paragraph(self, paragraph: Element, place: _Place) -> None:
        own = look_of(paragraph.find(W + "pPr"))
        layout = self._styles.look("paragraph", own.get("pStyle"), "pPr") | own
        look = styled(place.look, self._styles.look("paragraph", own.get("pStyle")))
        inside = place._replace(look=look, ground=over(place.ground, layout.get("shd", CLEAR)))
        if (level := layout.get("outlineLvl", BODY_LEVEL)) < BODY_LEVEL:
            self._transcript.begin_heading()
            self._visit(paragraph, inside)
            self._transcript.end_heading(level)
        else:
            self._visit(paragraph, inside)
            self._transcript.end_line()
        # What is anchored in a paragraph comes after it, so as to split no sentence.
        floating, self._floating = self._floating, []
        for element, its_place in floating:
            if name_of(element) == "graphicData":
                self._write_graphic(element, its_place)
            else:
                self._visit(element, its_place)

    def _run(self, run: Element, place: _Place) -> None:
        children, look = run[:], place.look
        settings = [child for child in children if child.tag == RUN_PROPERTIES]
        own = look_of(settings[0]) if settings else {}
        if "rStyle" in own:
            look = styled(look, self._styles.look("character", own["rStyle"]))
        look = look | own
        hidden = place.is_in_hidden or is_hidden(look, place.ground)
        if (
            len(children) == len(settings) + 1 and children[-1].tag == TEXT
        ):  # Nearly every run is this simple.
            self._transcript.write(children[-1].text, hidden)
            return
        # Size and colour hide a run's own text, but not a text box that is anchored in it.
        is_gone = place.is_in_hidden or look.get("vanish", False)
        self._visit(run, _Place(place.part, place.look, place.ground, hidden, is_gone))

    def _table(self, table: Element, place: _Place) -> None:
        style = value_at(table, "w:tblPr/w:tblStyle")
        ground = None if self._styles.shades_cells(style) else place.ground
        ground = over(ground, shade_of(find(table, "w:tblPr/w:shd")))
        look = styled(self._styles.defaults, self._styles.look("table", style))
        self._visit(table, place._replace(look=look, ground=ground))

    def _cell(self, cell: Element, place: _Place) -> None:
        shade = shade_of(find(cell, "w:tcPr/w:shd"))
        self._visit(cell, place._replace(ground=over(place.ground, shade)))

    def _text_box(self, box: Element, place: _Place) -> None:
        if _text(box) not in self._watermarks:
            ground = over(place.ground, self._fill_behind(box))
            self._float(box, place._replace(look=self._styles.defaults, ground=ground))

    def _fill_behind(self, box: Element) -> Paint:
        """A clear box may lie on another shape or a picture, and so its ground is unknown."""
        shape = next(box.iterancestors("{*}wsp", "{*}shape", "{*}rect"), None)
        if (
            shape is None
            or shape.get("filled") in ("f", "false")
            or find(shape, "{*}fill") is not None
        ):
            return None
        if name_of(shape) != "wsp":
            return colour_of(shape.get("fillcolor", "white").partition(" ")[0])
        self._palette = self._palette or Palette(self._main.related("theme"))
        return self._palette.paint(fill_in([find(shape, "{*}spPr")])) or None

    def _float(self, element: Element, place: _Place) -> None:
        self._floating.append((element, place))

    def _graphic(self, graphic: Element, place: _Place) -> None:
        self._float(graphic, place)
        self._visit(graphic, place)

    def _write_graphic(self, graphic: Element, place: _Place) -> None:
        with self._transcript.attempt(place.part, graphic.get("uri", "").rpartition("/")[2]):
            self._transcript.write_lines(graphic_lines(place.part, graphic), place.is_in_hidden)

    def _picture(self, _picture: Element, _place: _Place) -> None:
        self._transcript.pictures += 1

    def _object(self, embedded: Element, _place: _Place) -> None:
        self._transcript.skip_object(embedded.get("ProgID") or embedded.get(W + "progId"))

    def _subdocument(self, link: Element, place: _Place) -> None:
        self._transcript.skip_object(place.part.linked(link.get(R + "id")).file_name)

    def _word_art(self, path: Element, place: _Place) -> None:
        if (text := path.get("string")) not in self._watermarks:
            self._transcript.write(text, place.is_in_hidden)

    def _chunk(self, chunk: Element, place: _Place) -> None:
        part = place.part.linked(chunk.get(R + "id"))
        with self._transcript.attempt(part, part.file_name):
            self._transcript.insert(self._read_chunk(part.package.read(part.name)))

    def _note_reference(self, reference: Element, place: _Place) -> None:
        kind = name_of(reference).removesuffix("Reference")
        self._notes[kind, reference.get(W + "id")] = place.is_in_hidden
        self._transcript.write(NOTE_MARK, place.is_hidden)

    def _note_of_2003(self, note: Element, place: _Place) -> None:
        self._transcript.write(NOTE_MARK, place.is_hidden)
        self._float(note, self._page._replace(is_in_hidden=place.is_in_hidden))

    def _annotation(self, annotation: Element, place: _Place) -> None:
        if annotation.get(W + "type") not in UNSHOWN_IN_2003:
            self._visit(annotation, place)

    def _field_mark(self, mark: Element, _place: _Place) -> None:
        self._fields.mark(mark.get(W + "fldCharType", ""))

    def _field_code(self, code: Element, place: _Place) -> None:
        self._fields.add_code(code.text or "", place.is_hidden)

    def _simple_field(self, field: Element, place: _Place) -> None:
        self._transcript.write(shown_by(field.get(W + "instr", "")), place.is_in_hidden)
        self._visit(field, place)


HANDLERS: dict[str, Callable[[_Walker, Element, _Place], None]] = {
    "p": _Walker._paragraph,
    "r": _Walker._run,
    "tbl": _Walker._table,
    "tc": _Walker._cell,
    "txbxContent": _Walker._text_box,
    "graphicData": _Walker._graphic,
    "textpath": _Walker._word_art,
    "altChunk": _Walker._chunk,
    "subDoc": _Walker._subdocument,
    "annotation": _Walker._annotation,
    "fldChar": _Walker._field_mark,
    "instrText": _Walker._field_code,
    "fldSimple": _Walker._simple_field,
    **dict.fromkeys(("pic", "imagedata"), _Walker._picture),
    **dict.fromkeys(("OLEObject", "objectEmbed"), _Walker._object),
    **dict.fromkeys(("footnoteReference", "endnoteReference"), _Walker._note_reference),
    **dict.fromkeys(("footnote", "endnote"), _Walker._note_of_2003),
}
"""Any other element, such as a link, a content control or a smart tag, shows what it holds."""


def _text(box: Element) -> str:
    return box.get("string") or "".join(text.text or "" for text in box.iter(W + "t"))


def _watermarks(root: Element) -> set[str]:
    """Outside the header, a watermark is one text box many times over."""
    texts = [_text(box) for box in root.iter(W + "txbxContent", "{*}textpath")]
    return watermarks((text, text) for text in tiled(texts))
