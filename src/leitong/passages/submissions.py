"""Summarise a whole batch as a row for each student, the closest pairs, and the groups."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from leitong.passages.matcher import Matcher, SourceOverlap
from leitong.reading.submissions.authors import Authorship
from leitong.results import Pair, Skipped
from leitong.results.check import CheckedDocument, Closest, Group, MostCopied, Submission

# A document is substantial from so many characters, or from this share of what a typical student's
# longest has. Any two READMEs with a name and a department are alike.
SUBSTANTIAL_CHARACTERS, SUBSTANTIAL_SHARE = 300, 0.25


class DistinctText(NamedTuple):
    """This counts the characters of a document that its author's earlier documents lack."""

    counted: int
    shared: int
    unquoted: int
    by_author: Mapping[str, float]
    """Each other author shares this many characters, apart from common text."""
    is_version: bool = False

    @classmethod
    def whole(cls, document: CheckedDocument) -> "DistinctText":
        counted, closest = document.counted_characters, document.closest
        by_author = {closest.author: closest.ratio * counted} if closest else {}
        shared = round(document.ratio_without_own * counted)
        unquoted = round(document.ratio_without_quotations * counted)
        return cls(counted, shared, min(shared, unquoted), by_author)


def substantial_size(documents: Iterable[CheckedDocument]) -> float:
    """Return the counted characters that a document needs to be ranked or to link students."""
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
    """Return one submission for each author, ranked.

    `distinct` may lack a document that counts in full.
    """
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


def closest_pairs(matcher: Matcher, overlaps: list[SourceOverlap]) -> tuple[Pair, ...]:
    """Pair each document with its closest source of another author. The most alike come first."""
    pairs, ids = set(), [document.id for document in matcher.documents]
    for document, overlap in enumerate(overlaps):
        if (source := matcher.closest_source(document, overlap)) is not None:
            a, b = sorted((document, source))
            pairs.add(Pair(ids[a], ids[b], similarity_of(overlaps, document, source)))
    return tuple(sorted(pairs, key=lambda pair: (-pair.similarity, pair.a, pair.b)))


def similarity_of(overlaps: list[SourceOverlap], document: int, source: int) -> float:
    """Return the matcher's score of two documents, or else the larger of their two ratios."""
    back = overlaps[source].ratios.get(document, 0.0) if source < len(overlaps) else 0.0
    found = overlaps[document]
    return found.scores.get(source, max(found.ratios.get(source, 0.0), back))


def groups_of(
    documents: Sequence[CheckedDocument], authors: Mapping[str, str]
) -> tuple[Group, ...]:
    """Group the authors whom much shared text links, directly or through others.

    The groups are the connected components of those links, and the largest comes first.
    """
    neighbours, linked = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for document in documents:
        for source in document.sources:
            if source.is_link:
                for id_, other in ((document.id, source.id), (source.id, document.id)):
                    neighbours[authors[id_]].add(authors[other])
                    linked[authors[id_]].add(id_)
    groups = []
    while neighbours:
        members, reached = set[str](), {next(iter(neighbours))}
        while reached:
            members |= reached
            reached = set().union(*(neighbours.pop(author) for author in reached)) - members
        ids = (id_ for author in members for id_ in linked[author])
        groups.append(Group(tuple(sorted(ids)), tuple(sorted(members))))
    return tuple(sorted(groups, key=lambda group: (-len(group.authors), group.documents)))
