"""Every verb takes what any verb takes."""

import io
import json
import subprocess
import sys
import zipfile

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from samples import PAPERS, filler

import leitong

TEXTS = {"a": PAPERS["01"], "b": filler(1), "c": PAPERS["01"] + "谨以此文。", "d": filler(2)}
RECORDS = [{"id": id_, "text": text} for id_, text in TEXTS.items()]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS).encode()


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture(
    params=[
        *("by id", "dicts", "pandas", "polars", "lazy", "arrow", "mixed"),
        *("jsonl", "questions", "zip", "library", "pipe", "piped csv", "piped zip"),
    ]
)
def given(request, folder, tmp_path, monkeypatch):
    questions = "".join(json.dumps({"id": i, "question": t}) + "\n" for i, t in TEXTS.items())
    root = folder({"a.jsonl": LINES, "q.jsonl": questions, "a.zip": zipped({"a.jsonl": LINES})})
    if request.param == "library":
        leitong.Library(tmp_path / "stored").add(TEXTS)
    if request.param == "mixed":
        (root / "a.jsonl").write_bytes(b"".join(LINES.splitlines(keepends=True)[:2]))
    table = pd.DataFrame(RECORDS).to_csv(index=False).encode()
    piped = {"piped csv": table, "piped zip": zipped({"a.jsonl": LINES})}.get(request.param, LINES)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped), encoding="utf-8"))
    return {
        "by id": TEXTS,
        "dicts": RECORDS,
        "pandas": pd.DataFrame(RECORDS),
        "polars": pl.DataFrame(RECORDS),
        "lazy": pl.LazyFrame(RECORDS),
        "arrow": pa.Table.from_pylist(RECORDS),
        "mixed": [root / "a.jsonl", *RECORDS[2:]],
        "jsonl": root / "a.jsonl",
        "questions": root / "q.jsonl",
        "zip": root / "a.zip",
        "library": tmp_path / "stored",
    }.get(request.param, type(root)("-"))


def test_check(given):
    assert [(pair.a, pair.b) for pair in leitong.check(given).pairs][:1] == [("a", "c")]


def test_pairs(given):
    assert [(pair.a, pair.b) for pair in leitong.pairs(given, unit="token").pairs] == [("a", "c")]


def test_search(given):
    assert leitong.search(TEXTS["d"], given).hits[0].id == "d"


def test_dedup(given):
    (duplicate,) = leitong.dedup(given, threshold=0.8).duplicates
    assert (duplicate.id, duplicate.duplicate_of) == ("c", "a")


def test_evaluate(given):
    assert leitong.evaluate(given, sample=1).documents == len(TEXTS) + 3


def test_library_add(given, tmp_path):
    assert [one.id for one in leitong.Library(tmp_path / "new").add(given).added] == list(TEXTS)


def test_compare_takes_a_record_and_a_pipe(folder):
    assert leitong.compare([{"essay": TEXTS["a"]}], TEXTS["a"], text_field="essay").similarity == 1
    command = [sys.executable, "-m", "leitong", "compare", "-", folder({"a": TEXTS["a"]}), "--json"]
    done = subprocess.run(command, input=TEXTS["a"].encode("gb18030"), capture_output=True)
    assert json.loads(done.stdout)["similarity"] == 1


def test_a_structured_record_is_its_prose_in_order_without_labels_or_the_system_prompt():
    record = {
        "instruction": "翻译",
        "system": "你是助手",
        "input": "雨",
        "output": "rain",
        "label": 1,
    }
    assert leitong.check([record, record]).read["0"].text == "翻译\n雨\nrain"
    assert leitong.check([record | {"text": "正文"}] * 2).read["0"].text == "正文"


def test_a_list_of_marks_among_papers_is_no_corpus(folder):
    root = folder(
        {"a.txt": TEXTS["a"], "c.txt": TEXTS["c"], "marks.csv": "name,comment\n甲,很好\n"}
    )
    result = leitong.check(root)
    assert len(result.documents) == 2 and "--text-field" in result.skipped[0].reason
    assert len(leitong.check([root / "a.txt", root / "marks.csv"]).documents) == 2


def test_a_checked_library_keeps_its_authors_and_a_copied_one_its_years(tmp_path):
    (old := leitong.Library(tmp_path / "old")).add(TEXTS, author="甲", year=2020)
    old.edit("b", author="乙")
    assert {one.author for one in leitong.check(old).submissions} == {"甲", "乙"}
    (new := leitong.Library(tmp_path / "new")).add(old)
    assert new.list() == old.list()


def test_dedup_writes_what_it_keeps_of_an_archive_and_of_a_library(folder, tmp_path):
    root = folder(
        {"a.zip": zipped({"x/a.txt": TEXTS["a"], "../c.txt": TEXTS["b"], "y.jsonl": LINES})}
    )
    leitong.dedup(root / "a.zip", tmp_path / "out")
    kept = tmp_path / "out" / "kept" / "a.zip"
    assert sorted(p.name for p in kept.rglob("*.*")) == ["a.txt", "c.txt", "y.jsonl"]
    assert (kept / "y.jsonl").read_bytes() == LINES.splitlines(keepends=True)[3]
    (library := leitong.Library(tmp_path / "stored")).add(TEXTS, year=2020)
    leitong.dedup(library, tmp_path / "again")
    lines = (tmp_path / "again" / "kept" / "stored.jsonl").read_bytes().splitlines()
    assert json.loads(lines[2]) == {"id": "d", "text": TEXTS["d"], "author": None, "year": 2020}


def test_an_archive_that_cannot_be_unpacked_whole_is_kept_whole(folder, tmp_path):
    data = zipped({"a.txt": TEXTS["a"], "b.txt": "whole"}).replace(b"whole", b"parts")
    root = folder({"a.zip": data, "b.txt": TEXTS["b"]})
    result = leitong.dedup([root / "a.zip", root / "b.txt"], tmp_path / "out")
    assert (
        tmp_path / "out" / "kept" / "a.zip"
    ).read_bytes() == data and result.counts.malformed == 1


def test_mustard_is_no_tar_file(folder):
    text = "a " * 128 + "mustard seeds"
    assert leitong.compare(folder({"a.txt": text}) / "a.txt", text).similarity == 1
