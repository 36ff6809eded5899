"""Check the fields that the user named against those that the scanned rows have."""

import logging

from leitong.deduplication.scanning import Scanned
from leitong.reading.records.fields import Fields, no_such_field
from leitong.reading.records.rows import NO_FIELD, NOT_A_RECORD, TEXT
from leitong.runtime.errors import LeitongError


def compared_in(parts: list[Scanned]) -> tuple[str, ...]:
    return tuple(sorted({name for part in parts for name in part.compared}))


def kinds_in(parts: list[Scanned]) -> list[int]:
    return [sum(part.kinds[kind] for part in parts) for kind in range(NOT_A_RECORD + 1)]


def require_texts(fields: Fields, parts: list[Scanned], where: str) -> None:
    kinds, compared = kinds_in(parts), compared_in(parts)
    if 2 * kinds[NO_FIELD] > sum(kinds[:NOT_A_RECORD]):
        raise LeitongError(where + fields.lacking(name for part in parts for name in part.present))
    if compared and (missing := [name for name in fields.text if name not in compared]):
        raise LeitongError(where + no_such_field(missing[0], _present(parts)))


def require_named_fields(fields: Fields, own: list[Scanned], against: list[Scanned]) -> None:
    if fields.id != Fields.id and compared_in(own) and not any(part.has_ids for part in own):
        raise LeitongError(no_such_field(fields.id, _present(own)))
    present = _present(against + own)
    if present and (unknown := set(fields.ignored) - {*present, fields.id, fields.rank}):
        raise LeitongError(no_such_field(min(unknown), present))
    if fields.rank and kinds_in(own)[TEXT] and not any(part.ranked for part in own):
        raise LeitongError(f"no row has a number or a date in {fields.rank!r} to keep by")


def warn_of_other_fields(own: list[Scanned], against: list[Scanned]) -> None:
    """Warn if the input and `against` compare different fields.

    Two sides with one field each are exempt: they may be documents, which match under any name.
    """
    ours, theirs = compared_in(own), compared_in(against)
    if ours and theirs and ours != theirs and len(ours + theirs) > 2:
        logging.getLogger("leitong").warning(
            f"only rows with the same fields match, but the input has {', '.join(ours)} and "
            f"--against has {', '.join(theirs)}; choose with --text-field and --ignore-field"
        )


def _present(parts: list[Scanned]) -> list[str]:
    return [*compared_in(parts), *(name for part in parts for name in part.ignored)]
