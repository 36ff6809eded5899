"""The report's files. `test_report_in_browser.py` has what a reader does with them."""

import re
from pathlib import Path

import openpyxl
import pytest
from handins import thesis
from samples import EXAMPLES, PAPERS, filler, paragraph

import leitong


def read(path):
    return path.read_text(encoding="utf-8")


def size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*.html"))


def test_a_rerun_replaces_only_the_report(tmp_path):
    leitong.check([PAPERS["01"]] * 3, output=tmp_path, handouts=True)
    (tmp_path / "papers" / "notes.html").write_bytes(b"mine")
    leitong.check([PAPERS["01"]] * 2, output=tmp_path)
    left = sorted(page.name for page in tmp_path.glob("*/*"))
    assert left == ["1.html", "2.html", "notes.html"]


def test_a_rerun_while_the_spreadsheet_is_open_loses_nothing(tmp_path, monkeypatch):
    def locked(path, *arguments, opened=Path.open, **options):
        if path.name == "summary.xlsx":
            raise PermissionError(13, "Permission denied")
        return opened(path, *arguments, **options)

    leitong.check(EXAMPLES, output=tmp_path)
    before = size(tmp_path)
    monkeypatch.setattr(Path, "open", locked)
    with pytest.raises(leitong.LeitongError, match=r"summary\.xlsx: close it in Excel"):
        leitong.check(PAPERS, output=tmp_path)
    assert size(tmp_path) == before


def test_the_spreadsheet_has_papers_and_pairs_and_no_formula(tmp_path):
    names = ["=SUM(1)", "http://a.invalid", "<r><t>x</t></r>", "+1\x01"]
    papers = dict(zip(names, (PAPERS[n] for n in ("01", "04", "07", "08")), strict=True))
    result = leitong.check(papers | {"@empty": "…"}, output=tmp_path, lang="en")
    book = openpyxl.load_workbook(tmp_path / "summary.xlsx")
    assert [row[0].strip().replace("_x0001_", "\x01") for row in book["Documents"].values][1:] == [
        d.id for d in result.documents
    ]
    share = pytest.approx(result.documents[0].ratio)
    assert list(book["Pairs"].values)[1] == ("http://a.invalid", "=SUM(1)", share, share)
    assert list(book["Not checked"].values)[1] == ("@empty", "it has no words to compare")
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"} and not any(c.hyperlink for c in cells)


def test_a_handout_holds_no_word_that_is_not_the_students(tmp_path):
    shared, signed = paragraph("01", 2), "报告人王某某，电话13900000000"
    papers = {
        "赵老师/20219901-李某某/实验.txt": filler(1) + shared,
        "赵老师/20219901-李某某/参考_孙某某.txt": PAPERS["02"],
        "赵老师/final.txt": signed + shared[:80] + signed + shared[80:] + signed,
    }
    leitong.Library(tmp_path / "library").add({"孙某某": PAPERS["02"]}, author="周某某")
    leitong.check(papers, against=tmp_path / "library", output=tmp_path / "out", handouts=True)
    handout = re.sub("</?span[^>]*>", "", read(tmp_path / "out/handouts/20219901 李某某.html"))
    assert shared in handout and paragraph("02", 2) in handout and "来源 1" in handout
    assert not re.search('[王孙周]某某|赵老师|139000|final|■|href="[^d#]|<script', handout)


def test_a_handouts_name_keeps_the_students_name_and_number(tmp_path):
    title = "关于城市雨水管理问题的研究" * 9
    papers = {f"20219901-李某某-{title}.docx": filler(1), f"{title}-Li Mou.docx": filler(2)}
    papers = {f"班长王某.zip/{id_}": text for id_, text in (papers | {"x.doc": filler(3)}).items()}
    leitong.check(papers, output=tmp_path, handouts=True)
    names = sorted(path.stem for path in (tmp_path / "handouts").iterdir())
    assert names == ["20219901 李某某", "Li Mou", "x.doc"]


def test_a_second_check_into_a_folder_is_refused_while_the_first_runs(tmp_path):
    refusals = []

    def meanwhile(stage, share):
        with pytest.raises(leitong.LeitongError, match="another check is writing"):
            leitong.check([filler(1), filler(2)], output=tmp_path)
        refusals.append(stage)

    leitong.check(EXAMPLES, output=tmp_path, progress=meanwhile)
    assert {"Reading", "Writing the report"} <= set(refusals)
    with pytest.raises(leitong.LeitongError, match="nothing to compare"):
        leitong.check(filler(1), output=tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_handouts_get_names_that_any_disk_takes(tmp_path):
    ids = ["a/b", "a:b", "A?B", "../x", "CON", "长" * 300]
    leitong.check(dict.fromkeys(ids, PAPERS["01"]), output=tmp_path, handouts=True)
    names = {path.stem.lower() for path in (tmp_path / "handouts").iterdir()}
    assert names == {"a_b", "a_b (2)", "a_b (3)", "_._x", "_con", "长" * 33 + "~" + "长" * 33}


def test_size_grows_with_the_text_and_not_with_the_pairs(tmp_path):
    for count in (20, 200):
        leitong.check(
            [PAPERS["01"] + filler(n, 2) for n in range(count)], output=tmp_path / str(count)
        )
    assert size(tmp_path / "200") < 11 * size(tmp_path / "20")


def test_the_language_is_that_of_the_documents_unless_one_is_chosen(run):
    assert leitong.check([PAPERS["09"], PAPERS["10"]]).language == "en"
    assert leitong.check([thesis(1), thesis(2)]).language == "zh"
    assert "最高重合" in run("check", EXAMPLES).stdout
    assert "Closest" in run("check", EXAMPLES, "--lang", "en").stdout
