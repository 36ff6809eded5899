"""Telling text from what a PDF font without a character map gives."""

import re

FEWEST_JUDGED = 40
READABLE_SHARE = 0.5
PLAINLY_CHINESE = 0.025  # The share of five common characters that spares a closer look.
HAN = re.compile("[\u3400-\u9fff]+")
# Formulae, tables and dot leaders say nothing either way.
NEUTRAL = re.compile(
    r"[\s.·…_—\u2000-\u2bff\u3000-\u303f\uf020-\uf0ff\uff00-\uffef\U0001d400-\U0001d7ff]+"
    r"|[-+=×(),\[\]α-ω]|(?<![^\s(])\d[\d.,%]*(?![^\s),])|(?<!\S)\w{1,2}(?!\S)(?<![\u3400-\u9fff])"
)
WORDS = re.compile(
    r"(?<![A-Za-z])(?=[A-Za-zà-ÿ]*[aeiouyAEIOUY])(?:[A-Z]?[a-zà-ÿ]+|[A-Z]{2,12})(?![A-Za-z])"
    r"|[а-яА-Я]{3,}|[ά-ώ]{3,}|[\u0590-\u06ff]{3,}|[\u0900-\u0eff]{3,}|[\u3040-\u30ff]+"
)
HANGUL = re.compile("[\uac00-\ud7a3]+")


def is_garbled(text: str) -> bool:
    if sum(map(text.count, "的是在和了")) > PLAINLY_CHINESE * len(text):
        return False
    judged = NEUTRAL.sub(" ", text)
    size = len(judged) - judged.count(" ")
    if size < FEWEST_JUDGED:
        return False
    readable = _if_everyday("".join(HAN.findall(judged)), ("gb2312", "big5", "shift_jis"))
    if readable < READABLE_SHARE * size:
        readable += sum(map(len, WORDS.findall(judged)))
        readable += _if_everyday("".join(HANGUL.findall(judged)), ("iso2022_kr",))
    return readable < READABLE_SHARE * size


def _if_everyday(characters: str, encodings: tuple[str, ...]) -> int:
    """Real text is nearly all in one national character set. Random characters are not."""
    kept = (len(characters.encode(name, "ignore").decode(name)) for name in encodings)
    return len(characters) if any(count >= 0.8 * len(characters) for count in kept) else 0
