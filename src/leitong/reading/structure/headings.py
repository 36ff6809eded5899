"""Recognise headings by their words, since most theses use no heading styles."""

import re
from collections.abc import Iterator

from leitong.text.document import Document, Span

MAX_HEADING = 60
NUMBERING = r"(?:第?[\d一二三四五六七八九十]{1,3}[章.、．]?|[ivx]{1,4}\.)?"
NAMES = {
    "declaration": (
        r"(?=[^声承授]*+[声承授])"  # This spares most lines the slow choices that follow.
        r"(?:\w{,30}(?:原创|独创|诚信|学术|郑重|版权|授权|撰写人|作者|论文)\w{,12}(?:声明|承诺|授权)[书页]?"
        r"|\w{,20}使用授权\w{,4}|(?:声明|承诺|授权)书?)"
        r"|(?:author'?s|statutory)?declaration(?:of\w+)?|statementof(?:originality|authorship)"
    ),
    "contents": (
        r"(?:[图表总]|[全论正]文|内容|章节|插图|图表|表格)?目[录次]|(?:[图表]|插图|表格)(?:索引|清单)"
        r"|(?:tableof)?contents|listof(?:figures|tables)"
    ),
    "abstract": r"(?:中文|英文|外文|内容|论文)?[摘提]要|abstract",
    "references": (
        r"(?:主要)?(?:参考|引用)(?:文献|书目|资料|链接|网[址站])|references?|bibliography|workscited"
    ),
    "acknowledgements": r"[致鸣]谢[词辞信]?|谢[辞词]|后记|acknowledge?ments?",
    "appendix": (
        r"附[录件](?:[a-z\d一二三四五六七八九十]\W?\w{,25}|[:：]\w{,25})?"
        r"|appendi(?:x(?:[a-z\d]\W?\w{,40})?|ces)"
    ),
    "chapter": (
        r"[绪导引]论|[引前导序绪]言|结[论语]|结束语|总结|(?:总结|结论)[与和及]\w{2}"
        r"|introduction|conclusions?"
    ),
}
NAMED = re.compile(
    rf"{NUMBERING}(?:"
    + "|".join(f"(?P<{kind}>{names})" for kind, names in NAMES.items())
    + r")(?:/?(?:references?|abstract|contents|acknowledge?ments?))?[:：]?"
)
# This table simplifies traditional forms, and deletes spaces and brackets.
PLAIN = str.maketrans(
    "聲書權錄參獻謝辭緒論結創誠諾獨內總語導學",
    "声书权录参献谢辞绪论结创诚诺独内总语导学",
    " \t\r\xa0\u3000\u2002\u2003【】[]［］()（）《》",
)
# These two are sought in the text after a line break, which is found far faster than `^` is.
RUN_IN = re.compile(
    r"\n[^\S\n]*+(?:(?P<declaration>本人(?:郑重)?(?:声明|承诺))|[【\[［]?(?:"
    r"(?P<abstract>(?:内容)?[摘提]\s?要|Abstract|ABSTRACT)|(?P<references>参考文献))"
    r"(?:[】\]］:：]|[^\S\n](?=[^\n]{20})(?<![a-z] )))"
)
SHORT_LINE = re.compile(rf"\n[^\S\n]*+([^\n。，]{{1,{MAX_HEADING}}}+)$", re.MULTILINE)
TITLE = r"(?P<title>[^\W\d][^.,;；。，=\[\]]{1,45})"
NUMBERED = {  # They are in the order in which a thesis nests them.
    "named": re.compile(
        r"(?:第\s*(?P<han>[\d一二三四五六七八九十]{1,3})\s*章|chapter\s+(?P<digit>\d+))[^。；]*",
        re.IGNORECASE,
    ),
    "han": re.compile(rf"(?P<han>[一二三四五六七八九十]{{1,2}})\s*[、.．]\s*{TITLE}(?P<digit>)"),
    "digit": re.compile(rf"(?P<han>)(?P<digit>\d\d?)(?:[.．、]\s*|\s+){TITLE}"),
}
STARTS_NUMBERED = re.compile(r"[第\d一二三四五六七八九十]|chapter", re.IGNORECASE)
HAN_DIGITS = "一二三四五六七八九"


def named_headings(text: str) -> list[Span]:
    """Find lines such as 致 谢 and run-in heads such as 摘要：. Some may be in the contents."""
    text = "\n" + text
    found = {
        head.start(): _heading(head, head.lastgroup or "", head[0].strip("\n \t\u3000:："))
        for head in RUN_IN.finditer(text)
    }
    for line in SHORT_LINE.finditer(text):
        if named := NAMED.fullmatch(line[1].lower().translate(PLAIN)):
            found[line.start()] = _heading(line, named.lastgroup or "", line[1].strip())
    return [found[start] for start in sorted(found)]


def _heading(line: re.Match[str], label: str, title: str) -> Span:
    """Return the heading's span in the original text, which lacks the added line break."""
    return Span(line.start(), line.end() - 1, label, title)


def chapter_headings(document: Document) -> list[Span]:
    """Find the chapters in the counted text.

    Headings such as 第一章 are tried first, then those that the file marks, and then any numbering
    that runs in sequence.
    """
    text = document.counted_text
    marked = [
        Span(text.rfind("\n", 0, part.start) + 1, part.end, "chapter", " ".join(title.split()))
        for part in document.parts
        if 0 < len(title := text[part.start : part.end].strip()) <= MAX_HEADING
        and "。" not in title
    ]
    lines = [line for line in SHORT_LINE.finditer("\n" + text) if STARTS_NUMBERED.match(line[1])]
    runs = [list(_in_sequence(pattern, lines)) for pattern in NUMBERED.values()]
    if len(runs[0]) > 1:
        return runs[0]
    if sum(not NAMED.fullmatch(head.title.lower().translate(PLAIN)) for head in marked) > 1:
        return marked
    return min((run for run in runs if len(run) > 1), key=lambda run: run[0].start, default=runs[0])


def _in_sequence(pattern: re.Pattern[str], lines: list[re.Match[str]]) -> Iterator[Span]:
    """Yield the lines numbered 1, 2, 3 and so on. Other numbered lines are not headings."""
    last = None
    for line in lines:
        if found := pattern.fullmatch(line[1].strip()):
            number = _value(found["han"] or found["digit"])
            may_start = number <= 1 or pattern is NUMBERED["named"]
            is_next = may_start if last is None else number == last + 1
            if is_next:
                last = number
                yield _heading(line, "chapter", " ".join(line[1].split()))


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    tens, ten, ones = number.rpartition("十")
    units = HAN_DIGITS.find(ones) + 1 if ones else 0
    return 10 * (HAN_DIGITS.find(tens) + 1) + units if ten else units
