"""Read a Word or WPS file's body, tables, text boxes and notes, but no comments or headers."""

import io
import json
import re
import zipfile
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import office_oxide

from leitong.reading.formats.draft import MAX_BESIDE, TINY_POINTS, Draft, Hidden, is_white
from leitong.reading.formats.watermarks import tiled, watermarks
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message
from leitong.text.document import Document

NOTE_MARK = "†"  # As punctuation it splits no passage, yet it shows that the sentence cites.
VANISH = re.compile(r'<w:vanish(?: w:val="(?:1|true|on)")? ?/>')
RUN_START = re.compile("<w:r[ >]")
RUN_TEXT = re.compile("<w:t(?: [^<>]*)?>([^<]*)")
BLOCKS = {"paragraph", "code_block", "table", "list", "text_box", "footnote", "endnote"}
MIN_CHARACTERS_PER_PICTURE = 50  # A file with less text gets a warning that it is mostly pictures.

Node = dict[str, Any]


def read(data: bytes) -> Document:
    is_docx = data.startswith(b"PK")
    try:
        parsed = office_oxide.Document.from_bytes(data, "docx" if is_docx else "doc")
    except office_oxide.OfficeOxideError as error:
        if "EncryptedPackage".encode("utf-16-le") in data or "encrypt" in str(error).lower():
            raise UnreadableError("unread.encrypted") from error
        raise UnreadableError("unread.damaged_word", error=str(error)) from error
    tree = json.loads(parsed.to_ir_json())
    elements = [element for section in tree["sections"] for element in section["elements"]]
    # White on a coloured fill is common, and the library gives no fill for these.
    walker = _Walker(filled={"text_box"} if is_docx else {"text_box", "table"})
    walker.visit(_without_watermarks(elements), on_dark=False)
    if is_docx:  # The library drops hidden runs without a word.
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            for name in filter(re.compile(r"word/document\d*\.xml").fullmatch, package.namelist()):
                walker.draft.hidden += _hidden_runs(package.read(name).decode("utf-8", "replace"))
    warnings = []
    if walker.pictures * MIN_CHARACTERS_PER_PICTURE > walker.draft.length:
        warnings.append(Message("warning.mostly_pictures", count=walker.pictures))
    names = ("author", "last_modified_by", "created", "modified")
    properties = {name: tree["metadata"].get(name) for name in names}
    return walker.draft.finish(properties, warnings)


def _without_watermarks(elements: list[Node]) -> list[Node]:
    """Outside the header, a watermark is one text box many times over."""
    texts = [_text(node) if node.get("type") == "text_box" else "" for node in elements]
    marks = watermarks((text, text) for text in tiled(texts))
    return [node for node, text in zip(elements, texts, strict=True) if text not in marks]


def _text(node: Node) -> str:
    walker = _Walker(filled=set())
    walker.visit([node], on_dark=True)
    return walker.draft.finish().text


def _hidden_runs(xml: str) -> Iterator[Hidden]:
    for paragraph in filter(VANISH.search, xml.split("</w:p>")):
        runs = RUN_START.split(paragraph)[1:]
        stretches = [
            (is_hidden, "".join(RUN_TEXT.findall("".join(alike))))
            for is_hidden, alike in groupby(runs, lambda run: bool(VANISH.search(run)))
        ]
        beside = "".join(text for is_hidden, text in stretches if not is_hidden)[:MAX_BESIDE]
        yield from (Hidden(text, beside) for is_hidden, text in stretches if is_hidden)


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
                is_unseen = is_tiny or (is_white(node.get("color")) and not dark)
                self.draft.write(node["text"], is_unseen)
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
