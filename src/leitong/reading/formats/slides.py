"""Read a .pptx file's slides and notes, but nothing of its masters, footers or comments."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from leitong.reading.formats.office.drawing import Palette, fill_in, graphic_lines, share
from leitong.reading.formats.office.package import (
    NAMESPACES,
    Budget,
    Element,
    Package,
    Part,
    R,
    attribute,
    find,
    name_of,
)
from leitong.reading.formats.office.sight import CLEAR, Box, Canvas, Paint, is_unseen
from leitong.reading.formats.office.transcript import Transcript
from leitong.text.document import Document

MARGINAL = {"dt", "ftr", "hdr", "sldNum", "sldImg"}
MASTER_KINDS = {"title": "title", "ctrTitle": "title"}  # Every other placeholder is a body.
PLACEHOLDER = "*/p:nvPr/p:ph"
EDGES = ("a:ln/a:solidFill", "a:ln/a:gradFill", "a:effectLst/*")  # These show text of any colour.
USUAL_SIZE = {"cx": "12192000", "cy": "6858000"}


def read(data: bytes) -> Document:
    package, transcript = Package(data, Budget()), Transcript()
    deck = package.main("ppt/presentation.xml")
    templates: dict[str, Part] = {}
    for entry in deck.xml.iterfind("p:sldIdLst/p:sldId", NAMESPACES):
        transcript.begin_slide()
        part = deck.linked(entry.get(R + "id"))
        with transcript.attempt(deck, part.file_name):
            slide = _Slide(deck.xml, part, templates, transcript)
            slide.write()
            slide.write_notes()
    return transcript.document(package.properties())


class _Shape(NamedTuple):
    lineage: list[Element]
    """This is the shape, and then the placeholders of the layout and master that it takes after."""
    box: Box
    is_hidden: bool


class _Slide:
    def __init__(
        self, deck: Element, part: Part, templates: dict[str, Part], transcript: Transcript
    ) -> None:
        self._deck, self._part, self._transcript = deck, part, transcript
        chain = [part]
        for kind in ("slideLayout", "slideMaster", "theme"):
            if found := chain[-1].related(kind):
                chain.append(templates.setdefault(found.name, found))  # Each is parsed once.
        theme = chain.pop() if name_of(chain[-1].xml) == "theme" else None
        self._sheets = [sheet.xml for sheet in chain]
        roles = _first(self._sheets, "p:clrMapOvr/a:overrideClrMapping", "p:clrMap")
        self._palette = Palette(theme, roles)
        size = (float(attribute(deck, "p:sldSz", n) or usual) for n, usual in USUAL_SIZE.items())
        self._canvas = Canvas(Box(0, 0, *size), self._background())

    def write(self) -> None:
        for template in reversed(self._sheets[1:]):
            for shape in self._shapes(find(template, "p:cSld/p:spTree")):
                if _kind(shape.lineage[0]) is None and not shape.is_hidden:
                    self._canvas.paint(shape.box, self._fill(shape))
        for shape in self._shapes(find(self._part.xml, "p:cSld/p:spTree")):
            if _kind(shape.lineage[0]) not in MARGINAL:
                self._write_shape(shape)

    def write_notes(self) -> None:
        """The notes pane shows its text in one size and colour, so none of it is hidden."""
        notes = self._part.related("notesSlide")
        for shape in notes.xml.iter("{*}sp", "{*}graphicFrame") if notes else ():
            if _kind(shape) not in MARGINAL:
                lines = ("".join(text for _, text in _runs(p)) for p in shape.iter("{*}p"))
                self._transcript.write_lines(lines)

    def _background(self) -> Paint:
        setting = _first(self._sheets, "p:cSld/p:bg/*")
        if setting is not None and name_of(setting) == "bgRef":  # A theme's first fill is plain.
            return self._palette.paint(setting) if setting.get("idx") == "1001" else None
        return self._palette.paint(fill_in([setting]))

    def _shapes(self, group: Element | None) -> Iterator[_Shape]:
        for element in () if group is None else group:
            if find(element, "*/p:cNvPr") is None:
                continue
            lineage = self._lineage(element)
            place = _first(lineage, "*/a:xfrm", "p:xfrm")
            box = _box(place, "a:off", "a:ext")
            is_hidden = attribute(element, "*/p:cNvPr", "hidden") in ("1", "true")
            if name_of(element) != "grpSp":
                yield _Shape(lineage, box or self._canvas.box, is_hidden)
                continue
            inner = _box(place, "a:chOff", "a:chExt")
            for child in self._shapes(element):
                moved = child.box.moved(inner, box) if inner and box else child.box
                yield _Shape(child.lineage, moved, is_hidden or child.is_hidden)

    def _lineage(self, shape: Element) -> list[Element]:
        if (kind := _kind(shape)) is None:
            return [shape]
        index, lineage = attribute(shape, PLACEHOLDER, "idx"), [shape]
        for template in self._sheets[1:]:
            others = template.findall("p:cSld/p:spTree/p:sp", NAMESPACES)
            if name_of(template) == "sldLayout":
                others = [o for o in others if attribute(o, PLACEHOLDER, "idx") == index]
                lineage += [other for other in others if _kind(other)][:1]
            else:
                lineage += [o for o in others if _kind(o) == MASTER_KINDS.get(kind, "body")][:1]
        return lineage

    def _fill(self, shape: _Shape) -> Paint:
        if name_of(shape.lineage[0]) != "sp":
            return CLEAR if name_of(shape.lineage[0]) == "cxnSp" else None
        fill = self._palette.paint(next(_fills(shape.lineage), None))
        outline = _first(shape.lineage, "p:spPr/a:prstGeom", "p:spPr/a:custGeom")
        fills_box = outline is None or outline.get("prst") in ("rect", "roundRect")
        return fill if fills_box or fill == CLEAR else None

    @cached_property
    def _moving(self) -> set[str | None]:
        """An animation can bring a shape onto the slide, or change its colour."""
        animations = self._part.xml.iter("{*}animMotion", "{*}animClr")
        return {attribute(animation, ".//p:spTgt", "spid") for animation in animations}

    def _write_shape(self, shape: _Shape) -> None:
        element, transcript = shape.lineage[0], self._transcript
        owners = (element, *element.iterancestors("{*}grpSp"))
        moves = any(attribute(owner, "*/p:cNvPr", "id") in self._moving for owner in owners)
        is_hidden = shape.is_hidden or not (moves or shape.box.touches(self._canvas.box))
        beneath = self._canvas.ground(shape.box)
        if not is_hidden:
            self._canvas.paint(shape.box, self._fill(shape))
        transcript.pictures += name_of(element) == "pic"
        if (body := find(element, "p:txBody")) is not None:
            ground = None if moves else self._canvas.ground(shape.box)
            self._write_body(body, shape.lineage, ground, is_hidden)
        if (graphic := find(element, "a:graphic/a:graphicData")) is not None:
            self._write_table(graphic, beneath, is_hidden)
            with transcript.attempt(self._part, graphic.get("uri", "").rpartition("/")[2]):
                transcript.write_lines(graphic_lines(self._part, graphic), is_hidden)
            for embedded in graphic.iter("{*}oleObj"):
                transcript.skip_object(embedded.get("progId") or embedded.get("name"))

    def _write_table(self, graphic: Element, beneath: Paint, is_hidden: bool) -> None:
        is_styled = find(graphic, "a:tbl/a:tblPr/*") is not None
        for cell in graphic.iterfind("a:tbl/a:tr/a:tc", NAMESPACES):
            ground = self._palette.paint(fill_in([find(cell, "a:tcPr")]))
            if ground == CLEAR:
                ground = None if is_styled else beneath
            if (body := find(cell, "a:txBody")) is not None:
                is_merged = not {cell.get("hMerge"), cell.get("vMerge")}.isdisjoint(("1", "true"))
                self._write_body(body, [], ground, is_hidden or is_merged)

    def _write_body(
        self, body: Element, lineage: list[Element], ground: Paint, is_hidden: bool
    ) -> None:
        scale = share(attribute(body, "a:bodyPr/a:normAutofit", "fontScale"))
        font = _first(lineage, "p:style/a:fontRef[a:schemeClr]", "p:style/a:fontRef[a:srgbClr]")
        for paragraph in body.iterfind("a:p", NAMESPACES):
            inherited = self._inherited(lineage, int(attribute(paragraph, "a:pPr", "lvl") or 0))
            runs = []
            for run, text in _runs(paragraph):
                looks = [look for look in (find(run, "a:rPr"), *inherited) if look is not None]
                size = next(filter(None, (look.get("sz") for look in looks)), None)
                points = scale * float(size) / 100 if size else None
                runs.append((text, is_hidden or is_unseen(self._ink(looks, font), points, ground)))
            self._transcript.write_on_slide(runs)

    def _inherited(self, lineage: list[Element], level: int) -> list[Element | None]:
        """Return the settings that a run falls back on, from the nearest to the most general."""
        lists = [find(element, "p:txBody/a:lstStyle") for element in lineage]
        if kind := _kind(lineage[0]) if lineage else None:
            style = f"p:txStyles/p:{MASTER_KINDS.get(kind, 'body')}Style"
            lists.append(find(self._sheets[-1], style))
        elif lineage and find(lineage[0], "p:style") is None:
            lists.append(find(self._deck, "p:defaultTextStyle"))
        return [find(styles, f"a:lvl{level + 1}pPr/a:defRPr") for styles in lists]

    def _ink(self, looks: list[Element], font: Element | None) -> Paint:
        if _first(looks, *EDGES, "a:highlight", "a:hlinkClick") is not None:
            return None
        fill = fill_in(looks if font is None else looks[:1])
        fill = font if fill is None else fill
        return None if fill is None else self._palette.paint(fill)


def _first(elements: Iterable[Element], *paths: str) -> Element | None:
    found = (find(element, path) for element in elements for path in paths)
    return next((element for element in found if element is not None), None)


def _fills(lineage: list[Element]) -> Iterator[Element]:
    for shape in lineage:
        if (fill := fill_in([find(shape, "p:spPr")])) is not None:
            yield fill
        if (style := find(shape, "p:style/a:fillRef")) is not None and style.get("idx") != "0":
            yield style


def _kind(shape: Element) -> str | None:
    placeholder = find(shape, PLACEHOLDER)
    return None if placeholder is None else placeholder.get("type", "body")


def _box(place: Element | None, corner: str, extent: str) -> Box | None:
    if place is None or find(place, corner) is None:
        return None
    left, top = (float(attribute(place, corner, name) or 0) for name in ("x", "y"))
    width, height = (float(attribute(place, extent, name) or 0) for name in ("cx", "cy"))
    if corner == "a:off" and 45 < float(place.get("rot", 0)) / 60_000 % 180 < 135:
        left, top = left + (width - height) / 2, top + (height - width) / 2
        width, height = height, width
    return Box(left, top, left + width, top + height)


def _runs(paragraph: Element) -> Iterator[tuple[Element, str]]:
    for run in paragraph.iter("{*}r", "{*}br", "{*}fld"):
        if not run.get("type", "").startswith(("slidenum", "datetime")):
            yield run, "\n" if name_of(run) == "br" else run.findtext("{*}t", "")
