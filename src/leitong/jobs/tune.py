"""`tune` chooses the bands and rows of MinHash LSH for a threshold."""

from leitong.methods.bands import choose_banding
from leitong.results.similarity import Sensitivity, Tuning
from leitong.runtime.settings import NUM_PERM, Settings

CURVE_STEPS = 50
FAR_PROBABILITY = 0.01
BYTES_PER_SLOT = 4
BYTES_PER_BAND = 56  # A band stores a key, its weight, its posting, and that posting's bounds.


def tune(
    threshold: float, *, num_perm: int = NUM_PERM, bands: int | None = None, rows: int | None = None
) -> Tuning:
    """Choose MinHash bands and rows for a Jaccard threshold, or assess the ones that are given.

    The result says how likely a pair is to become a candidate, and how much memory is needed.
    """
    chosen = Settings(threshold=threshold, num_perm=num_perm, bands=bands, rows=rows)
    threshold, num_perm = chosen.min_similarity, chosen.num_perm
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
