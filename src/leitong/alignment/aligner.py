"""The aligner: a batch of texts in, each text's passages out."""

from collections.abc import Sequence

import numpy as np

from leitong.alignment.batch import prepare
from leitong.alignment.matches import Match, settle
from leitong.alignment.regions import find_regions
from leitong.alignment.spans import score_spans
from leitong.alignment.tiles import Tiling, tile_regions
from leitong.alignment.weights import WEIGHTS, Weights
from leitong.arrays import U8
from leitong.seeds.anchors import find_anchors

SHORT_TEXT = 40  # Below this many tokens, a text needs evidence in proportion to its length,
SHORT_TEXT_BITS = 35.0  # but no less than this, unless it is equal to its source.
OPENING_MARKS = "“‘「『《〈（(［[【"
CLOSING_MARKS = "”’」』》〉）)］]】。．.！!？?…，,；;：:、%％"


class Aligner:
    """Indexes a batch once. Any thread may then ask for any text's matches."""

    def __init__(self, texts: Sequence[str], weights: Weights = WEIGHTS) -> None:
        self.texts, self.weights = texts, weights
        self.batch = prepare(texts, weights)
        self.bounds: list[int] = self.batch.bounds.tolist()

    def matches(self, document: int) -> list[Match]:
        return self.judge(document, self.tiling(document), self.weights)

    def tiling(self, document: int) -> Tiling:
        batch = self.batch
        anchors = find_anchors(document, self.bounds[document], batch.short_seeds, batch.long_seeds)
        regions = find_regions(anchors, batch.bounds, self.weights, self._demand(document))
        return tile_regions(batch, document, regions, self.weights.margin)

    def judge(self, document: int, tiling: Tiling, weights: Weights) -> list[Match]:
        stream = self.batch.stream
        fewest_bits = max(weights.copied.fewest_bits * self._demand(document), SHORT_TEXT_BITS)
        copied = score_spans(stream, tiling, weights.copied, fewest_bits)
        reworded = score_spans(stream, tiling, weights.reworded, weights.reworded.fewest_bits)
        matches = settle(copied, reworded, weights)
        if self._demand(document) < 1:
            equal = {m.source: m for m in self._equal_texts(document, tiling)}
            matches = [match for match in matches if match.source not in equal] + [*equal.values()]
        return matches

    def sizes(self, document: int) -> U8:
        """The characters that each of the document's tokens counts for."""
        return self.batch.places.sizes[self.bounds[document] : self.bounds[document + 1]]

    def is_verbatim(self, match: Match) -> bool:
        symbols = self.batch.stream.symbols
        ours, theirs = (
            symbols[match.start : match.end],
            symbols[match.source_start : match.source_end],
        )
        return len(ours) == len(theirs) and ours.tobytes() == theirs.tobytes()

    def extent(self, document: int, match: Match) -> tuple[int, int, int, int]:
        """Start, end, source start and source end, in code points."""
        return (
            *self.span(document, match.start, match.end),
            *self.span(match.source, match.source_start, match.source_end),
        )

    def span(self, document: int, first: int, last: int) -> tuple[int, int]:
        """The code points of tokens `first` to `last`, with the marks that open and close them."""
        text, places = self.texts[document], self.batch.places
        start, end = int(places.starts[first]), int(places.ends[last - 1])
        while start and text[start - 1] in OPENING_MARKS:
            start -= 1
        while end < len(text) and text[end] in CLOSING_MARKS:
            end += 1
        return start, end

    def _demand(self, document: int) -> float:
        return min(1.0, (self.bounds[document + 1] - self.bounds[document]) / SHORT_TEXT)

    def _equal_texts(self, document: int, tiling: Tiling) -> list[Match]:
        start, end = self.bounds[document : document + 2]
        wholes = (
            Match(
                source, start, end, self.bounds[source], self.bounds[source + 1], 0.0, end - start
            )
            for source in np.unique(tiling.windows[:, 0]).tolist()
        )
        return [match for match in wholes if self.is_verbatim(match)]
