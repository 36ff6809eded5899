"""These are the aligner's tuned constants.

`benchmarks/fit_aligner.py` fits `reworded` and `reworded_evidence`.
"""

from typing import NamedTuple

from leitong.passages.prose.evidence import Evidence
from leitong.passages.prose.postings import SeedWeights


class Profile(NamedTuple):
    """A profile is one way of scoring tiles, in bits."""

    # A tile gains its rarity, less the cost of saying where it came from.
    following_scale: float
    """This share of the rarity of a tile's later tokens counts."""
    pointer_base: float
    pointer_slope: float
    """Each doubling of the jump from a neighbour's diagonal costs this, up to `max_pointer`."""
    max_pointer: float
    max_tile_gain: float
    """This caps a tile's gain, since one long term of art is not several coincidences."""
    single_scale: float
    """This scales the gain of a lone token."""
    following_floor: float
    """Even a predictable token, such as the next 哈 of 哈哈哈, adds this much."""

    # A span's score is its gains, less a drift for each token and the cost of its two cuts.
    drift: float
    source_drift: float
    clause_cut: float
    word_cut: float
    patience: float
    """A span ends where its score has fallen this far, so lower values split more."""
    min_score: float
    """A span that scores less is not measured."""


class Weights(NamedTuple):
    copied: Profile
    reworded: Profile
    reworded_evidence: Evidence
    copied_evidence: Evidence = Evidence(base=-130.0, gain=1.0, missed=-2.5, missed_rarity=-0.1)
    enough_runs: Evidence = Evidence(base=0.0, runs=1.0, matched=-0.03, missed=-0.015)
    """Lone tokens convince only beside runs: in a small vocabulary they match by chance."""

    # The settings of seeds and regions trade faint passages against time.
    min_seed_bits: float = 17.0
    seed_bits_under_batch: float = 5.0
    """A short seed may be this much commoner than one in the batch's token count."""
    long_seed_bits: float = 52.0
    seed_weights: SeedWeights = SeedWeights(
        long=0.35, short=0.58, frequency_decay=0.3, own_decay=0.7, max_short_uses=80
    )
    diagonal_bonus: float = 0.5
    reach: int = 120
    """Anchors this many tokens apart on both sides belong to one region."""
    margin: int = 120
    """A region is searched this far past its anchors, and this far off their diagonal."""
    min_region_bits: float = 70.0
    """A region's lone tokens are matched only if its longer runs have this many bits."""

    # Fragments of one source join across gaps of so many tokens.
    gap: int = 15
    source_gap: int = 100
    faint_gap: int = 50
    faint_source_gap: int = 500


WEIGHTS = Weights(
    copied=Profile(
        following_scale=0.7,
        pointer_base=3.0,
        pointer_slope=1.5,
        max_pointer=12.0,
        max_tile_gain=1e9,
        single_scale=0.7,
        following_floor=2.5,
        drift=2.0,
        source_drift=2.0,
        clause_cut=6.0,
        word_cut=12.0,
        patience=45.0,
        min_score=45.0,
    ),
    reworded=Profile(
        following_scale=0.75,
        pointer_base=4.8,
        pointer_slope=0.8,
        max_pointer=8.5,
        max_tile_gain=15.0,
        single_scale=1.12,
        following_floor=0.312,
        drift=0.65,
        source_drift=0.65,
        clause_cut=6.0,
        word_cut=10.4,
        patience=37.5,
        min_score=45.0,
    ),
    reworded_evidence=Evidence(
        base=-2.87,
        missed=-0.0104,
        missed_rarity=-0.0109,
        root_length=-0.121,
        singles_in_order=0.547,
        singles_rarity=0.016,
        runs=-0.25,
        runs_in_order=-0.276,
        runs_rarity=0.0732,
        continuations=0.245,
        repeats=0.011,
        numbers=-0.21,
        words=-0.137,
        word_tokens=0.0306,
        mixture=-0.188,
    ),
)
