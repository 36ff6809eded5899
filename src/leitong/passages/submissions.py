"""One row for each student: the figures of their distinct text, and their most copied document."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from leitong.reading.submissions.authors import Authorship
from leitong.results import Skipped
from leitong.results.check import CheckedDocument, Closest, MostCopied, Submission

# A document is substantial from so many characters, or from this share of what a typical student's
# longest has. Any two READMEs with a name and a department are alike.
SUBSTANTIAL_CHARACTERS, SUBSTANTIAL_SHARE = 300, 0.25


class DistinctText(NamedTuple):
    """The characters of a document that no earlier one of its author's has."""

    counted: int
    shared: int
    unquoted: int
    by_author: Mapping[str, float]
    """Those shared with each other author, less common text."""
    is_version: bool = False

    @classmethod
    def whole(cls, document: CheckedDocument) -> "DistinctText":
        counted, closest = document.counted_characters, document.closest
        by_author = {closest.author: closest.ratio * counted} if closest else {}
        shared = round(document.ratio_without_own * counted)
        unquoted = round(document.ratio_without_quotations * counted)
        return cls(counted, shared, min(shared, unquoted), by_author)


def substantial_size(documents: Iterable[CheckedDocument]) -> float:
    """The fewest counted characters with which a document is ranked, or links two students."""
    longest = Counter[str]()
    for document in documents:
        longest[document.author] = max(longest[document.author], document.counted_characters)
    return min(SUBSTANTIAL_CHARACTERS, SUBSTANTIAL_SHARE * median(longest.values()))


def submissions_of(
    documents: Sequence[CheckedDocument],
    distinct: Mapping[str, DistinctText],
    skipped: Sequence[Skipped],
    authorship: Authorship,
    min_size: float,
) -> list[Submission]:
    """Ranked. `distinct` may lack a document that counts in full."""
    read, unread = defaultdict[str, list[CheckedDocument]](list), defaultdict[str, list[str]](list)
    for document in documents:
        read[document.author].append(document)
    for file in skipped:
        unread[authorship.authors.get(file.id, "")].append(file.id)
    submissions = [
        _submission(some, distinct, min_size, authorship.names.get(author, ""), unread[author])
        for author, some in read.items()
    ]
    return sorted(
        submissions,
        key=lambda one: (one.counted_characters >= min_size, one.closeness, one.ratio),
        reverse=True,
    )


def _submission(
    documents: list[CheckedDocument],
    distinct: Mapping[str, DistinctText],
    min_size: float,
    name: str,
    unread: list[str],
) -> Submission:
    texts = {d.id: distinct.get(d.id) or DistinctText.whole(d) for d in documents}
    counted, by_author = sum(text.counted for text in texts.values()), Counter[str]()
    for text in texts.values():
        by_author.update(text.by_author)
    closest = next((Closest(a, n / counted) for a, n in by_author.most_common(1) if n), None)
    originals = [document for document in documents if not texts[document.id].is_version]
    copies = [
        MostCopied(d.id, d.closest.author, d.closest.ratio)
        for d in originals
        if d.closest and d.counted_characters >= min_size
    ]
    versions = tuple(id_ for id_, text in texts.items() if text.is_version)
    return Submission(
        author=documents[0].author,
        name=name,
        documents=(*(document.id for document in originals), *versions),
        ratio=sum(text.shared for text in texts.values()) / max(counted, 1),
        ratio_without_quotations=sum(text.unquoted for text in texts.values()) / max(counted, 1),
        closest=closest if len(documents) > 1 else documents[0].closest,
        most_copied=max(copies, key=lambda copy: copy.ratio, default=None),
        counted_characters=counted,
        versions=versions,
        skipped=tuple(unread),
    )
