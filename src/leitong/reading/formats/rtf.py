"""Read an RTF file's body, tables, text boxes and notes, but no comments or headers.

Such files are often named .doc.
"""

import codecs
import re
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from leitong.reading.formats.office.sight import PAPER, Paint, is_unseen
from leitong.reading.formats.office.transcript import NOTE_MARK, Transcript
from leitong.reading.formats.rtf_syntax import CODE_PAGES, Tokens, decoder_for
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message
from leitong.text.document import Document

MAX_DEPTH = 10_000

# A destination is a group that a word sets apart from the running text.
SKIPPED = re.compile(
    r"(head|foot)er[lrf]?|annotation|atn\w+|pict|nonshppict|shprslt|objdata|nonesttables|xe|tcn?"
    r"|listtext|pntext|pn|list(override)?table|revtbl|filetbl|a?ftn(sepc?|cn)|m\w+Pr|mmathPict"
)
STORIES = {"footnote", "shptxt", "dptxbxtext"}
COLLECTED = {"author", "operator", "creatim", "revtim", "fldinst", "sn", "sv"}
TABLES = {"fonttbl", "colortbl", "stylesheet"}
DESTINATIONS = STORIES | COLLECTED | TABLES | {"info", "shpinst", "do", "background"}
# A star lets a reader skip a group that it does not know. It knows these.
STARRED = DESTINATIONS | {"cs", "ud", "shppict", "shp", "shpgrp", "moMath", "moMathPara"}

