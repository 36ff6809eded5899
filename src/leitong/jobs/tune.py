"""`tune`: the bands and rows for a threshold, and what they lead to."""

from dataclasses import dataclass

from leitong.results import Result
from leitong.settings import NUM_PERM, Settings
from leitong.sketches.bands import choose_banding

CURVE_STEPS = 50
FAR_PROBABILITY = 0.01
BYTES_PER_SLOT = 4
BYTES_PER_BAND = 56  # A key, its weight, its posting, and where that begins and ends.


@dataclass(frozen=True, slots=True)
class Sensitivity:
    """Pairs within Jaccard distance `r1` are candidates with a chance of at least `p1`; pairs
    beyond `r2`, of at most `p2`."""

    r1: float
    r2: float
    p1: float
    p2: float


@dataclass(frozen=True)
class Tuning(Result):
    threshold: float
    num_perm: int
    bands: int
    rows: int
    probability: float
    """That a pair at the threshold is a candidate."""
    sensitivity: Sensitivity
    signature_mb_per_million: int
    index_mb_per_million: int
    """At most, while joining. The features kept for exact scores take 12 bytes each besides."""
    curve: tuple[tuple[float, float], ...]
    """Similarities, and the chance of being a candidate at each."""


def tune(
    threshold: float, *, num_perm: int = NUM_PERM, bands: int | None = None, rows: int | None = None
) -> Tuning:
    chosen = Settings(threshold=threshold, num_perm=num_perm, bands=bands, rows=rows)
    threshold, num_perm = chosen.least_similarity, chosen.num_perm
    banding = choose_banding(threshold, num_perm, chosen.bands, chosen.rows)
    far = min(threshold, (1 - (1 - FAR_PROBABILITY) ** (1 / banding.bands)) ** (1 / banding.rows))
    probability = banding.probability(threshold)
    similarities = (step / CURVE_STEPS for step in range(CURVE_STEPS + 1))
    return Tuning(
        threshold,
        num_perm,
        *banding,
        probability,
        Sensitivity(round(1 - threshold, 12), 1 - far, probability, banding.probability(far)),
        signature_mb_per_million=BYTES_PER_SLOT * num_perm,
        index_mb_per_million=BYTES_PER_BAND * banding.bands,
        curve=tuple((similarity, banding.probability(similarity)) for similarity in similarities),
    )
