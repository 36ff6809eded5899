"""Lexemes are a program's tokens, both as written and as the symbols of its structure."""

from typing import NamedTuple

import numpy as np

from leitong.runtime.arrays import I32, U8, U64, Array, Bool
from leitong.text.document import Document, Style
from leitong.text.shingles import hash_rows, hash_runs
from leitong.text.texts import Texts

LAYOUT_MARKS = "{};"  # Braces around one statement come and go, and a loop's parts move about.


def ids_of(*words: str) -> U64:
    codes, bounds = Texts.of(words)
    return hash_rows(codes, np.diff(bounds))


class Lexemes(NamedTuple):
    starts: I32
    ends: I32
    styles: U8
    ids: U64
    """An id is a hash of the exact characters, except that a keyword's case is ignored."""

    @classmethod
    def of(cls, document: Document) -> "Lexemes":
        """Return the document's lexemes, skipping the text that is left out."""
        styles = np.frombuffer(f" {document.styles} ".encode(), np.uint8).copy()
        for span in document.left_out:
            styles[span.start + 1 : span.end + 1] = ord(" ")
        edges = np.flatnonzero((styles[1:] != styles[:-1]) | (styles[1:] == ord(Style.MARK)))
        is_token = styles[edges[:-1] + 1] != ord(" ")
        starts, ends = edges[:-1][is_token], edges[1:][is_token]
        codes = Texts.of([document.text]).data.astype(np.uint64)
        codes[styles[1:-1] == ord(Style.KEYWORD)] |= np.uint64(32)
        ids = hash_runs(codes, starts, ends)
        return cls(starts.astype(np.int32), ends.astype(np.int32), styles[starts + 1], ids)

    def take(self, which: Array) -> "Lexemes":
        return Lexemes(self.starts[which], self.ends[which], self.styles[which], self.ids[which])

    def are(self, *styles: Style) -> Bool:
        return np.asarray(np.logical_or.reduce([self.styles == ord(style) for style in styles]))

    def spell(self, *words: str) -> Bool:
        return np.asarray(np.logical_or.reduce([self.ids == id_ for id_ in ids_of(*words)]))

    @property
    def is_structure(self) -> Bool:
        return ~(self.are(Style.COMMENT, Style.PREAMBLE) | self.spell(*LAYOUT_MARKS))

    @property
    def symbols(self) -> U64:
        """Every name is one symbol, as is every type, string, number and kind of loop."""
        kinds = np.where(self.are(Style.DEFINED), ord(Style.NAME), self.styles).astype(np.uint64)
        symbols = np.where(self.are(Style.KEYWORD, Style.MARK), self.ids, kinds)
        symbols[self.spell("while")] = ids_of("for")
        return symbols
