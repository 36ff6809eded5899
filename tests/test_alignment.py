"""The aligner's kernels against plain Python."""

from collections import Counter
from itertools import pairwise
from math import log2

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import PAPERS

from leitong.passages.prose import rarity, seeds, spans
from leitong.passages.prose.aligner import Aligner
from leitong.passages.prose.anchors import find_anchors
from leitong.text.texts import Texts
from leitong.text.tokenizer import locate

TEXTS = st.lists(st.text("城市雨水内涝", min_size=1, max_size=120), min_size=2, max_size=3)


def weighed(text):
    tokens, places = locate(Texts.of([text]))
    return tokens, rarity.background_rarity(tokens, places.sizes)


def test_the_background_knows_what_is_common():
    _, found = weighed("的涝 the photosynthesis 葡萄")
    assert found.alone[0] < found.alone[1]
    assert found.alone[2] < found.alone[3]
    assert found.following[5] < 4 < found.alone[5]


def test_a_documents_own_terms_become_common():
    tokens, background = weighed(PAPERS["01"])
    counts, total = Counter(tokens.ids.tolist()), len(tokens.ids)
    share = rarity.OWN_SHARE / (total + rarity.BACKGROUND_TOKENS)
    expected = [
        -2 * log2(share * (counts[token] - 1) + (1 - share * total) * 2 ** (-bits / 2))
        for token, bits in zip(tokens.ids.tolist(), background.alone.tolist(), strict=True)
    ]
    assert rarity.topical_rarity(tokens, background).alone == pytest.approx(expected, abs=0.51)


def test_a_seed_is_the_shortest_run_that_is_rare_enough():
    tokens, background = weighed(PAPERS["01"])
    alone, following = (column.tolist() for column in background)
    for key, start, length in zip(*seeds.select_seeds(tokens, background, 20, 50), strict=True):
        needed, end = 100 if key & seeds.LONG else 40, start + int(length)
        weight = alone[start] + sum(following[start + 1 : end])
        assert weight >= needed or length == seeds.MAX_TOKENS
        assert weight - following[end - 1] < needed or length == seeds.MIN_TOKENS


@given(TEXTS)
def test_anchors_and_tiles_are_equal_runs(texts):
    aligner = Aligner(texts)
    everything = "".join(texts)
    anchors = find_anchors(aligner.batch.seeds, 0)
    for start, length, (low, high) in zip(
        anchors.starts, anchors.lengths, pairwise(anchors.bounds), strict=True
    ):
        for there in anchors.source_starts[low:high]:
            assert there >= len(texts[0])
            assert everything[there:][:length] == everything[start:][:length]
    tiling = aligner.tiling(0)
    for (_, start, end, low, high), (first, last) in zip(
        tiling.windows, pairwise(tiling.bounds), strict=True
    ):
        for here, there, length in tiling.tiles[first:last]:
            assert start <= here <= end - length
            assert low <= there <= high - length
            assert everything[here:][:length] == everything[there:][:length]
            start = here + length


@numba.njit
def best_span(scores, cuts, drift):
    return spans._best_span(scores, cuts, 0, len(scores), drift)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 6)), min_size=1, max_size=25))
def test_the_best_span_is_the_best_of_all_spans(tokens):
    scores, cuts = np.array([*tokens, (0, 0)], np.float32).T.copy()

    def score(start, end):
        return sum(scores[start:end] - 2) - cuts[start] - cuts[end] if start < end else 0

    every = (score(start, end) for end in range(len(scores)) for start in range(end + 1))
    assert score(*best_span(scores[:-1], cuts, 2.0)) == max(every)
