"""Judging by its content whether text is cover, declaration, contents or references.

A heading alone never takes text out of the count, or anyone could hide a chapter under one.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from leitong.document import Span

LINE = re.compile(r"\S[^\n]*")
# A paragraph or an entry, across wrapped lines.
UNIT = re.compile(
    r"\S(?:[^\n]++|\n(?![^\S\n]*+(?:\n|[\[［(（]\s?\d{1,3}\s?[\]］)）]|\d{1,3}[.、．\s]))"
    r"(?<![。.．：\d]\n)(?<![。.．：\d]\s\n))*+"
)
PROSE_MARKS = re.compile(
    r"[。？！](?=\s*\S)|[是了这也都就并但而把被]|我们|可以|因此|通过|能够|需要"
    r"|\b(?:is|are|was|were|be|been|has|have|had|that|this|these|which|we|it|they|not|can|will|would)\b"
)
BIBLIOGRAPHIC = re.compile(
    r"[\[［]\s?[A-ZＡ-Ｚ]{1,2}(?:\s?[/／]\s?\w\w)?\s?[\]］]|出版社|书局|印书馆|学报|学位论文"
    r"|https?:|\bdoi\b|\bDOI\b"
    r"|(?<![\d\w])(?:19|20|１９|２０)\d\d[a-z]?\s?(?:[,，.．:：;；(（]|[)）][.．,，]|$|年版|年第)"
    r"|[,，.．]\s?(?:19|20|１９|２０)\d\d"
    r"|\d[(（]\d+[)）]|\d[-–~～]\d+[.．]|第\d+[期页卷]"
    r"|\b(?:pp|[Vv]ol|et al|Press|Journal|Proc|Proceedings|arXiv)\b",
    re.MULTILINE,
)
# The type of a GB/T 7714 entry, or the authors and year of an APA one.
STYLED_ENTRY = re.compile(
    r"[\[［][A-Z]{1,2}(?:/\w\w)?[\]］]\s?[.．/]|\A.{,200}?\.\s\((?:19|20)\d\d[a-z]?\)\."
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
DATE = re.compile(r"[\d〇○零一二三四五六七八九]{4}\s*年|\b(?:19|20)\d\d\b|年\s*月")
PAGE_NUMBER = r"[-(（\s]*+(?:\d{1,3}|[IVXivx]{1,6}|[Ⅰ-ⅻ]{1,2})[-)）\s]*"
ENTRY_END = re.compile(rf"(?<![\dA-Za-z]){PAGE_NUMBER}$")
LEADER_LINE = re.compile(
    rf"^[^\n。]{{,80}}?\w[^\w\n]{{,9}}?(?:[.．·…⋯] ?){{4}}[.．·…⋯ ]*+{PAGE_NUMBER}$", re.MULTILINE
)
LEADER = re.compile(r"[.．·…⋯] ?[.．·…⋯] ?[.．·…⋯] ?[.．·…⋯]")
KEYWORDS = re.compile(r"\n\W{,9}(?:关\s*键\s*[词字]|主题词|(?i:key\s?words))[^\n]*")
BINDING_LINE = re.compile(r"^[^\w]{,80}装[\W_]{,80}订[\W_]{,80}线[^\w\n]*$", re.MULTILINE)

LONGEST_COVER = 2000
LONGEST_ABSTRACT = 6000
LONGEST_LABEL = 30
LONGEST_ENTRY = 100
CHARACTERS_PER_DECLARING_WORD = 30
MOST_DOUBTFUL = 250  # Characters of a declaration, in a row, that lack its language.
PAUSES_IN_PROSE = 0.05  # Commas, stops and marks of prose for each letter. Titles have far fewer.
UNNUMBERED_ENTRIES = 4  # In a row, as where a long title wraps.


def is_prose(text: str) -> bool:
    marks = len(PROSE_MARKS.findall(text))
    if text.isascii():
        return len(text.split()) >= 8 and (marks >= 2 or text.rstrip().endswith("."))
    return sum(map(str.isalpha, text)) >= 8 and ("。" in text or marks >= 3)


def reads_as_prose(lines: str) -> bool:
    """Prose may be cut into short lines, but taken together they still give it away."""
    pauses = len(PROSE_MARKS.findall(lines)) + lines.count("，")
    return pauses > 3 + PAUSES_IN_PROSE * sum(map(str.isalpha, lines)) / (
        4 if lines.isascii() else 1
    )


def cover(text: str, start: int, end: int) -> list[Span]:
    """The lines up to the last field or date, if they have several fields and no prose."""
    fields, last = set[str](), start
    for line in LINE.finditer(text, start, min(end, start + LONGEST_COVER)):
        found = COVER_FIELDS.findall(line[0])
        if is_prose(line[0]) and len(found) < 2:
            break
        fields.update(found)
        if found or (len(line[0]) < LONGEST_LABEL and DATE.search(line[0])):
            last = line.end()
    is_cover = len(fields) > 1 and not reads_as_prose(text[start:last])
    return [Span(start, last, "cover")] if is_cover else []


def declaration(text: str, heading: Span, end: int) -> list[Span]:
    """Up to the last signature, date or paragraph in its language, before other matter begins."""
    last, doubtful, size_so_far, words_so_far = heading.end, 0, 0, 0
    for unit in UNIT.finditer(text, heading.end, end):
        size = len("".join(unit[0].split())) // (2 if unit[0].isascii() else 1)
        words = len(DECLARING.findall(unit[0])) + (
            size < LONGEST_LABEL and bool(DATE.search(unit[0]))
        )
        size_so_far, words_so_far = size_so_far + size, words_so_far + words
        if words * CHARACTERS_PER_DECLARING_WORD < size:
            if (doubtful := doubtful + size) > MOST_DOUBTFUL:
                break
        elif words_so_far * CHARACTERS_PER_DECLARING_WORD >= size_so_far:
            last, doubtful = unit.end(), 0
    return [replace(heading, end=last)]


def contents(text: str, heading: Span) -> Span:
    """Up to the last entry with a page number or, if there are none, to where titles repeat."""
    last, unnumbered, titles = heading.end, 0, set[str]()
    for line in LINE.finditer(text, heading.end):
        entry = LEADER.split(line[0])[0]
        if len(entry.strip()) > LONGEST_ENTRY or is_prose(entry):
            break
        if ENTRY_END.search(line[0].rstrip()[-20:]):
            last, unnumbered = line.end(), 0
        elif last > heading.end and (unnumbered := unnumbered + 1) > UNNUMBERED_ENTRIES:
            break
        elif last == heading.end:
            if (title := "".join(entry.split())) in titles:
                last = text.rfind("\n", 0, line.start())
                break
            titles.add(title)
    return Span(
        heading.start, heading.end if reads_as_prose(text[heading.end : last]) else last, "contents"
    )


def abstract(text: str, heading: Span, end: int) -> list[Span]:
    """Up to its keywords. With no heading after it, an abstract would take in the whole paper."""
    if keywords := KEYWORDS.search(text, heading.end, min(end, heading.end + LONGEST_ABSTRACT)):
        end = keywords.end()
    elif end - heading.end > LONGEST_ABSTRACT and (first := UNIT.search(text, heading.end, end)):
        end = first.end()
    return [replace(heading, end=end)]


def furniture(text: str) -> Iterator[Span]:
    """Entries with dot leaders, under whatever heading, and the 装订线 of the margin."""
    if LEADER.search(text):
        lines = list(LEADER_LINE.finditer(text))
        if not reads_as_prose("".join(line[0] for line in lines)):
            yield from (Span(*line.span(), "contents") for line in lines)
    if "订" in text:
        yield from (Span(*line.span(), "binding line") for line in BINDING_LINE.finditer(text))


def references(text: str, heading: Span, end: int) -> list[Span]:
    """The heading and every entry under it, but no prose."""
    spans, goes_on = [Span(heading.start, heading.end, "references")], True
    for unit in UNIT.finditer(text, heading.end, end):
        marks, signs = len(PROSE_MARKS.findall(unit[0])), len(BIBLIOGRAPHIC.findall(unit[0]))
        letters = sum(map(str.isalpha, unit[0])) // (3 if unit[0].isascii() else 1)
        if signs:
            allowed = 5 if STYLED_ENTRY.search(unit[0]) and "。" not in unit[0][:-1] else 1
            is_entry = marks <= allowed + signs // 2 and letters <= LONGEST_ENTRY * (1 + signs)
        else:  # A piece of an entry, such as its authors.
            is_entry = not marks and letters <= 2 * LONGEST_LABEL and "。" not in unit[0]
        if is_entry:
            spans.append(
                Span(spans.pop().start if goes_on else unit.start(), unit.end(), "references")
            )
        goes_on = is_entry
    return spans
