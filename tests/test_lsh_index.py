import copy
import json
import pickle
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from corpora import family_corpus
from samples import PAPERS, filler

import leitong
from leitong import LSHIndex
from leitong.methods import storage
from leitong.methods.lsh_index import Segments
from leitong.text.features import hash_version

STORED = Path(__file__).with_name("stored")


def best(index, text):
    return [(hit.id, hit.similarity) for hit in index.query([text], top=1)[0]]


@pytest.mark.parametrize(
    "options", [{}, {"method": "simhash"}, {"method": "cosine"}, {"containment": True}]
)
def test_add_query_remove_save_and_load(tmp_path, options):
    index = LSHIndex(seed=5, **options)
    assert best(index, PAPERS["01"]) == []
    index.add(PAPERS, list(PAPERS.values()))
    index.remove(["02"])
    index.save(tmp_path / "index")
    for each in (index, LSHIndex.load(tmp_path / "index")):
        assert (len(each), "02" in each) == (9, False)
        assert best(each, PAPERS["03"]) == [("03", 1)]
        assert best(each, PAPERS["02"]) == []
        each.add(["02"], [PAPERS["02"]])
        assert best(each, PAPERS["02"]) == [("02", 1)]


def test_one_at_a_time_with_removals():
    index = LSHIndex(unit="token")
    for number in range(70):
        index.add([str(number)], [filler(number, 2)])
    index.remove(map(str, range(50)))
    answers = index.query([filler(number, 2) for number in range(70)])
    assert [[hit.id for hit in hits] for hits in answers] == [[]] * 50 + [
        [str(n)] for n in range(50, 70)
    ]


def test_a_failed_change_changes_nothing():
    index = LSHIndex(threshold=0.6)
    index.add(["a"], [["x", "y", "z"]])
    with pytest.raises(leitong.SettingsError, match="'a' is taken"):
        index.add(["b", "a"], [["x"], ["y"]])
    with pytest.raises(KeyError):
        index.remove(["a", "b"])
    with pytest.raises(leitong.SettingsError, match="holds token lists, not texts"):
        index.query(["x y z"])
    assert (len(index), best(index, ["x", "y"])) == (1, [("a", 2 / 3)])


def test_dense_vectors(tmp_path):
    index = LSHIndex(dimensions=3, threshold=0.7)
    index.add(["x", "y", "zero"], np.array([[1, 0, 0], [0, 2, 0], [0, 0, 0]]))
    index.save(tmp_path / "index")
    assert best(LSHIndex.load(tmp_path / "index"), [4, 3, 0]) == [("x", 0.8)]
    with pytest.raises(leitong.SettingsError, match=r"not \(1, 2\)"):
        index.query([[1, 2]])


def test_damaged_and_newer_files_are_refused(tmp_path, monkeypatch):
    (tmp_path / "damaged").write_bytes(b"PK not really")
    with pytest.raises(leitong.LeitongError, match="damaged"):
        LSHIndex.load(tmp_path / "damaged")
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT", 99)
        LSHIndex().save(tmp_path / "newer")
    with pytest.raises(leitong.LeitongError, match="format 99"):
        LSHIndex.load(tmp_path / "newer")


def test_files_of_format_1_still_answer():
    """Never regenerate these: they stand for what users have stored."""
    text = "海绵城市把雨水留在原地，减轻了排水管网的压力。Rain gardens soak up 30 mm of runoff."
    assert best(LSHIndex.load(STORED / "index-1.npz"), text) == [("rain", 1)]
    assert LSHIndex.load(STORED / "index-1.npz").settings.short_text == 0
    assert (
        leitong.Signatures.load(STORED / "signatures-1.npz").jaccard(leitong.minhash([text])) == 1
    )
    prints = leitong.Fingerprints.load(STORED / "fingerprints-1.npz")
    assert prints.distance(leitong.simhash([text], idf=prints.idf)) == 0


def test_by_default_it_judges_as_dedup_does():
    texts = [*family_corpus(3, 200), "净利润 41 万元", "净利润 -41 万元", "淨利潤４１万元。"]
    seen = LSHIndex().add_unseen(map(str, range(len(texts))), texts)
    dropped = {d.id: (d.duplicate_of, d.similarity) for d in leitong.dedup(texts).duplicates}
    assert {str(n): (hit.id, hit.similarity) for n, hit in enumerate(seen) if hit} == dropped
    assert dropped["202"] == ("200", 1) and "201" not in dropped


