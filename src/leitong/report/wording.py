"""How figures are put, in the report and in the terminal alike."""

from collections.abc import Callable, Sequence
from itertools import islice

from leitong.results import SideFiles
from leitong.results.check import CheckedDocument, CheckResult, CommonPassage, Source, Submission
from leitong.runtime.messages import Language, Message
from leitong.runtime.settings import Settings

SUSPECTED, WORTH_A_LOOK = 0.6, 0.4
SOURCES_NAMED, MAX_DOCUMENTS_NAMED = 3, 30


def percent(ratio: float) -> str:
    """To one decimal. Only none is 0%, and only all is 100%."""
    shown = ratio if ratio in (0, 1) else min(max(ratio, 0.001), 0.999)
    return f"{shown:.1%}"


def verdict(similarity: float, settings: Settings) -> str:
    """A label for Jaccard on words. Other scores run on other scales, and get none."""
    measure = (settings.method, settings.unit, settings.shingle_size, settings.containment)
    if measure != ("minhash", "word", 1, False) or similarity < WORTH_A_LOOK:
        return ""
    return "suspected duplicate" if similarity >= SUSPECTED else "worth a look"


def strength(source: Source) -> float:
    """The one figure to show beside a source."""
    return source.ratio if source.similarity is None else source.similarity


def telling_sources(document: CheckedDocument) -> list[Source]:
    """Other authors' first, by distinctive text or by the score of code."""
    return sorted(document.sources, key=lambda s: (s.own, -(s.similarity or s.distinctive_ratio)))


def named_sources(document: CheckedDocument) -> list[Source]:
    """The other authors' documents worth naming beside it. Common text names no one."""
    return [
        s for s in telling_sources(document) if not s.own and (s.distinctive_ratio or s.is_link)
    ]


def title(submission: Submission) -> str:
    return f"{submission.author} {submission.name}".strip()


def file_name(id_: str) -> str:
    return id_.rpartition("/")[2]


class Roll:
    """A result's students and documents, to look up."""

    def __init__(self, result: CheckResult) -> None:
        self._result = result
        self.papers = {paper.id: paper for paper in result.documents}
        self.submissions = {submission.author: submission for submission in result.submissions}

    def title(self, author: str) -> str:
        return title(self.submissions[author]) if author in self.submissions else author

    def lead(self, submission: Submission) -> CheckedDocument:
        """The document to look at first."""
        return self.papers[submission.documents[0]]

    def partners(self, submission: Submission) -> list[tuple[str, float]]:
        """The authors with whom the leading document shares the most, and how much."""
        paper = self.lead(submission)
        closest = submission.closest
        if not submission.most_copied or submission.most_copied.ratio < submission.closeness:
            return [(self.title(closest.author), closest.ratio)] if closest else []
        shares = {submission.most_copied.author: submission.most_copied.ratio}
        for source in named_sources(paper):
            shares.setdefault(
                self._result.author_of[source.id],
                source.similarity or source.distinctive_ratio or source.ratio,
            )
        return [
            (self.title(author), share) for author, share in islice(shares.items(), SOURCES_NAMED)
        ]

    def notes(self, paper: CheckedDocument) -> list[Message]:
        """The warnings that only say what was not read. They are no mark against a student."""
        return [text for text in self._result.read[paper.id].warnings if not _is_evasion(text)]

    def alarms(self, paper: CheckedDocument) -> list[Message]:
        notes = self.notes(paper)
        return [text for text in paper.warnings if text not in notes]

    def papers_with(
        self, warnings: Callable[[CheckedDocument], list[Message]]
    ) -> list[CheckedDocument]:
        """Signs of evasion come first, so that they do not scroll out of sight."""
        papers = filter(warnings, self._result.documents)
        return sorted(papers, key=lambda paper: not any(map(_is_evasion, paper.warnings)))

    def is_flagged(self, submission: Submission) -> bool:
        return any(self.alarms(self.papers[id_]) for id_ in submission.documents)


def rank_name(result: CheckResult, say: Language) -> str:
    return say(f"{result.kind}.rank")


def legend(result: CheckResult, say: Language) -> str:
    return say(f"{result.kind}.legend")


def scope(result: CheckResult, say: Language) -> str:
    return say(
        "ratio.scope",
        count=result.compared_with,
    )


def medians(result: CheckResult, say: Language) -> str:
    closest, ratio = percent(result.median_closest_ratio), percent(result.median_ratio)
    return say("ratio.medians", closest=closest, ratio=ratio)


def grouping(result: CheckResult, say: Language) -> str:
    rule = say.message(result.authors.rule)
    return say("overview.grouping", count=result.authors.count, rule=rule)


def whole(submission: Submission, say: Language) -> str:
    return say(
        "ratio.whole",
        count=submission.counted_characters,
        ratio=percent(submission.ratio),
    )


def counted(document: CheckedDocument, say: Language) -> str:
    parts = " · ".join(
        f"{part_name(part.reason, say)} {part.characters:,}" for part in document.left_out
    )
    left_out = f" {say('paper.left_out')} — {parts}" if parts else ""
    return say("paper.counted", count=document.counted_characters) + left_out


def set_aside(side_files: Sequence[SideFiles], say: Language) -> str:
    kinds = " · ".join(f"{say(f'side.{side.kind}')} {side.count:,}" for side in side_files)
    return say("overview.set_aside", kinds=kinds)


def sharing(passage: CommonPassage, result: CheckResult, say: Language) -> str:
    return say(
        "overview.common_authors",
        count=len(passage.authors),
        total=len(result.submissions),
        characters=passage.characters,
    )


def common_advice(say: Language) -> str:
    return say("overview.common_advice")


def filed_earlier(result: CheckResult, say: Language) -> str:
    """Empty if none was."""
    count = sum(
        bool(d.in_library) and d.in_library not in result.author_of for d in result.documents
    )
    return say("overview.filed_earlier", count=count) if count else ""


def ratios(document: CheckedDocument, say: Language) -> dict[str, tuple[str, float]]:
    """Each one's label and value."""
    return {
        "ratio": (say("ratio.overall"), document.ratio),
        "unmarked": (say("ratio.unmarked"), document.ratio_without_quotations),
        "others": (say("ratio.others"), document.ratio_without_own),
        "largest": (say("ratio.largest"), document.largest_source_ratio),
        "distinctive": (say("ratio.distinctive"), document.distinctive_ratio),
    }


def part_name(label: str, say: Language) -> str:
    return say(f"part.{label.replace(' ', '_')}")


def _is_evasion(warning: Message) -> bool:
    return warning.id == "warning.evasion"
