"""The promise: which rows go, and for whom."""

import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from corpora import brute_force, edited, family_corpus, grams, han, jaccard

import leitong
from leitong.deduplication import budget, inputs, resolving

SURE = {"bands": 42, "rows": 3}  # Misses under one pair in a million million.
TEXTS = family_corpus(1, 600)


def keepers(result):
    return {duplicate.row: duplicate.duplicate_of_row for duplicate in result.duplicates}


@pytest.fixture
def verified(monkeypatch):
    """How many pairs had their texts compared."""
    counts, scores = [], resolving.Resolver._scores
    monkeypatch.setattr(
        resolving.Resolver,
        "_scores",
        lambda self, a, b: counts.append(len(a)) or scores(self, a, b),
    )
    return counts


@pytest.mark.parametrize("seed", range(4))
def test_the_answer_is_that_of_brute_force(seed):
    texts = family_corpus(seed, 500)
    result = leitong.dedup(texts, **SURE)
    assert keepers(result) == brute_force(texts)
    assert all(
        d.similarity == jaccard(texts[d.row], texts[d.duplicate_of_row]) for d in result.duplicates
    )
    assert result.kept == [text for row, text in enumerate(texts) if row not in keepers(result)]
    assert (
        sum(bin_.rows for bin_ in result.histogram)
        == result.counts.dropped
        == len(result.duplicates)
    )
    largest = result.largest_groups[0]
    assert largest.duplicates == max(np.bincount(list(keepers(result).values())))


def test_a_long_drift_makes_no_chain():
    rng = random.Random(2)
    texts = [han(rng, 300)]
    for _ in range(400):
        texts.append(edited(rng, texts[-1], 1))
    assert keepers(leitong.dedup(texts, **SURE)) == brute_force(texts)


def test_a_cloud_around_the_threshold():
    rng = random.Random(3)
    centre = han(rng, 300)
    texts = [edited(rng, centre, rng.randint(2, 6)) for _ in range(400)]
    assert keepers(leitong.dedup(texts, **SURE)) == brute_force(texts)


def test_the_answer_does_not_depend_on_memory(monkeypatch):
    usual = leitong.dedup(TEXTS)
    monkeypatch.setattr(budget.Budget, "of", lambda memory: budget.Budget(2, 300, 2000))
    monkeypatch.setattr(inputs, "MIN_PART_BYTES", 1)
    assert leitong.dedup(TEXTS).duplicates == usual.duplicates


def test_keep_longest_and_by_a_field():
    longest = sorted(range(len(TEXTS)), key=lambda row: -len(TEXTS[row]))
    assert keepers(leitong.dedup(TEXTS, keep="longest", **SURE)) == brute_force(TEXTS, longest)
    scores = [None if row % 7 == 0 else row * 31 % 11 for row in range(len(TEXTS))]
    records = [{"text": text, "meta": {"q": q}} for text, q in zip(TEXTS, scores, strict=True)]
    best = sorted(range(len(TEXTS)), key=lambda row: (scores[row] is None, -(scores[row] or 0)))
    assert keepers(leitong.dedup(records, keep="max:meta.q", **SURE)) == brute_force(TEXTS, best)
    dated = [
        {"text": TEXTS[0], "at": day} for day in ("2024-02-01", "2025-01-01T08:00Z", "2023-12-31")
    ]
    assert leitong.dedup(dated, keep="max:at").kept == [dated[1]]
    with pytest.raises(leitong.LeitongError, match="'quality'"):
        leitong.dedup(records, keep="max:quality")


@pytest.mark.parametrize("method", ["minhash", "simhash", "cosine"])
def test_every_method_keeps_the_promise(method):
    result = leitong.dedup(TEXTS, method=method)
    scores = leitong.pairs(
        TEXTS,
        method=method.replace("sim", "min"),
        unit="token",
        threshold=0.8,
        **(SURE if method != "cosine" else {}),
    )
    exact = {(int(pair.b), int(pair.a)): pair.similarity for pair in scores.pairs}
    dropped = keepers(result)
    assert not dropped.keys() & set(dropped.values())
    for duplicate in result.duplicates:
        assert duplicate.similarity == pytest.approx(
            exact[duplicate.row, duplicate.duplicate_of_row]
        )
    missed = [pair for pair in exact if not dropped.keys() & set(pair)]
    assert len(missed) <= len(dropped) / 100


def test_exact_means_the_same_bytes():
    texts = [
        "Hello world",
        "hello world",
        "Hello world",
        "Hello world ",
        "x" * 17,
        "x" * 17,
        "x" * 16,
    ]
    assert keepers(leitong.dedup(texts, method="exact")) == {2: 0, 5: 4}


