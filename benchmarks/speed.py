"""Leitong beside its peers, in one run.

    python benchmarks/speed.py CORPUS [RACE...]

Everything is timed from texts in memory. Peers that can use threads get as many as Leitong;
`LEITONG_THREADS=1` gives all one.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import corpora
import datasketch
import jieba
import numpy as np
import rensa
import rjieba
import simhash
from FastSketchLSH import FastSimilaritySketch

import leitong
from leitong.threads import thread_count

BATCH = 16  # The peers are fastest when their input stays in the cache.


def is_chinese(texts: list[str]) -> bool:
    return "的" in "".join(texts[:20])


def batches(texts: list[str]) -> list[list[str]]:
    return [texts[at : at + BATCH] for at in range(0, len(texts), BATCH)]


def shingled(texts: list[str], chinese: bool) -> list[list[str]]:
    if chinese:
        return [[text[at : at + 5] for at in range(max(len(text) - 4, 1))] for text in texts]
    split = map(str.split, texts)
    return [
        [" ".join(words[at : at + 5]) for at in range(max(len(words) - 4, 1))] for words in split
    ]


def hashed(texts: list[str], chinese: bool) -> tuple[np.ndarray, np.ndarray]:
    """Shingle hashes and their offsets. The four that straddle two texts stay, for speed."""
    if chinese:
        rows, units = texts, np.frombuffer("".join([*texts, "    "]).encode("utf-32-le"), np.uint32)
    else:
        rows = [text.split() for text in texts]
        units = np.array([hash(word) for row in [*rows, "    "] for word in row]).view(np.uint64)
    keys = np.zeros(len(units) - 4, np.uint64)
    for offset in range(5):
        keys += units[offset : offset + len(keys)]
        keys *= np.uint64(0xD6E8FEB86659FD93)
    return keys, np.cumsum([0, *map(len, rows)], dtype=np.uint64)


def rensa_shingles(texts: list[str]) -> None:
    for batch in batches(texts):
        rensa.RMinHash.digest_matrix_from_token_sets(shingled(batch, is_chinese(texts)), 128, 1)


def rensa_hashes(texts: list[str]) -> None:
    chinese = is_chinese(texts)
    for batch in batches(texts):
        rensa.RMinHash.digest_matrix_from_flat_token_hashes(*hashed(batch, chinese), 128, 1)


def fastsketch_hashes(texts: list[str]) -> None:
    sketcher, chinese = FastSimilaritySketch(size=128, seed=1), is_chinese(texts)
    for batch in batches(texts):
        sketcher.batch_csr(*hashed(batch, chinese), prehashed=True, num_threads=thread_count())


def simhash_package(texts: list[str]) -> None:
    chinese = is_chinese(texts)
    for text in texts:
        simhash.Simhash(shingled([text], chinese)[0])


def word_sets(texts: list[str], cut: Callable) -> list[set[str]]:
    return [
        {word for word in cut(text.lower()) if len(word) > 1 and word.isalpha()} for text in texts
    ]


def verified(sets: list[set[str]], sketches: list, index) -> list[tuple[int, int]]:
    found = []
    for a, sketch in enumerate(sketches):
        found += [
            (a, b)
            for b in index.query(sketch)
            if len(sets[a] & sets[b]) > 0.6 * len(sets[a] | sets[b])
        ]
        index.insert(a, sketch)
    return found


def jieba_datasketch(texts: list[str]) -> None:
    sets = word_sets(texts, jieba.cut)
    sketches = datasketch.MinHash.bulk([word.encode() for word in words] for words in sets)
    verified(sets, sketches, datasketch.MinHashLSH(threshold=0.6))


def rjieba_rensa(texts: list[str]) -> None:
    sets = word_sets(texts, rjieba.cut)
    sketches = rensa.RMinHash.from_token_sets(sets, 128, 1)
    verified(sets, sketches, rensa.RMinHashLSH(0.6, 128, 32))


def leitong_check(texts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as report:
        leitong.check(texts, output=report)


RACES = {
    "minhash": (leitong.minhash, rensa_shingles, rensa_hashes, fastsketch_hashes),
    "simhash": (
        lambda texts: leitong.simhash(texts, unit="token", weights="count"),
        simhash_package,
    ),
    "pairs": (leitong.pairs, jieba_datasketch, rjieba_rensa),
    "check": (leitong_check, jieba_datasketch),
}


def seconds(work: Callable, texts: list[str]) -> float:
    """The best of a few runs, or one if it is long."""
    work(texts[:50])
    times = []
    while len(times) < 5 and sum(times) < 3:
        began = perf_counter()
        work(texts)
        times.append(perf_counter() - began)
    return min(times)


def main(corpus: str, *races: str) -> None:
    os.environ["RAYON_NUM_THREADS"] = str(thread_count())
    texts = [text for text in corpora.texts(Path(corpus)) if text.strip()]
    megabytes = sum(len(text.encode()) for text in texts) / 1e6
    print(f"{len(texts)} texts, {megabytes:.0f} MB")
    for race in races or RACES:
        ours, *peers = RACES[race]
        our_time = seconds(ours, texts)
        print(f"{race}: {our_time:.2f} s, {megabytes / our_time:.0f} MB/s")
        for peer in peers:
            their_time = seconds(peer, texts)
            print(
                f"  {peer.__name__}: {their_time:.2f} s, {their_time / our_time:.1f} times",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
