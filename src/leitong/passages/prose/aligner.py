"""Find the passages that a batch of texts share, by seed and extend.

Shared seeds give anchors, nearby anchors form regions, each region is tiled, and the best-scoring
spans of tiles are joined into passages.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from leitong.passages.matcher import Match
from leitong.passages.prose.anchors import find_anchors
from leitong.passages.prose.batch import prepare
from leitong.passages.prose.joining import convincing, join_fragments, patches
from leitong.passages.prose.rarity import WORD
from leitong.passages.prose.regions import find_regions
from leitong.passages.prose.spans import find_spans
from leitong.passages.prose.tiles import Tiling, tile_regions
from leitong.passages.prose.weights import WEIGHTS, Weights
from leitong.runtime.arrays import I32, U8, Bool

SHORT_TEXT = 40  # Below this many tokens, a text needs evidence in proportion to its length,
MIN_LENGTH_SCALE = 0.3  # but no less than this share, unless it is equal to its source.
# In a language that the background model does not know, every stock phrase looks rare. Only copied
# text is sought where under this share of the pairs of tokens is known.
FAMILIAR = 0.18
LARGE_BATCH = 2_000_000  # A batch with fewer tokens has time for less promising regions.
OPENING_MARKS = "“‘「『《〈（(［[【"
CLOSING_MARKS = "”’」』》〉）)］]】。．.！!？?…，,；;：:、%％"


class Aligner:
    """An aligner indexes a batch once. Any thread may then ask for any text's matches."""

    def __init__(
        self,
        texts: Sequence[str],
        weights: Weights = WEIGHTS,
        repeats: Mapping[int, Bool] | None = None,
        checked: int | None = None,
    ) -> None:
        """`repeats` marks the tokens of some texts that are no source, since another has them.

        The texts after the first `checked` are only sources.
        """
        self.texts, self.weights = texts, weights
        self.batch = prepare(texts, weights, repeats or {}, checked or len(texts))
        self.bounds: list[int] = self.batch.bounds.tolist()

    def matches(self, document: int) -> list[Match]:
        return self.judge(document, self.tiling(document), self.weights)

    def tiling(self, document: int) -> Tiling:
        batch, weights = self.batch, self.weights
        anchors = find_anchors(batch.seeds, document)
        if (
            self._length_scale(document) < 1
        ):  # A short text has few seeds, so one long seed will do.
            regions = find_regions(anchors, batch.shifts, weights, 0.99 * weights.seed_weights.long)
            min_region_bits = 0.0
        else:
            regions = find_regions(anchors, batch.shifts, weights, 1.0)
            min_region_bits = self._min_region_bits(document)
        return tile_regions(
            batch.stream, batch.bounds, document, regions, weights.margin, min_region_bits
        )

    def judge(self, document: int, tiling: Tiling, weights: Weights) -> list[Match]:
        if not len(tiling.windows):
            return []
        stream = self.batch.stream
        length_scale = max(self._length_scale(document), MIN_LENGTH_SCALE)
        spans = find_spans(stream, tiling, weights.copied, weights.copied.min_score * length_scale)
        base = weights.copied_evidence.base * length_scale
        copied = convincing(spans, weights.copied_evidence._replace(base=base))
        spans = find_spans(stream, tiling, weights.reworded, weights.reworded.min_score)
        reworded = convincing(spans, weights.reworded_evidence, weights.enough_runs)
        faint = [*filter(self._is_familiar, reworded), *patches(stream, tiling)]
        matches = join_fragments(copied, faint, weights)
        if self._length_scale(document) < 1:
            equal = {m.source: m for m in self._equal_texts(document, tiling)}
            matches = [match for match in matches if match.source not in equal] + [*equal.values()]
        return matches

    def sizes(self, document: int) -> U8:
        """Return the characters that each of the document's tokens counts for."""
        return self.batch.places.sizes[self.bounds[document] : self.bounds[document + 1]]

    def starts(self, document: int) -> I32:
        return self.batch.places.starts[self.bounds[document] : self.bounds[document + 1]]

    def is_verbatim(self, match: Match) -> bool:
        symbols = self.batch.stream.symbols
        ours = symbols[match.start : match.end]
        theirs = symbols[match.source_start : match.source_end]
        return len(ours) == len(theirs) and ours.tobytes() == theirs.tobytes()

    def extent(self, document: int, match: Match) -> tuple[int, int, int, int]:
        """Return the start, end, source start and source end, in code points."""
        return (
            *self.span(document, match.start, match.end),
            *self.span(match.source, match.source_start, match.source_end),
        )

    def span(self, document: int, first: int, last: int) -> tuple[int, int]:
        """Return the code points of tokens `first` to `last`, with opening and closing marks."""
        text, places = self.texts[document], self.batch.places
        start, end = int(places.starts[first]), int(places.ends[last - 1])
        while start and text[start - 1] in OPENING_MARKS:
            start -= 1
        while end < len(text) and text[end] in CLOSING_MARKS:
            end += 1
        return start, end

    def _length_scale(self, document: int) -> float:
        return min(1.0, (self.bounds[document + 1] - self.bounds[document]) / SHORT_TEXT)

    def _min_region_bits(self, document: int) -> float:
        """Half as much is asked of words as of characters, since a lone word says more."""
        symbols = self.batch.stream.symbols[self.bounds[document] : self.bounds[document + 1]]
        words = np.count_nonzero(symbols >= WORD) / len(symbols)
        batch_scale = min(1.0, self.batch.size / LARGE_BATCH)
        return float(self.weights.min_region_bits * (1 - words / 2) * batch_scale)

    def _is_familiar(self, match: Match) -> bool:
        known = self.batch.known_pairs
        sides = known[match.start : match.end], known[match.source_start : match.source_end]
        return any(np.count_nonzero(side) >= FAMILIAR * len(side) for side in sides)

    def _equal_texts(self, document: int, tiling: Tiling) -> list[Match]:
        start, end = self.bounds[document : document + 2]
        wholes = (
            Match(source, start, end, self.bounds[source], self.bounds[source + 1], end - start)
            for source in np.unique(tiling.windows[:, 0]).tolist()
        )
        return [match for match in wholes if self.is_verbatim(match)]
