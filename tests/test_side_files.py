"""What lies beside a student's reports."""

import json

import pytest
from handins import docx, paras, zipped
from programs import JAVA
from samples import PAPERS, by_id, filler

import leitong

LOG = "".join(f"Write times {n}th %ile: 0.0{n} s\nErrors: 0\n" for n in range(40))
ROWS = "".join(json.dumps({"text": filler(n, 2)}) + "\n" for n in range(3))
REPORTS = {"2099001/report.txt": filler(1), "2099002/report.txt": filler(2)}
SIDE = {
    "2099001/main.py": "code",
    "2099001/代码.txt": "code",
    "2099002_output.txt": "logs",
    "2099001/plot.ipynb": "code",
    "2099001/run.log": "logs",
    "2099001/out/result1": "logs",
    "2099001/out/bench.txt": "logs",
    "2099001/data/train.jsonl": "data",
    "2099001/times.csv": "data",
    "2099001/pom.xml": "configuration",
    "2099001/requirements.txt": "configuration",
    "2099001/shot.png": "pictures",
    "2099001/LICENSE": "notices",
    "README.md": "notices",
    "2099001/.gitignore": "hidden",
}


def set_aside(result):
    return {path: side.kind for side in result.side_files for path in side.paths}


def test_side_files_are_summed_up_by_kind_in_a_folder_and_in_a_zip(folder):
    files = (
        REPORTS
        | dict.fromkeys(SIDE, LOG)
        | {"2099001/data/train.jsonl": ROWS, "2099001/代码.txt": JAVA[0]}
    )
    result = leitong.check(folder(files))
    assert (by_id(result).keys(), set_aside(result), result.skipped) == (REPORTS.keys(), SIDE, ())
    assert (result.side_files[0].kind, result.side_files[0].count) == ("logs", 4)
    packed = leitong.check(folder({"all.zip": zipped(files)}, "zip"))
    assert set_aside(packed) == {f"all.zip/{path}": kind for path, kind in SIDE.items()}


@pytest.mark.parametrize("cache", ["app/node_modules", "go/mod/x@v1.2.0", "minio-7.1.2", ".git"])
def test_a_cache_is_listed_once_however_many_files_it_has(folder, cache):
    files = {f"2099001/{cache}/p{n}/guide.md": PAPERS["09"] for n in range(30)}
    result = leitong.check(folder(REPORTS | files))
    assert [(side.count, side.paths) for side in result.side_files] == [(30, (f"2099001/{cache}",))]


def test_prose_is_read_under_any_name_and_behind_any_log(folder):
    files = {
        "2099001/notes.c": docx(paras(filler(3))),
        "2099001/padded.txt": LOG * 99 + filler(4),
        "2099001/essay": "\n".join(PAPERS["09"].replace(". ", ".\n").splitlines() * 2),
        "2099001/lab-1.0.0/final.md": filler(5),
        "README_2099003.md": filler(8),
        ".NET平台.txt": filler(6),
        ".NET作业/a.txt": filler(7),
    }
    assert by_id(leitong.check(folder(REPORTS | files))).keys() == {*REPORTS, *files}


def test_include_and_exclude(run, folder):
    root = folder(REPORTS | {"2099001/src/a.py": filler(3), "2099002/refs/b.txt": filler(4)})
    found = run("check", root, "--include", "*.PY", "--exclude", "refs", "--json").json()
    assert {d["id"] for d in found["documents"]} == {*REPORTS, "2099001/src/a.py"}
    assert found["side_files"] == [
        {"kind": "excluded", "count": 1, "paths": ["2099002/refs/b.txt"]}
    ]


def test_a_corpus_and_a_file_given_by_name_are_still_read(folder):
    root = folder({"en/0.jsonl": ROWS, "zh/0.jsonl": ROWS, "zh/README.md": "a corpus of rows"})
    assert len(leitong.check(root).documents) == 7
    root = folder({"a.py": filler(1), ".b": filler(1)}, "named")
    assert [d.ratio for d in leitong.check(sorted(root.iterdir())).documents] == [1, 1]


def test_a_student_with_only_side_files_is_not_passed_over(folder):
    files = {
        "2099003/src/main.py": "print(1)",
        "2099005_王某.py": "a",
        "2099004/page1.jpg": b"\xff\xd8\xff",
    }
    skipped = leitong.check(folder(REPORTS | files)).skipped
    assert {file.id for file in skipped} == {"2099003", "2099004/page1.jpg", "2099005_王某.py"}
    with pytest.raises(leitong.LeitongError, match="only side files to check; use --code"):
        leitong.check(folder({"A.java": JAVA[0], "B.java": JAVA[1]}, "programs"))


def test_a_file_that_holds_no_records_is_listed_once(folder):
    settings = json.dumps({f"key{n}": {"a": n} for n in range(50)}, indent=1)
    result = leitong.check(folder(REPORTS | {"x.json": settings}))
    assert [file.id for file in result.skipped] == ["x.json"]


def test_other_jobs_list_a_hidden_folder_once(folder):
    root = folder({"a.java": JAVA[0], "b.java": JAVA[1], ".git/x.java": "x", ".git/y.java": "y"})
    for code in (False, True):
        assert ".git" in [file.id for file in leitong.pairs(root, code=code).skipped]
        assert len(leitong.pairs(root, code=code).skipped) == 1


def test_a_library_takes_no_side_files(folder, tmp_path):
    filing = leitong.Library(tmp_path / "library").add(folder(REPORTS | {"2099001/a.py": "b = 1"}))
    assert (len(filing.added), set_aside(filing)) == (2, {"2099001/a.py": "code"})
