"""One row for each student."""

import textwrap
from random import Random

import openpyxl
import pytest
from handins import column, docx, paras, pdf
from samples import PAPERS, by_id, filler

import leitong
from leitong.results.check import Closest, MostCopied

LAB, README = filler(1), "学院：土木与环境工程学院，专业：给排水科学与工程专业。"
CLASS = {
    "2099001/lab.txt": LAB,
    "2099001/survey.txt": filler(2, 60),
    "2099002/lab.txt": LAB[:320] + filler(3, 10),
    "2099003/lab.txt": filler(4),
}


def rows(result):
    return {one.author: one for one in result.submissions}


def figures(result):
    return [(s.author, s.ratio, s.closest, s.counted_characters) for s in result.submissions]


def test_a_row_has_all_of_a_students_text_and_the_most_copied_document():
    first = rows(leitong.check(CLASS))["2099001"]
    assert first.documents == ("2099001/lab.txt", "2099001/survey.txt")
    assert (first.counted_characters, first.ratio) == (2400, 300 / 2400)
    assert first.closest == Closest("2099002", 300 / 2400)
    assert first.most_copied == MostCopied("2099001/lab.txt", "2099002", 0.5)


def test_honest_extra_files_do_not_hide_a_copy():
    others = {"a": filler(5, 5) + filler(6, 15), "b": filler(5, 5) + filler(7, 15)}
    ranked = [one.author for one in leitong.check(CLASS | others).submissions]
    assert set(ranked[:2]) == {"2099001", "2099002"}


def test_a_report_in_word_and_in_pdf_counts_once(folder):
    files = {**CLASS, "2099002/lab.docx": docx(paras(text := CLASS["2099002/lab.txt"]))}
    del files["2099002/lab.txt"]
    once = leitong.check(folder(files, "once"))
    twice = leitong.check(folder(files | {"2099002/final.pdf": pdf(column(text))}, "twice"))
    assert figures(once) == figures(twice)
    assert rows(twice)["2099002"].versions == ("2099002/final.pdf",)
    assert rows(twice)["2099002"].most_copied == rows(once)["2099002"].most_copied


def test_second_copies_do_not_crowd_out_other_sources():
    """Each passage has more holders than are followed."""
    pieces, rng = [filler(500 + n, 2) for n in range(40)], Random(1)
    once = {f"20990{n:02}/a": "\n".join([*rng.sample(pieces, 14), filler(n, 5)]) for n in range(40)}
    twice = once | {id_.replace("/a", "/b"): text for id_, text in once.items()}
    assert figures(leitong.check(once)) == figures(leitong.check(twice))


def test_a_second_copy_of_a_phrase_that_a_few_use_often():
    papers = {f"209900{n}/a": (filler(7, 2) + filler(n, 1)) * 3 for n in range(5)}
    assert {
        s.ratio > 0.6
        for s in leitong.check(papers | {"2099000/b": papers["2099000/a"]}).submissions
    } == {True}


def test_faint_passages_do_not_depend_on_names_or_on_unrelated_sources():
    def reworded(text, rng):
        return "".join(c if rng.random() < 0.55 else rng.choice(text) for c in text)

    texts = [filler(n, 30) for n in range(20)]
    texts += [filler(50 + n, 3) + reworded(text, Random(n)) for n, text in enumerate(texts)]

    def ratios(ids, **options):
        found = by_id(leitong.check(dict(zip(ids, texts, strict=True)), **options))
        return [found[id_].ratio for id_ in ids]

    ids = [f"t{n}" for n in range(40)]
    assert ratios(ids) == ratios(ids[::-1]) == ratios(ids, against=PAPERS["09"]) != [0] * 40


def test_what_a_draft_adds_is_counted_and_checked():
    draft = "\n".join(textwrap.wrap(CLASS["2099003/lab.txt"][:480], 30)) + LAB[320:480]
    third = rows(leitong.check(CLASS | {"2099003/draft.txt": draft}))["2099003"]
    assert (third.counted_characters, third.closest) == (750, Closest("2099001", 0.2))


def test_a_readme_never_leads_or_links():
    readmes = {f"209900{n}/readme.md": README for n in (3, 4)}
    result = leitong.check(CLASS | readmes)
    assert [one.author for one in result.submissions][2:] == ["2099003", "2099004"]
    assert {document.id for document in result.documents[-2:]} == readmes.keys()
    assert [group.authors for group in result.groups] == [("2099001", "2099002")]


def test_short_answers_are_ranked_where_all_are_short():
    answers = {"a": filler(1, 1), "b": filler(2, 1), "c": filler(2, 1)}
    assert [one.closeness for one in leitong.check(answers).submissions] == [1, 1, 0]


def test_a_row_tells_of_unread_files(folder):
    result = leitong.check(folder(CLASS | {"2099003/survey.caj": b"CAJ\0"}))
    assert rows(result)["2099003"].skipped == ("2099003/survey.caj",)


def test_the_terminal_and_the_spreadsheet_have_a_row_for_each_student(run, folder, tmp_path):
    table = run("check", folder(CLASS), "--lang", "en").stdout.split("\n\n")[0].splitlines()
    assert [row.split()[:3] for row in table[2:4]] == [
        ["2099002", "50.0%", "lab.txt"],
        ["2099001", "50.0%", "lab.txt"],
    ]
    sheet = openpyxl.load_workbook(tmp_path / "leitong-report" / "summary.xlsx").worksheets[0]
    assert len(table[2:]) == sheet.max_row - 1 == 3
    assert list(sheet.values)[2][2:6] == (0.5, "2099001/lab.txt", "2099002", 0.125)


@pytest.mark.parametrize("own", [2, 12])
def test_an_essay_that_most_copied_is_shown_once_with_who_has_it(tmp_path, own):
    essay, task = PAPERS["01"], filler(99, 3)
    papers = {f"s{n}": task + filler(n, own) + essay * (n < 7) for n in range(10)}
    result = leitong.check(papers, output=tmp_path)
    copied, assigned = result.common
    assert copied.authors == tuple(papers)[:7] and essay[20:-20] in copied.text
    assert assigned.authors == tuple(papers) and task[10:-10] in assigned.text
    assert all(d.warnings for d in result.documents if d.id in copied.authors)
    assert (tmp_path / "index.html").read_text(encoding="utf-8").count(essay[100:130]) == 1