def test_against_drops_what_an_earlier_corpus_has():
    earlier, texts = [TEXTS[0], TEXTS[0], *TEXTS[1:300:2]], TEXTS[:300:2]
    result = leitong.dedup(texts, against=earlier, **SURE)
    for row, text in enumerate(texts):
        matches = [n for n, old in enumerate(earlier) if jaccard(text, old) >= 0.8]
        found = [
            d.duplicate_of_row for d in result.duplicates if d.row == row and d.duplicate_of_file
        ]
        assert found == matches[:1]
    assert 0 < result.counts.dropped_for_against < result.counts.dropped


def test_containment_drops_rows_that_hold_an_item(monkeypatch):
    rng = random.Random(4)
    items = [han(rng, 60) for _ in range(30)]
    before, after = han(rng, 2000), han(rng, 900)
    texts = [
        before + items[7] + items[3],
        before + "再见",  # Like the first, which is gone.
        before + "你好",
        after + edited(rng, items[9], 1),
        han(rng, 500) + items[5][:30],
        items[6][:20],
    ]
    for values in (10**6, 200):
        monkeypatch.setattr(budget.Budget, "of", lambda _, v=values: budget.Budget(2, v, 2000))
        result = leitong.dedup(texts, against=items, containment=True)
        found = [(d.row, d.duplicate_of_file, d.duplicate_of_row) for d in result.duplicates]
        assert found == [(0, "against", 3), (2, "", 1), (3, "against", 9)]
        assert result.duplicates[2].similarity == len(grams(items[9]) & grams(texts[3])) / 56


def test_very_many_near_copies_cost_one_comparison_each(verified):
    rng = random.Random(5)
    text = han(rng, 300)
    result = leitong.dedup([edited(rng, text, 1) for _ in range(5000)])
    assert result.counts.kept == 1
    assert sum(verified) < 5500


@pytest.mark.parametrize("share", [0.6, 0.75, 0.85])
def test_boilerplate_makes_no_duplicates_and_no_quadratic_work(share, verified):
    rng = random.Random(6)
    boilerplate = han(rng, int(400 * share))
    texts = [boilerplate + han(rng, 400 - len(boilerplate)) for _ in range(4000)]
    copies = {len(texts) + n: rng.randrange(len(texts)) for n in range(200)}
    texts += [edited(rng, texts[original], 2) for original in copies.values()]
    assert keepers(leitong.dedup(texts)) == copies
    assert sum(verified) < 4 * len(texts)


def test_rows_that_are_nearly_all_boilerplate_still_meet_the_others():
    rng = random.Random(7)
    boilerplate = han(rng, 300)
    texts = [boilerplate + han(rng, rng.choice([5, 20, 50, 70, 200, 200])) for _ in range(500)]
    assert keepers(leitong.dedup(texts, **SURE)) == brute_force(texts)


def test_faults_that_users_report():
    distinct = ["你好", "再见", "我喜欢健身", "我喜欢普洱茶", "x > y", "x < y", "12+7×3", "12-7÷3"]
    distinct += ["😀", "😢", "!!!", "???", " ", "", "", None, None, "哈" * 300]
    result = leitong.dedup([*distinct, "😀", "哈" * 301, "你好"])
    assert result.kept == distinct
    assert (result.counts.without_text, result.counts.short) == (4, 15)
    assert leitong.dedup(["one line again and again and again"] * 100_000).counts.kept == 1
    assert leitong.dedup(["the same line\n" * 100_000] * 2).counts.kept == 1
    assert leitong.dedup([]).kept == []


def test_data_in_memory_comes_back_as_it_came():
    columns = {"id": [7, 8, 9, 10], "text": [TEXTS[0], None, TEXTS[0], "别的"], "n": [1.5, 2, 3, 4]}
    for frame in (pa.table(columns), pd.DataFrame(columns), pl.DataFrame(columns)):
        result = leitong.dedup(frame)
        assert type(result.kept) is type(frame)
        assert np.asarray(result.kept["n"]).tolist() == [1.5, 2, 4]
        assert [(d.id, d.duplicate_of) for d in result.duplicates] == [("9", "7")]
        assert len(leitong.dedup(frame["text"]).kept) == 3
        with pytest.raises(leitong.LeitongError, match="Present: id, text, n"):
            leitong.dedup(frame, text_field="body")
    assert leitong.dedup({"a": TEXTS[0], "b": TEXTS[0]}).kept == {"a": TEXTS[0]}
    assert leitong.dedup(text for text in [TEXTS[0]] * 2).kept == [TEXTS[0]]
    with pytest.raises(TypeError, match="Path"):
        leitong.dedup("corpus.jsonl")


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"threshold": 0}, "threshold"),
        ({"threshold": 0.01}, "threshold"),
        ({"method": "exact", "threshold": 0.8}, "exact"),
        ({"containment": True}, "against"),
        ({"keep": "best"}, "best"),
        ({"memory": "10M"}, "10M"),
        ({"memory": "lots"}, "lots"),
        ({"cluster": "tcp://127.0.0.1:1"}, "shared storage"),
    ],
)
def test_impossible_settings_are_named(options, named):
    with pytest.raises(leitong.SettingsError, match=named):
        leitong.dedup(TEXTS[:2], **options)
