"""Turn the formatting of a binary .doc file into looks. The names are those of [MS-DOC]."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from struct import unpack_from
from typing import Any

from leitong.reading.formats.office.sight import CLEAR, PAPER, Paint
from leitong.reading.formats.office.styles import MAX_CHAIN, Look

OPERAND_SIZES = (1, 1, 2, 4, 2, 2, None, 3)
TABLE_DEFINITION = 0xD608  # This one's length takes two bytes.
AS_STYLE, AGAINST_STYLE = 0x80, 0x81
PARAGRAPH, CHARACTER = 1, 2
ICO: dict[int, Paint] = {0: CLEAR, 1: (0, 0, 0), 8: PAPER}


def _number(operand: bytes) -> int:
    return int.from_bytes(operand, "little")


def _colour(operand: bytes) -> Paint:
    return tuple(operand[:3]) if operand[3:4] == b"\0" else CLEAR


def _shade(operand: bytes) -> Paint:
    return _colour(operand[4:8]) if _number(operand[8:]) in (0, 0xFFFF) else None


def _old_shade(operand: bytes) -> Paint:
    return CLEAR if operand == b"\xff\xff" else ICO.get(_number(operand) >> 5)


SPRMS: dict[int, tuple[str, Callable[[bytes], Any]]] = {
    0x0800: ("deleted", lambda operand: operand[0] & 1),
    0x083C: ("vanish", _number),
    0x4A43: ("sz", lambda operand: _number(operand) / 2),
    0x4852: ("w", lambda operand: min(_number(operand) / 100, 1) or 1),
    0x2A42: ("color", lambda operand: ICO.get(operand[0]) or None),
    0x6870: ("color", lambda operand: _colour(operand) or None),
    0x2A0C: ("highlight", lambda operand: ICO.get(operand[0])),
    0x4A30: ("rStyle", _number),
    0x2416: ("in table", _number),
    0x2640: ("outlineLvl", lambda operand: operand[0] + 1),
    **dict.fromkeys((0x4866, 0x442D), ("shd", _old_shade)),
    **dict.fromkeys((0xCA71, 0xC64D), ("shd", _shade)),
}


@lru_cache(maxsize=4096)
def look_of(grpprl: bytes) -> Look:
    look, at = {}, 0
    while at + 2 < len(grpprl):
        sprm, at = _number(grpprl[at : at + 2]), at + 2
        if sprm == TABLE_DEFINITION:
            size = _number(grpprl[at : at + 2]) + 1
        elif (size := OPERAND_SIZES[sprm >> 13] or 0) == 0:
            size, at = grpprl[at], at + 1
        if sprm in SPRMS:
            name, read = SPRMS[sprm]
            look[name] = read(grpprl[at : at + size])
        at += size
    return look


def laid(under: Look, look: Look) -> Look:
    """Lay one look over another, where hiding may be set to follow or oppose what is under it."""
    if look.get("vanish") in (AS_STYLE, AGAINST_STYLE):
        is_against = look["vanish"] == AGAINST_STYLE
        return under | look | {"vanish": bool(under.get("vanish")) != is_against}
    return under | look


class Stylesheet:
    def __init__(self, stsh: bytes) -> None:
        self._styles = dict(_styles(stsh)) if stsh else {}
        self._looks: dict[tuple[int | None, int], Look] = {}

    def look(self, istd: int | None, kind: int = CHARACTER) -> Look:
        """Return the run's or the paragraph's settings in a style and those that it is based on."""
        if (istd, kind) not in self._looks:
            chain: list[Look] = []
            base = istd
            while base in self._styles and len(chain) < MAX_CHAIN:
                base, looks = self._styles[base]
                chain.append(looks.get(kind, {}))
            self._looks[istd, kind] = {}
            for look in reversed(chain):
                self._looks[istd, kind] = laid(self._looks[istd, kind], look)
        return self._looks[istd, kind]


def _styles(stsh: bytes) -> Iterator[tuple[int, tuple[int, dict[int, Look]]]]:
    """Yield each style's number, with that of its base and its own looks."""
    header_size, count, name_at = unpack_from("<3H", stsh)
    for istd, std in zip(range(count), _counted(stsh, 2 + header_size), strict=False):
        if len(std) > name_at:
            sti, kinds = unpack_from("<2H", std)
            upxs = list(_counted(std, name_at + 4 + 2 * _number(std[name_at : name_at + 2])))
            if kinds & 15 == PARAGRAPH and len(upxs) >= 2:
                heading = {"outlineLvl": sti & 0xFFF} if 1 <= sti & 0xFFF <= 9 else {}
                looks = {PARAGRAPH: heading | look_of(upxs[0][2:]), CHARACTER: look_of(upxs[1])}
                yield istd, (kinds >> 4, looks)
            elif kinds & 15 == CHARACTER and upxs:
                yield istd, (kinds >> 4, {CHARACTER: look_of(upxs[0])})


def _counted(data: bytes, at: int) -> Iterator[bytes]:
    while at + 2 <= len(data):
        size = _number(data[at : at + 2])
        yield data[at + 2 : at + 2 + size]
        at += 2 + size + size % 2
