"""A library of 100,000 papers beside one of 10,000: building, checking, searching and recall.

    python benchmarks/library.py FUDAN WORK_FOLDER

The Fudan papers are filled up with text from a Markov model of them, in which each character
follows the two before it. The papers and libraries stay in WORK_FOLDER for the next run.
"""

import json
import re
import sys
from pathlib import Path
from random import Random
from statistics import mean, median
from time import perf_counter

import corpora
import numpy as np
from accuracy import disguise, share_under
from timing import timed

import leitong

SHARD, CHARACTERS, THESIS = 10_000, 7_000, 30_000


class Markov:
    def __init__(self, texts: list[str]) -> None:
        text = re.sub(r"[^\S\n]+", " ", re.sub(r"\s*\n\s*", "\n", "".join(texts)))
        self.codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        contexts = np.roll(self.codes, 1).astype(np.int64) << 32 | self.codes
        self.order = np.argsort(contexts).astype(np.int32)
        _, groups, sizes = np.unique(contexts, return_inverse=True, return_counts=True)
        self.spans = np.c_[(sizes.cumsum() - sizes)[groups], sizes[groups]].astype(np.int32)

    def texts(self, count: int, length: int, seed: int) -> list[str]:
        rng, codes = np.random.default_rng(seed), np.empty((length, count), np.uint32)
        places = rng.integers(len(self.codes), size=count)
        for row in codes:
            first, size = self.spans.take(places, axis=0).T
            places = (self.order[first + rng.integers(size)] + 1) % len(self.codes)
            row[:] = self.codes[places]
        return [column.tobytes().decode("utf-32-le") for column in codes.T.copy()]


def write_shards(papers: dict[str, str], folder: Path) -> None:
    markov = Markov(list(papers.values()))
    for shard in range(10):
        texts = {} if shard else dict(papers)
        filler = markov.texts(SHARD - len(texts), CHARACTERS, shard)
        texts |= {f"filler-{shard}-{number}": text for number, text in enumerate(filler)}
        with (folder / f"{shard}.jsonl").open("w", encoding="utf-8") as file:
            for id_, text in texts.items():
                file.write(json.dumps({"id": id_, "text": text}, ensure_ascii=False) + "\n")


def megabytes(paths: list[Path]) -> float:
    return sum(path.stat().st_size for path in paths if path.is_file()) / 1e6


def recall(papers: dict[str, str], hosts: list[str], against: object, kind: str) -> float:
    """The share of planted characters that is traced to its source."""
    rng, rows, texts, plants = Random(1), corpora.rewordings(), {}, {}
    for number, (row, host) in enumerate(zip(rows, hosts, strict=False)):
        passage = re.sub(r"\s", "", papers[row["file"]][row["start"] : row["end"]])
        copy = row["reworded"] if kind == "reworded" else disguise(kind, passage, rng)
        copy = copy[:35] if kind == "sentence" else copy
        at = host.index("。", 1000) + 1
        texts[str(number)] = host[:at] + copy + host[at:]
        plants[str(number)] = (row["file"], (at, at + len(copy), 0, 0))
    result, shares = leitong.check(texts, against=against), []
    for document in result.documents:
        name, plant = plants[document.id]
        found = [p for p in document.passages if result.read[p.source].text == papers[name]]
        shares.append(share_under(plant, [(p.start, p.end, 0, 0) for p in found], (0,)))
    return mean(shares)


def seconds(work: object, repeats: int = 5) -> float:
    times = []
    for repeat in range(repeats + 1):
        start = perf_counter()
        work(repeat)
        times.append(perf_counter() - start)
    return median(times[1:])


def measure(folder: Path, shards: list[Path], papers: dict[str, str], unseen: list[str]) -> None:
    library = leitong.Library(folder / f"library-{len(shards) * SHARD}")
    print(library.folder.name)
    if not library.folder.exists():
        run = timed("leitong", "library", "add", library.folder, *shards)
        size = megabytes(list(library.folder.rglob("*"))) / megabytes(shards)
        print(f"  build {run.seconds:.0f} s, {run.megabytes:.0f} MB, {size:.2f} times the text")
    theses = ["".join(unseen[n * 10 : n * 10 + 10])[:THESIS] for n in range(6)]
    (thesis := folder / "thesis.txt").write_text(theses[0], encoding="utf-8")
    checking = seconds(lambda n: leitong.check(theses[n], against=library))
    run = timed("leitong", "check", thesis, "--against", library.folder, "-o", folder / "report")
    print(f"  check {checking:.2f} s; as a process {run.seconds:.2f} s, {run.megabytes:.0f} MB")
    searching = seconds(lambda n: leitong.search(unseen[n][1000:1200], library), 21)
    before = {document.id for document in library.list().documents}
    adding = seconds(lambda n: library.add({f"new-{n}": unseen[n]}))
    added = [document.id for document in library.list().documents if document.id not in before]
    print(f"  search {1000 * searching:.0f} ms, adding one paper {1000 * adding:.0f} ms")
    library.remove(added)
    print_recall(papers, unseen, library)


def print_recall(papers: dict[str, str], hosts: list[str], against: object) -> None:
    kinds = ("verbatim", "sentence", "edited", "shuffled", "reworded")
    print("  found:", ", ".join(f"{k} {recall(papers, hosts, against, k):.1%}" for k in kinds))


def main(fudan: str, work: str) -> None:
    (folder := Path(work)).mkdir(parents=True, exist_ok=True)
    papers = corpora.fudan(Path(fudan))
    sources = {row["file"]: papers[row["file"]] for row in corpora.rewordings()}
    spare = sorted({t for t in papers.values() if "。" in t[3000:]} - set(sources.values()))
    unseen = Random(1).sample(spare, 150)
    papers = {name: text for name, text in papers.items() if text not in unseen}
    if not (folder / "9.jsonl").exists():
        write_shards(papers, folder)
    print("a batch of 600")
    others = Random(2).sample(sorted(papers.items()), 600 - 2 * len(sources))
    print_recall(papers, unseen, dict(others) | sources)
    for count in (1, 10):  # The real papers come last, where their common seeds are not followed.
        measure(folder, [folder / f"{shard}.jsonl" for shard in range(count)][::-1], papers, unseen)


if __name__ == "__main__":
    main(*sys.argv[1:])
