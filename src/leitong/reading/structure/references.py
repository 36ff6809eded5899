"""Recognise lists of references by their entries, under any heading or none.

An entry is short, has the signs of a citation and lacks those of prose. The list as a whole must
lack them too, which gives away prose that was cut up and dressed as entries.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

from leitong.reading.structure.matter import LINE, PROSE_MARKS, UNIT
from leitong.text.document import Span

# A sign is a feature of a citation (`SIGN`), a mark is a feature of prose (`PROSE_MARKS`), and a
# clue is a quick hint that an entry may be near (`CLUE`).
MAX_LETTERS_PER_SIGN = 100  # A lower value loses entries with many authors.
MAX_PIECE = 60  # A piece of an entry with no sign, such as its authors, may have this many letters.
MAX_PIECES = 300  # Allowing more letters in a row without a sign takes in a table after the list.
MAX_MARKS_IN_TITLE = 5  # An entry whose form is beyond doubt may have this many words of prose.
MAX_MARK_SHARE = 0.005  # Prose has 0.03 marks a letter, and fewer once it is dressed up as a list.
MAX_ENTRY_CHARACTERS = 300  # Entries are sought this far from a clue. Further is only slower.
MIN_CHARACTERS_PER_MARK = 100  # Text with more marks is spared a closer look.
MAX_NEAR_MARKS = 3  # Allowing more around a clue is slower; fewer misses lists of short entries.
# A list without a heading needs this score. An entry gives 1, and 1 each for its number and type.
MIN_EVIDENCE = 3

YEAR = r"(?:19|20|１９|２０)\d\d"
TYPE = r"[\[［]\s?[A-ZＡ-Ｚ]{1,2}(?:\s?[/／]\s?\w\w)?\s?[\]］]"
SIGN = re.compile(
    rf"{TYPE}|出版社|书局|印书馆|学报|学位论文|https?:|\bdoi\b|\bDOI\b"
    rf"|(?<![\d\w]){YEAR}[a-z]?\s?(?:[,，.．:：;；(（]|[)）][.．,，]|$|年版|年第)"
    rf"|[,，.．]\s?{YEAR}"
    r"|\d[(（]\d+[)）]|\d[-–~～]\d+[.．]|第\d+[期页卷]"
    r"|\b(?:pp|[Vv]ol|et al|Press|Journal|Proc|Proceedings|arXiv)\b",
    re.MULTILINE,
)
# This matches the type of a GB/T 7714 entry, or the authors and year of an APA one.
STYLE = re.compile(
    r"[\[［](?:[JMCDNRSPAZＪＭＣＤ]|[A-Z]{1,2}\s?/\s?[A-Z]{2})[\]］](?:\s?[.．/,，]|\s?$)"
    rf"|\A.{{,200}}?\.\s\({YEAR}[a-z]?\)\."
)
# A citation has these, and a dated line of a log, a table or a timeline lacks them.
PUBLISHED = re.compile(
    r"出版社|书局|书店|印书馆|学报|学位论文|年版|年\s?第?\s?\d+\s?期"
    rf"|{YEAR}\s?[,，;；]?\s?\d{{,3}}\s?[(（]\d[-\d]*[)）]|\d[)）]?\s?[:：,，]\s?\d+\s?[-–~～—－]\s?\d+[.．]"
    r"|\b(?:pp|[Vv]ol|et al|Press(?! [Rr]elease)|Journal|Proc|Proceedings|arXiv|doi|DOI"
    r"|Conference|Symposium|Trans|Transactions|IEEE|ACM|USENIX|Springer)\b"
    r"|\A[\[［]\d{1,3}[\]］](?s:.{,200}?)https?:"
)
NUMBER = re.compile(r"[\[［〔【(（]\s?\d{1,3}\s?[\]］〕】)）]|\d{1,3}(?:[.、．](?!\d)|\s)|[①-⑳]")
AUTHOR = re.compile(
    r"[\[［〔(（]\w{1,3}[\]］〕)）]|[\u3400-\u9fff·]{1,20}[\s,，.．、:：(（《]"
    r"|[A-ZÀ-Þ][\w'’-]*[,.，]?\s?[A-Z(]"
)
# Chinese prose may lack every common word, but not its commas.
CLAUSE = re.compile(
    r"[\u3400-\u9fff]{6}[，,；;]\s?(?![\u3400-\u9fff]{,12}(?:出版|学报|大学|学院|书局|书馆))"
    r"[\u3400-\u9fff]{6}"
)
# Each choice begins with a literal, which lets the search pass quickly over the rest.
CLUE = re.compile(
    r"\[[A-Z][\]/A-Z]|［[A-ZＡ-Ｚ][］/A-Z]|出版社|书局|印书馆|学报|年版|期[。，,.．]|Proc|Press|Journal|arXiv"
    r"|pp\.|IEEE|ACM|\((?:\d{1,2}\) ?[:：,，]|\d{4}[a-z]?\)\.)|（\d{1,2}）[:：,，]|-\d++\.\s"
    r"|\n[\[［]\d"
)
TITLE = re.compile(
    r"[\W\d]*+\w{,12}?(?:文\s*献|资\s*料|书\s*目|注\s*释|参\s*考|引\s*用)\w{,4}\W*"
    r"|[\W\d]*+(?i:references?|bibliography|(?:literature|works) cited|sources|notes)\W*"
)


class Unit(NamedTuple):
    """A unit is an entry, or a piece of one."""

    start: int
    end: int
    text: str
    letters: int
    marks: list[re.Match[str]]
    is_signed: bool
    """If true, the unit has a sign of an entry, which is enough under a heading."""
    is_citation: bool
    """If true, the unit says where a work was published."""


def references_under(text: str, heading: Span, end: int) -> list[Span]:
    """Return the spans of the heading and of every entry under it, but of no prose."""
    spans = [Span(heading.start, heading.end, "references")]
    first = LINE.search(text, heading.end, end)
    for run in _runs(UNIT.finditer(text, heading.end, end)):
        if first and run[0].start == first.start():
            spans[0] = Span(heading.start, run[-1].end, "references")
        elif any(unit.is_signed or NUMBER.match(unit.text) for unit in run):
            spans.append(Span(run[0].start, run[-1].end, "references"))
    return spans


def references_anywhere(text: str, start: int, end: int) -> Iterator[Span]:
    """Find the lists whose entries leave no doubt, each with its heading if it has one."""
    for run in _runs(_near_clues(text, start, end)):
        entries = [at for at, unit in enumerate(run) if unit.is_citation]
        if not entries:
            continue
        listed = run[_opening(run, entries[0]) : _closing(run, entries[-1]) + 1]
        evidence = len(entries) + sum(
            bool(NUMBER.match(unit.text)) + len(STYLE.findall(unit.text))
            for unit in listed
            if unit.is_citation and (len(entries) > 1 or STYLE.search(unit.text))
        )
        if evidence >= MIN_EVIDENCE and (first := _first_author(listed[0])) is not None:
            yield Span(_with_title(text, first), listed[-1].end, "references")


def _near_clues(text: str, done: int, end: int) -> Iterator[re.Match[str] | None]:
    """Yield the units near clues, with None for each gap. Most of a paper is far from any."""
    for clue in CLUE.finditer(text, done, end):
        if clue.start() < done or _is_amid_prose(clue):
            continue
        start = text.rfind("\n", done, max(clue.start() - MAX_ENTRY_CHARACTERS, done))
        if start > done + MAX_ENTRY_CHARACTERS:
            done = start
            yield None
        for unit in UNIT.finditer(text, done, end):
            yield unit
            done = unit.end()
            if done > clue.end() + MAX_ENTRY_CHARACTERS:
                break


def _is_amid_prose(clue: re.Match[str]) -> bool:
    """Papers name presses and journals in passing too."""
    start, end = max(clue.start() - MAX_PIECE, 0), clue.end() + MAX_PIECE
    line = clue.string[start : clue.start()].rpartition("\n")[2].lstrip()
    if clue[0][0] in "\n[［" or NUMBER.match(line):
        return False
    return len(PROSE_MARKS.findall(clue.string, start, end)) > MAX_NEAR_MARKS


def _runs(found: Iterable[re.Match[str] | None]) -> Iterator[list[Unit]]:
    """Yield the runs of units that hold no prose."""
    for is_listed, units in groupby(_units(found), bool):
        run = list(filter(None, units))
        if is_listed and not _reads_as_prose(run):
            yield run


def _reads_as_prose(run: list[Unit]) -> bool:
    """A mark counts once for each neighbour, since every title on 就业 or 成都 repeats it."""
    marks = [mark for unit in run for mark in unit.marks]
    ahead = {m.string[m.start() : m.end() + 1 + m[0].isascii()] for m in marks}
    behind = {m.string[max(m.start() - 1 - m[0].isascii(), 0) : m.end()] for m in marks}
    allowed = MAX_MARKS_IN_TITLE + MAX_MARK_SHARE * sum(unit.letters for unit in run)
    return min(len(ahead), len(behind)) > allowed


def _units(found: Iterable[re.Match[str] | None]) -> Iterator[Unit | None]:
    """Yield entries and pieces of them, and None for anything else."""
    unsigned = 0
    for match in found:
        unit = _judged(match.start(), match[0]) if match else None
        unsigned = unsigned + unit.letters if unit and not unit.is_signed else 0
        if unit:
            yield unit if unsigned <= MAX_PIECES else None
        elif match and "\n" in match[0]:
            yield from _whole_lines(match)
        else:
            yield None


def _whole_lines(unit: re.Match[str]) -> Iterator[Unit | None]:
    """Entries that lack a full stop are one unit with the paragraph next to them."""
    for line in LINE.finditer(unit.string, *unit.span()):
        is_likely = CLUE.search(line[0]) and _opens(line[0])
        entry = _judged(line.start(), line[0]) if is_likely else None
        yield entry if entry and entry.is_citation else None


def _judged(start: int, text: str) -> Unit | None:
    """Return the text as a unit of a list, or None if it is prose."""
    stops, marks = text.count("。"), list(PROSE_MARKS.finditer(text))
    if len(marks) > MAX_MARKS_IN_TITLE + len(text) / MIN_CHARACTERS_PER_MARK:
        return None
    signs = len(SIGN.findall(text))
    if stops and not signs:
        return None
    is_styled = bool(signs and STYLE.search(text))
    if signs:
        is_plain = is_styled and "。" not in text.rstrip()[:-1]
        max_marks = (MAX_MARKS_IN_TITLE if is_plain else 1) + signs // 2
        max_letters = MAX_LETTERS_PER_SIGN * (1 + signs)
    else:
        max_marks, max_letters = 0, MAX_PIECE
    marks += CLAUSE.finditer(text)
    if len(marks) > max_marks or (letters := _letters(text)) > max_letters:
        return None
    is_citation = is_styled or bool(signs and PUBLISHED.search(text))
    return Unit(start, start + len(text), text, letters, marks, bool(signs), is_citation)


def _letters(text: str) -> int:
    """Three Latin letters say about as much as one Chinese character."""
    latin = sum(map(str.isalpha, text.encode("ascii", "ignore").decode()))
    return sum(map(str.isalpha, text)) - latin + latin // 3


def _opens(text: str) -> bool:
    return bool(NUMBER.match(text) or AUTHOR.match(text))


def _opening(run: list[Unit], first: int) -> int:
    """Entries with only a title or an address may come first, if the list is numbered."""
    numbered = [at for at in range(first + 1) if _is_bracketed(run[at])]
    return numbered[0] if numbered else first


def _closing(run: list[Unit], last: int) -> int:
    rest = takewhile(lambda unit: _is_bracketed(unit) or unit.is_signed, run[last + 1 :])
    return last + len(list(rest))


def _is_bracketed(unit: Unit) -> bool:
    return unit.text[0] in "[［〔" and bool(NUMBER.match(unit.text))


def _first_author(unit: Unit) -> int | None:
    """A heading or the last line of a table runs into an entry that has no number."""
    starts = (line.start() for line in LINE.finditer(unit.text) if _opens(line[0]))
    return next((unit.start + start for start in starts), None)


def _with_title(text: str, start: int) -> int:
    before = text[max(start - MAX_PIECE, 0) : start].rstrip()
    _, newline, line = before.rpartition("\n")
    is_title = (newline or start <= MAX_PIECE) and TITLE.fullmatch(line)
    return text.rfind(line, 0, start) if is_title else start
