"""Write key files from new documents, and merge key files as a log-structured merge tree does."""

import os
import uuid
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from leitong.index.external_sort import Run, Runs
from leitong.library.keys import (
    COUNTS,
    LEVEL_BITS,
    MAX_DOCUMENTS,
    PAYLOAD,
    PAYLOAD_BITS,
    packed,
    scheme,
)
from leitong.library.segment import KEY_FOLDER, Layout, Segment
from leitong.methods.bags import idf_of
from leitong.runtime.arrays import I64, U64, Array, bounds_of
from leitong.runtime.errors import JobError
from leitong.runtime.threads import lazy_map, thread_count

VALUES_AT_A_TIME = 1 << 21
MAX_THREADS = 4  # Each thread holds its own values in memory.
SMALL_SEGMENT = 1 << 19  # So few values are merged on every add, in a few milliseconds.
GROWTH = 2  # A segment is merged once it is at most this many times all the smaller ones.
REMOVED = -1


def write_segment(
    library: Path,
    seeds: Iterable[U64],
    terms: Iterable[U64],
    roster: Array,
    others: Sequence[Segment],
) -> Layout:
    """Write a key file from sorted pieces, none of which splits a key's values.

    Norms use the IDF of these documents together with `others`.
    """
    if len(roster) > MAX_DOCUMENTS or roster["stretches"].sum() > int(PAYLOAD):
        raise JobError("error.library_at_limit")
    documents = len(roster) + sum(other.layout.documents for other in others)
    vocabulary, roster, sizes, checksum = list[U64](), roster.copy(), [], 0
    roster["norm"] = 0

    def weighed() -> Iterator[U64]:
        for values in filter(len, terms):
            firsts = np.flatnonzero(np.r_[True, values[1:] ^ values[:-1] > PAYLOAD])
            frequencies = np.diff(firsts, append=len(values))
            payloads = (values & PAYLOAD).view(np.int64)
            vocabulary.append(packed(values[firsts], frequencies))
            everywhere = sum((other.frequencies(values[firsts]) for other in others), frequencies)
            idf = idf_of(everywhere, documents)
            weights = COUNTS[payloads % len(COUNTS)] * idf.repeat(frequencies)
            roster["norm"] += np.bincount(payloads >> LEVEL_BITS, weights**2, len(roster))
            yield values
        roster["norm"] **= 0.5

    path = library / KEY_FOLDER / f"{uuid.uuid4().hex[:16]}.keys"
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        for section in (seeds, weighed(), vocabulary, [roster]):
            sizes.append(0)
            for values in section:
                file.write(data := values.view(np.uint8).data)
                sizes[-1], checksum = sizes[-1] + len(values), zlib.crc32(data, checksum)
        file.flush()
        os.fsync(file.fileno())
    if os.name == "posix":  # The file's name must outlast a power cut too.
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)
    return Layout(path.name, scheme(), sizes[0], sizes[1], sizes[2], sizes[3], checksum)


def due_for_merging(layouts: Sequence[Layout]) -> Sequence[Layout]:
    """Return the smallest few layouts, if they are due. `layouts` must come largest first.

    Merging by size in this way writes each key O(log n) times.
    """
    for first, layout in enumerate(layouts[:-1]):
        smaller = sum(later.values for later in layouts[first + 1 :])
        if layout.values <= max(SMALL_SEGMENT, GROWTH * smaller):
            return layouts[first:]
    return []


def merge(
    library: Path, segments: Sequence[Segment], removed: Sequence[int], others: Sequence[Segment]
) -> list[Layout]:
    """Merge segments into one key file without the removed documents, or none if none remain."""
    segments = sorted(segments, key=lambda segment: segment.roster["number"][0])
    roster = np.concatenate([segment.roster for segment in segments])
    stays = ~np.isin(roster["number"], removed)
    if not stays.any():
        return []
    firsts = bounds_of([segment.layout.documents for segment in segments])[:-1]

    def moved(sections: list[tuple[int, int]], widths: I64) -> Iterator[U64]:
        """Merge one section. Each document's `widths` payloads follow on from the last one's."""
        offsets, kept = bounds_of(widths)[firsts].tolist(), stays.repeat(widths)
        places = np.where(kept, kept.cumsum() - 1, REMOVED) if removed else None
        runs = [
            Run(segment.layout.path(library), *section, offset)
            for segment, section, offset in zip(segments, sections, offsets, strict=True)
        ]

        def together(pieces: list[tuple[U64, int]]) -> U64:
            values = np.concatenate([values + np.uint64(offset) for values, offset in pieces])
            if places is not None:
                payloads = places[(values & PAYLOAD).view(np.int64)]
                values = packed(values, payloads)[payloads != REMOVED]
            if len(pieces) > 1:
                values.sort()
            return values

        pieces = Runs(runs, PAYLOAD_BITS).read((0, 1 << (64 - PAYLOAD_BITS)), VALUES_AT_A_TIME)
        return lazy_map(together, pieces, min(thread_count(), MAX_THREADS))

    layouts = [segment.layout for segment in segments]
    seeds = moved([(0, one.seeds) for one in layouts], roster["stretches"])
    term_sections = [(one.seeds, one.seeds + one.terms) for one in layouts]
    terms = moved(term_sections, np.full(len(roster), len(COUNTS)))
    return [write_segment(library, seeds, terms, roster[stays], others)]
