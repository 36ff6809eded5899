"""Read an OpenDocument text or presentation, with its notes but no comments or headers."""

import re

from lxml import etree

from leitong.reading import limits
from leitong.reading.formats.html import require_few_tags
from leitong.reading.formats.office.package import Budget, Element, Package, Part, name_of, parse
from leitong.reading.formats.office.transcript import NOTE_MARK, Transcript
from leitong.reading.formats.opendocument_styles import Look, Styles, attributes
from leitong.runtime.errors import UnreadableError
from leitong.text.document import Document

MANIFEST = "META-INF/manifest.xml"
SKIPPED = {
    *("annotation", "tracked-changes", "ruby-text", "note-citation", "number", "forms", "script"),
    "page-number",
}
SYMBOLS = {"s": " ", "tab": "\t", "line-break": "\n"}
FURNITURE = {"header", "footer", "date-time", "page-number"}
PROPERTIES = {"author": "initial-creator", "last_modified_by": "creator"}
PROPERTIES |= {"created": "creation-date", "modified": "date"}
FORMULA = re.compile(rb"\A.{,200}<(\w+:)?math|Equation\.(3|DSMT|KSEE)", re.DOTALL)
SPACES = re.compile(r"[ \t\r\n]+")
CHINESE = re.compile("([\u2e80-\ud7ff\uf900-\uffef\U00020000-\U0003ffff]+)")


def read(data: bytes) -> Document:
    package = Package(data, Budget())
    if MANIFEST in package and b"encryption-data" in package.read(MANIFEST):
        raise UnreadableError("unread.encrypted")
    if b"spreadsheet" in package.read("mimetype"):
        raise UnreadableError("unread.office")
    require_few_tags((xml := package.read("content.xml")).count(b"<"))
    content = parse(xml, package.budget)
    body = content.find("{*}body")
    if body is None or not {"text", "presentation", "drawing"} & set(map(name_of, body)):
        raise UnreadableError("unread.office")
    limits.require_within(sum(map(len, body.itertext())), limits.MAX_TEXT_BYTES, "subject.text")
    transcript, sheets, properties = Transcript(), [content], {}
    if (styles := Part(package, "styles.xml")).name in package:
        sheets.insert(0, styles.xml)
    if (meta := Part(package, "meta.xml")).name in package:
        with transcript.attempt(meta, meta.name):
            properties = {
                name: meta.xml.findtext(".//{*}" + tag) for name, tag in PROPERTIES.items()
            }
    _Walker(package, Styles(sheets), transcript).read(body)
    return transcript.document(properties)


def _is_switched_off(element: Element) -> bool:
    """Sections and fields are hidden by an attribute, and not by a style."""
    said = attributes(element)
    return said.get("display") == "none" or said.get("is-hidden") == "true"


class _Walker:
    def __init__(self, package: Package, styles: Styles, transcript: Transcript) -> None:
        self._package, self._styles, self._transcript = package, styles, transcript
        self._page = styles.page()
        self._deleted: set[str] = set()
        self._is_deleting = False

    def read(self, body: Element) -> None:
        regions = (deletion.getparent() for deletion in body.iter("{*}deletion"))
        self._deleted = {attributes(region).get("id", "") for region in regions}
        self._block(body, self._page)

    def _block(self, element: Element, look: Look) -> None:
        name, said = name_of(element), attributes(element)
        if name in SKIPPED or said.get("class") in FURNITURE or self._marks_change(element):
            return
        if name == "page":  # A slide's master may put anything behind its text.
            self._transcript.begin_slide()
            look = look._replace(ground=None)
        elif name == "g":  # So may the other shapes of a group.
            look = look._replace(ground=None)
        elif name == "frame":
            self._note_contents(element)
        look = look.within(self._styles.of(element))
        if any(map(_is_switched_off, (element, *element.iterchildren("{*}hidden-paragraph")))):
            look = look._replace(is_gone=True)
        if name not in ("p", "h"):
            for child in element.iterchildren("{*}*"):
                self._block(child, look)
            return
        self._transcript.begin_heading()
        asides = self._inline(element, look)
        if name == "h":
            level = said.get("outline-level", "")
            self._transcript.end_heading(int(level) if level.isdecimal() else 1)
        self._transcript.end_line()
        # A note or a box follows the paragraph that holds it, and so splits no sentence.
        for aside, around in asides:
            is_gone = around.is_gone or around.is_hidden
            self._block(aside, self._page._replace(is_gone=is_gone, ground=around.ground))

    def _inline(self, element: Element, look: Look) -> list[tuple[Element, Look]]:
        """Write running text, and return the notes and shapes that are anchored in it."""
        asides = []
        self._write(SPACES.sub(" ", element.text or ""), look)
        for child in element:
            name = name_of(child)
            if child.tag is etree.Entity:  # It is never expanded, since it may name a file.
                self._transcript.skip_object(child.text)
            elif name in SYMBOLS:
                self._write(SYMBOLS[name], look)
            elif name == "note" or ":drawing:" in str(child.tag):
                self._write(NOTE_MARK * (name == "note"), look)
                asides += [] if self._is_deleting else [(child, look)]
            elif _is_switched_off(child):
                text = child.text or attributes(child).get("string-value", "")
                self._write(text, look._replace(is_gone=True))
            elif name not in SKIPPED and not self._marks_change(child):
                asides += self._inline(child, look.within(self._styles.of(child)))
            self._write(SPACES.sub(" ", child.tail or ""), look)
        return asides

    def _marks_change(self, element: Element) -> bool:
        """Deleted text is mostly moved out of the body, but it may stay between two marks."""
        name = name_of(element)
        is_mark = name in ("change-start", "change-end")
        if is_mark and attributes(element).get("change-id") in self._deleted:
            self._is_deleting = name == "change-start"
        return is_mark

    def _note_contents(self, frame: Element) -> None:
        """A frame's first child is what it shows. An object's text is in a file of its own."""
        shown = next(frame.iterchildren("{*}*"), frame)
        if name_of(shown) == "image":
            self._transcript.pictures += 1
        elif name_of(shown) in ("object", "object-ole") and shown.find("{*}math") is None:
            address = attributes(shown).get("href", "").removeprefix("./").rstrip("/")
            parts = filter(self._package.__contains__, (address, f"{address}/content.xml"))
            if not any(FORMULA.search(self._package.read(part)) for part in parts):
                self._transcript.skip_object(address)

    def _write(self, text: str, look: Look) -> None:
        if not self._is_deleting:
            for number, run in enumerate(CHINESE.split(text)):
                self._transcript.write(run, look.hides(is_chinese=number % 2 == 1))
