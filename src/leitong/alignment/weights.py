"""The aligner's tuned constants. `benchmarks/fit_aligner.py` fits the two profiles."""

from typing import NamedTuple

from leitong.seeds.postings import Worth


class Profile(NamedTuple):
    """One way of scoring tiles, in bits."""

    # A tile gains its rarity, less the cost of saying where it came from.
    following_scale: float
    """How much of the rarity of a tile's later tokens counts."""
    pointer_base: float
    pointer_slope: float
    """Per doubling of the jump from a neighbouring tile's diagonal, up to `pointer_most`."""
    pointer_most: float
    tile_most: float
    """A cap on a tile's gain, since one long term of art is not several coincidences."""
    single_scale: float
    """For lone tokens."""
    following_floor: float
    """Even a predictable token, such as the next 哈 of 哈哈哈, adds this much."""

    # A span's score is its gains, less a drift for each token and the cost of its two cuts.
    drift: float
    source_drift: float
    clause_cut: float
    word_cut: float
    patience: float
    """A span ends where its score has fallen this far, so lower values split more."""

    # A span is reported on its evidence.
    order_share: float
    """The part of a gain that a tile earns by lying at the same place in both spans."""
    order_width: float
    repeat_scale: float
    """For a tile that repeats an earlier one of the span."""
    miss_cost: float
    """For each token that no tile covers."""
    rare_miss_cost: float
    """For each bit by which such a token is rare: rewording keeps the rare words."""
    fewest_bits: float
    """Higher values mean fewer false alarms, and more misses."""


class Weights(NamedTuple):
    copied: Profile
    reworded: Profile

    # Seeds and regions: these trade faint passages against time.
    fewest_seed_bits: float = 17.0
    seed_bits_under_batch: float = 5.0
    """A short seed may be this much commoner than one in the batch's token count."""
    long_seed_bits: float = 52.0
    most_short_holders: int = 100
    short_seed: Worth = Worth(0.52, 0.3, 0.7)
    long_seed: Worth = Worth(0.35)
    diagonal_bonus: float = 0.5
    reach: int = 120
    """Anchors this many tokens apart on both sides belong to one region."""
    margin: int = 160
    """How far past its anchors, and off their diagonal, a region is searched."""

    # Fragments of one source join across gaps of so many tokens.
    join_gap: int = 20
    join_source_gap: int = 100


WEIGHTS = Weights(
    copied=Profile(
        following_scale=0.7,
        pointer_base=3.32,
        pointer_slope=1.5,
        pointer_most=12.0,
        tile_most=1e9,
        single_scale=0.673,
        following_floor=2.5,
        drift=2.0,
        source_drift=2.0,
        clause_cut=6.0,
        word_cut=12.0,
        patience=84.7,
        order_share=0.2,
        order_width=20.0,
        repeat_scale=0.3,
        miss_cost=2.46,
        rare_miss_cost=0.101,
        fewest_bits=130.0,
    ),
    reworded=Profile(
        following_scale=0.607,
        pointer_base=4.84,
        pointer_slope=0.802,
        pointer_most=8.36,
        tile_most=12.1,
        single_scale=1.46,
        following_floor=0.209,
        drift=0.699,
        source_drift=0.819,
        clause_cut=5.44,
        word_cut=13.6,
        patience=28.5,
        order_share=0.606,
        order_width=27.6,
        repeat_scale=0.197,
        miss_cost=0.115,
        rare_miss_cost=0.195,
        fewest_bits=84.8,
    ),
)