def test_threads_add_each_text_once_and_under_its_own_id(monkeypatch):
    texts, index, add = [filler(n, 1) for n in range(60)], LSHIndex(), Segments.add
    monkeypatch.setattr(Segments, "add", lambda *given: (add(*given), time.sleep(0.001)))
    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(lambda n: index.add_unseen([str(n)], [texts[n // 4]])[0], range(240)))
    assert seen.count(None) == len(index) == 60
    assert [int(hit.id) // 4 for (hit,) in index.query(texts)] == list(range(60))
    assert len(copy.deepcopy(index)) == 60


@pytest.mark.parametrize("form", [dict, Counter, lambda weights: list(weights.items())])
def test_weighted_features_keep_their_weights(form):
    heavy, light = form({"茶园": 4, "霜冻": 3}), form({"茶园": 3, "霜冻": 4})
    index = LSHIndex(method="cosine")
    index.add(["heavy", "light"], [heavy, light])
    assert [hit.similarity for hit in index.query([heavy])[0]] == pytest.approx([1, 24 / 25])
    prints = leitong.simhash([heavy, light], weights="count")
    spelt = leitong.simhash([["茶园"] * 4 + ["霜冻"] * 3], weights="count")
    assert prints.distance(spelt)[0] == 0 < prints.distance(spelt)[1]


def test_an_index_of_format_1_still_takes_a_dict_for_its_keys(tmp_path, monkeypatch):
    (index := LSHIndex(method="cosine")).add(["a", "b"], [["x", "y"], ["z"]])
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT", 1)
        index.save(tmp_path / "index")
    LSHIndex.load(tmp_path / "index").save(tmp_path / "again")
    assert best(LSHIndex.load(tmp_path / "again"), {"x": 9, "y": 1}) == [("a", 1)]


def rewrite_header(path, change):
    arrays = dict(np.load(path))
    header = change(json.loads(arrays["header"].tobytes()))
    np.savez(path, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})


def test_the_hashes_are_still_those_of_the_release():
    assert {unit: hash_version(unit) for unit in storage.FORMAT_1_HASHES} == storage.FORMAT_1_HASHES


def test_sketches_of_other_hashes_open_but_are_never_compared(tmp_path):
    texts, path = [PAPERS["01"], PAPERS["02"]], tmp_path / "saved.npz"
    leitong.minhash(texts).save(path)
    rewrite_header(path, lambda header: header | {"hashes": "0-other"})
    leitong.Signatures.load(path).save(path)
    saved = leitong.Signatures.load(path)
    assert saved[0].jaccard(saved).tolist() == [1, 0]
    with pytest.raises(leitong.LeitongError, match="other hashes"):
        saved.jaccard(leitong.minhash(texts))

    (index := LSHIndex()).add(["a", "b"], texts)
    index.save(path)
    rewrite_header(path, lambda header: header | {"hashes": "0-other"})
    index = LSHIndex.load(path)
    assert "a" in index
    for use in (lambda: index.query(texts), lambda: index.add(["c"], texts[:1])):
        with pytest.raises(leitong.LeitongError, match="other hashes"):
            use()


def test_words_of_another_rjieba_are_not_compared_in_silence(tmp_path):
    leitong.simhash([PAPERS["01"]]).save(path := tmp_path / "saved.npz")
    rewrite_header(path, lambda header: header | {"rjieba": "0.0.1"})
    with pytest.warns(UserWarning, match="rjieba 0.0.1"):
        leitong.Fingerprints.load(path)


def test_a_threshold_that_the_release_saved_for_simhash_is_still_a_distance(tmp_path):
    def as_released(header):
        del header["hashes"], header["rjieba"]
        return header | {
            "format": 1,
            "settings": header["settings"] | {"threshold": 0.9, "distance": None},
        }

    (index := LSHIndex(method="simhash", distance=6)).add(PAPERS, PAPERS.values())
    index.save(path := tmp_path / "saved.npz")
    rewrite_header(path, as_released)
    edited = [PAPERS["01"][:-20]]
    assert LSHIndex.load(path).query(edited) == index.query(edited) != [[]]


@pytest.mark.parametrize("method", ["minhash", "simhash", "cosine", "exact"])
def test_an_index_that_has_answered_can_be_pickled(method):
    (index := LSHIndex(method=method)).add(PAPERS, list(PAPERS.values()))
    hits = index.query([PAPERS["01"]])
    assert pickle.loads(pickle.dumps(index)).query([PAPERS["01"]]) == hits != [[]]
