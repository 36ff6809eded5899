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
import rensa
import rjieba
import simhash
from FastSketchLSH import FastSimilaritySketch
from peer_features import batches, hashed, is_chinese, shingled

import leitong
from leitong.runtime.threads import thread_count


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
