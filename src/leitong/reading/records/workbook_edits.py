"""Delete rows from an .xlsx file as Excel does: later rows move up, and references follow.

The XML is edited in place. A library that loads and saves a workbook would lose the values of its
formulas and whatever else it does not know.
"""

import codecs
import posixpath
import re
import shutil
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape, unescape
from typing import IO
from xml.etree import ElementTree

from openpyxl.formula.translate import Translator

from leitong.reading.archives import open_zip
from leitong.runtime.errors import LeitongError, UnreadableError, is_full_disk

WORKBOOK = "xl/workbook.xml"
CALCULATION_ORDER = "calcChain.xml"  # It lists cells, and Excel makes it anew if it is missing.
BLOCK_BYTES = 1 << 20
MAX_ROW = 1 << 20
PREFIX = r"(?:\w+:)?"
ROW = re.compile(rf"(<{PREFIX}row)\b([^>]*?)(/>|>.*?</{PREFIX}row>)", re.DOTALL)
ROW_END = re.compile(rf".*</{PREFIX}row>", re.DOTALL)
ROW_NUMBER = re.compile(r"""(\sr=["'])(\d+)""")
CELL = re.compile(rf"""(<{PREFIX}c\b[^>]*?\sr=["'][A-Z]+)\d+""")
SHARED_FORMULA = re.compile(
    rf'(<{PREFIX}c\b[^>]*?\sr="(?P<cell>\w+)"[^>]*>\s*)<(?P<tag>{PREFIX}f)\b(?=[^>]*\st="shared")'
    r'[^>]*\ssi="(?P<number>\d+)"[^>]*?(?:/>|>(?P<formula>[^<]*)</(?P=tag)>)'
)
FORMULA = re.compile(rf"(<{PREFIX}(?:f|formula\d?|definedName|sqref)(?:\s[^>]*)?(?<!/)>)([^<]+)")
RANGES = re.compile(r'(<[^<>]*?\s(?:ref|sqref)=")([^"]+)')
ATTACHMENT = re.compile(
    rf"<(?P<tag>{PREFIX}(?:hyperlink|mergeCell|comment|threadedComment|conditionalFormatting"
    r'|dataValidation))\b[^>]*?\s(?:sq)?ref="(?P<ranges>[^"]+)"[^>]*?(?:/>|>.*?</(?P=tag)>)',
    re.DOTALL,
)
EMPTIED = re.compile(rf"<({PREFIX}(?:hyperlinks|mergeCells|dataValidations))\b[^>]*>\s*</\1>")
NOTE_BOX = re.compile(r"(<(\w+:shape)\s(?:(?!</\2>).)*?<\w+:Row>)(\d+)(.*?</\2>)", re.DOTALL)
REFERENCE = re.compile(
    r'"[^"]*"|\[[^\]]*\](?:[^!,()]*![$\w:]+)?'  # Skip text, columns and other workbooks.
    r"|(?<![\w.$])(?:(?P<sheet>'(?:[^']|'')+'|[\w.]+)!)?"
    r"(?P<left>\$?[A-Z]{1,3}\$?)(?P<top>\d+)(?:(?P<right>:\$?[A-Z]{1,3}\$?)(?P<bottom>\d+))?(?![\w(!])"
)
BROKEN = "#REF!"


@contextmanager
def damage_explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        if isinstance(error, LeitongError | MemoryError) or is_full_disk(error):
            raise
        raise UnreadableError("unread.damaged_xlsx") from error


@damage_explained()
def require_editable(stream: IO[bytes]) -> None:
    """Pictures float over the cells, so rows that look equal may show different ones."""
    source = open_zip(stream)
    if any(re.match(r"xl/media/.", name) for name in source.namelist()):
        raise UnreadableError("unread.workbook_pictures")
    if damaged := source.testzip():
        raise zipfile.BadZipFile(damaged)


@damage_explained()
def copy_without_rows(
    stream: IO[bytes], target: IO[bytes], dropped: Mapping[str, Sequence[int]]
) -> None:
    """Copy the workbook without the `dropped` rows, which ascend from 1 for each sheet."""
    if not any(dropped.values()):
        stream.seek(0)
        shutil.copyfileobj(stream, target)
        return
    source = open_zip(stream)
    sheets = _sheets_of_parts(source)
    with zipfile.ZipFile(target, "w") as copy:
        for member in source.infolist():
            if (name := member.filename).endswith(CALCULATION_ORDER):
                continue
            entry = zipfile.ZipInfo(name, member.date_time)
            entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, member.file_size
            with source.open(member) as old, copy.open(entry, "w") as new:
                if name in sheets or name == WORKBOOK or name.startswith("xl/charts/chart"):
                    editor = _Editor(dropped, sheets.get(name, ""))
                    new.writelines(editor.edited(block).encode() for block in _blocks(old))
                elif name in ("[Content_Types].xml", _relations_part(WORKBOOK)):
                    mention = rf"<[^<>]*{CALCULATION_ORDER}[^<>]*>".encode()
                    new.write(re.sub(mention, b"", old.read()))
                else:
                    shutil.copyfileobj(old, new)


