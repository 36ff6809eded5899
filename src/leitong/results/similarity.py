"""`pairs`, `search`, `tune` and `evaluate` return these results."""

from dataclasses import dataclass, field

from leitong.results import Notice, Pair, Result, Skipped
from leitong.runtime.settings import Settings


@dataclass(frozen=True)
class PairsResult(Result):
    """`pairs` returns this, with the pairs that it found and the number of documents."""

    pairs: tuple[Pair, ...]
    """The most similar pair comes first."""
    documents: int
    skipped: tuple[Skipped, ...]
    warnings: tuple[Notice, ...]
    settings: Settings = field(repr=False)
    kind: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class Paragraph:
    """This gives one paragraph of a document, and its offsets."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Hit:
    """A hit is a document that is like the query."""

    id: str
    similarity: float
    paragraph: Paragraph | None = None
    """`search` sets this to the paragraph that is most like the query."""
    held: float = 0.0
    """`search` sets this to the share of the query that the document has, verbatim or edited."""
    holds: bool = False
    """This is true if `held` is at least a half."""


@dataclass(frozen=True)
class SearchResult(Result):
    """`search` returns this, with the hits and the number of documents that it searched."""

    hits: tuple[Hit, ...]
    """Documents that hold the query come first, and then the most similar ones."""
    documents: int
    skipped: tuple[Skipped, ...]
    warnings: tuple[Notice, ...]
    settings: Settings = field(repr=False)


@dataclass(frozen=True, slots=True)
class Sensitivity:
    """These numbers make the bands an (r1, r2, p1, p2)-sensitive family of hashes.

    A pair within Jaccard distance `r1` becomes a candidate with a probability of at least `p1`. A
    pair beyond `r2` does so with a probability of at most `p2`.
    """

    r1: float
    r2: float
    p1: float
    p2: float


@dataclass(frozen=True)
class Tuning(Result):
    """`tune` returns this, with the bands and rows, what they find, and their memory use."""

    threshold: float
    num_perm: int
    bands: int
    rows: int
    probability: float
    """A pair at the threshold becomes a candidate with this probability."""
    sensitivity: Sensitivity
    signature_mb_per_million: int
    index_mb_per_million: int
    """This is the peak, during the join. Each feature kept for exact scores takes 12 bytes more."""
    curve: tuple[tuple[float, float], ...]
    """Each point gives a similarity, and the probability that such a pair becomes a candidate."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """An outcome says how well one method did with one choice of settings."""

    method: str
    threshold: float
    recall: dict[str, float]
    """Recall is given for each level of rewriting, and for "all"."""
    precision: float | None
    """Precision is None if no pair that was found can be judged."""
    candidates: int
    """The method scored this many pairs."""
    seconds: float
    num_perm: int | None = None


@dataclass(frozen=True)
class Evaluation(Result):
    """`evaluate` returns this, with each method's outcome and the settings that it recommends."""

    documents: int
    known_pairs: int
    methods: tuple[Outcome, ...]
    reaches_baseline: dict[str, bool]
    """This says for each method whether its recall is at least 90% of difflib's."""
    threshold_sweep: tuple[Outcome, ...]
    num_perm_sweep: tuple[Outcome, ...]
    recommended: Outcome
    candidate_scores: tuple[int, ...]
    """This is a histogram of the MinHash candidates' exact scores, from 0 to 1."""
    skipped: tuple[Skipped, ...]
