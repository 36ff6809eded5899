"""How well passages are found, in PAN's English pairs and planted in Chinese papers.

python benchmarks/accuracy.py FUDAN PAN
"""

import random
import re
import sys
from collections import defaultdict
from functools import partial
from math import log2
from pathlib import Path
from statistics import mean

import corpora
import numpy as np
from corpora import Extent

from leitong.passages.matcher import Match
from leitong.passages.prose.aligner import Aligner
from leitong.passages.prose.weights import WEIGHTS, Weights
from leitong.runtime.threads import thread_map

PAPERS = 600
PLAIN_RUN = 13  # Real papers quote one another. So many equal tokens nearby excuse a passage,
NEARBY = 100
PLAIN_SHARE = 0.65  # and so does this share of matched tokens.


def share_under(extent: Extent, others: list[Extent], sides: tuple[int, ...] = (0, 2)) -> float:
    under = 0
    for side in sides:
        done = extent[side]
        for start, end in sorted(other[side : side + 2] for other in others):
            under += max(0, min(end, extent[side + 1]) - max(start, done))
            done = max(done, end)
    return under / sum(extent[side + 1] - extent[side] for side in sides)


def touching(extent: Extent, others: list[Extent]) -> list[Extent]:
    return [o for o in others if all(o[s] < extent[s + 1] and extent[s] < o[s + 1] for s in (0, 2))]


class PanTrial:
    """Plagdet (Potthast et al. 2010), macro-averaged."""

    def __init__(self, pairs: list[corpora.LabelledPair]) -> None:
        self.pairs = pairs
        self.aligners = [Aligner([pair.text, pair.source]) for pair in pairs]
        self.tilings = [aligner.tiling(0) for aligner in self.aligners]

    def found(self, weights: Weights) -> list[list[Extent]]:
        return [
            [aligner.extent(0, match) for match in aligner.judge(0, tiling, weights)]
            for aligner, tiling in zip(self.aligners, self.tilings, strict=True)
        ]

    def figures(self, weights: Weights) -> dict[str, tuple[float, ...]]:
        """Plagdet, precision, recall and granularity, by kind of obfuscation."""
        precision, recall, pieces = defaultdict(list), defaultdict(list), defaultdict(list)
        for pair, found in zip(self.pairs, self.found(weights), strict=True):
            for kind in ("all", pair.kind):
                precision[kind] += [share_under(f, touching(f, pair.cases)) for f in found]
                recall[kind] += [share_under(c, touching(c, found)) for c in pair.cases]
                pieces[kind] += [n for c in pair.cases if (n := len(touching(c, found)))]
        figures = {}
        for kind in recall:
            if recall[kind]:
                p, r, g = (np.mean(v[kind] or [1]) for v in (precision, recall, pieces))
                figures[kind] = (2 * p * r / (p + r) / log2(1 + g), p, r, g)
        return figures