def _relations_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return f"{folder}/_rels/{name}.rels"


def _related(source: zipfile.ZipFile, part: str) -> dict[str, str]:
    """Return the parts that this part refers to, by their ids."""
    if _relations_part(part) not in source.namelist():
        return {}
    folder = "/" + posixpath.dirname(part)
    relations = ElementTree.fromstring(source.read(_relations_part(part)))
    targets = {r.attrib["Id"]: posixpath.join(folder, r.attrib["Target"]) for r in relations}
    return {id_: posixpath.normpath(target)[1:] for id_, target in targets.items()}


def _sheets_of_parts(source: zipfile.ZipFile) -> dict[str, str]:
    """Map each part that holds a sheet's cells, tables or notes to the name of that sheet."""
    parts, sheets = _related(source, WORKBOOK), dict[str, str]()
    for sheet in ElementTree.fromstring(source.read(WORKBOOK)).iterfind("{*}sheets/{*}sheet"):
        for part in (parts[value] for key, value in sheet.items() if key.endswith("}id")):
            related = _related(source, part).values()
            own = [p for p in related if re.search(r"(?i)/tables/|comment|\.vml$", p)]
            sheets |= dict.fromkeys([part, *own], sheet.attrib["name"])
    return sheets


def _blocks(part: IO[bytes]) -> Iterator[str]:
    """Yield the part's XML in blocks, each of which ends after a row or with the part."""
    rest = ""
    for block in codecs.iterdecode(iter(lambda: part.read(BLOCK_BYTES), b""), "utf-8"):
        rest += block
        if rows := ROW_END.match(rest):
            yield rows[0]
            rest = rest[rows.end() :]
    yield rest


class _Editor:
    """An editor rewrites one part of a workbook, block after block."""

    def __init__(self, dropped: Mapping[str, Sequence[int]], sheet: str) -> None:
        self._dropped, self._own = dropped, dropped.get(sheet, ())
        self._row, self._shared = 0, dict[str, Translator]()

    def edited(self, xml: str) -> str:
        if 't="shared"' in xml:
            xml = SHARED_FORMULA.sub(self._spelt_out, xml)
        xml = NOTE_BOX.sub(self._note_box, ROW.sub(self._moved_row, xml))
        xml = FORMULA.sub(lambda f: f[1] + escape(self._moved(unescape(f[2])), quote=False), xml)
        if 'ref="' not in xml:
            return xml
        xml = EMPTIED.sub("", ATTACHMENT.sub(lambda a: a[0] * bool(self._ranges(a["ranges"])), xml))
        return RANGES.sub(lambda found: found[1] + (self._ranges(found[2]) or found[2]), xml)

    def _spelt_out(self, cell: re.Match[str]) -> str:
        """Cells may share the formula of the first of them, whose row may go."""
        if cell["formula"]:
            self._shared[cell["number"]] = Translator("=" + unescape(cell["formula"]), cell["cell"])
        formula = self._shared[cell["number"]].translate_formula(cell["cell"])[1:]
        return f"{cell[1]}<{cell['tag']}>{escape(formula, quote=False)}</{cell['tag']}>"

    def _moved_row(self, row: re.Match[str]) -> str:
        stated = ROW_NUMBER.search(row[2])
        self._row = int(stated[2]) if stated else self._row + 1
        if not (moved := _moved_span(self._own, self._row, self._row)):
            return ""
        numbered = lambda found: f"{found[1]}{moved[0]}"  # noqa: E731
        return row[1] + ROW_NUMBER.sub(numbered, row[2]) + CELL.sub(numbered, row[3])

    def _note_box(self, box: re.Match[str]) -> str:
        moved = _moved_span(self._own, int(box[3]) + 1, int(box[3]) + 1)
        return f"{box[1]}{moved[0] - 1}{box[4]}" if moved else ""

    def _ranges(self, ranges: str) -> str:
        return " ".join(one for one in self._moved(ranges).split() if one != BROKEN)

    def _moved(self, formula: str) -> str:
        return REFERENCE.sub(self._moved_reference, formula)

    def _moved_reference(self, found: re.Match[str]) -> str:
        if not found["top"]:
            return found[0]
        sheet, top = found["sheet"], int(found["top"])
        rows = self._dropped.get(sheet.strip("'").replace("''", "'"), ()) if sheet else self._own
        start = f"{sheet}!" if sheet else ""
        if not (moved := _moved_span(rows, top, int(found["bottom"] or top))):
            return start + BROKEN
        end = f"{found['right']}{moved[1]}" if found["right"] else ""
        return f"{start}{found['left']}{moved[0]}{end}"


def _moved_span(dropped: Sequence[int], top: int, bottom: int) -> tuple[int, int] | None:
    """Return where these rows are once the dropped ones are gone, or None if none is left."""
    top -= bisect_left(dropped, top)
    bottom -= bisect_right(dropped, bottom) if bottom < MAX_ROW else 0
    return (top, bottom) if top <= bottom else None
