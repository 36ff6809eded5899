from collections import defaultdict
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leitong.index import inverted
from leitong.index.inverted import InvertedIndex
from leitong.index.join import CandidateIndex, Keys
from leitong.runtime.arrays import bounds_of

# Keys that differ only in their low bits are the hard case.
KEYS = st.builds(lambda high, low: high << 61 | low, st.integers(0, 7), st.integers(0, 3))


@pytest.mark.parametrize("partition_size", [4, 1 << 20])
@given(keys=st.lists(KEYS, max_size=60), min_entries=st.integers(1, 3))
def test_postings_are_those_of_a_dictionary(partition_size, keys, min_entries):
    expected = defaultdict(list)
    for entry, key in enumerate(keys):
        expected[key].append(entry)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inverted, "PARTITION_SIZE", partition_size)
        index = InvertedIndex.build(np.array(keys, np.uint64), min_entries)
    postings = [index.entries[start:end].tolist() for start, end in pairwise(index.bounds)]
    found = list(zip(index.keys.tolist(), postings, strict=True))
    assert found == sorted(item for item in expected.items() if len(item[1]) >= min_entries)


@given(st.lists(st.sets(KEYS, max_size=8), max_size=12), st.integers(1, 3))
def test_a_join_finds_the_rows_with_enough_in_common(sets, need):
    flat = np.array([key for keys in sets for key in keys], np.uint64)
    needs = np.full(len(sets), need, np.float32)
    rows = Keys(flat, np.ones(len(flat), np.float32), bounds_of(list(map(len, sets))), needs)
    expected = {
        (a, b) for a, b in combinations(range(len(sets)), 2) if len(sets[a] & sets[b]) >= need
    }

    def as_set(a, b):
        return set(zip(a.tolist(), b.tolist(), strict=True))

    assert set().union(*CandidateIndex(rows, min_entries=2).join_itself(as_set)) == expected
    assert {
        (a, b) for a, b in set().union(*CandidateIndex(rows).join(rows, as_set)) if a < b
    } == expected
