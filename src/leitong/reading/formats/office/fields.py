"""Follow Word's fields. Most keep their result as plain text, but a few show their own code."""

import re

from leitong.reading.formats.office.transcript import Transcript

SHOWING = re.compile(r"\s*(?:(?P<equation>EQ)\b|(?:MACRO|GOTO)BUTTON\s+\S+)(.*)", re.I | re.DOTALL)
EMBEDDING = re.compile(r"\s*EMBED\s+(\S+)")
FORMAT = re.compile(r'\\\*\s*(?:"[^"]*"|[^\s\\]+)')
PINYIN = re.compile(r"(?<=\()\s*\\s\s*\\(?:up|do)\s*\d+\s*\([^()]*\)\s*[,;]", re.I)
SYNTAX = re.compile(r"\\[lrb]c\s*\\.|\\[a-z]+\s*-?\d*\s*|[()\\]", re.I)


def shown_by(code: str) -> str:
    """An EQ field lays out text, such as characters under pinyin, and a button has a label."""
    if not (field := SHOWING.match(code)):
        return ""
    text = FORMAT.sub("", field[2])
    return (SYNTAX.sub("", PINYIN.sub("", text)) if field["equation"] else text).strip()


class Fields:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._codes: list[list[tuple[str, bool]] | None] = []
        """Each open field has the runs of its code, hidden or not, until its result begins."""

    @property
    def is_in_code(self) -> bool:
        return bool(self._codes) and self._codes[-1] is not None

    def add_code(self, text: str, hidden: bool) -> None:
        if self._codes and (runs := self._codes[-1]) is not None:
            runs.append((text, hidden))

    def mark(self, kind: str) -> None:
        """Take the mark that is a field's `begin` or `end`, or that is to `separate` its result."""
        if kind == "begin":
            self._codes.append([])
        elif self._codes:
            self._write(self._codes.pop() or [])
            if kind == "separate":
                self._codes.append(None)

    def _write(self, runs: list[tuple[str, bool]]) -> None:
        code = "".join(text for text, _ in runs)
        if embedding := EMBEDDING.match(code):
            self._transcript.skip_object(embedding[1])
        elif whole := shown_by(code):
            seen = shown_by("".join(text for text, hidden in runs if not hidden))
            self._transcript.write(seen)
            if seen != whole:
                unseen = "".join(text for text, hidden in runs if hidden) if seen else whole
                self._transcript.write(unseen, hidden=True)
