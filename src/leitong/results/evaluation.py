"""What `evaluate` returns."""

from dataclasses import dataclass

from leitong.results import Result, Skipped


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
