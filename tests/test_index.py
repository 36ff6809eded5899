from collections import defaultdict
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leitong.arrays import bounds_of
from leitong.index import sorted_keys
from leitong.index.join import Keys, Postings
from leitong.index.sorted_keys import Index

# Keys that differ only in their low bits are the hard case.
KEYS = st.builds(lambda high, low: high << 61 | low, st.integers(0, 7), st.integers(0, 3))


@pytest.mark.parametrize("partition_size", [4, 1 << 20])
@given(keys=st.lists(KEYS, max_size=60), fewest=st.integers(1, 3))
def test_postings_are_those_of_a_dictionary(partition_size, keys, fewest):
    expected = defaultdict(list)
    for entry, key in enumerate(keys):
        expected[key].append(entry)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sorted_keys, "PARTITION_SIZE", partition_size)
        index = Index.build(np.array(keys, np.uint64), fewest)
    postings = [index.entries[start:end].tolist() for start, end in pairwise(index.bounds)]
    found = list(zip(index.keys.tolist(), postings, strict=True))
    assert found == sorted(item for item in expected.items() if len(item[1]) >= fewest)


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

    assert set().union(*Postings(rows, fewest=2).join_itself(as_set)) == expected
    assert {(a, b) for a, b in set().union(*Postings(rows).join(rows, as_set)) if a < b} == expected
