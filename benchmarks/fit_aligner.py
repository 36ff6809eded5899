"""Fit how rewordings are cut out and judged, and print the result for alignment/weights.py.

    pip install scikit-learn && python benchmarks/fit_aligner.py FUDAN PAN [PROFILE_FIELD...]

The evidence is a logistic regression on the measurements of true and false spans, with its base
set by the false alarms tolerated. Named fields of the profile are each tried a step up and down.
Only every third PAN pair is used, so the others show whether the fit carries over.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import accuracy
import corpora
import numpy as np
from accuracy import PanTrial, PlantedTrial, share_under, touching
from sklearn.linear_model import LogisticRegression

from leitong.passages.matcher import Match
from leitong.passages.prose.evidence import Evidence
from leitong.passages.prose.spans import find_spans
from leitong.passages.prose.weights import WEIGHTS, Weights

FALSE_ALARMS_TOLERATED = 0.045  # Percent of text.
UNFITTED = ("base", "gain", "matched")  # Copied text is not to make its surroundings convincing.
STEP = 1.25

Example = tuple[np.ndarray, bool, float]  # Measurements, whether true, weight.


def spans(aligner, tiling, weights: Weights) -> Iterator[tuple[Match, np.ndarray]]:
    found = find_spans(aligner.batch.stream, tiling, weights.reworded, weights.reworded.min_score)
    for extent, measured in zip(found.extents.tolist(), found.measurements, strict=True):
        yield Match(*extent, Evidence(*measured).matched), measured


def chinese_examples(trial: PlantedTrial, weights: Weights) -> Iterator[Example]:
    for paper, tiling in trial.tilings.items():
        for match, measured in spans(trial.aligner, tiling, weights):
            if paper in trial.bystanders:
                yield measured, False, len(trial.unsupported_tokens(paper, match)) / 150
            elif match.source == trial.plants[paper][1]:
                plant = trial.plants[paper][2]
                found = touching(plant, [trial.aligner.extent(paper, match)])
                yield measured, True, share_under(plant, found, (0,))


def english_examples(trial: PanTrial, weights: Weights) -> Iterator[Example]:
    for pair, aligner, tiling in zip(trial.pairs, trial.aligners, trial.tilings, strict=True):
        for match, measured in spans(aligner, tiling, weights):
            is_true = bool(touching(aligner.extent(0, match), pair.cases))
            if not (is_true and pair.kind == "no-obfuscation"):
                yield measured, is_true, 0.5


def fit_evidence(pan: PanTrial, reworded: list[PlantedTrial], weights: Weights) -> Weights:
    chinese = [example for trial in reworded for example in chinese_examples(trial, weights)]
    measured, truth, weight = map(
        np.array, zip(*chinese, *english_examples(pan, weights), strict=True)
    )
    fitted = np.array([name not in UNFITTED for name in Evidence._fields])
    spread = measured[:, fitted].std(axis=0)
    model = LogisticRegression(solver="newton-cholesky").fit(
        measured[:, fitted] / spread, truth, weight
    )
    values = np.zeros(len(fitted))
    values[fitted] = model.coef_[0] / spread
    evidence = Evidence(*(float(f"{value:.3g}") for value in values))

    def with_base(base: float) -> Weights:
        return weights._replace(reworded_evidence=evidence._replace(base=round(float(base), 2)))

    low, high = model.intercept_[0] - 4, model.intercept_[0] + 4
    while high - low > 0.1:
        middle = (low + high) / 2
        too_many = (
            mean(trial.false_alarms(with_base(middle)) for trial in reworded)
            > FALSE_ALARMS_TOLERATED
        )
        low, high = (low, middle) if too_many else (middle, high)
    return with_base(low)


def main(fudan: str, pan_folder: str, *fields: str) -> None:
    pan = PanTrial(corpora.pan(Path(pan_folder))[::3])
    reworded, copied = accuracy.trials(Path(fudan), range(8))

    def merit(weights: Weights) -> float:
        hard, easy = reworded[0].figures(weights), copied.figures(weights)
        return 4 * pan.figures(weights)["all"][0] + sum(hard.values()) + 2 * sum(easy.values())

    best = fit_evidence(pan, reworded, WEIGHTS)
    for field in fields:
        for factor in (STEP, 1 / STEP):
            value = float(f"{getattr(best.reworded, field) * factor:.3g}")
            tried = best._replace(reworded=best.reworded._replace(**{field: value}))
            tried = fit_evidence(pan, reworded, tried)
            if merit(tried) > merit(best):
                best = tried
                break
        print(field, f"{merit(best):.4f}", best.reworded, best.reworded_evidence, flush=True)
    print(best.reworded, best.reworded_evidence)
    accuracy.report(pan, reworded, copied, best)


if __name__ == "__main__":
    main(*sys.argv[1:])