SCRIPTS = {"loch", "hich", "dbch", "rtlch", "ltrch"}  # Each has a font of its own.
SHADINGS = ("highlight", "chcbpat", "cb", "cbpat")  # The first lies on top.
LOOKS = {"v", "fs", "charscalex", "cf", *SHADINGS, "outlinelevel"}
PARAGRAPH = {"s", "cbpat", "outlinelevel", "intbl", "itap"}
CHARACTER = (LOOKS - PARAGRAPH) | SCRIPTS | {"s", "cs", "f", "script", "deleted", "mvf"}
RGB, TIME = ("red", "green", "blue"), ("yr", "mo", "dy", "hr", "min")
SETTINGS = LOOKS | {"cs", "intbl", "itap", "deleted", "mvf", "uc", "upr", "sbasedon", *RGB, *TIME}
BREAKS = {"par", "\n", "\r", "sect", "page", "column", "cell", "nestcell", "row"}
SYMBOLS = {
    **{"line": "\n", "tab": "\t", "~": " ", "_": "-", "emdash": "—", "endash": "–", "bullet": "•"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"},
    **dict.fromkeys(("emspace", "enspace", "qmspace"), " "),
}
PROPERTIES = {"author": "author", "last_modified_by": "operator"}
PROPERTIES |= {"created": "creatim", "modified": "revtim"}
CHARACTER_SETS = {"mac": 10000, "pc": 437, "pca": 850}
DOUBLE_BYTE_PAGES = {932, 936, 949, 950}
DOUBLE_BYTES = re.compile(rb"[\0-\x7f]*+[\x81-\xfe][\x80-\xfe](?:[\0-\x7f]|[\x81-\xfe].)*+")
HEADING = re.compile(r"(?i)\s*(?:heading|标题) ?([1-9])\b")
# These fields show their own instruction. Word writes text under a pinyin guide as an EQ.
SHOWN_FIELD = re.compile(r"(?is)\s*(?:EQ|MACROBUTTON\s+\S+)\s(.*)")
FIELD_SWITCH = re.compile(r'\\\* *(?:"[^"]*"|\S+) *|\\s\\up ?\d+\([^()]*\),|\\[a-z]+ ?\d*|[()]')

State = dict[str, Any]
"""A state maps the control words in force to their numbers. It is replaced, never changed."""


@dataclass
class _Paragraph:
    runs: list[tuple[str, bool]] = field(default_factory=list)
    level: int | None = None


@dataclass
class _Destination:
    name: str
    paragraph: _Paragraph | None = None
    collected: list[str] = field(default_factory=list)
    is_hidden: bool = False
    cell: int = 0
    cell_shadings: list[int] = field(default_factory=lambda: [0])


def read(data: bytes) -> Document:
    return _Reader(data).read()


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._tokens = Tokens(data)
        self._state: State = {"in": _Destination("body")}
        self._outer: list[State] = []
        self._paragraphs: list[_Paragraph] = []
        """A note or a box follows the paragraph that holds it, and so splits no sentence."""
        self._defaults = {"ansicpg": 1252, "deff": 0}
        self._code_pages: dict[int, int] = {}
        self._decoders: dict[int, codecs.IncrementalDecoder] = {}
        self._colours: dict[int, Paint] = {}
        self._paper = PAPER
        self._styles: dict[int, State] = {}
        self._values: dict[str, str] = {}
        self._shape: dict[str, str] = {}
        self._transcript = Transcript()

    def read(self) -> Document:
        previous, fallback = "", 0
        for word, number, text in self._tokens:
            if word in ("{", "}"):
                fallback = 0
                self._open() if word == "{" else self._close()
            elif not word:
                self._write(self._decode(text[fallback:]))
                fallback = max(fallback - len(text), 0)
            elif word == "u":  # The next characters stand in for it in older readers.
                self._write(chr((number or 0) % 0x10000))
                fallback = max(self._state.get("uc", 1), 0)
            elif fallback and word in SYMBOLS:
                fallback -= 1
            elif word in SETTINGS:
                self._state = self._state | {word: 1 if number is None else number}
            elif SKIPPED.fullmatch(word) or (previous == "*" and word not in STARRED):
                self._transcript.pictures += word == "pict"
                self._tokens.skip_group()
            else:
                self._obey(word, number or 0)
            previous = word if word or text else previous
        return self._finish()

    def _open(self) -> None:
        if len(self._outer) == MAX_DEPTH:
            raise UnreadableError("unread.damaged", error="RTF groups nest too deeply")
        self._outer.append(self._state)

    def _close(self) -> None:
        inner = self._state
        if self._outer:
            self._state = self._outer.pop()
        if not self._outer:  # No word processor shows what follows the last brace.
            self._state["in"].is_hidden = True
        if inner["in"] is not self._state["in"]:
            self._leave(inner["in"], inner)

    def _obey(self, word: str, number: int) -> None:
        state, place = self._state, self._state["in"]
        if word in SYMBOLS:
            self._write(SYMBOLS[word])
        elif word in BREAKS:
            self._end_paragraph(word)
        elif word in DESTINATIONS:
            self._enter(word)
        elif word in SCRIPTS:
            self._state = state | {"script": word}
        elif word in ("f", "af"):
            self._state = state | {word: number, state.get("script", "ltrch"): number}
        elif word == "s":  # The style's part for the paragraph outlasts a `plain`.
            style = self._styles.get(number, {})
            self._state = state | {"s": number} | {k: style[k] for k in PARAGRAPH & style.keys()}
        elif word in ("plain", "pard"):
            reset = CHARACTER if word == "plain" else PARAGRAPH
            self._state = {name: value for name, value in state.items() if name not in reset}
        elif word == "ud":  # This is the Unicode twin of the text in `upr`.
            self._state = state | {"upr": 0}
        elif word in ("ansicpg", "deff", "stshfdbch"):
            self._defaults[word] = number
        elif word in CHARACTER_SETS:
            self._defaults["ansicpg"] = CHARACTER_SETS[word]
        elif word == "cpg" or (word == "fcharset" and number in CODE_PAGES):
            self._code_pages[state.get("f", 0)] = number if word == "cpg" else CODE_PAGES[number]
        elif word == "trowd":
            place.cell_shadings = [0]
        elif word == "clcbpat":
            place.cell_shadings[-1] = number
        elif word == "cellx":
            place.cell_shadings.append(0)

    def _enter(self, name: str) -> None:
        state = self._state
        if name == "footnote":
            self._write(NOTE_MARK)
        elif name == "shpinst":
            self._shape = {}
        elif name in STORIES:  # A box has its own formatting, whatever that of its anchor.
            state = {key: state[key] for key in state.keys() & {"uc", "deleted"}}
            state["fill"] = self._fill()
        is_hidden = name == "footnote" and bool(state.get("v"))
        is_hidden |= name == "shptxt" and self._shape.get("fHidden") == "1"
        self._state = state | {"in": _Destination(name, is_hidden=is_hidden)}

    def _leave(self, place: _Destination, state: State) -> None:
        text = _paired("".join(place.collected))
        if place.name == "fldinst" and (shown := SHOWN_FIELD.match(text)):
            self._write(FIELD_SWITCH.sub("", shown[1]).strip(), place.is_hidden)
        elif place.name == "sv":
            self._shape[self._values.get("sn", "")] = text.strip()
        elif place.name == "shpinst" and (word_art := self._shape.pop("gtextUNICODE", "")):
            self._paragraphs.append(_Paragraph([(word_art, False)]))
        elif place.name == "background":
            self._paper = self._fill() or PAPER
        elif place.name in ("creatim", "revtim") and state.get("yr"):
            parts = (state.get(unit, 0) for unit in TIME)
            self._values[place.name] = "{:04}-{:02}-{:02}T{:02}:{:02}".format(*parts)
        elif place.name in COLLECTED:
            self._values[place.name] = text.strip()

    def _fill(self) -> Paint:
        colour = self._shape.get("fillColor", "")
        is_filled = colour.isdecimal() and self._shape.get("fFilled") != "0"
        return tuple((int(colour) & 0xFFFFFF).to_bytes(3, "little")) if is_filled else None

    def _decode(self, text: bytes) -> str:
        state, usual = self._state, self._defaults["ansicpg"]
        script = state.get("script", "ltrch")
        font = state.get(script, state.get("f"))
        if font is None:
            font = self._defaults.get("stshf" + script, self._defaults["deff"])
        page = self._code_pages.get(font, usual)
        # Simple writers put Chinese in a Western font, and leave it to the file's code page.
        if page == 1252 and usual in DOUBLE_BYTE_PAGES and script not in ("loch", "hich"):
            page = usual if DOUBLE_BYTES.fullmatch(text) else page
        if page not in self._decoders:
            self._decoders[page] = decoder_for(page)
        return self._decoders[page].decode(text)

    def _write(self, text: str, is_hidden: bool = False) -> None:
        state, place = self._state, self._state["in"]
        if not text or state.get("deleted") or state.get("mvf") or state.get("upr"):
            return
        if place.name == "body" or place.name in STORIES:
            if place.paragraph is None:
                self._paragraphs.append(paragraph := _Paragraph())
                place.paragraph = paragraph
            place.paragraph.runs.append((text, is_hidden or place.is_hidden or self._is_unseen()))
            place.paragraph.level = state.get("outlinelevel")
        elif place.name in COLLECTED:
            place.collected.append(text)
            place.is_hidden = self._is_unseen()
        elif place.name == "colortbl":
            for _ in range(text.count(";")):
                colour = tuple(self._state.get(name, 0) for name in RGB)
                self._colours[len(self._colours)] = colour if "red" in self._state else None
                self._state = {"in": place}
        elif place.name == "stylesheet":
            place.collected.append(text)
            if ";" in text:
                self._add_style("".join(place.collected))
                place.collected.clear()

    def _add_style(self, name: str) -> None:
        state = self._state
        looks = self._styles.get(state.get("sbasedon", -1), {})
        if heading := HEADING.match(name):
            looks = looks | {"outlinelevel": int(heading[1]) - 1}
        number: int = state.get("cs") or state.get("s") or 0
        self._styles[number] = looks | {key: state[key] for key in LOOKS & state.keys()}

    def _is_unseen(self) -> bool:
        outer, inner = (self._styles.get(self._state.get(kind, -1), {}) for kind in ("s", "cs"))
        state = outer | inner | self._state
        points = (state.get("fs") or 24) / 2 * min(state.get("charscalex") or 100, 100) / 100
        ink = self._colours.get(state.get("cf", -1))
        return bool(state.get("v")) or is_unseen(ink, points, ink and self._ground(state))

    def _ground(self, state: State) -> Paint:
        place = state["in"]
        shadings = [state.get(name) for name in SHADINGS]
        if state.get("itap", 0) > 1:  # A nested table gives its shading only after its text.
            return None
        if state.get("intbl"):
            shadings += place.cell_shadings[place.cell : place.cell + 1]
        colours = (self._colours.get(number) for number in shadings if number)
        return next(filter(None, colours), state.get("fill") or self._paper)

    def _end_paragraph(self, word: str) -> None:
        place = self._state["in"]
        place.cell = 0 if word == "row" else place.cell + (word == "cell")
        if not self._state.get("deleted"):
            place.paragraph = None
            self._decoders.clear()

    def _finish(self) -> Document:
        draft = self._transcript
        for paragraph in self._paragraphs:
            draft.begin_heading()
            for is_hidden, runs in groupby(paragraph.runs, lambda run: run[1]):
                draft.write(_paired("".join(text for text, _ in runs)), is_hidden)
            if paragraph.level is not None and paragraph.level < 9:
                draft.end_heading(paragraph.level + 1)
            draft.end_line()
        document = draft.document({name: self._values.get(key) for name, key in PROPERTIES.items()})
        cut_short = [Message("warning.cut_short")] if self._outer else []
        return replace(document, warnings=(*document.warnings, *cut_short))


def _paired(text: str) -> str:
    """Join surrogates, which RTF writes one by one."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
