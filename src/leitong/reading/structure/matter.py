"""Recognise front matter by its content: the cover, declaration, contents and abstract.

A heading alone never takes text out of the count, or anyone could hide a chapter under one.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from leitong.text.document import Span

LINE = re.compile(r"\S[^\n]*")
# A unit is a paragraph or an entry, which may run over wrapped lines.
UNIT = re.compile(
    r"\S(?:[^\n]++|\n(?![^\S\n]*+(?:\n|[\[［(（]\s?\d{1,3}\s?[\]］)）]|\d{1,3}[.、．\s]))"
    r"(?<![。.．：\d]\n)(?<![。.．：\d]\s\n))*+"
)
PROSE_MARKS = re.compile(
    r"[。？！](?=\s*\S)|[是了这也都就并但而把被]|我们|可以|因此|通过|能够|需要"
    r"|\b(?:is|are|was|were|be|been|has|have|had|that|this|these|which|we|it|they|not|can|will|would"
    r"|he|she|his|her|their|there|but|also|than|because|however|those|should|could|must)\b"
)
DECLARING = re.compile(
    r"本人|声明|承诺|授权|学位论文|毕业(?:论文|设计)|本论文|签名|签字|导师|指导教师|日期|保密|解密|抄袭|剽窃|责任|成果"
    r"|版权|复印|查阅|借阅|保存|数据库|标明|注明|引用|知识产权|规定|学校|论文|提交|贡献|致谢|谢意|同意"
    r"|(?i:\b(?:I|my|declare|hereby|thesis|dissertation|submitted|degree"
    r"|sign(?:ed|ature)|acknowledged|permission)\b)"
)
COVER_FIELDS = re.compile(
    r"学\s*号|姓\s*名|指\s*导\s*(?:教|老)\s*师|导\s*师|专\s*业\s*(?:名称|班级)?(?=[\s:：_])"
    r"|班\s*级|题\s*目|密\s*级|答\s*辩"
    r"|毕\s*业\s*(?:论\s*文|设\s*计)|学\s*位\s*论\s*文|学\s*校\s*代\s*码|实\s*验\s*报\s*告"
    r"|(?i:\b(?:supervisor|advisor|student (?:id|number)|thesis|dissertation|submitted"
    r"|degree of|department of)\b)"
)
# These words are too common to count unless they label a line.
COVER_LABELS = re.compile(
    r"^\w{,4}?(?:班\s*号|院\s*系|学\s*院|系\s*别|年\s*级|课\s*程\s*名\s*称|[教老]\s*师|日\s*期|成\s*绩|分\s*数"
    r"|评\s*[卷阅]\s*人|作\s*者|学\s*生|组\s*[员长]|成\s*员)(?=[\s:：_（(]|$)"
    r"|(?:课\s*程\s*(?:设\s*计|论\s*文|报\s*告)|(?:实\s*[习训践]|开\s*题|设\s*计)\s*报\s*告)\W*$"
    r"|(?i:^(?:(?:student |author.s )?name|author|course|class|instructor|major|date)\s*[:：])"
)
STUDENT_NUMBER = re.compile(r"(?<![\w.])[A-Z]{,2}(?:19|20)\d{6,11}(?![\d.])", re.ASCII)
SCHOOL = re.compile(r"(?:大\s*学|学\s*院|研究生院|教务处)[监印]?制?\s*$")
FIRST_SECTION = re.compile(
    r"(?:第\s*[一1]\s*(?:章|节|部分)|(?:实验|任务)\s*[一1]|[一1](?:\.1)?\s*[、.．\s]\s*[^\W\d年月班]"
    r"|(?i:chapter 1|lab ?1))"
)
DATE = re.compile(r"[\d〇○零一二三四五六七八九]{4}\s*年|\b(?:19|20)\d\d\b|年\s*月")
PAGE_NUMBER = r"[-(（\s]*+(?:\d{1,3}|[IVXivx]{1,6}|[Ⅰ-ⅻ]{1,2})[-)）\s]*"
ENTRY_END = re.compile(rf"(?<![\dA-Za-z]){PAGE_NUMBER}$")
PAGED = re.compile(
    r"[ \t\u3000](?:- ?\d{1,3} ?-|\d{1,3}|[IVXivx]{1,6}|[Ⅰ-ⅻ]|错误.未定义书签。) ?\r?$",
    re.MULTILINE,
)
ARABIC_PAGE = re.compile(r"\s(\d{1,3})\s*?$", re.MULTILINE)
FIGURES = re.compile(r"\d[ \t\u3000]++\d[\d.]*+[ \t\u3000]++\d")  # This matches a table's row.
SECTION_NUMBER = re.compile(
    r"第\s*\w{1,3}\s*[章节]|\d+(?:\.\d+)*|[一二三四五六七八九十]+\s*[、.．]"
)
NOT_LETTERS = re.compile(r"[\W\d_]+")
LEADER_LINE = re.compile(
    rf"^[^\n。]{{,80}}?\w[^\w\n]{{,9}}?(?:[.．·…⋯] ?){{4}}[.．·…⋯ ]*+{PAGE_NUMBER}$", re.MULTILINE
)
LEADER = re.compile(r"[.．·…⋯] ?[.．·…⋯] ?[.．·…⋯] ?[.．·…⋯]")
KEYWORDS = re.compile(r"\n\W{,9}(?:关\s*键\s*[词字]|主题词|(?i:key\s?words))[^\n]*")
BINDING_LINE = re.compile(r"^[^\w]{,80}装[\W_]{,80}订[\W_]{,80}线[^\w\n]*$", re.MULTILINE)

MAX_COVER = 2000
MAX_ABSTRACT = 6000
MAX_LABEL = 30
MAX_ENTRY = 100
CHARACTERS_PER_DECLARING_WORD = 30
MAX_DOUBTFUL = 250  # A declaration ends after this many characters in a row that lack its wording.
PAUSES_IN_PROSE = 0.05  # Prose has this many commas, stops and marks a letter; titles far fewer.
MAX_UNNUMBERED = 4  # This many entries in a row may lack a page number, as where a title wraps.
# A cover's field has at most this many characters, or twice as many in English. A higher value
# lets a sentence pass for a field.
MAX_FIELD = 80
MAX_UNLABELLED = 8  # Allowing fewer such lines in a row would end a cover at an English title page.
MIN_ENTRIES_PER_FALL = 8  # If page numbers could fall more often, tables would pass for contents.
MIN_ENTRIES = 3  # Contents without a heading need this many. Fewer lines end in a number by chance.


def is_prose(text: str) -> bool:
    marks = len(PROSE_MARKS.findall(text))
    if text.isascii():
        return len(text.split()) >= 8 and (marks >= 2 or text.rstrip().endswith("."))
    return sum(map(str.isalpha, text)) >= 8 and ("。" in text or marks >= 3)


def reads_as_prose(lines: str) -> bool:
    """Prose may be cut into short lines, but taken together they still give it away."""
    pauses = len(PROSE_MARKS.findall(lines)) + lines.count("，")
    letters_per_character = 4 if lines.isascii() else 1
    return pauses > 3 + PAUSES_IN_PROSE * sum(map(str.isalpha, lines)) / letters_per_character


def cover(text: str, start: int, end: int) -> list[Span]:
    """Return the lines up to the last field or date, if they have several fields and no prose."""
    fields, last, unlabelled, wants_value = set[str](), start, 0, False
    for line in LINE.finditer(text, start, min(end, start + MAX_COVER)):
        words = " ".join(line[0].split())
        is_short = len(words) < MAX_LABEL
        found = _fields(words) if len(words) <= MAX_FIELD * (1 + words.isascii()) else []
        if (is_prose(words) and len(found) < 2) or (fields and FIRST_SECTION.match(words)):
            break
        if found or (is_short and (wants_value or DATE.search(words) or SCHOOL.search(words))):
            last, unlabelled = line.end(), 0
        elif (unlabelled := unlabelled + (len(words) > 2)) > MAX_UNLABELLED:
            break
        fields.update(found)
        wants_value = bool(found) and words.endswith(("：", ":"))
    is_cover = len(fields) > 1 and not reads_as_prose(text[start:last])
    return [Span(start, last, "cover")] if is_cover else []


def _fields(line: str) -> list[str]:
    labels = COVER_FIELDS.findall(line) or COVER_LABELS.findall(line)
    number = ["学号"] if len(line) < MAX_LABEL and STUDENT_NUMBER.search(line) else []
    return [*{label.replace(" ", "") for label in labels + number}]


def declaration(text: str, heading: Span, end: int) -> list[Span]:
    """Extend the heading to the last signature, date or paragraph worded as a declaration."""
    last, doubtful, size_so_far, words_so_far = heading.end, 0, 0, 0
    for unit in UNIT.finditer(text, heading.end, end):
        size = len("".join(unit[0].split())) // (2 if unit[0].isascii() else 1)
        is_date = size < MAX_LABEL and bool(DATE.search(unit[0]))
        words = len(DECLARING.findall(unit[0])) + is_date
        size_so_far, words_so_far = size_so_far + size, words_so_far + words
        if words * CHARACTERS_PER_DECLARING_WORD < size:
            if (doubtful := doubtful + size) > MAX_DOUBTFUL:
                break
        elif words_so_far * CHARACTERS_PER_DECLARING_WORD >= size_so_far:
            last, doubtful = unit.end(), 0
    return [replace(heading, end=last)]


def contents(text: str, heading: Span) -> Span:
    """Extend the heading to the last entry with a page number, or else to where titles repeat."""
    last, unnumbered, titles = heading.end, 0, set[str]()
    for line in LINE.finditer(text, heading.end):
        entry = LEADER.split(line[0])[0]
        if len(entry.strip()) > MAX_ENTRY or is_prose(entry):
            break
        if ENTRY_END.search(line[0].rstrip()[-20:]):
            last, unnumbered = line.end(), 0
        elif last > heading.end and (unnumbered := unnumbered + 1) > MAX_UNNUMBERED:
            break
        elif last == heading.end:
            if (title := "".join(entry.split())) in titles:
                last = text.rfind("\n", 0, line.start())
                break
            titles.add(title)
    end = heading.end if reads_as_prose(text[heading.end : last]) else last
    return Span(heading.start, end, "contents")


def contents_anywhere(text: str) -> Iterator[Span]:
    """Find lines with page numbers whose titles recur in the text, as a table's rows do not."""
    lines = set[str]()
    for entries in _paged_lines(text):
        listed = text[entries[0].start : entries[-1].end]
        if len(entries) < MIN_ENTRIES or not _pages_ascend(listed) or reads_as_prose(listed):
            continue
        lines = lines or {_title(line) for line in text.split("\n") if not PAGED.search(line[-20:])}
        titles = {title for entry in entries if len(title := _title(entry.title)) > 1}
        if len(titles & lines) >= max(MIN_ENTRIES - 1, len(titles) / 2):
            yield Span(entries[0].start, entries[-1].end, "contents")


