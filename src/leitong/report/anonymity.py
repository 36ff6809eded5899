"""Labels in place of other people's names, for a report that a student is handed."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from leitong.language import Language
from leitong.report.wording import telling_sources
from leitong.results import CheckedDocument, CheckResult
from leitong.structure.authors import PAPERWORK, SURNAMES

LONGEST_NAME = 4  # Characters.


class Disguise(NamedTuple):
    say: Language
    labels: Mapping[str, str]
    """By id. Earlier years' students get one too."""
    names: re.Pattern[str] | None
    """What the sources' file names call their authors."""

    @classmethod
    def none(cls, say: Language) -> "Disguise":
        return cls(say, {}, None)

    @classmethod
    def of(cls, result: CheckResult, paper: CheckedDocument, say: Language) -> "Disguise":
        sources = [source.id for source in telling_sources(paper) if not source.own]
        labels = {id_: say("Source {number}", number=n) for n, id_ in enumerate(sources, 1)}
        names = set[str]()
        for source in map(result.read.__getitem__, sources):
            names |= names_in(source.id) | names_in(source.author or "")
            names |= names_in(source.properties.get("author", ""))
        patterns = sorted(names - names_in(paper.id), key=lambda name: (-len(name), name))
        return cls(say, labels, re.compile("|".join(patterns), re.IGNORECASE) if patterns else None)

    def label(self, id_: str) -> str:
        return self.labels.get(id_, id_)

    def text(self, text: str) -> str:
        """Of a source. No offset moves."""
        return self.names.sub(lambda name: "■" * len(name[0]), text) if self.names else text

    def file(self, id_: str, title: str, number: int) -> str:
        """A program's files are often named after their author."""
        return self.say("File {number}", number=number) if id_ in self.labels else title

    def warning(self, warning: str, paper: CheckedDocument) -> str:
        if paper.in_library:
            warning = warning.replace(
                f" as {paper.in_library},", f" as {self.label(paper.in_library)},"
            )
        return self.say.message(warning)


def names_in(path: str) -> set[str]:
    """Patterns for whatever may name a person. Here doubt takes too much, not too little."""
    bare = PAPERWORK.sub("/", path)
    names = {*re.findall(r"\d{6,}", bare)}
    for run in re.findall("[\u4e00-\u9fff]{2,}", bare):
        names |= (
            {run}
            if len(run) <= LONGEST_NAME
            else {run[:3], run[:2]}
            if run[0] in SURNAMES
            else set()
        )
    for phrase in re.findall("[A-Za-z]+(?:[ _.,-]+[A-Za-z]+)*", bare):
        words = [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", phrase)]
        names |= {rf"(?<![a-z]){word}(?![a-z])" for word in words if len(word) > 2}
        pairs = [(a, b) for a, b in pairwise(words) if min(len(a), len(b)) > 1]
        names |= {rf"(?<![a-z])(?:{a}[ _.,-]*{b}|{b}[ _.,-]*{a})" for a, b in pairs}
    return names
