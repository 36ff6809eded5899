"""Word and WPS files: the body, tables, text boxes and notes, but no comments or headers."""

import io
import json
import re
import zipfile
from typing import Any

import office_oxide

from leitong.document import Document
from leitong.errors import UnreadableError
from leitong.reading.formats.draft import TINY_POINTS, Draft, is_white

NOTE_MARK = "†"  # Punctuation, so it splits no passage, yet shows that the sentence cites.
HIDDEN_RUN = re.compile(
    r'<w:vanish(?: w:val="(?:1|true|on)")? ?/>'
    r"(?:(?!</w:rPr>).){,2000}</w:rPr>(?:<w:\w+ ?/>)*<w:t(?: [^>]*)?>([^<]*)"
)
BLOCKS = {"paragraph", "code_block", "table", "list", "text_box", "footnote", "endnote"}
FEW_CHARACTERS_PER_PICTURE = 50

Node = dict[str, Any]


def read(data: bytes) -> Document:
    is_docx = data.startswith(b"PK")
    try:
        parsed = office_oxide.Document.from_bytes(data, "docx" if is_docx else "doc")
    except office_oxide.OfficeOxideError as error:
        if "EncryptedPackage".encode("utf-16-le") in data or "encrypt" in str(error).lower():
            raise UnreadableError("encrypted; save it without a password") from error
        raise UnreadableError(
            f"damaged, or not a Word file ({error}); save it as .docx or PDF"
        ) from error
    tree = json.loads(parsed.to_ir_json())
    # White on a coloured fill is common, and the library gives no fill for these.
    walker = _Walker(filled={"text_box"} if is_docx else {"text_box", "table"})
    for section in tree["sections"]:
        walker.visit(section["elements"], on_dark=False)
    if is_docx:  # The library drops hidden runs without a word.
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            for name in filter(re.compile(r"word/document\d*\.xml").fullmatch, package.namelist()):
                walker.draft.write(
                    "".join(HIDDEN_RUN.findall(package.read(name).decode("utf-8", "replace"))),
                    hidden=True,
                )
    warnings = []
    if walker.pictures * FEW_CHARACTERS_PER_PICTURE > walker.draft.length:
        warnings.append(
            f"possible evasion: {walker.pictures} pictures, which were not read, and little text"
        )
    properties = {
        name: tree["metadata"].get(name)
        for name in ("author", "last_modified_by", "created", "modified")
    }
    return walker.draft.finish(properties, warnings)


class _Walker:
    def __init__(self, filled: set[str]) -> None:
        self.draft, self.pictures, self._filled = Draft(), 0, filled

    def visit(self, nodes: list[Node], on_dark: bool) -> None:
        for node in nodes:
            kind = node.get("type")
            shades = (node.get(name) for name in ("background_color", "highlight", "shading"))
            dark = on_dark or any(isinstance(s, list) and not is_white(s) for s in shades)
            if kind == "text":
                is_tiny = 0 < (node.get("font_size_half_pt") or 0) < 2 * TINY_POINTS
                self.draft.write(
                    node["text"], is_tiny or (is_white(node.get("color")) and not dark)
                )
            elif kind == "heading":
                self.draft.begin_heading()
                self.visit(node["content"], dark)
                self.draft.end_heading(node["level"])
            elif kind in ("footnote_ref", "endnote_ref", "line_break"):
                self.draft.write("\n" if kind == "line_break" else NOTE_MARK)
            elif kind == "image":
                self.pictures += 1
            elif not (node.get("marker") or "").lower().startswith("comment"):
                self._visit_children(node, dark or kind in self._filled)
                if kind in BLOCKS:
                    self.draft.end_line()

    def _visit_children(self, node: Node, on_dark: bool) -> None:
        for name in ("content", "rows", "cells", "items", "nested"):
            children = node.get(name) or []
            if isinstance(children, str):
                self.draft.write(children)
            else:
                self.visit(children if isinstance(children, list) else [children], on_dark)
