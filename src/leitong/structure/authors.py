"""Which files are one author's.

Joining two students hides their copying as own work, while failing to join one student's drafts
only shows them as shared. So every doubt is settled by keeping files apart.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import TypeAlias

from leitong.document import Document
from leitong.errors import LeitongError, SettingsError
from leitong.reading.ids import printable
from leitong.results import Author, Grouping

AuthorRule: TypeAlias = str | Mapping[str, str] | None
BY_FOLDER = "folder"
MOST_FILES = 8  # A number on more files than this is a class's, unless they name one person.
NUMBER = re.compile(
    r"(?<![\dA-Za-z])[A-Za-z]{,3}\d{6,15}(?![\d班级届]|学[年期])|(?<![\d])\d{6,15}(?![\d班级届]|学[年期])"
)
DATE = re.compile(
    r"(?:(?:19|20)\d\d|[0-3]\d)(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:\d{4}|\d{6})?"
    r"|20\d\d(?:0[1-9]|1[0-2])|20[1-3]\d20[1-3]\d"  # A month, or a school year.
)
PAPERWORK = re.compile(
    "毕业|本科|硕士|博士|学位|课程|论文|设计|[初终定修]稿|修改|最终|开题|中期|报告|任务书|作业|实验|文献|综述"
    "|外文|翻译|附件|副本|查重|答辩|第.[稿版次]|版|班"
    r"|(?i:thesis|dissertation|paper|essay|report|proposal|draft|final|first|second|revis[a-z]+"
    r"|version|copy|chapter|appendix|abstract|review|main|submission|homework|assignment|\.\w+$)"
)
SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈"
    "姚卢姜崔钟谭陆汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤"
    "常温康施文牛樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹申欧耿关兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌毕单季"
)
# What may be a name: a surname and the next character, or any longer word in Latin letters.
PERSON = re.compile(rf"(?<![\u4e00-\u9fff])[{SURNAMES}][\u4e00-\u9fff]|[A-Za-z]{{4,}}")


def group_authors(
    checked: Sequence[Document],
    others: Sequence[Document],
    stored: Sequence[Document],
    selves: Mapping[str, str],
    rule: AuthorRule,
) -> tuple[list[str], Grouping]:
    """Each document's author, in the order given, and how they were found.

    `selves` has the checked id of each stored document that is the same file.
    """
    documents, unmatched = [*checked, *others, *stored], []
    if rule is None:
        names, how = (
            _by_number_or_name(documents),
            "student number, or file name but for the extension",
        )
    elif not isinstance(rule, str):
        usual = zip(documents, _by_number_or_name(documents), strict=True)
        names, how = [rule.get(d.id, name) for d, name in usual], "the grouping given"
    elif rule == BY_FOLDER:
        # Last year's folder `1` is not this year's, so a stored document is its own author.
        names = _by_folder(checked) + _by_folder(others) + [None] * len(stored)
        how = "top-level folder, archive or file"
    else:
        # Of what a pattern may pick, such as a seat, only a student number holds across years.
        earlier = [
            name if name and NUMBER.fullmatch(name) else None for name in _by_pattern(stored, rule)
        ]
        names, how = _by_pattern([*checked, *others], rule) + earlier, f"the pattern {rule}"
        unmatched = [d.id for d, name in zip(checked, names, strict=False) if name is None]
    present = set(filter(None, names[: len(checked)]))
    by_id = {
        d.id: name if name and name in present else d.author or name or d.id
        for d, name in zip(documents, names, strict=True)
    }
    authors = [by_id[selves.get(document.id, document.id)] for document in documents]
    if rule is not None and len(checked) > 1 and len(set(authors)) == 1:
        raise LeitongError(f"every file would be one author's, {authors[0]}, by {how}")
    files = defaultdict(list)
    for author, document in zip(authors, documents, strict=True):
        if document.id not in selves:
            files[author].append(document.id)
    several = tuple(
        Author(name, tuple(files[name]))
        for name in sorted(set(authors[: len(checked)]))
        if len(files[name]) > 1
    )
    return authors, Grouping(how, len(set(authors[: len(checked)])), several, tuple(unmatched))


def _by_pattern(documents: Sequence[Document], rule: str) -> list[str | None]:
    try:
        pattern = re.compile(rule)
    except re.error as error:
        raise SettingsError(
            f"authors must be {BY_FOLDER} or a pattern, not {rule!r}: {error}"
        ) from error
    found = (pattern.search(document.id) for document in documents)
    return [match and (next(filter(None, match.groups()), match[0]) or None) for match in found]


def _by_folder(documents: Sequence[Document]) -> list[str | None]:
    below_root = defaultdict(list)
    for document in documents:
        parts, depth = document.origin
        below_root[parts[:-depth]].append(parts)
    wrappers = {root: _shared_folders(paths) for root, paths in below_root.items()}
    names: list[str | None] = []
    for document in documents:
        parts, depth = document.origin
        inside = len(parts) - wrappers[parts[:-depth]] - 1
        names.append(document.id.rsplit("/", inside)[0])
    return names


def _by_number_or_name(documents: Sequence[Document]) -> list[str | None]:
    # A number in a folder that holds everything is no student's.
    shared = _shared_folders([document.origin.parts for document in documents])
    paths = [
        printable(
            "/".join(d.origin.parts[max(shared, len(d.origin.parts) - d.origin.below_root - 1) :])
        )
        for d in documents
    ]
    holders = defaultdict(list)
    for path in paths:
        for number in dict.fromkeys(NUMBER.findall(path)):
            holders[number].append(path)
    students = {number for number, held in holders.items() if _is_a_students(number, held)}

    stems = [(*d.origin.parts[:-1], _stem(d.origin.parts[-1])) for d in documents]
    first_with_stem: dict[tuple[str, ...], str] = {}
    names: list[str | None] = []
    for document, path, stem in zip(documents, paths, stems, strict=True):
        numbers = [number for number in NUMBER.findall(path) if number in students]
        by_number = max(numbers, key=lambda number: len(holders[number]), default=None)
        names.append(first_with_stem.setdefault(stem, by_number or document.id))
    return names


def _shared_folders(paths: list[tuple[str, ...]]) -> int:
    levels = zip(*(path[:-1] for path in paths), strict=False)
    return sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, levels))


def _stem(name: str) -> str:
    return re.sub(r"(?i)(\.(docx?|wps|rtf|pdf|caj|te?xt|tex|md|markdown|html?))+$", "", name)


def _is_a_students(number: str, paths: list[str]) -> bool:
    people = [set(PERSON.findall(PAPERWORK.sub(" ", path).lower())) for path in paths]
    in_all = set.intersection(*people)
    differing = [found - in_all for found in people if found - in_all]
    if differing and not set.intersection(*differing):
        return False
    others = [
        {n for n in NUMBER.findall(path) if n != number and not DATE.fullmatch(n)} for path in paths
    ]
    if len({frozenset(found) for found in others if found}) > 1:
        return False
    is_doubtful = len(paths) > MOST_FILES or DATE.fullmatch(number)
    return not is_doubtful or any(not name.isascii() for name in in_all)
