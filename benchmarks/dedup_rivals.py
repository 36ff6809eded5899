"""What a peer's user would write: 16 bands of 8, on every core, with no verification.

python benchmarks/dedup_rivals.py rensa|fastsketch|prehashed IN OUT
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import compress, islice
from pathlib import Path

import numpy as np
import orjson
import rensa
from FastSketchLSH import FastSimilaritySketch
from peer_features import batches, hashed, is_chinese, shingled

CORES = os.cpu_count() or 1


def band_keys(peer: str, path: Path, core: int) -> np.ndarray:
    """Of this core's share of the lines."""
    with path.open("rb") as file:
        lines = list(islice(file, core, None, CORES))
    sketcher, sketches = FastSimilaritySketch(size=128, seed=1), []
    chinese = is_chinese([lines[0].decode()])
    for batch in batches(lines):
        texts = [orjson.loads(line)["text"] for line in batch]
        if peer == "rensa":
            found = rensa.RMinHash.digests_from_token_sets(shingled(texts, chinese), 128, 1)
        elif peer == "fastsketch":
            found = sketcher.batch(shingled(texts, chinese), num_threads=1)
        else:
            found = sketcher.batch_csr(*hashed(texts, chinese), prehashed=True, num_threads=1)
        sketches.append(np.asarray(found, np.uint64))
    powers = np.full(8, 0x9E3779B97F4A7C15, np.uint64).cumprod()
    return np.concatenate(sketches).reshape(-1, 16, 8) @ powers


def main(peer: str, source: str, target: str) -> None:
    os.environ["RAYON_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(CORES) as pool:
        shares = list(pool.map(partial(band_keys, peer, Path(source)), range(CORES)))
    keys = np.empty((sum(map(len, shares)), 16), np.uint64)
    for core, share in enumerate(shares):
        keys[core::CORES] = share
    firsts = np.concatenate([np.unique(band, return_index=True)[1] for band in keys.T])
    is_kept = np.bincount(firsts, minlength=len(keys)) == 16
    with Path(source).open("rb") as lines, Path(target).open("wb") as kept:
        kept.writelines(compress(lines, is_kept))


if __name__ == "__main__":
    main(*sys.argv[1:])
