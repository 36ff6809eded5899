"""Checking the fields that the user named against those that the scanned rows have."""

import logging

from leitong.deduplication.scanning import Scanned
from leitong.reading.records.fields import Fields, no_such_field
from leitong.runtime.errors import LeitongError


def compared_in(parts: list[Scanned]) -> tuple[str, ...]:
    return tuple(sorted({name for part in parts for name in part.compared}))


def require_texts(fields: Fields, parts: list[Scanned], where: str) -> None:
    compared = compared_in(parts)
    if compared and (missing := [name for name in fields.text if name not in compared]):
        raise LeitongError(where + no_such_field(missing[0], _present(parts)))


def require_id(fields: Fields, parts: list[Scanned]) -> None:
    if fields.id != Fields.id and compared_in(parts) and not any(part.has_ids for part in parts):
        raise LeitongError(no_such_field(fields.id, _present(parts)))


def require_ignored(fields: Fields, parts: list[Scanned]) -> None:
    present = _present(parts)
    if present and (unknown := set(fields.ignored) - {*present, fields.id, fields.rank}):
        raise LeitongError(no_such_field(min(unknown), present))


def warn_of_other_fields(own: list[Scanned], against: list[Scanned]) -> None:
    """Two sides with one field each may be documents, which match under any name."""
    ours, theirs = compared_in(own), compared_in(against)
    if ours and theirs and ours != theirs and len(ours + theirs) > 2:
        logging.getLogger("leitong").warning(
            f"only rows with the same fields match, but the input has {', '.join(ours)} and "
            f"--against has {', '.join(theirs)}; choose with --text-field and --ignore-field"
        )


def _present(parts: list[Scanned]) -> list[str]:
    return [*compared_in(parts), *(name for part in parts for name in part.ignored)]
