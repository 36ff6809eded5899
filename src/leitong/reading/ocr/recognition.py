"""Spread the pages of a scan over the workers, and make its document from what they recognise."""

import hashlib
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import TypeAlias

from leitong.reading.formats.running_heads import bodies
from leitong.reading.formats.scan import RecognisedLine, Scan, Sheet, listed
from leitong.reading.workers import Workers
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message
from leitong.runtime.progress import ProgressCallback
from leitong.text.document import Document

Recall: TypeAlias = Callable[[str], Mapping[int, str] | None]
"""Given a scan's digest, this returns the pages that were recognised in it before, if any were."""

PACKAGES = ("rapidocr", "onnxruntime")
RECOGNISER = f"{__name__}:recognise_page"
PAGE_SECONDS = 120.0
MAX_PAGES = 2000
MIN_ANNOUNCED_PAGES = 10
ROW_SHARE = 0.02  # Scanned running heads lie within this share of the page's height.

log = logging.getLogger("leitong")


def no_recall(digest: str) -> None:
    """Recall nothing. This stands in where there is no library."""


def obstacle_to_ocr(is_wanted: bool) -> Message | None:
    if not is_wanted:
        return Message("ocr.switched_off")
    return None if all(map(find_spec, PACKAGES)) else Message("ocr.not_installed")


@dataclass(frozen=True)
class Recognition:
    workers: Workers
    is_wanted: bool
    recall: Recall
    name: str
    on_progress: ProgressCallback

    def __call__(self, scan: Scan) -> Document:
        if obstacle := obstacle_to_ocr(self.is_wanted):
            return scan.document({}, obstacle)
        if len(scan.wanted) > MAX_PAGES:
            return scan.document({}, Message("ocr.too_many_pages", limit=MAX_PAGES))
        if (recovered := self.recall(digest := hashlib.sha256(scan.data).hexdigest())) is None:
            recovered, obstacle = self._recognise(scan)
        # A scan of which a page failed is worth another try, so it is not remembered.
        return replace(scan.document(recovered, obstacle), scan_digest="" if obstacle else digest)

    def _recognise(self, scan: Scan) -> tuple[dict[int, str], Message | None]:
        if len(wanted := scan.wanted) >= MIN_ANNOUNCED_PAGES:
            log.info("Recognising %d pages of %s by OCR.", len(wanted), self.name)
        calls = {
            number: self.workers.call(
                RECOGNISER, scan.data, scan.painter, sheet, number, seconds=PAGE_SECONDS
            )
            for number, sheet in wanted.items()
        }
        pages, failures = dict[int, list[RecognisedLine]](), dict[int, Message]()
        for done, (number, call) in enumerate(calls.items(), 1):
            if isinstance(answer := call.result(), Message):
                failures[number] = answer
            else:
                pages[number] = answer
            self.on_progress(done / len(calls))
        texts = zip(pages, bodies(list(pages.values()), ROW_SHARE), strict=True)
        recovered = {n: text for n, body in texts if (text := wanted[n].recovered(body))}
        if not failures:
            return recovered, None
        cause = failures[min(failures)]
        return recovered, Message("ocr.failed", pages=listed(failures), cause=cause)


def recognise_page(data: bytes, painter: str, sheet: Sheet, number: int) -> list[RecognisedLine]:
    """This runs in a worker."""
    picture = resolve_name(painter)(data, sheet, number)
    try:
        from leitong.reading.ocr.engine import recognise
    except ImportError as error:
        raise UnreadableError("ocr.broken", error=str(error)[:120]) from error
    return recognise(picture)
