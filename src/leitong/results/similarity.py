"""What `pairs`, `search`, `tune` and `evaluate` return."""

from dataclasses import dataclass, field

from leitong.results import Notice, Pair, Result, Skipped
from leitong.runtime.settings import Settings


@dataclass(frozen=True)
class PairsResult(Result):
    pairs: tuple[Pair, ...]
    """Most alike first."""
    documents: int
    skipped: tuple[Skipped, ...]
    warnings: tuple[Notice, ...]
    settings: Settings = field(repr=False)
    kind: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class Paragraph:
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Hit:
    id: str
    similarity: float
    paragraph: Paragraph | None = None
    """From `search`: the one that is most like the query."""
    held: float = 0.0
    """From `search`: the share of the query that stands in it, word for word or edited."""
    holds: bool = False
    """Whether that is at least half."""


@dataclass(frozen=True)
class SearchResult(Result):
    hits: tuple[Hit, ...]
    """Those that hold the query, and then the most alike."""
    documents: int
    skipped: tuple[Skipped, ...]
    warnings: tuple[Notice, ...]
    settings: Settings = field(repr=False)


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


@dataclass(frozen=True, slots=True)
class Outcome:
    method: str
    threshold: float
    recall: dict[str, float]
    """By level, and for "all"."""
    precision: float | None
    """None if no pair that was found can be judged."""
    candidates: int
    """The pairs that were scored."""
    seconds: float
    num_perm: int | None = None


@dataclass(frozen=True)
class Evaluation(Result):
    documents: int
    known_pairs: int
    methods: tuple[Outcome, ...]
    reaches_baseline: dict[str, bool]
    """Whether each method's recall is at least 90% of difflib's."""
    threshold_sweep: tuple[Outcome, ...]
    num_perm_sweep: tuple[Outcome, ...]
    recommended: Outcome
    candidate_scores: tuple[int, ...]
    """A histogram of MinHash candidates' exact scores, from 0 to 1."""
    skipped: tuple[Skipped, ...]
