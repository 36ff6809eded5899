"""Read the clues that the name of a file or a folder gives about whose it is."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from leitong.reading.ids import printable

EXTENSION = re.compile(
    r"(?i)(\.(docx?|wps|rtf|pdf|caj|te?xt|tex|md|markdown|html?|pptx?|xlsx?|od[tp]|epub|kdh"
    r"|png|jpe?g|webp|bmp|tiff?|zip|rar|7z|tar|t?gz|bz2|xz|zst))+$"
)
# A number after a colon is a row's, and one before 班 is a class's.
NUMBER = re.compile(
    r"(?:(?<![\dA-Za-z:])[A-Za-z]{,3}|(?<![\d:]))\d{6,15}(?![\d班级届]|学[年期])", re.ASCII
)
DATE = re.compile(
    r"(?:(?:19|20)\d\d|[0-3]\d)(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:\d{4}|\d{6})?"
    r"|20\d\d(?:0[1-9]|1[0-2])|20[1-3]\d20[1-3]\d"  # This is a month or a school year.
)
SPELT_DATE = re.compile(r"(?:20\d\d[-._年])\d\d?[-._月]\d\d?日?|\d\d?月\d\d?日")
ORDINAL = "[\\d一二三四五六七八九十]{1,2}(?!\\d)"
# Tasks are numbered in a row. Papers are not: 论文1 and 论文2 may well be two students'.
PAPERWORK = re.compile(
    rf"第{ORDINAL}[稿版次周章题]|(?:实验报告|实验|作业|任务|附件|附录|练习|习题)(?:{ORDINAL})?"
    "|毕业|本科|硕士|博士|学位|课程|论文|设计|[初终定修草]稿|修改|修订|最终|开题|中期|期[中末]|报告|任务书|文献"
    "|综述|申请书?|模[板版]|外文|翻译|副本|查重|答辩|汇报|演示|总结|心得|笔记|说明|题解|正文|封面|摘要|文档|代码|[补提]交|版"
    r"|(?i:(?<![a-z])(?:(?:lab|hw|homework|assignment|exp|experiment|exercise|task|project|week|day"
    r"|chapter|part|draft|version|v)[-_ ]?\d{,2}(?!\d)"
    r"|(?:thesis|dissertation|paper|essay|report|proposal|final|first|second|revis[a-z]+|copy|doc"
    r"|appendix|abstract|review|main|submission|survey|note|read_?me|presentation|slide|ppt|summary"
    r"|solution|answer|result|code|src)s?)(?![a-z]))"
)
GROUP = re.compile(
    r"[班级届组系院]|老师|导师|教授|学[年期]|迟交|重修|留学生|(?<!\d)(?:19|20)\d\d(?!\d)"
    r"|(?i:class|group|team|section|grade|year|prof|^late$)"
)
CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
WORD = re.compile(r"[\u4e00-\u9fff]+|[^\W\d_\u4e00-\u9fff]{2,}|[A-Z]")
PARTICLE = re.compile("的|同学|基于|关于|浅[谈析论]")
SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈"
    "姚卢姜崔钟谭陆汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤"
    "常温康施文牛樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹申欧耿关兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌毕单季"
    "裴霍涂成苗谷盛曲翁冉骆蓝路游辛靳管柴蒙鲍华喻祁蒲房滕屈饶解牟艾尤阳穆卓古吉缪简车项连芦麦褚娄窦戚岑景"
    "党宫费卜冷晏席卫米柏宗瞿桂全佟应臧闵苟邬边卞姬师和仇栾隋商刁沙荣巫寇桑郎甄丛仲虞敖巩明佘池查麻苑迟邝狄"
)
CHINESE_NAME = re.compile(
    rf"(?:[{SURNAMES}]|欧阳|司[马徒]|上官|诸葛|皇甫|慕容|东方|夏侯|令狐|尉迟)[\u4e00-\u9fff]{{1,2}}"
)
PINYIN_SURNAME = (
    "wang|li|zhang|liu|chen|yang|huang|zhao|wu|zhou|xu|sun|ma|zhu|hu|guo|he|gao|lin|luo|zheng|liang"
    "|xie|song|tang|han|feng|deng|cao|peng|zeng|xiao|tian|dong|yuan|pan|yu|jiang|cai|du|ye|cheng|su"
    "|wei|lv|lu|ding|ren|shen|yao|cui|zhong|tan|fan|jin|shi|liao|jia|xia|fu|fang|bai|zou|meng|xiong"
    "|qin|qiu|yin|xue|yan|duan|lei|hou|long|tao|gu|mao|hao|gong|shao|wan|qian|dai|mo|kong|xiang"
)
SYLLABLE = (
    r"(?:(?:[zcs]h|[b-df-hj-np-tw-z])(?:[iu]?(?:[aeo]ng|[ae]n|a[io]?|ei|ou)|[iu]ng?|u?i|u[eo]?|ie)"
    r"|(?:zh|[ghkyz])e|[bm]o)"
)
LATIN_NAME = re.compile(
    rf"(?i:(?:{PINYIN_SURNAME}) ?{SYLLABLE} ?{SYLLABLE}?|{SYLLABLE}{{1,2}} (?:{PINYIN_SURNAME}))"
    r"|[A-Z][a-z]+ [A-Z][a-z]+"
)
# Canvas, Moodle and Blackboard name their exports so. The one group that matches is the student.
EXPORTED = re.compile(
    r"([a-z]+(?:_late|_LATE)?_\d+)_\d{4,}_.*|(.+)_\d+_assignsubmission_.*"
    r"|.+_([^_]+)_attempt_\d{4}-.*"
)
NAMESAKE_MARK = re.compile(".*[班级届组]|[男女大小]")


class Clues(NamedTuple):
    """Clues are what is left of a name without words such as `report`, which say what a file is."""

    numbers: frozenset[str] = frozenset()
    """These numbers have 6 to 15 digits, and may be a student's or a class's."""
    people: frozenset[str] = frozenset()
    """These names are in Chinese, in pinyin, or of two capitalised words."""
    seats: frozenset[str] = frozenset()
    """These are shorter numbers, of a seat or just of a file, and marks such as 一班."""
    words: frozenset[str] = frozenset()
    dates: frozenset[str] = frozenset()

    @property
    def names_someone(self) -> bool:
        return bool(self.numbers or self.people)

    @property
    def tells_apart(self) -> bool:
        return bool(self.numbers or self.people or self.seats or self.words)


def stem_of(name: str) -> str:
    return EXTENSION.sub("", printable(name))


@lru_cache(1 << 16)
def clues_in(name: str) -> Clues:
    if exported := EXPORTED.fullmatch(stem := stem_of(name)):
        student = re.sub("(?i)_late", "", next(filter(None, exported.groups())))
        return Clues(frozenset(NUMBER.findall(student)), frozenset([student.lower()]))
    numbers = frozenset(map(str.upper, NUMBER.findall(stem)))
    dates = frozenset(filter(DATE.fullmatch, numbers))
    rest = CAMEL_HUMP.sub(" ", SPELT_DATE.sub(" ", NUMBER.sub(" ", stem)))
    rest = PARTICLE.sub(" ", PAPERWORK.sub(" ", rest))
    words = frozenset(word.lower() for word in WORD.findall(rest))
    people = frozenset(filter(_is_chinese_name, words))
    marks = frozenset(filter(NAMESAKE_MARK.fullmatch, words))
    words, seats = words - people - marks, frozenset(re.findall(r"\d+", rest)) | marks
    if LATIN_NAME.fullmatch(latin := " ".join(re.findall("[A-Za-z]+", rest))):
        people, words = people | {latin.lower()}, words - set(latin.lower().split())
    return Clues(numbers - dates, people, seats, words, dates)


def clues_along(steps: Iterable[str]) -> Clues:
    return Clues(*(frozenset().union(*sets) for sets in zip(*map(clues_in, steps), strict=True)))


def has_paperwork(name: str) -> bool:
    """Say whether the name tells what a file is. `copy` does not, since it may be anybody's."""
    return bool(PAPERWORK.search(CAMEL_HUMP.sub(" ", re.sub("(?i)copy|副本", " ", stem_of(name)))))


def is_paperwork(name: str) -> bool:
    """Say whether the name tells what a file is, and nothing else."""
    return not clues_in(name).tells_apart and has_paperwork(name)


def is_group(name: str) -> bool:
    """Say whether the name is that of a class, a year or a teacher."""
    return not clues_in(name).names_someone and bool(GROUP.search(name))


def _is_chinese_name(word: str) -> bool:
    """方案 and 周报 begin with a surname too, but the dictionary knows them as ordinary words."""
    if not CHINESE_NAME.fullmatch(word) or re.search("老师|教授|迟交|[班级届组]$", word):
        return False
    import rjieba  # Loading its dictionary takes a tenth of a second.

    return len(rjieba.cut(word, False)) > 1 or rjieba.tag(word, False)[0][1].startswith("nr")
