"""What holds for a whole batch: each document's closest pair, and the groups of authors."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from leitong.passages.matcher import Matcher, SourceOverlap
from leitong.results import Pair
from leitong.results.check import CheckedDocument, Group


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
    """Authors linked by much shared text, directly or through others. Largest first."""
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
