"""`unique`: a list of texts without its near-duplicates."""

from collections.abc import Iterable
from typing import Unpack

import numpy as np

from leitong.items import is_null, listed
from leitong.settings import Options
from leitong.similarity.measures import count_features, measure_for
from leitong.similarity.options import settings_from
from leitong.similarity.pairing import find_pairs
from leitong.similarity.segments import Segments

THRESHOLD = 0.8
FIRST_ROUND, LARGEST_ROUND = 256, 1 << 16
PAIRS_PER_ROW = 4  # A round with more is followed by a smaller one.


def unique(texts: Iterable[str], **options: Unpack[Options]) -> list[str]:
    """Keep each text unless it is like one already kept: by default, Jaccard 0.8 on token 5-grams.

    Only kept texts cause drops, so if A is like B and B like C, but A is unlike C, C stays.
    Nulls stay too.
    """
    threshold = None if options.get("method") == "simhash" else THRESHOLD
    measure = measure_for(settings_from(options, unit="token", threshold=threshold))
    given = listed(texts)
    distinct = list(dict.fromkeys(text for text in given if not is_null(text)))
    rows = measure.encode(count_features(distinct, measure.settings))

    # In rounds, so that many near-identical texts meet one kept text and not each other.
    earlier, kept = Segments(measure), list[int]()
    done, size = 0, FIRST_ROUND
    while done < len(distinct):
        numbers = np.arange(done, min(done + size, len(distinct)))
        done += size
        numbers = np.delete(numbers, earlier.query(rows.take(numbers)).a)
        fresh = rows.take(numbers)
        found = find_pairs(measure, fresh)
        stays = np.ones(len(numbers), np.bool_)
        for a, b in zip(found.a.tolist(), found.b.tolist(), strict=True):
            stays[b] &= not stays[a]
        earlier.add(rows.take(numbers[stays]))
        kept += numbers[stays].tolist()
        size = FIRST_ROUND if len(found.a) > PAIRS_PER_ROW * size else min(2 * size, LARGEST_ROUND)
    unplaced = {distinct[number]: True for number in kept}  # Each goes where it first stood.
    return [text for text in given if is_null(text) or unplaced.pop(text, False)]
