"""A reader answers with a `Scan` if some pages need OCR, and the document is made from that."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal, NamedTuple

from leitong.reading import limits
from leitong.reading.formats.draft import Draft, Hidden
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message
from leitong.text.document import Document

MAX_UNREAD_SHARE = 0.8  # A file with this share of its pages unread is skipped.
MIN_RECOVERED_SHARE = 0.25  # OCR has read a garbled page if it adds this share of what was lost.
MIN_PROSE, MIN_PROSE_SHARE = 30, 0.5  # Terminals, menus and charts have less in sentences.
SENTENCE = re.compile(r"[^\W\x00-\x7f]{7}|(?:[A-Za-z'’-]{1,20}[,.;]? ){6}")


class RecognisedLine(NamedTuple):
    text: str
    margin_height: float | None
    """This is the distance from the top, or minus that from the bottom, in heights of the page."""


class Sheet(NamedTuple):
    """A sheet is what a reader made of one page."""

    text: str = ""
    is_picture: bool = False
    garbage: int = 0
    """This many characters were dropped, since the page's fonts give garbage."""
    ocr: Literal["never", "if prose", "always"] = "never"
    """What may be a screenshot counts only if it turns out to be prose."""

    @property
    def is_lost(self) -> bool:
        return self.is_picture or self.garbage > len(self.text)

    def recovered(self, recognised: str) -> str | None:
        """Return the page's text after OCR, or None if that has not read it."""
        if not recognised.strip() or (self.ocr == "if prose" and not is_prose(recognised)):
            return None
        # A font that is not embedded is not drawn, so its lines are kept as they were read.
        seen = _trigrams(recognised)
        lines = ((line, _trigrams(line)) for line in self.text.splitlines())
        unseen = [line for line, some in lines if 2 * len(some & seen) < len(some)]
        text = "\n".join([recognised, *unseen])
        is_short = self.garbage and len(text) - len(self.text) < MIN_RECOVERED_SHARE * self.garbage
        return None if is_short else text


@dataclass(frozen=True)
class Scan:
    data: bytes
    painter: str
    """This names the function that makes a Pillow image from the data, a sheet and its number."""
    sheets: Sequence[Sheet]
    hidden: Sequence[Hidden] = ()
    properties: Mapping[str, str | None] = field(default_factory=dict)

    @property
    def wanted(self) -> dict[int, Sheet]:
        """Return the sheets to recognise, by page number."""
        return {n: sheet for n, sheet in enumerate(self.sheets, 1) if sheet.ocr != "never"}

    def document(self, recovered: Mapping[int, str], obstacle: Message | None = None) -> Document:
        """Make the document with the pages that OCR read. The obstacle kept it from others."""
        unread = {n: sheet for n, sheet in enumerate(self.sheets, 1) if n not in recovered}
        pictures = [number for number, sheet in unread.items() if sheet.is_picture]
        garbled = [number for number, sheet in unread.items() if sheet.garbage]
        # Once OCR has found only screenshots, their captions are all the text that there is.
        has_captions = not obstacle and any(unread[number].text.strip() for number in pictures)
        if not recovered and not has_captions and is_mostly_lost(self.sheets):
            cause = "unread.garbled_fonts" if len(garbled) > len(pictures) else "unread.image_pages"
            advice = obstacle or Message("ocr.nothing_found")
            raise UnreadableError("unread.needs_ocr", cause=Message(cause), advice=advice)

        draft, page_starts = Draft(), []
        draft.hidden += self.hidden
        for number, sheet in enumerate(self.sheets, 1):
            page_starts.append(draft.length)
            draft.write(recovered.get(number, sheet.text))
            draft.end_line()
        limits.require_within(draft.length, limits.MAX_TEXT_BYTES, "subject.text")
        noted = {
            "warning.recognised_pages": sorted(recovered),
            "warning.image_pages": pictures,
            "warning.garbled_pages": garbled,
        }
        warnings = [Message(what, pages=listed(some)) for what, some in noted.items() if some]
        warnings += [obstacle] if obstacle else []
        document = draft.finish(self.properties, warnings, page_starts)
        return replace(document, recognised=tuple(sorted(recovered)))


def is_mostly_lost(sheets: Iterable[Sheet]) -> bool:
    lost = [sheet.is_lost for sheet in sheets if sheet.is_lost or sheet.text.strip()]
    return sum(lost) >= MAX_UNREAD_SHARE * len(lost) > 0


def is_prose(text: str) -> bool:
    size = sum(len(line) for line in text.splitlines() if SENTENCE.search(line))
    return size >= max(MIN_PROSE, MIN_PROSE_SHARE * len(text))


def listed(numbers: Iterable[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0]))
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _trigrams(text: str) -> set[str]:
    letters = "".join(filter(str.isalnum, text))
    return {letters[at : at + 3] for at in range(len(letters) - 2)}
