import json
import re
from pathlib import Path

import pytest
from handins import zipped
from playwright.sync_api import expect
from programs import BY_SUFFIX, JAVA, PYTHON, own_code
from samples import by_id

import leitong

ORIGINAL, COPY, INDEPENDENT = JAVA


def score(a, b, code="java"):
    return leitong.compare(a, b, code=code).similarity


def closest(result):
    return {d.id: d.closest and (d.closest.author, d.closest.ratio) for d in result.documents}


@pytest.mark.parametrize("suffix", BY_SUFFIX)
def test_a_disguised_copy_ranks_above_an_independent_solution(folder, suffix):
    root = folder(
        {f"{name}/main.{suffix}": text for name, text in zip("abc", BY_SUFFIX[suffix], strict=True)}
    )
    result = leitong.check(root, code=True)
    compared = leitong.compare(root / "a", root / "b", code=True).similarity
    assert closest(result)["a"] == ("b", compared) and closest(result)["b"] == ("a", compared)
    assert compared > 0.65 and result.documents[2].id == "c"
    assert not closest(result)["c"] or closest(result)["c"][1] < 0.3
    assert [group.documents for group in result.groups] == [("a", "b")]
    assert leitong.pairs(root, code=True).pairs == result.pairs[:1]


def test_layout_comments_and_names_change_nothing():
    other = ORIGINAL.replace("mark", "分数").replace("total", "t").replace(";", " ; /* so */\r\n\t")
    assert score(ORIGINAL, other) == 1
    assert score(ORIGINAL, ORIGINAL.replace("\n", "\r")) == 1


def test_other_literals_leave_a_copy_alike():
    assert (
        score(ORIGINAL, ORIGINAL.replace("mean of the passes ->", "avg:").replace("60", "61")) > 0.9
    )


def test_one_character_tokens_count():
    a, b = (f"x = a {operator} b {operator} c {operator} d {operator} e" for operator in "+<")
    assert score(a, a, "python") == 1 and score(a, b, "python") < 0.2


def test_shared_comments_and_odd_names_are_evidence():
    extra = "class Z {{ int {} = 86413; /* {} */ }}"
    ours = ORIGINAL + extra.format("wibbleCount", "this took me all of last night")
    same, other = COPY + ours[len(ORIGINAL) :], COPY + extra.format("q", "")
    assert score(ours, same) > score(ours, other)


def test_a_stub_is_not_a_copy_of_everything():
    assert score("public class A { public static void main(String[] args) {} }", ORIGINAL) < 0.3


def test_code_that_does_not_compile_and_tiny_programs():
    broken = ORIGINAL.replace("{", "", 2).replace("count;", "count # `") + '"open'
    assert score(ORIGINAL, broken) > 0.85
    short = "".join(PYTHON[0].splitlines(keepends=True)[3:])
    assert short.count("\n") == 8 and score(short, short.replace("mark", "m"), "python") == 1
    assert score("x", "y", "python") == 1 and score("", "# no code", "python") == 0


def test_passages_lie_on_the_shared_code():
    shared = own_code(1)
    a, b = "# 😀\n" + own_code(2) + "while 1: pass\n" + shared, shared.replace("y", "why")
    passage = leitong.compare(a, b, code="python").passages[-1]
    assert a[passage.start : passage.end] == shared.strip() and passage.kind == "edited"
    assert b[passage.source_start : passage.source_end] == b.strip()


