"""The score of programs on labelled pairs, and `check --code` beside copydetect.

    python benchmarks/programs.py PAIRS WORK_FOLDER

PAIRS is JSONL, perhaps xz, of Java pairs with the fields `set`, `a`, `b` and `copied`.
"""

import json
import lzma
import sys
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
from timing import timed

from leitong.passages.code import features
from leitong.passages.code.scores import Scorer
from leitong.reading.inputs import Given, Reading
from leitong.reading.programs import read_programs

GRID = {
    "SHINGLES": [(5,), (5, 10), (8,)],
    "UNUSED_WEIGHT": [0.15, 1.0],
    "STRING_WEIGHT": [0.0, 1.0, 3.0],
    "MAX_STRING_SHARE": [0.5, 0.7],
    "TELLTALE_WEIGHT": [0.0, 1.0],
}
FOLDS, SUBMISSIONS, LINES = 5, 500, 300


def auc(scores: np.ndarray, is_copied: np.ndarray) -> float:
    return float((np.sign(scores[is_copied, None] - scores[~is_copied]).mean() + 1) / 2)


def accuracy(pairs: list[dict]) -> None:
    texts = sorted({pair[side] for pair in pairs for side in "ab"})
    documents = read_programs(Given.of(texts), reading=Reading(code="java"))[0].documents
    sets, is_copied = (np.array([pair[name] for pair in pairs]) for name in ("set", "copied"))

    def scored(**constants: object) -> np.ndarray:
        vars(features).update(constants)
        programs = dict(zip(texts, map(features.Program.of, documents), strict=True))
        scorers = (Scorer([programs[p["a"]], programs[p["b"]]], np.arange(2)) for p in pairs)
        return np.array([scorer.row(0)[1] for scorer in scorers])

    def aucs(scores: np.ndarray, chosen: np.ndarray) -> list[float]:
        within = (chosen & (sets == name) for name in np.unique(sets))
        return [auc(scores[some], is_copied[some]) for some in within]

    print("AUC on", *np.unique(sets))
    print("  as shipped", np.round(aucs(scored(), np.ones(len(pairs), bool)), 3))
    trials = [scored(**dict(zip(GRID, values, strict=True))) for values in product(*GRID.values())]
    folds, held_out = np.random.default_rng(0).permutation(len(pairs)) % FOLDS, []
    for fold in range(FOLDS):
        best = max(trials, key=lambda scores: sum(aucs(scores, folds != fold)))
        held_out.append(aucs(best, folds == fold))
    print("  constants chosen on the other folds", np.mean(held_out, axis=0).round(3))


def race(pairs: list[dict], work: Path) -> None:
    """Each submission is programs drawn at random, one after another."""
    rng, texts = Random(1), sorted({pair[side] for pair in pairs for side in "ab"})
    for number in range(SUBMISSIONS):
        lines = [
            line for text in rng.sample(texts, 30) for line in text.splitlines() if line.strip()
        ]
        (path := work / "class" / str(number) / "Main.java").parent.mkdir(
            parents=True, exist_ok=True
        )
        path.write_text("\n".join(lines[:LINES]), encoding="utf-8")
    for _ in range(2):  # The first run compiles.
        ours = timed("leitong", "check", "--code", work / "class", "-o", work / "report")
    print(f"Leitong {ours.seconds:.1f} s, {ours.megabytes:.0f} MB", flush=True)
    theirs = timed("copydetect", "-t", work / "class", "-a", "-O", work / "copydetect.html")
    print(f"copydetect {theirs.seconds:.1f} s, {theirs.megabytes:.0f} MB")


def main(source: str, work: str) -> None:
    with (lzma.open if source.endswith(".xz") else open)(source, "rt", encoding="utf-8") as lines:
        pairs = list(map(json.loads, lines))
    accuracy(pairs)
    race(pairs, Path(work))


if __name__ == "__main__":
    main(*sys.argv[1:])
