"""Fit the aligner's two scoring profiles, and print them for alignment/weights.py.

    pip install cma && python benchmarks/fit_aligner.py FUDAN PAN [GENERATIONS]

Every third PAN pair is fitted on, so the other two thirds show whether the fit carries over.
"""

import sys
from pathlib import Path
from statistics import mean

import accuracy
import cma
import corpora
import numpy as np

from leitong.alignment.weights import WEIGHTS, Profile, Weights

# The rest of `copied` is set by hand: it must keep finding any long enough run of equal tokens.
FITTED = {
    "copied": ("pointer_base", "single_scale", "patience", "miss_cost", "rare_miss_cost"),
    "reworded": Profile._fields,
}
FALSE_ALARMS_TOLERATED = 0.15  # Percent of text.


def weights_at(exponents: np.ndarray) -> Weights:
    factors, profiles = iter(np.exp(exponents)), {}
    for name, fields in FITTED.items():
        start = getattr(WEIGHTS, name)
        values = {field: float(f"{getattr(start, field) * next(factors):.3g}") for field in fields}
        profiles[name] = start._replace(**values)
    return WEIGHTS._replace(**profiles)


def main(fudan: str, pan_folder: str, generations: str = "80") -> None:
    pan = accuracy.PanTrial(corpora.pan(Path(pan_folder))[::3], WEIGHTS)
    reworded, copied = accuracy.trials(Path(fudan), WEIGHTS)

    def loss(weights: Weights) -> float:
        hard, easy = reworded.figures(weights), copied.figures(weights)
        merit = (
            3 * pan.figures(weights)["all"][0] + 2 * mean(hard.values()) + 4 * mean(easy.values())
        )
        alarms = reworded.false_alarms(weights)
        return 0.2 * alarms + np.log1p(max(0, alarms - FALSE_ALARMS_TOLERATED)) - merit

    start = np.zeros(sum(map(len, FITTED.values())))
    search = cma.CMAEvolutionStrategy(start, 0.15, {"seed": 1, "verbose": -9})
    for generation in range(int(generations)):
        points = search.ask()
        losses = [loss(weights_at(point)) for point in points]
        search.tell(points, losses)
        fitted = weights_at(search.mean)
        print(generation, f"{min(losses):.4f}", fitted.copied, fitted.reworded, flush=True)
    accuracy.report(pan, reworded, copied, fitted)


if __name__ == "__main__":
    main(*sys.argv[1:])