def _pages_ascend(entries: str) -> bool:
    """A long list may step back, where a second list begins or a number is out of date."""
    pages = [int(page) for page in ARABIC_PAGE.findall(entries)]
    falls = sum(later < earlier for earlier, later in pairwise(pages))
    return not FIGURES.search(entries) and falls <= len(pages) // MIN_ENTRIES_PER_FALL


def _paged_lines(text: str) -> Iterator[list[Span]]:
    """Yield runs of short lines that end in a number. A title may wrap over one more line."""
    run: list[Span] = []
    for page in PAGED.finditer(text):
        start = text.rfind("\n", 0, page.start()) + 1
        if page.start() - start > MAX_ENTRY or "。" in text[start : page.start()]:
            continue
        if run and not _is_wrapped_title(text, run[-1].end, start):
            yield run
            run = []
        run.append(Span(start, page.end(), "contents", text[start : page.start()]))
    if run:
        yield run


def _is_wrapped_title(text: str, start: int, end: int) -> bool:
    between = text[start:end].strip()
    return len(between) <= MAX_ENTRY and "\n" not in between and not is_prose(between)


def _title(line: str) -> str:
    """Keep only the words, since Word's automatic numbers are in the contents but not the text."""
    line = line.strip()[:MAX_ENTRY]
    number = SECTION_NUMBER.match(line)
    return NOT_LETTERS.sub("", line[number.end() if number else 0 :]).lower()


def abstract(text: str, heading: Span, end: int) -> list[Span]:
    """End the abstract at its keywords. With no heading after it, it would take in the paper."""
    if keywords := KEYWORDS.search(text, heading.end, min(end, heading.end + MAX_ABSTRACT)):
        end = keywords.end()
    elif end - heading.end > MAX_ABSTRACT and (first := UNIT.search(text, heading.end, end)):
        end = first.end()
    return [replace(heading, end=end)]


def furniture(text: str) -> Iterator[Span]:
    """Find entries with dot leaders, under any heading, and the margin's binding line (装订线)."""
    if LEADER.search(text):
        lines = list(LEADER_LINE.finditer(text))
        if not reads_as_prose("".join(line[0] for line in lines)):
            yield from (Span(*line.span(), "contents") for line in lines)
    if "订" in text:
        yield from (Span(*line.span(), "binding line") for line in BINDING_LINE.finditer(text))
