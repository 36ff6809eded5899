"""Read a binary .doc or .wps file's body, notes and text boxes. The names are from [MS-DOC]."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from struct import iter_unpack, unpack_from
from typing import NamedTuple

from leitong.reading import limits
from leitong.reading.formats.office.compound import Compound
from leitong.reading.formats.office.doc_styles import PARAGRAPH, Stylesheet, laid, look_of
from leitong.reading.formats.office.fields import Fields
from leitong.reading.formats.office.sight import CLEAR, PAPER, Paint
from leitong.reading.formats.office.styles import BODY_LEVEL, Look, is_hidden, over
from leitong.reading.formats.office.transcript import NOTE_MARK, Transcript
from leitong.reading.formats.watermarks import tiled, watermarks
from leitong.runtime.errors import UnreadableError

STORIES = ("body", "footnotes", "headers", "macros", "comments", "endnotes", "text boxes")
STSHF, CHPX_PAGES, PAPX_PAGES, CLX = 1, 12, 13, 33  # These are places in the FIB's list of tables.
IS_ENCRYPTED, HAS_TABLE_1 = 0x100, 0x200
LAST_WORD_95, IS_COMPRESSED, PAGE = 105, 1 << 30, 512
PARAGRAPH_ENDS = ("\r", "\x07", "\x0c")
FIELD_MARKS = {"\x13": "begin", "\x14": "separate", "\x15": "end"}
AT_FIELD_MARKS = re.compile("([\x13-\x15])")
PICTURE = "\x01"
SHOWN_AS: dict[int, str | None] = {
    **dict.fromkeys(range(32)),
    **str.maketrans({"\t": "\t", "\x02": NOTE_MARK, "\x1e": "-"}),
    **dict.fromkeys(b"\r\x07\x0b\x0c\x0e", "\n"),
}


class _Paragraph(NamedTuple):
    runs: list[tuple[str, bytes]]
    """Each run has its text and its CHPX."""
    papx: bytes

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.runs)


def write(file: Compound, transcript: Transcript) -> None:
    stream = file.read("WordDocument")
    version, flags = unpack_from("<2xH6xH", stream)
    if flags & IS_ENCRYPTED:
        raise UnreadableError("unread.encrypted")
    if version <= LAST_WORD_95:
        import office_oxide  # It loses hidden text and pinyin, which is why it reads no newer file.

        transcript.write(office_oxide.Document.from_bytes(file.data, "doc").plain_text())
        return
    text = _Text(stream, file.read("1Table" if flags & HAS_TABLE_1 else "0Table"))
    writer = _Writer(Stylesheet(text.table(STSHF)), transcript)
    for story in ("body", "text boxes", "footnotes", "endnotes"):
        paragraphs = list(text.paragraphs(story))
        is_boxed = story == "text boxes"
        marks = watermarks((t, t) for t in tiled([p.text for p in paragraphs if is_boxed]))
        for paragraph in paragraphs:
            if not marks or paragraph.text not in marks:
                writer.write(paragraph, None if is_boxed else PAPER)


class _Formats:
    """These are the CHPXs or the PAPXs, each of which formats a stretch of the stream."""

    def __init__(self, stream: bytes, pages: bytes, entry_size: int) -> None:
        found = {}
        for number in {n for (n,) in iter_unpack("<I", pages[len(pages) // 8 * 4 + 4 :])}:
            page = stream[PAGE * number : PAGE * (number + 1)]
            count = page[-1] if len(page) == PAGE else 0
            for index in range(count):
                at = 2 * page[4 * (count + 1) + entry_size * index]
                size = page[at] if entry_size == 1 else 2 * page[at] - 1
                if size < 0:
                    size, at = 2 * page[at + 1], at + 1
                (end,) = unpack_from("<I", page, 4 * (index + 1))
                found[end] = page[at + 1 : at + 1 + size] if at else b""
        self._ends, self._found = sorted(found), found

    def at(self, offset: int, limit: int) -> tuple[bytes, int]:
        """Return the format at an offset, and where it ends."""
        if (index := bisect_right(self._ends, offset)) == len(self._ends):
            return b"", limit
        return self._found[self._ends[index]], min(self._ends[index], limit)


class _Text:
    def __init__(self, stream: bytes, tables: bytes) -> None:
        self._stream, self._tables = stream, tables
        bounds = [0, *accumulate(unpack_from(f"<{len(STORIES)}I", stream, 0x4C))]
        limits.require_within(bounds[-1], limits.MAX_TEXT_BYTES, "subject.text")
        self._stories = dict(zip(STORIES, pairwise(bounds), strict=True))
        self._chpxs = _Formats(stream, self.table(CHPX_PAGES), entry_size=1)
        self._papxs = _Formats(stream, self.table(PAPX_PAGES), entry_size=13)

    def table(self, place: int) -> bytes:
        at, size = unpack_from("<2I", self._stream, 0x9A + 8 * place)
        return self._tables[at : at + size]

    def paragraphs(self, story: str) -> Iterator[_Paragraph]:
        runs = []
        for at, end, encoding in self._pieces(*self._stories[story]):
            while at < end:
                papx, limit = self._papxs.at(at, end)
                chpx, limit = self._chpxs.at(at, limit)
                runs.append((text := self._stream[at:limit].decode(encoding, "replace"), chpx))
                if text.endswith(PARAGRAPH_ENDS):
                    yield _Paragraph(runs, papx)
                    runs = []
                at = limit
        yield _Paragraph(runs, b"")

    def _pieces(self, first: int, last: int) -> Iterator[tuple[int, int, str]]:
        """Yield where in the stream the characters between these places lie, and their encoding."""
        clx, at = self.table(CLX), 0
        while clx[at] == 1:
            at += 3 + unpack_from("<H", clx, at + 1)[0]
        count = unpack_from("<I", clx, at + 1)[0] // 12
        places = sorted(unpack_from(f"<{count + 1}I", clx, at + 5))
        for index, (start, end) in enumerate(pairwise(places)):
            (fc,) = unpack_from("<2xI", clx, at + 9 + 4 * count + 8 * index)
            width, fc = (1, (fc ^ IS_COMPRESSED) // 2) if fc & IS_COMPRESSED else (2, fc)
            low, high = (fc + width * (n - start) for n in (max(start, first), min(end, last)))
            if low < high:
                if high > len(self._stream) + width:
                    raise ValueError("its text is cut short")
                yield low, high, "cp1252" if width == 1 else "utf-16-le"


class _Writer:
    def __init__(self, styles: Stylesheet, transcript: Transcript) -> None:
        self._styles, self._transcript, self._fields = styles, transcript, Fields(transcript)

    def write(self, paragraph: _Paragraph, ground: Paint) -> None:
        istd = int.from_bytes(paragraph.papx[:2], "little")
        layout = self._styles.look(istd, PARAGRAPH) | look_of(paragraph.papx[2:])
        # The fills of cells are not read, and white on a coloured one is common.
        ground = over(None if layout.get("in table") else ground, layout.get("shd", CLEAR))
        if is_heading := (level := layout.get("outlineLvl", BODY_LEVEL)) < BODY_LEVEL:
            self._transcript.begin_heading()
        for text, chpx in paragraph.runs:
            if not (look := self._look(istd, look_of(chpx))).get("deleted"):
                self._write_run(text.rstrip("".join(PARAGRAPH_ENDS)), is_hidden(look, ground))
        if self._fields.is_in_code:  # A field that is never closed must not swallow the rest.
            self._fields.mark("separate")
        if is_heading:
            self._transcript.end_heading(level)
        self._transcript.end_line()

    def _look(self, istd: int, own: Look) -> Look:
        look = self._styles.look(istd)
        if "rStyle" in own:
            look = laid(look, self._styles.look(own["rStyle"]))
        return laid(look, own)

    def _write_run(self, run: str, hidden: bool) -> None:
        for text in AT_FIELD_MARKS.split(run):
            if text in FIELD_MARKS:
                self._fields.mark(FIELD_MARKS[text])
            elif self._fields.is_in_code:
                self._fields.add_code(text.translate(SHOWN_AS), hidden)
            else:
                self._transcript.pictures += text.count(PICTURE)
                self._transcript.write(text.translate(SHOWN_AS), hidden)
