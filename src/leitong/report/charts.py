"""This module works out the numbers behind the overview's histogram and graphs."""

from collections.abc import Iterable, Mapping
from math import cos, sin, tau
from typing import NamedTuple

from leitong.report.wording import strength
from leitong.results.check import CheckedDocument, CheckResult, Group

BINS = 10
MAX_NODES, LINKS_PER_NODE = 16, 4  # A larger graph would be unreadable.
RADIUS = 78


def histogram(ratios: Iterable[float]) -> list[int]:
    counts = [0] * BINS
    for ratio in ratios:
        counts[min(int(round(ratio * BINS, 9)), BINS - 1)] += 1
    return counts


class Node(NamedTuple):
    author: str
    documents: list[str]
    x: float
    y: float


class Graph(NamedTuple):
    nodes: list[Node]
    links: list[tuple[Node, Node, float]]
    undrawn: list[str]


def graphs(result: CheckResult) -> list[Graph]:
    """Lay out each group on a circle, with its highest-ranked authors first."""
    ranks = {submission.author: rank for rank, submission in enumerate(result.submissions)}
    papers = {paper.id: paper for paper in result.documents}
    found = [_graph(group, ranks, papers, result.author_of) for group in result.groups]
    return sorted(found, key=lambda graph: ranks[graph.nodes[0].author])


def _graph(
    group: Group,
    ranks: Mapping[str, int],
    papers: Mapping[str, CheckedDocument],
    author_of: Mapping[str, str],
) -> Graph:
    authors = sorted(group.authors, key=lambda author: ranks.get(author, len(ranks)))
    drawn, nodes = authors[:MAX_NODES], dict[str, Node]()
    for place, author in enumerate(drawn):
        angle = tau * (place / len(drawn) - 0.25)
        ids = [i for i in group.documents if author_of[i] == author]
        x, y = round(RADIUS * sin(angle), 1), round(-RADIUS * cos(angle), 1)
        nodes[author] = Node(author, ids, x, y)
    links = dict[tuple[str, str], float]()
    checked = [papers[id_] for node in nodes.values() for id_ in node.documents if id_ in papers]
    for paper in checked:
        linked = [s for s in paper.sources if s.is_link and author_of[s.id] in nodes]
        for source in linked[:LINKS_PER_NODE]:
            a, b = sorted((paper.author, author_of[source.id]))
            links[a, b] = max(links.get((a, b), 0), strength(source))
    edges = [(nodes[a], nodes[b], share) for (a, b), share in links.items()]
    return Graph(list(nodes.values()), edges, authors[MAX_NODES:])
