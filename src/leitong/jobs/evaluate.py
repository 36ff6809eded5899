"""`evaluate` measures each method on the user's own documents, and recommends settings."""

from pathlib import Path
from random import Random

from leitong.evaluation.benchmark import Benchmark
from leitong.evaluation.labelled_set import LabelledSet
from leitong.jobs.documents import comparable, read_documents
from leitong.methods.base import settings_from
from leitong.reading.inputs import Given, Inputs, Reading
from leitong.reading.records.fields import Fields, TextField
from leitong.results.similarity import Evaluation, Outcome
from leitong.runtime.errors import LeitongError
from leitong.runtime.settings import (
    SAMPLE,
    THRESHOLD,
    Options,
    Settings,
    Unit,
    WordList,
    require_whole,
)

THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
NUM_PERMS = (16, 32, 64, 128, 256)
BASELINE_SHARE = 0.9


def evaluate(
    inputs: Inputs,
    *,
    sample: int = SAMPLE,
    known: Path | None = None,
    threshold: float = THRESHOLD,
    seed: int = 0,
    unit: Unit = Settings.unit,
    ngram: int | None = None,
    stopwords: WordList = (),
    user_dict: WordList = (),
    text_field: TextField = None,
    id_field: str | None = None,
    lines: bool = False,
    encoding: str | None = None,
    ocr: bool = True,
) -> Evaluation:
    """Measure how well each method finds pairs that are known to be alike, and recommend settings.

    The pairs are made by rewriting `sample` of the documents, or are read from the CSV file
    `known`. The same seed gives the same results, except for the times.
    """
    require_whole("sample", sample, 1)
    features = Options(unit=unit, ngram=ngram, stopwords=stopwords, user_dict=user_dict)
    settings = settings_from(features, threshold=threshold, seed=seed)
    reading = Reading(Fields.of(text_field, id_field, lines, encoding, ocr))
    (given,) = read_documents(Given.of(inputs), reading=reading)
    batch = comparable(given).required("purpose.evaluate")
    if len(batch.documents) < 2:
        raise LeitongError("evaluate needs at least two documents")
    if known is None:
        labelled = LabelledSet.of_rewrites(batch.documents, sample, Random(settings.seed))
    else:
        labelled = LabelledSet.of_csv(batch.documents, Path(known), Random(settings.seed))

    benchmark = Benchmark(labelled, settings)
    minhash, found = benchmark.lsh()
    methods = [
        minhash,
        benchmark.lsh(method="simhash", threshold=None)[0],
        benchmark.lsh(method="cosine")[0],
    ]
    methods += [benchmark.passages(), benchmark.brute_force()]
    baseline = benchmark.difflib()
    by_threshold = [
        benchmark.lsh(method=method, threshold=value)[0]
        for method in ("minhash", "cosine")
        for value in THRESHOLDS
    ]
    best = max(by_threshold, key=_merit)
    swept = best.threshold if best.method == "minhash" else settings.min_similarity
    by_num_perm = [benchmark.lsh(threshold=swept, num_perm=value)[0] for value in NUM_PERMS]
    return Evaluation(
        documents=len(labelled.texts),
        known_pairs=len(labelled.known),
        methods=(*methods, baseline),
        reaches_baseline={
            outcome.method: outcome.recall["all"] >= BASELINE_SHARE * baseline.recall["all"]
            for outcome in methods
        },
        threshold_sweep=tuple(by_threshold),
        num_perm_sweep=tuple(by_num_perm),
        recommended=max([best, *by_num_perm], key=_merit),
        candidate_scores=tuple(found.candidates.tolist()),
        skipped=tuple(batch.skipped),
    )


def _merit(outcome: Outcome) -> tuple[float, int]:
    """Rank an outcome by its F1 score, and then by how few candidates it scored."""
    precision, recall = outcome.precision or 0.0, outcome.recall["all"]
    return 2 * precision * recall / (precision + recall or 1), -outcome.candidates
