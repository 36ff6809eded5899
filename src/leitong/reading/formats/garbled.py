"""Tell real text from the garbage that a PDF font without a character map gives.

Code, logs and formulae are not words either, so only what no one would type counts as garbage.
"""

import re
import unicodedata
from collections import Counter
from functools import cache, lru_cache

MIN_GARBAGE = 20  # Fewer garbled characters on a page are a stray symbol or label.
MIN_RANDOM_SHARE = 0.1  # A higher share of a page misses garbled Chinese above sound English.
MIN_GARBAGE_SHARE = 1 / 3  # A lower share of a page flags formulae, keys and patterns.
# Over half of a line's ideographs are rare if they are random, and a twentieth in a classic.
MIN_RARE_SHARE = 0.25
MIN_VOWEL_SHARE = 0.25  # A higher share of vowels would condemn real words in capitals.
MIN_TELLING_WORD = 5  # Garbage spells words of fewer letters by chance.

PLAINLY_CHINESE = re.compile("[的是在和了]")
IDEOGRAPHS = "\u3400-\u9fff\uac00-\ud7a3"
IDEOGRAPH = re.compile(f"[{IDEOGRAPHS}]")
SYMBOLS = "\u2000-\u2bff\u3000-\u30ff\uf020-\uf0ff\uff00-\uffef\U0001d400-\U0001d7ff"
RUN = re.compile(rf"[^\s{IDEOGRAPHS}{SYMBOLS}]+")
WORD = re.compile("[A-Z]?[a-z]{2,}")
CAPITALS = re.compile("[A-Z]{4,}")
# This matches hashes, genes and keys.
ENCODED = re.compile(r"[\dA-F]+|[ACGTU]+|(?=[^a-z]*+[a-z])[\w+/=.:-]{20,}")
# These marks stand together in no prose, and in no shell script or markup.
CLASH = re.compile(
    r"""(?!["'][$%]|#!|<[?!]|[?"']>|\$[?#@])([!"#$%&'*<>?@^])(?!\1)[!"#$%&'*<>?@^]"""
    r"|[A-Z][!#$%?][A-Z\d]"
)
HUMP = re.compile("[a-z][A-Z]")
VOWEL = re.compile("[AEIOUYaeiouy]")
NO_CHARACTERS = {"Cc", "Cn", "Co", "Cs"}


def legible(page: str) -> str:
    """Drop the page's garbled lines. One bad font seldom spoils the text in the other fonts."""
    lines = page.split("\n")
    random = sum(_size(line) for line in lines if _has_random_ideographs(line))
    garbage = sum(_size(line) for line in lines if _is_noise(line))
    if random >= max(MIN_GARBAGE, MIN_RANDOM_SHARE * _size(page)):
        # The same font has set the lines that are too short to judge.
        return "\n".join(line for line in lines if all(map(_is_everyday, IDEOGRAPH.findall(line))))
    if garbage >= max(MIN_GARBAGE, MIN_GARBAGE_SHARE * _size(page)):
        worded = (line for line in lines if WORD.search(line) or IDEOGRAPH.search(line))
        return "\n".join(line for line in worded if not _is_noise(line))
    return page


def _size(text: str) -> int:
    return len("".join(text.split()))


def _has_random_ideographs(line: str) -> bool:
    ideographs = [] if PLAINLY_CHINESE.search(line) else IDEOGRAPH.findall(line)
    rare = sum(not _is_everyday(ideograph) for ideograph in ideographs)
    return rare > 1 and rare >= MIN_RARE_SHARE * len(ideographs)


def _is_noise(line: str) -> bool:
    if PLAINLY_CHINESE.search(line):
        return False
    return sum(map(_weight, RUN.findall(line))) + len(IDEOGRAPH.findall(line)) < 0


@cache
def _is_everyday(ideograph: str) -> bool:
    """Say whether it is in GB 2312, or is a common character of Big5, JIS or Korean."""
    return (
        bool(ideograph.encode("gb2312", "ignore"))
        or b"\xa4\x40" <= ideograph.encode("big5", "ignore") <= b"\xc6\x7e"
        or b"\x88\x9f" <= ideograph.encode("shift_jis", "ignore") <= b"\x98\x72"
        or (ideograph >= "\uac00" and len(ideograph.encode("euc_kr", "ignore")) == 2)
    )


@lru_cache(maxsize=1 << 14)
def _weight(run: str) -> int:
    """Return the run's length if it is legible, minus that if it is garbage, and 0 if in doubt."""
    foreign = [letter for letter in run if not " " < letter <= "~"]
    if 2 * len(foreign) > len(run):
        return _foreign_weight("".join(foreign))
    words = [len(word) for word in WORD.findall(run) if VOWEL.search(word)]
    if 2 * sum(words) >= len(run):
        return len(run)
    if len(set(run)) < 4 or max(words, default=0) >= MIN_TELLING_WORD or ENCODED.fullmatch(run):
        return 0
    capitals = "".join(CAPITALS.findall(run))
    is_sayable = len(VOWEL.findall(capitals)) >= MIN_VOWEL_SHARE * len(capitals)
    if CLASH.search(run) or len(HUMP.findall(run)) > 1 or (len(capitals) > 5 and not is_sayable):
        return -len(run)
    return len(capitals) if is_sayable else 0


def _foreign_weight(letters: str) -> int:
    """A word keeps to one script, and has no capitals among its small letters."""
    unmapped = sum(c == "\ufffd" or unicodedata.category(c) in NO_CHARACTERS for c in letters)
    if 2 * unmapped > len(letters):
        return -len(letters)
    if len(letters) < 3:
        return 0
    scripts = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in letters)
    is_one_script = 3 * max(scripts.values()) > 2 * len(letters)
    is_cased = letters[1:] in (letters[1:].lower(), letters[1:].upper())
    return len(letters) if is_one_script and is_cased else -len(letters)
