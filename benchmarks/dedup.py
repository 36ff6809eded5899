"""`leitong dedup` on corpora of several shapes, as a whole process. It needs GNU time.

    python benchmarks/dedup.py CORPUS WORK_FOLDER [SHAPE...]

The corpora are made of CORPUS's sentences, and stay in WORK_FOLDER for the next run.
"""

import gzip
import json
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from random import Random

import corpora
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet
from timing import timed

Rows = Iterator[str]
PEERS = ("rensa", "fastsketch", "prehashed")


def sentences_of(texts: list[str]) -> list[str]:
    flat = (re.sub(r"\s+", "" if "的" in text else " ", text) for text in texts)
    return sorted({s for text in flat for s in re.findall(r"[^。.]{15,200}(?:。|\. )", text)})


def with_copies(pool: list[str], sizes: range, lead: str = "") -> Rows:
    """One row in five is a recent one with up to a sixth of its sentences replaced."""
    rng, recent = Random(1), []
    while True:
        if recent and rng.random() < 0.2:
            parts = list(rng.choice(recent))
            for _ in range(rng.randint(0, len(parts) // 6)):
                parts[rng.randrange(len(parts))] = rng.choice(pool)
        else:
            parts = rng.choices(pool, k=rng.choice(sizes))
            recent.append(parts)
            if len(recent) * len(parts) > 20_000_000:
                del recent[::2]
        yield lead + "".join(parts)


def up_to(rows: Rows, gigabytes: float) -> Rows:
    size = 0
    while size < gigabytes * 1e9:
        size += len((row := next(rows)).encode())
        yield row


def near_identical(pool: list[str]) -> Rows:
    rng = Random(2)
    parts = rng.choices(pool, k=20)
    for _ in range(100_000):
        at = rng.randrange(20)
        yield "".join([*parts[:at], rng.choice(pool), *parts[at + 1 :]])


def boilerplate(pool: list[str], sentences: int, rows: int) -> Rows:
    """So many of each row's twenty sentences are the same in all."""
    size = sentences * sum(map(len, pool)) // len(pool)
    lead = "".join(Random(3).choices(pool, k=100))[:size]
    return islice(with_copies(pool, range(20 - sentences, 21 - sentences), lead), rows)


SHAPES: dict[str, Callable[[list[str]], Rows]] = {
    "1gb": lambda pool: up_to(with_copies(pool, range(6, 37)), 1),
    "10gb": lambda pool: up_to(with_copies(pool, range(6, 37)), 10),
    "short": lambda pool: islice(with_copies([s[:10] for s in pool], range(3, 4)), 10_000_000),
    "books": lambda pool: islice(with_copies(pool, range(1000, 3000)), 10_000),
    "ordinary": lambda pool: islice(with_copies(pool, range(20, 21)), 100_000),
    "near-identical": near_identical,
    "boilerplate-60": lambda pool: boilerplate(pool, 12, 100_000),
    "boilerplate-80": lambda pool: boilerplate(pool, 16, 100_000),
    "boilerplate-60-million": lambda pool: boilerplate(pool, 12, 1_000_000),
}


def made(shape: str, folder: Path, corpus: Path) -> Path:
    """A shape may end in another format, as `1gb.parquet` does."""
    path = folder / (shape if "." in shape else f"{shape}.jsonl")
    if path.exists():
        return path
    if "." not in shape:
        with path.open("w", encoding="utf-8") as file:
            for number, text in enumerate(SHAPES[shape](sentences_of(corpora.texts(corpus)))):
                file.write(json.dumps({"id": str(number), "text": text}, ensure_ascii=False) + "\n")
        return path
    plain = made(shape.partition(".")[0], folder, corpus)
    if path.suffix == ".gz":
        path.write_bytes(gzip.compress(plain.read_bytes(), 1))
    elif path.suffix == ".zst":
        path.write_bytes(pyarrow.compress(plain.read_bytes(), "zstd"))
    else:
        write = pyarrow.csv.write_csv if path.suffix == ".csv" else pyarrow.parquet.write_table
        write(pyarrow.json.read_json(plain), path)
    return path


def main(corpus: str, work: str, *shapes: str) -> None:
    folder, output = Path(work), Path(work, "out")
    folder.mkdir(parents=True, exist_ok=True)
    formats = [f"1gb.{suffix}" for suffix in ("parquet", "csv", "jsonl.zst", "jsonl.gz")]
    for shape in shapes or [*SHAPES, *formats, "race"]:
        path = made("1gb" if shape == "race" else shape, folder, Path(corpus))
        for _ in range(2):  # The first run compiles, and fills the page cache.
            shutil.rmtree(output, ignore_errors=True)
            run = timed("leitong", "dedup", path, "-o", output, "--json")
        counts = json.loads(run.output)["counts"]
        print(
            f"{shape:24} {path.stat().st_size / 1e9:6.2f} GB {counts['rows']:>11,} rows "
            f"{counts['dropped']:>10,} dropped {run.seconds:6.1f} s {run.megabytes:5.0f} MB",
            flush=True,
        )
        for peer in PEERS if shape == "race" else ():
            script = Path(__file__).with_name("dedup_rivals.py")
            theirs = timed(sys.executable, script, peer, path, output / peer)
            print(f"  {peer:12} {theirs.seconds:5.1f} s, {theirs.seconds / run.seconds:.1f} times")
    shutil.rmtree(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
