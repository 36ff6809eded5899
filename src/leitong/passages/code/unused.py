"""The functions and classes that nothing calls: a contest's ready-made library, or padding."""

import numpy as np

from leitong.passages.code.lexemes import Lexemes
from leitong.runtime.arrays import I64, Bool, covering
from leitong.runtime.kernels import kernel
from leitong.text.document import Style
from leitong.text.texts import Texts

ROUNDS = 6  # What only unused code calls is unused too, to this depth.


def unused_tokens(text: str, lexemes: Lexemes) -> Bool:
    size, defined = len(lexemes.ids), np.flatnonzero(lexemes.are(Style.DEFINED))
    ends = _ends(text, lexemes, defined)
    mains = defined[lexemes.spell("main", "Main")[defined]]
    is_entry = mains.searchsorted(ends) > mains.searchsorted(defined)
    defined, ends = defined[~is_entry], ends[~is_entry]
    # A use is its name and its place in one number, so that a search counts those within any span.
    names = np.unique(lexemes.ids, return_inverse=True)[1] * size
    uses = np.sort((names + np.arange(size))[lexemes.are(Style.NAME)])
    unused = np.zeros(size, np.bool_)
    for _ in range(ROUNDS):
        uses = uses[~unused[uses % size]]
        first, start, end, last = (
            uses.searchsorted(names[defined] + at) for at in (0, defined, ends, size)
        )
        is_idle = last - first == end - start
        before, unused = unused, covering(size, defined[is_idle], ends[is_idle])
        if np.array_equal(before, unused):
            break
    return unused


def _ends(text: str, lexemes: Lexemes, defined: I64) -> I64:
    """Of each definition: its closing brace or, after a colon, the end of its indented lines."""
    opens, closes, colons = (lexemes.spell(mark) for mark in "{}:")
    breaks = np.flatnonzero(np.r_[True, Texts.of([text]).data == ord("\n")])
    lines = breaks.searchsorted(lexemes.starts, "right") - 1
    colons &= np.diff(lines, append=-1) != 0
    stops = np.flatnonzero(np.r_[opens | closes | colons | lexemes.spell(";"), True])
    heads = stops[stops.searchsorted(defined)]
    depths = np.cumsum(opens.astype(np.int64) - closes)
    indents = (lexemes.starts - breaks[lines])[lines.searchsorted(lines)]
    braced, indented = np.r_[opens, False][heads], np.r_[colons, False][heads]
    ends = heads.copy()
    ends[braced] = _next_below(depths, heads[braced], depths[heads[braced]])
    ends[indented] = _next_below(indents, heads[indented] + 1, indents[defined[indented]] + 1)
    return ends


@kernel
def _next_below(levels: I64, starts: I64, bars: I64) -> I64:
    ends = starts.copy()
    for number, bar in enumerate(bars):
        while ends[number] < len(levels) and levels[ends[number]] >= bar:
            ends[number] += 1
    return ends
