from collections import Counter
from itertools import combinations
from math import log, sqrt
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import CHARACTERS, EXAMPLES, PAPERS, filler, paragraph

import leitong
from leitong.methods.cosine import TfidfCosine

SINGLES = {"unit": "token", "ngram": 1}


def family(count=120):
    """Texts of single characters, with every degree of likeness."""
    rng, texts = Random(0), []
    while len(texts) < count:
        base = rng.choices(CHARACTERS, k=rng.randint(3, 60))
        for change in (0, 0, 0.05, 0.15, 0.3, 0.5):
            texts.append(
                "".join(rng.choice(CHARACTERS) if rng.random() < change else c for c in base)
            )
    return texts


TEXTS = family()
HOLDERS = Counter(character for text in TEXTS for character in set(text))


def jaccard(a, b):
    return len(set(a) & set(b)) / len(set(a) | set(b))


def containment(a, b):
    return len(set(a) & set(b)) / min(len(set(a)), len(set(b)))


def cosine(a, b):
    u, v = (
        {c: n * (1 + log((1 + len(TEXTS)) / (1 + HOLDERS[c]))) for c, n in Counter(text).items()}
        for text in (a, b)
    )
    norms = sqrt(sum(x * x for x in u.values()) * sum(x * x for x in v.values()))
    return round(sum(u[c] * v.get(c, 0) for c in u) / norms, 9)


def found(texts, **options):
    return {(int(p.a), int(p.b)): p.similarity for p in leitong.pairs(texts, **options).pairs}


def brute_force(score, threshold):
    scores = {(a, b): score(TEXTS[a], TEXTS[b]) for a, b in combinations(range(len(TEXTS)), 2)}
    return {pair: value for pair, value in scores.items() if value >= threshold}


@pytest.mark.parametrize("threshold", [0, 0.02, 0.4, 0.6, 0.8, 1.0])
@pytest.mark.parametrize(
    ("score", "options"),
    [(jaccard, {}), (containment, {"containment": True}), (cosine, {"method": "cosine"})],
)
def test_pairs_are_those_of_brute_force(score, options, threshold):
    expected = brute_force(score, threshold)
    assert found(TEXTS, threshold=threshold, **SINGLES, **options) == pytest.approx(expected)


def test_hyperplanes_find_what_postings_do(monkeypatch):
    monkeypatch.setattr("leitong.index.join.CandidateIndex.join_cost", float("inf"))
    monkeypatch.setattr(TfidfCosine, "UNINDEXED", 2)  # Postings would now find nothing.
    assert found(TEXTS, threshold=0.9, method="cosine", **SINGLES) == pytest.approx(
        brute_force(cosine, 0.9)
    )


@pytest.mark.parametrize(
    "options", [{}, {"bits": 128, "weights": "count"}, {"heaviest": 8, "seed": 3}]
)
@pytest.mark.parametrize("distance", [0, 3, 10, 40, 64])
def test_simhash_finds_every_pair_within_the_distance(distance, options):
    prints = leitong.simhash(TEXTS, **SINGLES, **options)
    bits = options.get("bits", 64)
    expected = {
        (a, b): 1 - apart / bits
        for a in range(len(TEXTS))
        for b, apart in enumerate(prints[a].distance(prints).tolist())
        if a < b and apart <= distance
    }
    assert found(TEXTS, method="simhash", distance=distance, **SINGLES, **options) == expected


def test_a_lower_threshold_keeps_the_pairs():
    assert (
        found(TEXTS, threshold=0.65, **SINGLES).keys()
        < found(TEXTS, threshold=0.55, **SINGLES).keys()
    )


@pytest.mark.parametrize("unit", ["token", "word"])
@pytest.mark.parametrize("method", ["minhash", "simhash", "cosine"])
def test_short_and_bare_texts_are_alike_only_if_identical(method, unit):
    texts = ["你好", "再见", "我喜欢健身", "我喜欢普洱茶", "x > y", "x < y", "12+7×3", "12-7÷3"]
    texts += ["", "😀", "😁", "。。", "！", "😀"]
    assert found(texts, method=method, unit=unit) == {(9, 13): 1}


@given(st.lists(st.text(), min_size=1, max_size=5), st.sampled_from(["token", "word", "char"]))
def test_any_text_is_like_itself(texts, unit):
    for method in ("minhash", "simhash", "cosine"):
        assert found([*texts, texts[0]], method=method, unit=unit)[0, len(texts)] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bands": 20, "rows": 8}, "20 × 8 = 160, above num-perm 128"),
        ({"threshold": 1.5}, "not 1.5"),
        ({"threshold": float("nan")}, "not nan"),
        ({"method": "simhash", "distance": 65}, "not 65"),
        ({"method": "simhash", "bits": 32}, "not 32"),
        ({"distance": 3}, "does not apply to method minhash"),
        ({"method": "lsh"}, "not 'lsh'"),
        ({"ngram": 0}, "not 0"),
    ],
)
def test_impossible_settings_are_named(options, message):
    with pytest.raises(leitong.SettingsError, match=message):
        leitong.pairs(TEXTS, **options)


def test_compare_scores():
    scores = leitong.compare("甲乙丙丁", "甲乙戊", **SINGLES).scores
    assert (scores.jaccard, scores.containment, scores.source_containment) == (2 / 5, 2 / 4, 2 / 3)
    rare = (1 + log(3 / 2)) ** 2
    assert scores.cosine == pytest.approx(2 / sqrt((2 + 2 * rare) * (2 + rare)))
    assert leitong.compare(PAPERS["01"], PAPERS["01"]).scores.simhash_distance == 0


