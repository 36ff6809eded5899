"""No input is lost or overwritten, and no output is believed or read again by mistake."""

import bz2
import gzip
import io
import json
import lzma
import os
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpora import contents, han, jsonl

import leitong
from leitong.deduplication import budget, inputs

TEXTS = [han(random.Random(seed), 200) for seed in range(400)]
ROWS = jsonl(TEXTS + TEXTS).encode()


@pytest.fixture(autouse=True)
def in_small_pieces(monkeypatch):
    monkeypatch.setattr(budget, "MAX_BLOCK_BYTES", 3000)
    monkeypatch.setattr(inputs, "MIN_PART_BYTES", 30_000)


def damaged_parquet():
    pq.write_table(pa.table({"text": TEXTS * 2}), file := io.BytesIO(), 50)
    at = pq.read_metadata(file).row_group(12).column(0).dictionary_page_offset
    return file.getvalue()[:at] + b"\xff" * 40 + file.getvalue()[at + 40 :]


def test_damaged_files_are_listed_and_copied_whole_and_drop_no_row(folder, tmp_path):
    damaged = {
        "a.jsonl.gz": gzip.compress(ROWS)[:-500],
        "b.jsonl.xz": lzma.compress(ROWS) + b"?" + lzma.compress(ROWS)[1:],
        "c.jsonl.bz2": bz2.compress(ROWS) + b"?" + bz2.compress(ROWS)[1:],
        "d.json": json.dumps([{"text": text} for text in TEXTS * 2]).encode()[:-50],
        "e.parquet": damaged_parquet(),
        "f.parquet": b"PAR1\x15 and no more",
        "g.arrow": b"ARROW1\0\0 and no more",
        "h.wet": b"WARC/1.0\r\nContent-Length: 99\r\n\r\nshort",
    }
    result = leitong.dedup(folder(damaged | {"z.jsonl": ROWS}), tmp_path / "out")
    assert contents(tmp_path / "out/kept") == damaged | {"z.jsonl": jsonl(TEXTS).encode()}
    assert [(p.file, "damaged" in p.reason) for p in result.problems] == [
        (n, True) for n in damaged
    ]
    assert {(d.file, d.duplicate_of_file) for d in result.duplicates} == {("z.jsonl", "z.jsonl")}


def test_what_is_passed_over_is_listed_once(folder):
    root = folder({"a.jsonl": ROWS, ".git/a": "x", ".git/b/c": "y", ".b.jsonl": ROWS})
    result = leitong.dedup(root)
    assert (result.counts.rows, [p.file for p in result.problems]) == (800, [".b.jsonl", ".git"])


@pytest.mark.skipif(os.name == "nt", reason="it needs links")
def test_a_file_that_cannot_be_opened_costs_only_itself(folder, tmp_path):
    (folder({"a.jsonl": ROWS}) / "b.jsonl").symlink_to("nowhere")
    result = leitong.dedup(tmp_path / "in", tmp_path / "out")
    assert (result.counts.dropped, [p.file for p in result.problems]) == (400, ["b.jsonl"])


def test_names_that_differ_only_in_case_stay_apart(folder, tmp_path):
    names = ("Data.jsonl.gz", "data.jsonl.gz", "DATA (2).jsonl.gz")
    roots = [folder({name: jsonl([TEXTS[n]])}, str(n)) for n, name in enumerate(names)]
    leitong.dedup(roots, tmp_path / "out")
    assert contents(tmp_path / "out/kept").keys() == {names[0], "data (3).jsonl.gz", names[2]}


def test_an_earlier_output_is_no_input_unless_its_rows_are_named(folder):
    root = folder({"a.jsonl": jsonl(TEXTS[:3])})
    leitong.dedup(root, root / "clean")
    again = leitong.dedup(root)
    assert (again.counts.rows, [problem.file for problem in again.problems]) == (3, ["clean"])
    assert leitong.pairs(root).documents == leitong.dedup(root / "clean/kept").counts.rows == 3
    with pytest.raises(leitong.LeitongError, match="its folder kept"):
        leitong.dedup(root / "clean")
    (root / "clean/summary.json").write_bytes(b'{"text": "my own"}')
    assert leitong.dedup(root).counts.dropped == 3


@pytest.mark.parametrize("name", ["kept/a.jsonl", "kept/b.txt", "duplicates.jsonl", "summary.json"])
def test_a_finished_output_is_checked(name, folder, tmp_path):
    root, out = folder({"a.jsonl": ROWS, "b.txt": "a document, 400"}), tmp_path / "out"
    assert leitong.dedup(root, out) == leitong.dedup(root, out)
    before = (out / name).stat()
    (out / name).write_bytes((out / name).read_bytes().replace(b"0", b"1", 1))
    os.utime(out / name, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(leitong.LeitongError, match="choose another folder"):
        leitong.dedup(root, out)


def test_an_edit_in_the_middle_of_a_large_output_shows_by_its_time(folder, tmp_path):
    leitong.dedup(root := folder({"a.jsonl": ROWS}), out := tmp_path / "out")
    later = (out / "summary.json").stat().st_mtime + 5
    os.utime(out / "kept/a.jsonl", (later, later))
    with pytest.raises(leitong.LeitongError, match="has changed since"):
        leitong.dedup(root, out)


@pytest.mark.parametrize("stage", ["Reading", "Writing"])
@pytest.mark.parametrize("content", [b"", ROWS * 2, None], ids=["emptied", "grown", "removed"])
@pytest.mark.skipif(os.name == "nt", reason="Windows locks a file that is open")
def test_an_input_that_changes_is_an_error(stage, content, folder, tmp_path):
    path = folder({"a.jsonl": ROWS}) / "a.jsonl"

    def change(title, share):
        if title == stage:
            path.unlink(missing_ok=True) if content is None else path.write_bytes(content)

    with pytest.raises(leitong.LeitongError, match=r"a\.jsonl changed during the run"):
        leitong.dedup(path, tmp_path / "out", progress=change)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "command",
    [
        "pairs in/rows.csv --csv in/../in/rows.csv",
        "pairs in --csv in/rows.csv",
        "pairs in/rows.csv --stopwords words.txt --csv words.txt",
        "search words.txt --in in --csv words.txt",
        "search --text x --in in --csv in/rows.csv",
        "check in report/index.html -o report",
    ],
)
def test_no_command_overwrites_its_input(command, folder, run, tmp_path):
    files = {"in/rows.csv": "text\n甲乙丙\n", "words.txt": "的", "report/index.html": "<p>甲乙丙"}
    before = contents(folder(files | {"report/.leitong-report": ""}, "."))
    done = run(*command.split())
    assert (done.returncode, "overwrite an input" in done.stderr) == (1, True)
    assert contents(tmp_path) == before


def test_a_result_in_the_input_folder_can_be_written_again(folder, run):
    folder({"a.txt": TEXTS[0], "b.txt": TEXTS[0]})
    found = [run("pairs", "in", "--csv", "in/pairs.csv", "--json").json() for _ in range(2)]
    assert found[0]["documents"] == found[1]["documents"] == 2
