"""The overview's pictures, as numbers."""

from collections.abc import Iterable
from math import cos, sin, tau
from typing import NamedTuple

from leitong.report.wording import strength
from leitong.results import CheckResult

BINS = 10
MOST_NODES, LINKS_PER_NODE = 16, 4  # More would be a blot.
RADIUS = 78


def histogram(ratios: Iterable[float]) -> list[int]:
    counts = [0] * BINS
    for ratio in ratios:
        counts[min(int(round(ratio * BINS, 9)), BINS - 1)] += 1
    return counts


class Node(NamedTuple):
    id: str
    x: float
    y: float


class Graph(NamedTuple):
    nodes: list[Node]
    links: list[tuple[Node, Node, float]]
    undrawn: list[str]


def graphs(result: CheckResult) -> list[Graph]:
    """Each group on a circle, its highest-ranked documents first."""
    papers = {paper.id: paper for paper in result.documents}
    ranks, found = {id_: rank for rank, id_ in enumerate(papers)}, []
    groups = [
        sorted(g.documents, key=lambda id_: ranks.get(id_, len(ranks))) for g in result.groups
    ]
    for ids in sorted(groups, key=lambda ids: ranks[ids[0]]):
        drawn = ids[:MOST_NODES]
        turns = (tau * (place / len(drawn) - 0.25) for place in range(len(drawn)))
        nodes = {
            id_: Node(id_, round(RADIUS * sin(turn), 1), round(-RADIUS * cos(turn), 1))
            for id_, turn in zip(drawn, turns, strict=True)
        }
        links = dict[tuple[str, str], float]()
        for id_ in filter(papers.__contains__, drawn):
            linked = [
                source for source in papers[id_].sources if source.id in nodes and source.is_link
            ]
            for source in linked[:LINKS_PER_NODE]:
                pair = min(id_, source.id), max(id_, source.id)
                links[pair] = max(links.get(pair, 0), strength(source))
        edges = [(nodes[a], nodes[b], share) for (a, b), share in links.items()]
        found.append(Graph(list(nodes.values()), edges, ids[MOST_NODES:]))
    return found
