"""CSV files that open right in Excel."""

import codecs
import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from leitong.runtime.errors import LeitongError

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(file: Path, headings: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    """With a BOM, without which Excel reads UTF-8 as GBK, and with no text that is a formula."""
    try:
        with file.open("w", encoding="utf-8-sig", errors="replace", newline="") as stream:
            csv.writer(stream).writerows([headings, *(map(_as_text, row) for row in rows)])
    except PermissionError as error:
        raise LeitongError(f"cannot write {file}: it is read-only, or open in Excel") from error


def is_own_csv(file: Path, headings: Sequence[str]) -> bool:
    """Whether `write_csv` wrote it with these headings, so that a rerun may replace it."""
    header = codecs.BOM_UTF8 + ",".join(headings).encode() + b"\r\n"
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(len(header)) == header


def _as_text(cell: str | float) -> str | float:
    return (
        f"'{cell}"
        if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS)
        else cell
    )