def test_what_a_submission_is(folder):
    notebook = {
        "cells": [
            {"cell_type": "markdown", "source": own_code(5)},
            {"cell_type": "code", "source": ["%time\n", own_code(1)]},
        ]
    }
    files = {
        "week/a/one.py": own_code(1),
        "week/a/src/two.py": own_code(2),
        "week/a/src/again.py": own_code(2),
        "week/a/node_modules/x/y.py": own_code(5),
        "week/a/logo.py": b"\0\1\2" * 99,
        "week/a/notes.md": "notes",
        "week/b.zip": zipped({"b/main.py": own_code(3), "b/build/main.py": own_code(5)}),
        "week/c.ipynb": json.dumps(notebook),
        "week/d/Main.class": b"\xca\xfe\xba\xbe\0\0",
        "week/e.py": own_code(5),
    }
    result = leitong.check(folder(files), code=True)
    papers = by_id(result)
    assert {id_: [part.title for part in paper.parts] for id_, paper in papers.items()} == {
        "week/a": ["one.py", "src/again.py", "src/two.py"],
        "week/b.zip": ["b/main.py"],
        "week/c.ipynb": ["c.ipynb [2]"],
        "week/e.py": ["e.py"],
    }
    assert [group.documents for group in result.groups] == [("week/a", "week/c.ipynb")]
    assert [part.ratio > 0.9 for part in papers["week/a"].parts] == [True, False, False]
    assert {file.id: file.reason for file in result.skipped} == {
        "week/a/logo.py": "a binary file, not source code",
        "week/a/notes.md": "not source code, by its extension",
        "week/d": "it has no source code",
        "week/d/Main.class": "a binary file, not source code",
    }


def test_a_lone_zip_is_the_class_and_several_are_students(folder):
    root = folder(
        {
            "class.zip": zipped({"a/A.java": ORIGINAL, "b.zip": zipped({"B.java": COPY})}),
            "c.zip": zipped({"A.java": COPY, "B.java": COPY}),
        }
    )
    assert sorted(by_id(leitong.check(root / "class.zip", code=True))) == [
        "class.zip/a",
        "class.zip/b.zip",
    ]
    assert sorted(by_id(leitong.check(sorted(root.iterdir()), code=True))) == ["c.zip", "class.zip"]


@pytest.mark.parametrize("encoding", ["gb18030", "utf-8-sig", "utf-16"])
def test_chinese_comments_in_any_encoding(folder, encoding):
    text = f"// 计算及格学生的平均成绩，不及格的成绩不计入总分。\n{ORIGINAL}"
    result = leitong.compare(folder({"A.java": text.encode(encoding)}), text, code="java")
    assert result.read[result.a].text == text and result.similarity == 1


def test_starter_code_is_left_out():
    starter = own_code(9, 30)
    batch = {str(n): starter + own_code(n) for n in (1, 2)}
    assert leitong.check(batch, code="python").pairs[0].similarity > 0.6
    result = leitong.check(batch, code="python", template=starter)
    assert result.pairs[0].similarity < 0.25 and result.documents[0].ratio == 0
    assert result.documents[0].left_out[0].reason == "template"


def test_what_the_class_has_in_common_makes_no_one_alike():
    batch = {str(n): own_code(99, 30) + own_code(n) for n in range(8)}
    result = leitong.check(batch | {"copy": batch["3"]}, code="python")
    assert [group.documents for group in result.groups] == [("3", "copy")]
    assert result.documents[2].closest.ratio < 0.3 < result.documents[2].ratio


def test_a_class_that_all_handed_in_one_program_is_flagged():
    result = leitong.check([ORIGINAL] * 7, code="java")
    assert all("over half of the class" in d.warnings[0] and d.ratio == 1 for d in result.documents)
    assert {pair.similarity for pair in result.pairs} == {1}


def test_earlier_years_as_a_folder_or_a_library(folder, tmp_path, run):
    earlier = folder({"old/Marks.java": ORIGINAL, "older/Main.java": INDEPENDENT}, "earlier")
    this_year = folder({"new/Work.java": COPY, "new/Empty.java": "class Empty {}"})
    assert run("library", "add", "library", earlier, "--code").returncode == 0
    given, stored = (
        leitong.check(this_year, against=a, code=True) for a in (earlier, tmp_path / "library")
    )
    assert given.documents == stored.documents and closest(given)["new"][0] == "old"
    leitong.Library(tmp_path / "prose").add("some words")
    with pytest.raises(leitong.LeitongError, match="has no programs"):
        leitong.check(this_year, against=tmp_path / "prose", code=True)


