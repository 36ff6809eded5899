"""Find the text that a writer has marked as someone else's: quotations and cited sentences."""

import re

from leitong.runtime.arrays import Stretch

# Every branch begins with a plain character, which lets the search skip to the next such one.
QUOTATION = re.compile(
    r'“[^“”]{10,1000}”|「[^「」]{10,1000}」|"(?<![A-Za-z\d.,]")(?=\S)[^"]{10,1000}(?<=\S)"'
)
NUMBERS = r"\s?[1-9１-９]\d{,2}(?:\s?[-–—~～,，、]\s?\d{1,3}){,20}\s?[\]］】〕]"
AUTHOR_YEAR = (
    r"(?:[^\W\d][^()（）\d]{1,40}[,，\s]\s?)?(?:19|20)\d\d[a-z]?(?:[:：,，;；][^()（）]{,60})?[)）]"
)
CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
CITATION = re.compile(
    rf"[\[［【〔(（†{CIRCLED}]"
    rf"(?:(?<=[\[［【〔]){NUMBERS}|(?<=[(（]){AUTHOR_YEAR}|(?<=[†{CIRCLED}]))"
)
SENTENCE_END = re.compile(r"[。！？]|[.!?](?=\s|[\[†])(?<!et al\.)|\n\s*\n")
CLOSING = '。！？.!?”」" '
MAX_SENTENCE = 400


def quotations(text: str) -> list[Stretch]:
    """Return the spans in quotation marks, except short ones, which are terms."""
    return [found.span() for found in QUOTATION.finditer(text)]


def cited_sentences(text: str) -> list[Stretch]:
    """Return each sentence that holds a citation, or is directly followed by one."""
    sentences = []
    for citation in CITATION.finditer(text):
        earliest = max(citation.start() - MAX_SENTENCE, 0)
        before = text[earliest : citation.start()]
        if citation[0] in CIRCLED and not (before[-1:].isalpha() or before.endswith("”")):
            continue  # After a pause, a circled number begins an item of a list.
        if not before.rpartition("\n")[2].strip() and before.rstrip()[-1:] in CLOSING:
            continue  # This mark numbers a note or an entry.
        sentence = before.rstrip(CLOSING)
        start = earliest + max((end.end() for end in SENTENCE_END.finditer(sentence)), default=0)
        end = citation.end()
        if len(sentence) == len(before.rstrip(" ")):
            following = SENTENCE_END.search(text, end, end + MAX_SENTENCE)
            end = following.end() if following else min(end + MAX_SENTENCE, len(text))
        sentences.append((start, end))
    return sentences