@pytest.mark.parametrize(
    "options", [{}, {"method": "minhash"}, {"method": "simhash"}, {"containment": True}]
)
def test_search_ranks_by_exact_score(options):
    hits = leitong.search(PAPERS["03"][:-60], EXAMPLES, top=3, **options).hits
    assert hits[0].id == "03-垃圾分类.txt"
    assert [hit.similarity for hit in hits] == sorted(
        (hit.similarity for hit in hits), reverse=True
    )
    assert len(hits) == 3


def test_search_shows_the_closest_paragraph():
    wanted = paragraph("02", 3)
    wrapped = "\n".join(wanted[at : at + 41] for at in range(0, len(wanted), 41))
    corpus = {
        "bikes": PAPERS["02"].replace(wanted, wrapped),
        "rain": PAPERS["01"],
        "heat": PAPERS["09"],
    }
    hits = leitong.search(wanted[10:90], corpus).hits
    assert (
        hits[0].paragraph.text
        == wrapped
        == corpus["bikes"][hits[0].paragraph.start : hits[0].paragraph.end]
    )
    assert "heat" not in [hit.id for hit in hits]


def test_unique_makes_no_chains():
    a, b, c = ("".join(CHARACTERS[start : start + 100]) for start in (0, 8, 16))
    assert leitong.unique([a, b, c, a]) == [a, c]


def test_unique_keeps_the_first_of_very_many():
    base = filler(0)
    others = [filler(seed, 2) for seed in range(1, 2000)]
    texts = [text for number, other in enumerate(others) for text in (f"{base}{number}", other)]
    assert leitong.unique(texts) == [texts[0], *others]
    assert leitong.unique([]) == []


def test_dense_recall_at_the_threshold():
    rng = np.random.default_rng(0)
    base, noise = rng.standard_normal((2, 500, 32))
    noise -= (
        base * (noise * base).sum(axis=1, keepdims=True) / (base * base).sum(axis=1, keepdims=True)
    )
    base, noise = (v / np.linalg.norm(v, axis=1, keepdims=True) for v in (base, noise))
    index = leitong.LSHIndex(dimensions=32, threshold=0.9)
    index.add(map(str, range(500)), base)
    answers = index.query(0.901 * base + sqrt(1 - 0.901**2) * noise)
    right = [hits[0].similarity for n, hits in enumerate(answers) if hits and hits[0].id == str(n)]
    assert len(right) >= 495
    assert right == pytest.approx([0.901] * len(right))


def test_a_query_too_short_for_a_shingle_is_an_error():
    with pytest.raises(leitong.LeitongError, match="has 3 of the 5 tokens"):
        leitong.search("下雨天", EXAMPLES, unit="token")
    with pytest.raises(leitong.LeitongError, match="stop words"):
        leitong.search("of the", EXAMPLES, method="simhash")


def test_unique_keeps_short_texts_that_differ_at_all_and_nulls():
    texts = ["太好了😀", "太好了😡", "-5", "5", None, "C#", "C", None]
    assert leitong.unique([*texts, "C"]) == texts


def test_batches_as_callers_have_them(tmp_path):
    text = PAPERS["01"]
    assert leitong.unique({"a": text, "b": text}) == [text]
    result = leitong.pairs(iter([text, None, float("nan"), text]), threshold=np.float32(0.5))
    assert ([(p.a, p.b) for p in result.pairs], len(result.skipped)) == ([("0", "3")], 2)
    assert leitong.check(text, against=np.array([text, "别的"])).documents[0].ratio == 1
    leitong.minhash([text], seed=np.int64(3)).save(tmp_path / "saved")
    assert leitong.Signatures.load(tmp_path / "saved").settings.seed == 3
    with pytest.raises(TypeError, match="item 0 is list"):
        leitong.minhash([[1, 2]])
    with pytest.raises(leitong.SettingsError, match="texts with token lists"):
        leitong.minhash(["a b"]).jaccard(leitong.minhash([["a", "b"]]))


@pytest.mark.parametrize(
    "options",
    [
        *({"method": method, "threshold": 0.7} for method in ("minhash", "simhash", "cosine")),
        {"method": "simhash", "distance": 6},
        {"method": "exact"},
    ],
)
def test_a_method_gives_a_pair_one_score_in_every_verb(options):
    text = filler(1, 30)
    texts = [
        text,
        filler(2, 30),
        text if options["method"] == "exact" else text[:-25] + "另有一句。",
    ]
    options |= {"unit": "token"}
    (pair,) = leitong.pairs(texts, **options).pairs
    (index := leitong.LSHIndex(**options)).add(["0", "1", "2"], texts)
    assert (pair.a, pair.b) == ("0", "2")
    assert [d.similarity for d in leitong.dedup(texts, **options).duplicates] == [pair.similarity]
    for hits in (
        index.query([text])[0],
        leitong.search(text, dict(zip("012", texts, strict=True)), **options).hits,
    ):
        assert {hit.id: hit.similarity for hit in hits}["2"] == pair.similarity


def test_simhash_refuses_what_would_mislead():
    with pytest.raises(leitong.SettingsError, match="give a distance"):
        leitong.pairs(TEXTS, method="simhash", threshold=0.9, bits=128)
    with pytest.raises(leitong.SettingsError, match="by chance"):
        leitong.dedup(TEXTS, method="simhash", distance=12)