def test_the_commands(folder, run):
    root = folder({"a.txt": ORIGINAL, "b.java": COPY})
    assert "not source code" in run("check", "--code", root).stderr
    assert "相似度" in run("check", "--code", "--language", "java", "--lang", "zh", root).stdout
    assert "a.txt:3–" in run("compare", "--language", "java", *sorted(root.iterdir())).stdout
    assert len(run("pairs", "--code", "--language", "java", root, "--json").json()["pairs"]) == 1
    assert run("pairs", "--language", "klingon", root).returncode == 2


def test_a_text_needs_its_language():
    with pytest.raises(leitong.SettingsError, match='code="java"'):
        leitong.compare(ORIGINAL, Path(__file__), code=True)


def test_the_report_shows_both_programs(page, folder, tmp_path):
    hostile = 'String s = "</script><img src=x onerror=alert(1)>";\n'
    files = {
        "a/Marks.java": ORIGINAL + hostile,
        "b/src/Work.java": "\n" * 20 + ORIGINAL.replace("total", "t") + hostile,
    }
    leitong.check(folder(files), code=True, output=tmp_path / "out", lang="en")
    page.goto((tmp_path / "out" / "papers" / "1.html").as_uri())
    page.keyboard.press("j")
    ours, theirs = page.locator("#text"), page.locator(".theirs .program")
    assert ours.text_content() == "Marks.java" + ORIGINAL + hostile
    expect(theirs.locator(".file")).to_have_text("src/Work.java")
    assert theirs.locator(".matched [data-line]").first.get_attribute("data-line") == "22"
    for side in (ours, theirs):
        expect(side.locator(".k", has_text="return")).to_have_css("color", "rgb(122, 47, 181)")
        expect(side).to_contain_text(hostile.strip())
    assert ours.bounding_box()["x"] + ours.bounding_box()["width"] < theirs.bounding_box()["x"]


def test_sql_names_may_be_keywords_or_quoted():
    query = "SELECT c.year, COUNT(c.type) FROM class c WHERE c.owner > 2 GROUP BY c.year"
    other = "select `k`.`y`, count(`k`.`t`) from `klass` `k` where k.o > 2 group by k.y"
    assert score(query, other, "sql") == 1


def test_spacing_in_strings_hides_no_copy():
    menu = "".join(f'print("Press {n} to open account number {n}")\n' for n in range(9))
    assert score(menu, menu.replace('("', '(" '), "python") > 0.6


def test_padding_hides_no_copy_that_most_of_the_class_made():
    batch = {str(n): own_code(99, 20) * (n < 4) + own_code(n, 5) for n in range(6)}
    warned = [d.id for d in leitong.check(batch, code="python").documents if d.warnings]
    assert sorted(warned) == ["0", "1", "2", "3"]


def test_layouts_that_could_hide_a_copy(folder):
    files = {"marks.csv": "a,b", "hw/a/bin/m.py": own_code(1), "hw/b/src/vendor/m.py": own_code(1)}
    files |= {f"hw/more/2021000{n}/m.py": own_code(2) for n in (1, 2)}
    result = leitong.check(folder(files), code=True)
    assert [group.documents for group in result.groups] == [("hw/a", "hw/b")]
    assert "several students" in by_id(result)["hw/more"].warnings[0]


def test_a_handout_names_no_other_programmer(folder, tmp_path):
    theirs = "# by someone, ID s2021001\nclass LiNaHw: pass\n" + own_code(1)
    root = folder({"2021001_Li_Na/mine_by_nana.py": theirs, "2021002/a.py": own_code(1)})
    leitong.check(root, code=True, output=tmp_path / "out", handouts=True)
    handout = (tmp_path / "out" / "handouts" / "2021002.html").read_text(encoding="utf-8")
    assert "Source 1" in handout and not re.search("someone|2021001|Li_?Na|nana", handout)
