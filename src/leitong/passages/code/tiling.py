"""A batch of programs, token after token, and the runs of structure that two of them share."""

from collections.abc import Sequence

import numpy as np

from leitong.index.inverted import InvertedIndex
from leitong.passages.code.features import Program, runs_of_symbols
from leitong.passages.code.scores import is_common_to_class
from leitong.passages.matcher import Match
from leitong.runtime.arrays import I32, I64, U8, U64, Bool, bounds_of, covering, rows_of
from leitong.runtime.kernels import kernel

SEED, COMMON_RUN = 8, 16  # Symbols.
TRIED = 64  # Places of one seed. More would make repetitive code slow.
CLOSING = " \t;{}"


class ProgramBatch:
    """It places matches as `Aligner` does for papers."""

    def __init__(self, texts: Sequence[str], programs: Sequence[Program]) -> None:
        self.texts, self._programs = texts, programs
        self.bounds: list[int] = bounds_of([len(p.symbols) for p in programs]).tolist()
        self._ids = np.concatenate([program.structure.ids for program in programs])

    def common(self, authors: I64) -> list[Bool]:
        """For each of the class's programs, its tokens in runs that most of the class has."""
        runs = [runs_of_symbols(p.symbols, COMMON_RUN) for p in self._programs[: len(authors)]]
        bounds, index = (
            bounds_of(list(map(len, runs))),
            InvertedIndex.build(np.concatenate(runs), min_entries=2),
        )
        is_common = np.zeros(bounds[-1], np.bool_)
        is_common[index.entries] = is_common_to_class(index, rows_of(bounds), authors).repeat(
            np.diff(index.bounds)
        )
        starts = map(np.flatnonzero, np.split(is_common, bounds[1:-1]))
        return [
            covering(len(p.symbols), at, at + COMMON_RUN)
            for p, at in zip(self._programs, starts, strict=False)
        ]

    def matches(self, document: int, source: int, shortest: int) -> list[Match]:
        ours, theirs = self._programs[document].symbols, self._programs[source].symbols
        shortest = max(min(shortest, len(ours), len(theirs)), 1)
        seeds, their_seeds = (runs_of_symbols(side, min(SEED, shortest)) for side in (ours, theirs))
        places = np.argsort(their_seeds, kind="stable")
        lows, highs = (their_seeds[places].searchsorted(seeds, side) for side in ("left", "right"))
        matches = []
        for here, there, length in _tile(ours, theirs, places, lows, highs, shortest).tolist():
            here, there = here + self.bounds[document], there + self.bounds[source]
            same = np.count_nonzero(
                self._ids[here : here + length] == self._ids[there : there + length]
            )
            matches.append(Match(source, here, here + length, there, there + length, int(same)))
        return matches

    def sizes(self, document: int) -> U8:
        structure = self._programs[document].structure
        return (structure.ends - structure.starts).clip(max=255).astype(np.uint8)

    def starts(self, document: int) -> I32:
        return self._programs[document].structure.starts

    def is_verbatim(self, match: Match) -> bool:
        return match.density == 1

    def span(self, document: int, first: int, last: int) -> tuple[int, int]:
        structure, offset, text = (
            self._programs[document].structure,
            self.bounds[document],
            self.texts[document],
        )
        end = int(structure.ends[last - 1 - offset])
        rest = text[end : end + len(CLOSING)]
        return int(structure.starts[first - offset]), end + len(
            rest[: len(rest) - len(rest.lstrip(CLOSING))].rstrip()
        )


@kernel
def _tile(ours: U64, theirs: U64, places: I64, lows: I64, highs: I64, shortest: int) -> I64:
    """From left to right, the longest run each time: rows of start, source start and length."""
    tiles, count, here = np.empty((len(ours) // shortest + 1, 3), np.int64), 0, 0
    while here < len(lows):
        best, best_length = 0, 0
        for there in places[lows[here] : min(highs[here], lows[here] + TRIED)]:
            length, limit = 0, min(len(ours) - here, len(theirs) - there)
            while length < limit and ours[here + length] == theirs[there + length]:
                length += 1
            if length > best_length:
                best, best_length = there, length
        if best_length >= shortest:
            tiles[count, 0], tiles[count, 1], tiles[count, 2] = here, best, best_length
            count += 1
        here += best_length if best_length >= shortest else 1
    return tiles[:count]
