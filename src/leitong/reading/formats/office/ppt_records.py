"""Find the records of a binary .ppt file, and decode its text. The names are from [MS-PPT]."""

from collections.abc import Iterator, Sequence
from struct import unpack_from
from typing import Any, NamedTuple

from leitong.reading.formats.office.sight import Colour, Paint
from leitong.runtime.errors import UnreadableError

WIDE = "utf-16-le"
TEXT_CHARS, STYLE_TEXT_PROP, TEXT_BYTES = 4000, 4001, 4008
ENCRYPTED_EDIT_SIZE, IS_RGB, HAS_SHADOW = 32, 0xFE, 0x10
TAB_STOPS, STYLE, SIZE, COLOUR = 0x100000, 0xFFFF, 0x20000, 0x40000
PARAGRAPH_FIELDS = (
    *(0xF, 0x80, 0x10, 0x40, 0x20, 0x20, 0x800, 0x1000, 0x2000, 0x4000, 0x100, 0x400, 0x8000),
    *(TAB_STOPS, 0x10000, 0xE0000, 0x200000),
)
"""Each of these masks says that two more bytes follow, in this order."""
CHARACTER_FIELDS = (STYLE, 0x10000, 0x200000, 0x400000, 0x800000, SIZE, COLOUR, COLOUR, 0x80000)


class Record(NamedTuple):
    kind: int
    instance: int
    body: memoryview

    @classmethod
    def at(cls, data: memoryview, offset: int) -> "Record":
        head, kind, size = unpack_from("<2HI", data, offset)
        return cls(kind, head >> 4, data[offset + 8 : offset + 8 + size])

    def children(self, *kinds: int) -> Iterator["Record"]:
        offset = 0
        while offset + 8 <= len(self.body):
            child = Record.at(self.body, offset)
            offset += 8 + len(child.body)
            if not kinds or child.kind in kinds:
                yield child

    def child(self, kind: int, instance: int | None = None) -> "Record":
        """Return the first such child, or an empty record."""
        found = (child for child in self.children(kind) if instance in (None, child.instance))
        return next(found, NOTHING)

    def fields(self, layout: str) -> tuple[Any, ...]:
        return unpack_from("<" + layout, self.body)


NOTHING = Record(0, 0, memoryview(b""))


def live_records(stream: bytes, current_user: bytes) -> tuple[Record, dict[int, Record]]:
    """Return the document and all records by id. Older saves stay in the file, but do not count."""
    data, edits, documents = memoryview(stream), set(), []
    records: dict[int, Record] = {}
    (offset,) = unpack_from("<I", current_user, 16)
    while offset and offset not in edits:
        edits.add(offset)
        if len((edit := Record.at(data, offset)).body) == ENCRYPTED_EDIT_SIZE:
            raise UnreadableError("unread.encrypted")
        offset, directory, document = edit.fields("8x3I")
        documents.append(document)
        listing = Record.at(data, directory)
        numbers = iter(listing.fields(f"{len(listing.body) // 4}I"))
        for entry in numbers:
            for index, place in zip(range(entry >> 20), numbers, strict=False):
                if place + 8 <= len(data):
                    records.setdefault((entry & 0xFFFFF) + index, Record.at(data, place))
    return records[documents[0]], records


class Run(NamedTuple):
    text: str
    ink: Paint = None
    points: int | None = None


def runs_of(atoms: Sequence[Record], scheme: Sequence[Colour]) -> Iterator[Run]:
    """Yield a text's runs, with the size and colour that are set on them and not inherited."""
    bodies = {atom.kind: bytes(atom.body) for atom in atoms}
    text = bodies.get(TEXT_CHARS) or bodies.get(TEXT_BYTES, b"").decode("latin-1").encode(WIDE)
    style, at = bodies.get(STYLE_TEXT_PROP, b""), 0
    left = len(text) // 2 + 1
    while left > 0 and at + 10 <= len(style):
        count, mask = unpack_from("<I2xI", style, at)
        left, (_, at) = left - count, _fields(style, at + 10, mask, PARAGRAPH_FIELDS)
    start = 0
    while start < len(text) and at + 8 <= len(style):
        count, mask = unpack_from("<2I", style, at)
        found, at = _fields(style, at + 8, mask, CHARACTER_FIELDS)
        has_shadow = int.from_bytes(found.get(STYLE, b""), "little") & mask & HAS_SHADOW
        ink = None if has_shadow else _ink(found.get(COLOUR, b""), scheme)
        points = int.from_bytes(found.get(SIZE, b""), "little") or None
        yield Run(_decoded(text[start : start + 2 * count]), ink, points)
        start += 2 * count
    yield Run(_decoded(text[start:]))


def _fields(style: bytes, at: int, mask: int, order: Sequence[int]) -> tuple[dict[int, bytes], int]:
    found: dict[int, bytes] = {}
    for field in order:
        if field & mask:
            found[field], at = found.get(field, b"") + style[at : at + 2], at + 2
            if field == TAB_STOPS:
                at += 4 * int.from_bytes(found[field], "little")
    return found, at


def _ink(colour: bytes, scheme: Sequence[Colour]) -> Paint:
    if len(colour) < 4:
        return None
    return tuple(colour[:3]) if colour[3] == IS_RGB else dict(enumerate(scheme)).get(colour[3])


def _decoded(text: bytes) -> str:
    return text.decode(WIDE, "replace").replace("\r", "\n").replace("\v", "\n")