def disguise(kind: str, passage: str, rng: random.Random) -> str:
    if kind == "edited":
        letters = list(passage)
        for _ in range(len(letters) // 4):
            at = rng.randrange(len(letters) - 1)
            letters[at : at + rng.randint(0, 1)] = rng.choices(passage, k=rng.randint(0, 2))
        return "".join(letters)
    if kind == "shuffled":
        clauses = re.findall(r".+?[，。；]", passage)
        rng.shuffle(clauses)
        return "".join(clauses)
    return passage


class PlantedTrial:
    """Passages planted in papers of the source's own subject, where that has papers to spare."""

    def __init__(self, papers: dict[str, str], kinds: list[str], seed: int) -> None:
        rng = random.Random(seed)
        rows = corpora.rewordings()
        names = [row["file"] for row in rows]
        taken = {papers[name] for name in names}
        spare = {t: n for n, t in papers.items() if t not in taken and "。" in t[3000:]}
        spare = rng.sample(sorted(spare.values()), PAPERS - len(names))
        texts = [papers[name] for name in names]
        self.plants = {}
        for source, row in enumerate(rows):
            subject = row["file"].partition("-")[0] + "-"
            host = next((name for name in spare if name.startswith(subject)), spare[0])
            spare.remove(host)
            kind, start, end = kinds[source % len(kinds)], row["start"], row["end"]
            if kind == "sentence":
                end = papers[row["file"]].index("。", start + 35) + 1
            passage = papers[row["file"]][start:end]
            start = end - len(passage.lstrip())
            passage = re.sub(r"\s", "", passage)
            copy = row["reworded"] if kind == "reworded" else disguise(kind, passage, rng)
            at = papers[host].index("。", 2000) + 1
            self.plants[len(texts)] = (kind, source, (at, at + len(copy), start, end))
            texts.append(papers[host][:at] + copy + papers[host][at:])
        self.bystanders = range(len(texts), len(texts) + len(spare))
        self.aligner = Aligner(texts + [papers[name] for name in spare])
        self.tilings = {d: self.aligner.tiling(d) for d in [*self.plants, *self.bystanders]}
        self.plain_runs = {
            d: t.tiles[t.tiles[:, 2] >= PLAIN_RUN].tolist() for d, t in self.tilings.items()
        }

    def figures(self, weights: Weights) -> dict[str, float]:
        figures = defaultdict(list)
        for host, (kind, source, plant) in self.plants.items():
            matches = self.aligner.judge(host, self.tilings[host], weights)
            found = [self.aligner.extent(host, m) for m in matches if m.source == source]
            found = touching(plant, found)
            figures[f"recall, {kind}"].append(share_under(plant, found, (0,)))
            figures["precision"] += [share_under(f, [plant], (0,)) for f in found]
            figures["source precision"] += [share_under(f, [plant], (2,)) for f in found]
        return {name: mean(values or [0]) for name, values in figures.items()}

    def false_alarms(self, weights: Weights) -> float:
        """The percentage of untouched papers' text under passages that nothing plain supports."""
        bounds = self.aligner.bounds
        flagged = thread_map(lambda paper: self._unsupported(paper, weights), self.bystanders)
        return 100 * sum(flagged) / (bounds[-1] - bounds[self.bystanders[0]])

    def _unsupported(self, paper: int, weights: Weights) -> int:
        matches = self.aligner.judge(paper, self.tilings[paper], weights)
        return len(set().union(*(self.unsupported_tokens(paper, match) for match in matches)))

    def unsupported_tokens(self, paper: int, match: Match) -> set[int]:
        if match.matched >= PLAIN_SHARE * (match.end - match.start):
            return set()
        tokens = set(range(match.start, match.end))
        for start, source_start, length in self.plain_runs[paper]:
            if match.source_start - length < source_start < match.source_end:
                tokens.difference_update(range(start - NEARBY, start + length + NEARBY))
        return tokens


def trials(fudan: Path, seeds: range) -> tuple[list[PlantedTrial], PlantedTrial]:
    """Batches with rewordings, and one with plainer copies."""
    # The catalogue card atop many papers is shared text, but neither a plant nor a false alarm.
    blank = partial(re.sub, r"(?m)^ *【.*", lambda card: " " * len(card[0]))
    papers = {name: blank(text) for name, text in corpora.fudan(fudan).items()}
    return (
        [PlantedTrial(papers, ["reworded"], seed) for seed in seeds],
        PlantedTrial(papers, ["verbatim", "sentence", "edited", "shuffled"], seeds[0]),
    )


def report(
    pan: PanTrial, reworded: list[PlantedTrial], copied: PlantedTrial, weights: Weights
) -> None:
    for kind, figures in pan.figures(weights).items():
        line = "plagdet {:.3f}, precision {:.3f}, recall {:.3f}, granularity {:.3f}"
        print(f"PAN, {kind}:", line.format(*figures))
    for trial in (copied, *reworded):
        figures = {**trial.figures(weights), "false alarms, % of text": trial.false_alarms(weights)}
        print("; ".join(f"{name} {value:.3f}" for name, value in figures.items()))


if __name__ == "__main__":
    fudan_folder, pan_folder = map(Path, sys.argv[1:])
    # Other hosts and bystanders than the weights were fitted on.
    report(PanTrial(corpora.pan(pan_folder)), *trials(fudan_folder, range(10, 13)), WEIGHTS)
