"""What holds for a whole batch: its classes, its groups, and how many share each one's text."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from leitong.passages.prose.overlap import SourceOverlap
from leitong.passages.prose.widely_shared import Occurrences
from leitong.passages.submissions import DistinctText
from leitong.results import Pair
from leitong.results.check import CheckedDocument, CommonPassage, Group, SharedSpan
from leitong.runtime.arrays import I64
from leitong.text.document import Document


class Findings(NamedTuple):
    documents: list[CheckedDocument]
    pairs: tuple[Pair, ...]
    shared: tuple[SharedSpan, ...] = ()
    common: tuple[CommonPassage, ...] = ()
    distinct: Mapping[str, DistinctText] = {}
    """By id, for the documents of authors who have several."""


def numbered(authors: list[str]) -> I64:
    return np.unique(np.array(authors, object), return_inverse=True)[1]


def classes_of(checked: Sequence[Document], total: int) -> list[I64]:
    """The whole batch as one class, and then the folders at each depth. References are in none."""
    folders = [document.origin.parts[:-1] for document in checked]
    classes: list[I64] = []
    for depth in range(max(map(len, folders)) + 1):
        numbers: dict[tuple[str, ...], int] = {}
        class_of = np.full(total, -1)
        for document, folder in enumerate(folders):
            if len(folder) >= depth:
                class_of[document] = numbers.setdefault(folder[:depth], len(numbers))
        if not classes or not np.array_equal(classes[-1], class_of):
            classes.append(class_of)
    return classes


def count_sources(overlaps: list[SourceOverlap], widely_shared: list[Occurrences]) -> list[int]:
    """For each document, the sources aligned with it or in a crowd with it."""
    memberships = defaultdict(list)
    for number, occurrences in enumerate(widely_shared):
        for other in occurrences:
            memberships[other].append(number)

    @cache
    def members(occurrences: int) -> int:
        return _as_bits(list(widely_shared[occurrences]))

    counts = []
    for document, found in enumerate(overlaps):
        if not memberships[document]:
            counts.append(len(found.ratios))
            continue
        sources = _as_bits([document, *found.ratios])
        for number in memberships[document]:
            sources |= members(number)
        counts.append(sources.bit_count() - 1)
    return counts


def _as_bits(documents: list[int]) -> int:
    return sum(1 << document for document in documents)


def closest_pairs(
    overlaps: list[SourceOverlap], ids: list[str], authors: list[str]
) -> tuple[Pair, ...]:
    pairs = set()
    for document, found in enumerate(overlaps):
        source = next((s for s in found.ratios if authors[s] != authors[document]), None)
        if source is not None:
            back = overlaps[source].ratios.get(document, 0.0) if source < len(overlaps) else 0.0
            a, b = sorted((document, source))
            pairs.add(Pair(ids[a], ids[b], max(found.ratios[source], back)))
    return most_alike_first(pairs)


def most_alike_first(pairs: Iterable[Pair]) -> tuple[Pair, ...]:
    return tuple(sorted(pairs, key=lambda pair: (-pair.similarity, pair.a, pair.b)))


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
