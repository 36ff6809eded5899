"""Labels in place of other people's names, for a report that a student is handed."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from leitong.language import Language
from leitong.report.wording import telling_sources
from leitong.results import CheckedDocument, CheckResult
from leitong.structure.authors import names_in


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
        spellings = sorted(names - names_in(paper.id), key=lambda name: (-len(name), name))
        patterns = (
            rf"(?<![a-z\d]){name}(?![a-z\d])" if name.isascii() else name for name in spellings
        )
        return cls(
            say, labels, re.compile("|".join(patterns), re.IGNORECASE) if spellings else None
        )

    def label(self, id_: str) -> str:
        return self.labels.get(id_, id_)

    def text(self, text: str) -> str:
        """Of a source. No offset moves."""
        return self.names.sub(lambda name: "■" * len(name[0]), text) if self.names else text

    def warning(self, warning: str, paper: CheckedDocument) -> str:
        if paper.in_library:
            warning = warning.replace(
                f" as {paper.in_library},", f" as {self.label(paper.in_library)},"
            )
        return self.say.message(warning)
