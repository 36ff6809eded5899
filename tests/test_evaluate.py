from dataclasses import replace

import pytest
from samples import EXAMPLES, filler

import leitong

PAPERS = {str(n): "\n".join(filler(100 * n + p, 4) for p in range(10)) for n in range(30)}


def outcomes(result):
    return {outcome.method: replace(outcome, seconds=0) for outcome in result.methods}


def test_rewrites_are_seeded_and_get_harder():
    result = leitong.evaluate(PAPERS, sample=6, unit="token", ngram=3)
    found = outcomes(result)
    assert found == outcomes(leitong.evaluate(PAPERS, sample=6, unit="token", ngram=3))
    assert (result.documents, result.known_pairs) == (48, 18)
    assert found["minhash"].recall == found["brute force"].recall
    assert (found["minhash"].recall["light"], found["minhash"].recall["heavy"]) == (1, 0)
    assert found["minhash"].candidates < found["brute force"].candidates == 48 * 47 // 2
    assert (found["passages"].recall["all"], found["passages"].precision) == (1, 1)
    assert result.reaches_baseline["passages"]
    assert result.recommended.recall["all"] > found["minhash"].recall["all"]
    assert sum(result.candidate_scores) == found["minhash"].candidates


@pytest.mark.parametrize(
    "table", ["a,b\r\n{},{}\r\n{},{}\r\n", "抄袭名单\n\n甲;乙\n{};{}\n\n{} ; {}"]
)
def test_known_pairs_from_a_csv(folder, table):
    table = table.format("01-海绵城市.txt", "04-城市内涝.txt", "07-雨水花园.txt", "08-社区回收.txt")
    known = folder({"known.csv": table.encode("gbk")}) / "known.csv"
    minhash = outcomes(leitong.evaluate(EXAMPLES, known=known, threshold=0.3))["minhash"]
    assert (minhash.recall["all"], minhash.precision) == (0.5, 1)


@pytest.mark.parametrize("table", ["a,b\n1,2\n3,x.txt\n", "a,b\n\nx.txt,y.txt\n1,2\n"])
def test_an_unknown_id_is_named(folder, table):
    known = folder({"known.csv": table}) / "known.csv"
    with pytest.raises(leitong.LeitongError, match=r"row 3: no document has the id 'x\.txt'"):
        leitong.evaluate(PAPERS, known=known)


def test_a_threshold_that_pairs_everything_has_low_precision():
    found = outcomes(leitong.evaluate(PAPERS, sample=3, unit="token", ngram=1, threshold=0.1))
    assert (found["minhash"].recall["all"], found["minhash"].precision < 0.05) == (1, True)
