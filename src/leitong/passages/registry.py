"""This module lists every matcher. A batch goes to the first that accepts its documents."""

from leitong.passages.code.matcher import CodeMatcher
from leitong.passages.matcher import Matcher
from leitong.passages.prose.matcher import ProseMatcher
from leitong.text.document import Document

MATCHERS: list[type[Matcher]] = [CodeMatcher, ProseMatcher]


def matcher_for(document: Document) -> type[Matcher]:
    return next(matcher for matcher in MATCHERS if matcher.accepts(document))
