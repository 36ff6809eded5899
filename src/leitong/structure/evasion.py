"""Signs that a text was doctored to defeat a checker. They change no ratio: folding undoes them."""

import re

FEWEST = 5  # One or two come with any text pasted from the web.
MARKS = "\u180e\u200b-\u200f\u2060-\u2064\ufeff"
ANY_MARK = re.compile(f"[{MARKS}]")
# In Arabic and Indic scripts, and between emoji, such marks have a use.
MARK_IN_TEXT = re.compile(f"(?<![{MARKS}])[{MARKS}]++(?=\\s?[A-Za-z0-9\u3400-\u9fff])")
FOREIGN = "АВЕКМНОРСТХІЈЅаеорсухіјѕԁԛԝһΑΒΕΖΗΙΚΜΝΟΡΤΥΧο"
ANY_FOREIGN = re.compile(f"[{FOREIGN}]")
MIXED = re.compile(f"(?<=[A-Za-z])[{FOREIGN}]+|(?<![{FOREIGN}])[{FOREIGN}]++(?=[A-Za-z])")


def evasion_flags(text: str) -> tuple[str, ...]:
    counts = {
        "zero-width marks": len(MARK_IN_TEXT.findall(text)) if ANY_MARK.search(text) else 0,
        "look-alike letters in Latin words": len(MIXED.findall(text))
        if ANY_FOREIGN.search(text)
        else 0,
    }
    return tuple(f"possible evasion: {n:,} {what}" for what, n in counts.items() if n >= FEWEST)
