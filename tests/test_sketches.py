import numpy as np
import pytest
from samples import PAPERS

import leitong
from leitong.methods import minhash, simhash
from leitong.methods.bands import Banding

WORD = 2**64 - 1


def mix(value):
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 & WORD
    value = (value ^ value >> 27) * 0x94D049BB133111EB & WORD
    return value ^ value >> 31


def random_keys(count, seed=0):
    return np.random.default_rng(seed).integers(0, 2**64, count, np.uint64)


def sketched_pairs(shared, own, trials):
    """Signatures of pairs of sets that have `shared` keys in common, and `own` more each."""
    keys, size = random_keys((trials, shared + 2 * own)), shared + own
    bounds = np.arange(trials + 1) * size
    return [
        minhash.signatures(side.ravel(), bounds, 128, 0)
        for side in (keys[:, :size], keys[:, -size:])
    ]


@pytest.mark.parametrize("size", [1, 3, 40, 500])
def test_the_minhash_kernel_agrees_with_plain_python(size):
    keys, slots, salt = random_keys(size), {}, 7
    for round_ in range(32):
        salt = mix(salt + 1)
        for hashed in ((key ^ salt) * 0x9E3779B97F4A7C15 & WORD for key in keys.tolist()):
            slot = (hashed >> 32) * 16 >> 32 if round_ < 16 else round_ - 16
            value = round_ << 50 | hashed & 2**50 - 1 if round_ < 16 else hashed >> 1
            slots[slot] = min(slots.get(slot, (99, 0)), (round_, value))
    expected = [mix(slots[slot][1]) >> 32 for slot in range(16)]
    assert minhash.signatures(keys, np.array([0, size]), 16, 7).tolist() == [expected]


def test_the_simhash_kernel_agrees_with_plain_python():
    keys, weights, expected = random_keys(25), np.arange(1, 26, dtype=np.float32), 0
    state = 0x9E3779B97F4A7C15
    hashes = [mix(key ^ mix(state ^ state >> 32)) for key in keys.tolist()]
    for bit in range(64):
        vote = sum(w if h >> bit & 1 else -w for h, w in zip(hashes, weights, strict=True))
        expected |= int(vote > 0) << bit
    assert simhash.fingerprints(keys, weights, np.array([0, 25]), 64, 0).tolist() == [[expected]]


@pytest.mark.parametrize(
    ("shared", "own", "trials"),
    [
        (1, 0, 50),
        (0, 1, 50),
        (1, 1, 2000),
        (6, 2, 2000),
        (60, 40, 2000),
        (700, 300, 500),
        (70_000, 30_000, 60),
    ],
)
def test_the_estimate_is_unbiased_and_no_noisier_than_the_textbooks(shared, own, trials):
    a, b = sketched_pairs(shared, own, trials)
    estimates, truth = (a == b).mean(axis=1), shared / (shared + 2 * own)
    variance = truth * (1 - truth) / 128
    assert abs(estimates.mean() - truth) <= 3 * np.sqrt(variance / trials)
    assert estimates.var() <= variance * (1 + 3 * np.sqrt(2 / trials))


@pytest.mark.parametrize(("shared", "own"), [(3, 1), (60, 20), (600, 200)])
@pytest.mark.parametrize("chosen", [{}, {"bands": 16, "rows": 8}])
def test_collisions_are_as_frequent_as_tune_says(shared, own, chosen):
    tuning = leitong.tune(0.6, **chosen)
    a, b = map(Banding(tuning.bands, tuning.rows).keys, sketched_pairs(shared, own, 4000))
    assert (a == b).any(axis=1).mean() == pytest.approx(
        tuning.probability, abs=0.03 if chosen else 0.002
    )


def test_tune():
    assert leitong.tune(0.6, bands=16, rows=8).probability == pytest.approx(0.237, abs=0.001)
    for threshold in np.linspace(0.05, 1, 20):
        tuning = leitong.tune(threshold)
        assert tuning.probability >= 0.99
        assert tuning.bands * tuning.rows <= 128
        assert tuning.sensitivity.p2 <= 0.01 + 1e-9


def test_signatures_from_token_lists():
    signatures = leitong.minhash([["a", "b", "c"], ["c", "b", "a", "a"], ["A", "bc"], []])
    assert signatures[0].jaccard(signatures).tolist() == [1, 1, 0, 0]


def test_sketches_of_other_settings_are_refused():
    with pytest.raises(leitong.SettingsError, match="seed 1 with seed 2"):
        leitong.minhash(["你好"], seed=1).jaccard(leitong.minhash(["你好"], seed=2))
    with pytest.raises(leitong.SettingsError, match="different IDFs"):
        leitong.simhash([PAPERS["01"]]).distance(leitong.simhash([PAPERS["02"]]))


def test_fingerprints_are_saved_with_their_idf(tmp_path):
    leitong.simhash(list(PAPERS.values())).save(tmp_path / "prints")
    stored = leitong.Fingerprints.load(tmp_path / "prints")
    assert leitong.simhash([PAPERS["02"]], idf=stored.idf).distance(stored[1]) == 0
    with pytest.raises(leitong.LeitongError, match="holds Fingerprints, not Signatures"):
        leitong.Signatures.load(tmp_path / "prints")
