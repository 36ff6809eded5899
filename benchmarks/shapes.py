"""Every job on inputs of awkward shapes, and on ten times as much.

    python benchmarks/shapes.py FUDAN NEWS [SHAPE or JOB...]

The jobs run in this process once it is warm, with `check` writing its report. A command takes about
half a second more.
"""

import gc
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random
from time import perf_counter

import corpora
from dedup import sentences_of

import leitong

KANA = [chr(code) for code in range(0x3042, 0x3094)]
CALLS = 100


class Shapes:
    """Each gives about a million characters for a scale of 1. One text in ten is a near copy."""

    def __init__(self, chinese: list[str], english: list[str]) -> None:
        self._chinese, self._english, self._rng = chinese, english, Random(1)
        self._sentences = sentences_of(chinese), sentences_of(english)

    def posts(self, scale: int) -> list[str]:
        return self._rng.sample(self._sentences[0], 5000 * scale)

    def books(self, scale: int) -> list[str]:
        text = "".join(dict.fromkeys(self._chinese))
        return [text[n * 200_000 * scale :][: 200_000 * scale] for n in range(5)]

    def mixed(self, scale: int) -> list[str]:
        return self._dealt(scale, lambda: "".join(map(self._rng.choice, self._sentences)), 25)

    def japanese(self, scale: int) -> list[str]:
        """Not real: Chinese words between runs of kana."""

        def phrase() -> str:
            kana = self._rng.choices(KANA, [1 / n for n in range(1, len(KANA) + 1)], k=4)
            return (
                self._rng.choice(self._sentences[0])[5:7]
                + "".join(kana)
                + self._rng.choice(["", "", "、", "。"])
            )

        return self._dealt(scale, phrase, 750)

    def tables(self, scale: int) -> list[str]:
        def row() -> str:
            cells = (self._rng.choice(["0", "1", "0.5", "合格", "N/A"]) for _ in range(8))
            return f"样品{self._rng.randrange(30)}\t" + "\t".join(cells) + "\n"

        return self._dealt(scale, row, 170)

    def _dealt(self, scale: int, piece: Callable[[], str], pieces: int) -> list[str]:
        return ["".join(piece() for _ in range(pieces)) for _ in range(200 * scale)]


def stored(inputs: object, folder: Path) -> object:
    return leitong.Library(folder / "library").add(inputs)


JOBS: dict[str, Callable[[object, list[str], Path], object]] = {
    "check": lambda given, _, out: leitong.check(given, output=out / "report"),
    "pairs": lambda given, _, __: leitong.pairs(given, threshold=0.8),
    "search": lambda given, texts, _: leitong.search(texts[0][:200], given),
    "dedup": lambda given, _, out: leitong.dedup(given, out / "clean"),
    "add": lambda given, _, out: stored(given, out),
    "against": lambda _, texts, out: leitong.check(texts[-1], against=out / "library"),
    "compare": lambda _, texts, __: leitong.compare(texts[0], texts[-1]),
    "minhash": lambda _, texts, __: leitong.minhash(texts),
    "simhash": lambda _, texts, __: leitong.simhash(texts),
    "evaluate": lambda given, _, __: leitong.evaluate(given, sample=5),
}


def seconds(work: Callable[..., object], *arguments: object) -> float:
    gc.collect()
    start = perf_counter()
    work(*arguments)
    return perf_counter() - start


def measure(texts: list[str], as_files: bool, jobs: list[str]) -> list[float]:
    texts = texts + [text[: len(text) * 9 // 10] + "完" for text in texts[::10]][::-1]
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "in")).mkdir()
        for number, text in enumerate(texts if as_files else ()):
            (folder / f"{number}.txt").write_text(text, encoding="utf-8")
        return [
            seconds(JOBS[job], folder if as_files else texts, texts, Path(name)) for job in jobs
        ]


def one_call_at_a_time(texts: list[str]) -> None:
    index, program = leitong.LSHIndex(), "for x in xs:\n    total += weights[x] * x\n" * 10
    calls = {
        "compare": lambda text: leitong.compare(text, texts[0]),
        "compare, code": lambda _: leitong.compare(program, program, code="python"),
        "check": lambda text: leitong.check([text, texts[0]]),
        "pairs": lambda text: leitong.pairs([text, texts[0]]),
        "search": lambda text: leitong.search(text, texts[:10]),
        "unique": lambda text: leitong.unique([text, texts[0]]),
        "minhash": lambda text: leitong.minhash([text]),
        "simhash": lambda text: leitong.simhash([text]),
        "index.add": lambda text: index.add([str(len(index))], [text]),
        "index.query": lambda text: index.query([text]),
        "tune": lambda _: leitong.tune(0.8),
    }
    for name, call in calls.items():
        call(texts[0])
        each = sum(seconds(call, text) for text in texts[:CALLS]) / CALLS
        print(f"{name:14} {1000 * each:6.2f} ms")


def main(fudan: str, news: str, *chosen: str) -> None:
    gc.set_threshold(100_000)  # As the command does.
    chinese = corpora.texts(Path(fudan))
    shapes = Shapes(chinese, corpora.texts(Path(news)))
    names = ["posts", "files", "books", "mixed", "japanese", "tables", "loop"]
    jobs = [job for job in JOBS if job in chosen] or list(JOBS)
    measure(chinese[:20], False, jobs)
    gc.freeze()
    print(" " * 9, *(f"{job:>12}" for job in jobs))
    for name in [name for name in names if name in chosen] or names:
        if name == "loop":
            one_call_at_a_time([text[:1000] for text in chinese if len(text) > 3000])
            continue
        make = shapes.posts if name == "files" else getattr(shapes, name)
        small, large = (measure(make(scale), name == "files", jobs) for scale in (1, 10))
        print(
            f"{name:9}",
            *(f"{a:5.2f} {b:6.2f}" for a, b in zip(small, large, strict=True)),
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
