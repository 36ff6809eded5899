"""Templates, common text, own work and groups."""

import pytest
from samples import PAPERS, by_id, filler

import leitong
from leitong.results.check import Closest, LeftOut

QUESTIONS = [filler(900 + n, 2) for n in range(8)]


def homework(n, copied=()):
    """The assignment's wording, with a short answer after each question."""
    answers = [filler(100 * (0 if q in copied else n) + q + 1000, 1) for q in range(8)]
    return "\n".join(
        f"{question}\n{answer}" for question, answer in zip(QUESTIONS, answers, strict=True)
    )


def test_a_template_is_left_out_even_with_lines_deleted_or_reworded(folder):
    template = "\n".join(["一、实验目的", *QUESTIONS])
    changed = homework(2).replace(QUESTIONS[3], "").replace(QUESTIONS[5], filler(7, 2))
    root = folder({"a.txt": "一、实验目的\n" + homework(1), "b.txt": changed, "模板.txt": template})
    found = by_id(leitong.check(root, template=root / "模板.txt"))
    assert {id_: (d.ratio, d.counted_characters) for id_, d in found.items()} == {
        "a.txt": (0, 240),
        "b.txt": (0, 300),
    }
    assert found["a.txt"].left_out == (LeftOut("template", 485),)
    with pytest.raises(leitong.LeitongError, match="cannot read the template"):
        leitong.check(root, template=folder({"empty.txt": ""}, "other"))


@pytest.mark.parametrize("size", [8, 150])
def test_common_text_stays_in_the_ratio_but_does_not_rank(size):
    papers = {f"{n:03}": homework(n) for n in range(size)} | {"007": homework(7, copied=range(6))}
    result = leitong.check(papers)
    assert result.median_ratio > 0.6
    assert {document.id for document in result.documents[:2]} == {"000", "007"}
    assert result.documents[0].closest.ratio == pytest.approx(180 / 720, abs=0.05)
    assert {(d.distinctive_ratio, d.closest) for d in result.documents[2:]} == {(0, None)}
    assert [group.documents for group in result.groups] == [("000", "007")]


def test_text_is_common_within_a_subfolder_of_six_authors():
    others = {f"b/{n}": filler(n) for n in range(20)}
    for size, is_common in ((5, False), (6, True)):
        found = by_id(leitong.check(others | {f"a/{n}": homework(n) for n in range(size)}))
        assert (found["a/0"].distinctive_ratio == 0) == is_common


def test_a_class_that_all_handed_in_one_essay_is_flagged():
    result = leitong.check({f"{n:02}": PAPERS["01"] for n in range(30)})
    assert all(d.ratio == 1 and "over half of the class" in d.warnings[0] for d in result.documents)
    assert [len(group.documents) for group in result.groups] == [30]


def test_own_work_is_shown_but_does_not_rank():
    draft, taken = filler(1), filler(2, 5)
    papers = {"2019001_初稿": draft, "2019001_终稿": draft + taken, "a": filler(3, 5) + taken}
    result = leitong.check(papers)
    assert [document.id for document in result.documents] == ["a", "2019001_终稿", "2019001_初稿"]
    final = result.documents[1]
    assert (final.ratio, final.ratio_without_own, final.largest_source_ratio) == (1, 0.2, 0.8)
    assert [source.own for source in final.sources] == [True, False]


def test_text_shared_with_one_authors_several_files_adds_up():
    a, b = filler(1, 5), filler(2, 5)
    found = by_id(leitong.check({"x": a + b + filler(3, 10), "2019001_a": a, "2019001_b": b}))
    assert found["x"].closest == Closest("2019001", 0.5)
