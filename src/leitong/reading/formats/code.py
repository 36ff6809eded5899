"""Lex source code with Pygments, and give each character a style, such as keyword or name."""

import re
from functools import cache
from typing import Any

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Literal, Name, Number, Operator, String

from leitong.text.document import Document, Style

STYLES = {
    Comment: Style.COMMENT,
    Comment.PreprocFile: Style.PREAMBLE,
    Comment.Preproc: Style.PREAMBLE,
    Keyword: Style.KEYWORD,
    Keyword.Type: Style.TYPE,
    Keyword.Declaration: Style.PREAMBLE,
    Keyword.Namespace: Style.PREAMBLE,
    Literal: Style.STRING,
    Name: Style.NAME,
    Name.Namespace: Style.PREAMBLE,
    Name.Class: Style.DEFINED,
    Name.Function: Style.DEFINED,
    Number: Style.NUMBER,
    Operator.Word: Style.KEYWORD,
    String.Doc: Style.COMMENT,
    String.Symbol: Style.NAME,
}
# Pygments has hundreds more, such as `c`, `year` and `type`, which students use as names.
SQL_KEYWORDS = re.compile(
    "select|from|where|group|order|by|having|join|inner|outer|left|right|full|cross|on|using|as|and"
    "|or|not|in|is|null|like|between|exists|all|any|distinct|union|intersect|except|limit|offset|asc"
    "|desc|case|when|then|else|end|with|over|partition|insert|into|values|update|set|delete|create"
    "|alter|drop|table|view|index|primary|foreign|key|references|unique|default|check|constraint"
    "|begin|declare|if|for|while|loop|return|trigger|procedure|function|count|sum|avg|min|max",
    re.IGNORECASE,
)
LONE_RETURN, VISIBLE = re.compile(r"\r(?!\n)"), re.compile(r"[^\s\\\u200b-\u200f\ufeff]")


def read(data: bytes) -> Document:
    """Lex a request, which has the language's name on its first line and the code after it."""
    language, _, text = data.decode("utf-8", "surrogatepass").partition("\n")
    # Lexers know only \n, and want one at the end. No offset may move.
    plain, styles = LONE_RETURN.sub("\n", text).replace("\r", " ") + "\n", []
    is_sql = language.endswith("sql")
    for _, kind, value in _lexer(language).get_tokens_unprocessed(plain):
        style = _sql_style(kind, value) if is_sql else _style(kind)
        if style == Style.STRING:
            styles.append(style * len(value))
        elif value.isspace():
            styles.append(" " * len(value))
        elif style == Style.MARK and len(value) > 1:
            styles += [style if VISIBLE.match(character) else " " for character in value]
        else:
            styles.append((style * len(value.strip())).rjust(len(value.rstrip())).ljust(len(value)))
    return Document("", text, styles="".join(styles)[: len(text)].ljust(len(text)))


def _sql_style(kind: Any, value: str) -> str:
    if kind in Keyword or kind in Name:
        return Style.KEYWORD if SQL_KEYWORDS.fullmatch(value) else Style.NAME
    return " " if value in ("`", "[", "]") else _style(kind)


@cache
def _lexer(language: str) -> Any:
    return get_lexer_by_name(language, startinline=True)


@cache
def _style(kind: Any) -> str:
    return next((STYLES[k].value for k in reversed(kind.split()) if k in STYLES), Style.MARK.value)
