"""This module selects and words a result's figures, for the report and the terminal alike."""

from collections.abc import Callable, Sequence
from itertools import islice

from leitong.results import SideFiles
from leitong.results.check import CheckedDocument, CheckResult, CommonPassage, Source, Submission
from leitong.runtime.messages import Language, Message
from leitong.runtime.settings import Settings

SUSPECTED, WORTH_A_LOOK = 0.6, 0.4
MAX_SOURCES_NAMED, MAX_DOCUMENTS_NAMED = 3, 30


def percent(ratio: float) -> str:
    """Format a ratio to one decimal. Only exactly 0 shows as 0%, and only exactly 1 as 100%."""
    shown = ratio if ratio in (0, 1) else min(max(ratio, 0.001), 0.999)
    return f"{shown:.1%}"


def verdict(similarity: float, settings: Settings) -> str:
    """Label a Jaccard score on words. Other scores run on other scales, and get no label."""
    scoring = (settings.method, settings.unit, settings.shingle_size, settings.containment)
    if scoring != ("minhash", "word", 1, False) or similarity < WORTH_A_LOOK:
        return ""
    return "suspected duplicate" if similarity >= SUSPECTED else "worth a look"


def strength(source: Source) -> float:
    """Return the one figure to show beside a source."""
    return source.ratio if source.similarity is None else source.similarity


def ranked_sources(document: CheckedDocument) -> list[Source]:
    """Sort the sources by distinctive text or by the score of code, with other authors' first."""
    return sorted(document.sources, key=lambda s: (s.own, -(s.similarity or s.distinctive_ratio)))


def named_sources(document: CheckedDocument) -> list[Source]:
    """Return the other authors' documents that are worth naming. Common text names no one."""
    others = (source for source in ranked_sources(document) if not source.own)
    return [source for source in others if source.distinctive_ratio or source.is_link]


def title(submission: Submission) -> str:
    return f"{submission.author} {submission.name}".strip()


def file_name(id_: str) -> str:
    return id_ if "://" in id_ else id_.rpartition("/")[2]


class ResultLookup:
    """This looks up a result's students and documents, and their warnings."""

    def __init__(self, result: CheckResult) -> None:
        self._result = result
        self.papers = {paper.id: paper for paper in result.documents}
        self.submissions = {submission.author: submission for submission in result.submissions}

    def title(self, author: str) -> str:
        return title(self.submissions[author]) if author in self.submissions else author

    def first_document(self, submission: Submission) -> CheckedDocument:
        """Return the submission's document to look at first."""
        return self.papers[submission.documents[0]]

    def partners(self, submission: Submission) -> list[tuple[str, float]]:
        """Return the authors with whom the first document shares the most, and how much."""
        paper = self.first_document(submission)
        closest = submission.closest
        if not submission.most_copied or submission.most_copied.ratio < submission.closeness:
            return [(self.title(closest.author), closest.ratio)] if closest else []
        shares = {submission.most_copied.author: submission.most_copied.ratio}
        for source in named_sources(paper):
            share = source.similarity or source.distinctive_ratio or source.ratio
            shares.setdefault(self._result.author_of[source.id], share)
        named = islice(shares.items(), MAX_SOURCES_NAMED)
        return [(self.title(author), share) for author, share in named]

    def notes(self, paper: CheckedDocument) -> list[Message]:
        """Return the warnings that only say what was not read, and do not flag a student."""
        return [text for text in self._result.read[paper.id].warnings if not _is_evasion(text)]

    def alarms(self, paper: CheckedDocument) -> list[Message]:
        """Return the warnings that flag a student, which are all but the notes."""
        notes = self.notes(paper)
        return [text for text in paper.warnings if text not in notes]

    def papers_with(
        self, warnings: Callable[[CheckedDocument], list[Message]]
    ) -> list[CheckedDocument]:
        """Return the papers with such warnings. Evasion comes first, so that it stays in sight."""
        papers = filter(warnings, self._result.documents)
        return sorted(papers, key=lambda paper: not any(map(_is_evasion, paper.warnings)))

    def is_flagged(self, submission: Submission) -> bool:
        return any(self.alarms(self.papers[id_]) for id_ in submission.documents)


def rank_name(result: CheckResult, say: Language) -> str:
    return say(f"{result.kind}.rank")


def legend(result: CheckResult, say: Language) -> str:
    return say(f"{result.kind}.legend")


def scope(result: CheckResult, say: Language) -> str:
    return say("ratio.scope", count=result.compared_with)


def medians(result: CheckResult, say: Language) -> str:
    closest, ratio = percent(result.median_closest_ratio), percent(result.median_ratio)
    return say("ratio.medians", closest=closest, ratio=ratio)


def grouping(result: CheckResult, say: Language) -> str:
    rule = say.message(result.authors.rule)
    return say("overview.grouping", count=result.authors.count, rule=rule)


def whole(submission: Submission, say: Language) -> str:
    return say("ratio.whole", count=submission.counted_characters, ratio=percent(submission.ratio))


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


def added_earlier(result: CheckResult, say: Language) -> str:
    """Say how many of the documents were added to a library earlier, or nothing if none was."""
    stored = (document.in_library for document in result.documents if document.in_library)
    count = sum(id_ not in result.author_of for id_ in stored)
    return say("overview.filed_earlier", count=count) if count else ""


def ratios(document: CheckedDocument, say: Language) -> dict[str, tuple[str, float]]:
    """Return the label and the value of each of a document's ratios."""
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
