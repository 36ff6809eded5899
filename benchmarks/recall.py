"""`pairs` against brute force, and the MinHash estimate against the textbook's.

python benchmarks/recall.py CORPUS...
"""

import sys
from pathlib import Path
from time import perf_counter

import corpora
import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

import leitong
from leitong.methods.base import count_features
from leitong.methods.minhash import signatures

ROUNDING = 1e-6


def brute_force(texts: list[str]) -> dict[str, np.ndarray]:
    """Every pair's score, by SciPy and scikit-learn on Leitong's words."""
    bags = count_features(texts, leitong.Settings())
    columns = np.unique(bags.terms, return_inverse=True)[1]
    counts = sparse.csr_matrix((bags.weights.astype(float), columns, bags.bounds))
    sets, vectors = counts.sign(), TfidfTransformer().fit_transform(counts)
    shared, sizes = (sets @ sets.T).toarray(), np.diff(bags.bounds)
    prints = leitong.simhash(texts).values
    return {
        "minhash": shared / (sizes[:, None] + sizes - shared),
        "cosine": (vectors @ vectors.T).toarray(),
        "simhash": 1 - np.bitwise_count(prints ^ prints.T) / 64,
    }


def recall(texts: list[str]) -> None:
    for method, scores in brute_force(texts).items():
        for value in (0, 3, 10) if method == "simhash" else (0.4, 0.6, 0.8, 1.0):
            option, limit = (
                ("distance", 1 - value / 64) if method == "simhash" else ("threshold", value)
            )
            began = perf_counter()
            pairs = leitong.pairs(texts, method=method, **{option: value}).pairs
            seconds = perf_counter() - began
            found = np.array([scores[int(pair.a), int(pair.b)] for pair in pairs])
            due = np.triu(scores >= limit - 1e-12, 1).sum()
            wrong = (abs(found - [pair.similarity for pair in pairs]) > ROUNDING).sum()
            wrong += (found < limit - ROUNDING).sum()
            print(
                f"{method} {option} {value}: {len(found)} of {due}, {wrong} wrong, {seconds:.1f} s"
            )


def sketched_pairs(size: int, own: int, trials: int, rng: np.random.Generator) -> np.ndarray:
    keys, bounds = (
        rng.integers(0, 2**64, (trials, size + own), np.uint64),
        np.arange(trials + 1) * size,
    )
    return np.array(
        [signatures(side.ravel(), bounds, 128, 0) for side in (keys[:, :size], keys[:, own:])]
    )


def estimates() -> None:
    rng, trials = np.random.default_rng(0), 20_000
    for size in (1, 2, 10, 100, 1000, 10_000, 100_000):
        own = size // 2
        a, b = np.concatenate(
            [sketched_pairs(size, own, 100, rng) for _ in range(trials // 100)], axis=1
        )
        found, truth = (a == b).mean(axis=1), (size - own) / (size + own)
        textbook = np.sqrt(truth * (1 - truth) / 128)
        tuning = leitong.tune(truth, bands=32, rows=4)
        collided = (a == b).reshape(trials, 32, 4).all(axis=2).any(axis=1).mean()
        print(
            f"sets of {size}: bias {found.mean() - truth:+.4f}, deviation {found.std():.4f} "
            f"(textbook {textbook:.4f}), collisions {collided:.3f} (tune {tuning.probability:.3f})"
        )


if __name__ == "__main__":
    for corpus in sys.argv[1:]:
        print(Path(corpus).name)
        recall(corpora.texts(Path(corpus)))
    estimates()
