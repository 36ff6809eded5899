"""Find signs that a text was doctored to defeat a checker.

The signs change no ratio, because folding undoes them.
"""

import re

from leitong.runtime.messages import Message

MIN_SIGNS = 5  # One or two come with any text pasted from the web.
MAX_GAP = 40  # Marks that are on average more characters apart would break no match.
HAN = "[\u3400-\u9fff]"
MARKS = "\u180e\u200b-\u200f\u2060-\u2064\ufeff"
ANY_MARK = re.compile(f"[{MARKS}]")
# Pasted text has marks too, but at the edges of lines, links and formulae. In Arabic and Indic
# scripts, and between emoji, they have a use.
MARK_IN_TEXT = re.compile(
    f"(?<={HAN})[{MARKS}]++(?= ?{HAN})"
    f"|(?<=[A-Za-z])[{MARKS}]++(?=[a-z])|(?<=[A-Z])[{MARKS}]++(?=[A-Z])"
    f"|(?<=[A-Za-z]{{3}})(?: [{MARKS}]++|[{MARKS}]++ )(?=[A-Za-z]{{2}})"
)
FOREIGN = "АВЕКМНОРСТХІЈЅаеорсухіјѕԁԛԝһΑΒΕΖΗΙΚΜΝΟΡΤΥΧο"
ANY_FOREIGN = re.compile(f"[{FOREIGN}]")
WORD = re.compile(f"[A-Za-z{FOREIGN}]{{3,}}")  # Shorter ones are the symbols of formulae.
MIXED = re.compile(f"(?<=[A-Za-z])[{FOREIGN}]+|(?<![{FOREIGN}])[{FOREIGN}]++(?=[A-Za-z])")


def evasion_flags(text: str) -> tuple[Message, ...]:
    counts = {
        "warning.zero_width": _sprinkled_marks(text) if ANY_MARK.search(text) else 0,
        "warning.look_alikes": _look_alikes(text) if ANY_FOREIGN.search(text) else 0,
    }
    return tuple(
        Message("warning.evasion", what=Message(what, count=n))
        for what, n in counts.items()
        if n >= MIN_SIGNS
    )


def _look_alikes(text: str) -> int:
    return len(MIXED.findall(" ".join(WORD.findall(text))))


def _sprinkled_marks(text: str) -> int:
    """Count the zero-width marks inside the text, or return 0 if they are nowhere dense."""
    places = [mark.start() for mark in MARK_IN_TEXT.finditer(text)]
    stretches = zip(places, places[MIN_SIGNS - 1 :], strict=False)
    is_thick = any(last - first <= MAX_GAP * (MIN_SIGNS - 1) for first, last in stretches)
    return len(places) if is_thick else 0
