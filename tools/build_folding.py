"""Build the table that gives each character its kind and its folded form.

    pip install opencc && python tools/build_folding.py

Every stored hash depends on this table. Rebuild the background model after it.
"""

import sys
import unicodedata
from pathlib import Path

import numpy as np
from opencc import OpenCC

from leitong.text import tokenizer

UNSPACED_SCRIPTS = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HANGUL", "BOPOMOFO", "YI "),
    *("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN"),
)
HAN_PLANES = range(0x20000, 0x40000)  # Also what later Unicode versions will assign there.
BLANK_LOOKING_LETTERS = "\u115f\u1160\u3164\uffa0"
ACCENTS = range(0x300, 0x370)

# Both cases of a letter fold alike, so Russian and Greek words stay distinct among themselves.
LOOK_ALIKES = dict(
    zip(
        "авекмнорстухіјѕԁԛԝһ" + "αβεζηικμνορτυχ" + "ıɡ",
        "abekmhopctyxijsdqwh" + "abezhikmnoptyx" + "ig",
        strict=True,
    )
)
# PDF fonts put these in place of ordinary characters, and NFKC leaves them as they are.
RADICALS = dict(
    zip(
        "⺟⺠⻁⻄⻅⻆⻉⻋⻑⻒⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻫⻬⻭⻮⻯⻰⻲⻳戶靑",
        "母民虎西见角贝车长长长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齐齿齿龙龙龟龟户青",
        strict=True,
    )
)
MARKS = {
    **dict.fromkeys("。!?…", tokenizer.STOP),
    **dict.fromkeys(",;:", tokenizer.COMMA),
    **dict.fromkeys("-*/^", tokenizer.ARITHMETIC),
    **dict.fromkeys("|~", tokenizer.PUNCTUATION),  # Far more often a table's rule or a range.
    ".": tokenizer.PERIOD,
}
DASHES = dict.fromkeys("‐‑–−", "-")
SIMPLIFIERS = [OpenCC(name) for name in ("tw2s", "hk2s", "t2s")]


def simplified(character: str) -> str:
    for _ in range(3):  # A variant may lead to a form that has a simpler one in turn.
        for simplifier in SIMPLIFIERS:
            character = simplifier.convert(character)
    return character


def fold(character: str) -> str:
    if character in MARKS:
        return character
    folded = unicodedata.normalize("NFKC", character).casefold()
    bare = "".join(c for c in unicodedata.normalize("NFD", folded) if ord(c) not in ACCENTS)
    folded = unicodedata.normalize("NFC", bare)
    for table in (LOOK_ALIKES, RADICALS, DASHES):
        folded = table.get(folded, folded)
    if len(folded) == 1 and unicodedata.name(folded, "").startswith("CJK"):
        return simplified(folded)
    if len(folded) == 1 and folded.isdecimal():
        return str(int(folded))
    return folded


def kind_of(character: str) -> int:
    category = unicodedata.category(character)
    if character in MARKS:
        return MARKS[character]
    if character.isspace():
        return tokenizer.BLANK
    if category == "Sm" or ord(character) in HAN_PLANES:
        return tokenizer.SINGLE
    if category[0] not in "LMN":
        return tokenizer.PUNCTUATION
    if character.isdecimal():
        return tokenizer.DIGIT
    unspaced = unicodedata.name(character, "").startswith(UNSPACED_SCRIPTS)
    return tokenizer.SINGLE if unspaced else tokenizer.LETTER


def is_invisible(character: str) -> bool:
    return (
        unicodedata.category(character) in ("Cf", "Me")
        or "VARIATION SELECTOR" in unicodedata.name(character, "")
        or character in BLANK_LOOKING_LETTERS
        or ord(character) in ACCENTS
    )


def entry(character: str) -> int:
    if is_invisible(character):
        return tokenizer.INVISIBLE << tokenizer.KIND_SHIFT
    folded = fold(character)
    if len(folded) in (2, 3) and folded.isascii() and folded.isalnum():
        return tokenizer.LIGATURE << tokenizer.KIND_SHIFT | int.from_bytes(
            folded.encode(), "little"
        )
    if len(folded) != 1:
        folded = character
    kind = kind_of(folded)
    has_form = kind in (tokenizer.LETTER, tokenizer.DIGIT, tokenizer.SINGLE, tokenizer.ARITHMETIC)
    return kind << tokenizer.KIND_SHIFT | (ord(folded) if has_form else 0)


def main() -> None:
    table = np.array([entry(chr(code)) for code in range(sys.maxunicode + 1)], np.uint32)
    changes = np.diff(table, prepend=np.uint32(0))
    np.savez_compressed(Path(tokenizer.__file__).with_name("folding.npz"), changes=changes)


if __name__ == "__main__":
    main()
