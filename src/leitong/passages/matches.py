"""A passage as a matcher finds it."""

from typing import NamedTuple


class Match(NamedTuple):
    """A passage, in token positions of the batch."""

    source: int
    start: int
    end: int
    source_start: int
    source_end: int
    matched: int
    """Tokens in tiles."""

    @property
    def density(self) -> float:
        return self.matched / (self.end - self.start)

    def mirrored(self, document: int) -> "Match":
        """As its source has it, given the document that it was found in."""
        matched = min(self.matched, self.source_end - self.source_start)
        return Match(document, self.source_start, self.source_end, self.start, self.end, matched)

    def trimmed(self, start: int, end: int) -> "Match":
        """The part from `start` to `end`, with the source side and the count in proportion."""
        length, source_length = self.end - self.start, self.source_end - self.source_start
        share = (end - start) / length
        source_start = self.source_start + (start - self.start) * source_length // length
        source_end = self.source_end - (self.end - end) * source_length // length
        source_start = min(source_start, self.source_end - 1)
        source_end = max(source_end, source_start + 1)
        return Match(self.source, start, end, source_start, source_end, int(self.matched * share))
