"""What `dedup` reads and writes, and what it does when things go wrong."""

import bz2
import csv
import errno
import gzip
import io
import json
import lzma
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpora import contents, family_corpus, jsonl, listing
from handins import zipped
from samples import filler

import leitong
from leitong.deduplication import budget, inputs, workspace
from leitong.index import columns

TEXTS = family_corpus(1, 300)
DROPPED = {d.row: d.duplicate_of_row for d in leitong.dedup(TEXTS).duplicates}


@pytest.fixture(autouse=True)
def in_small_pieces(monkeypatch):
    monkeypatch.setattr(budget, "MAX_BLOCK_BYTES", 3000)
    monkeypatch.setattr(inputs, "MIN_PART_BYTES", 30_000)
    monkeypatch.setattr(columns, "WINDOW", 128)


def without_dropped(rows):
    return [row for number, row in enumerate(rows) if number not in DROPPED]


def csv_row(*cells, delimiter=","):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerow(cells)
    return out.getvalue()


def unzstd(data):
    return pa.CompressedInputStream(pa.BufferReader(data), "zstd").read()


ROWS = {
    "jsonl": ([], jsonl(TEXTS).splitlines(keepends=True)),
    "ndjson": (
        [],
        [json.dumps({"x": [1.0], "text": t, "id": f"r{n}"}) + " \r\n" for n, t in enumerate(TEXTS)],
    ),
    "csv": (
        ["id,text,note\r\n"],
        [csv_row(f"r{n}", f'{t}\n",', "0.10") for n, t in enumerate(TEXTS)],
    ),
    "tsv": (["text\tid\n"], [f'"{t}\tr{n}\n' for n, t in enumerate(TEXTS)]),
}
PACKINGS = {
    "": (bytes, bytes),
    ".gz": (gzip.compress, gzip.decompress),
    ".zst": (lambda data: pa.compress(data, "zstd", asbytes=True), unzstd),
    ".xz": (lzma.compress, lzma.decompress),
    ".bz2": (bz2.compress, bz2.decompress),
}


@pytest.mark.parametrize("kind", ROWS)
@pytest.mark.parametrize(
    ("packing", "encoding"),
    [
        ("", "utf-8"),
        ("", "utf-8-sig"),
        ("", "gb18030"),
        ("", "utf-16"),
        (".gz", "utf-8"),
        (".zst", "utf-8"),
        (".xz", "utf-8"),
        (".bz2", "utf-16"),
    ],
)
def test_kept_rows_are_the_same_bytes(kind, packing, encoding, folder, tmp_path):
    (header, rows), (pack, unpack), name = ROWS[kind], PACKINGS[packing], f"a/b.{kind}{packing}"
    root = folder({name: pack("".join(header + rows).encode(encoding))})
    before = contents(root)
    leitong.dedup(root, tmp_path / "out")
    written = contents(tmp_path / "out")
    assert sorted(written) == ["duplicates.jsonl", f"kept/{name}", "summary.json"]
    assert unpack(written[f"kept/{name}"]) == "".join(header + without_dropped(rows)).encode(
        encoding
    )
    found = [(d["id"], d["duplicate_of"], d["file"], d["row"]) for d in listing(tmp_path / "out")]
    assert found == [(f"r{a}", f"r{b}", name, a + 1 + len(header)) for a, b in DROPPED.items()]
    assert contents(root) == before


def test_lines(folder, run, tmp_path):
    root = folder({"a.txt": "\r\n".join(TEXTS)})
    done = run("dedup", root, "--lines", "-o", "out", "--json")
    assert done.json() == json.loads((tmp_path / "out/summary.json").read_bytes())
    assert (tmp_path / "out/kept/a.txt").read_bytes().decode().split() == without_dropped(TEXTS)
    assert [d["id"] for d in listing(tmp_path / "out")] == [f"a.txt:{row + 1}" for row in DROPPED]


def test_parquet_shards_with_the_same_names_and_ids(tmp_path):
    tables = {}
    for name, texts in (("a", TEXTS[:150]), ("b", TEXTS[150:]), ("c", [])):
        tables[name] = pa.table(
            {
                "id": pa.array(range(len(texts)), pa.int32()),
                "text": pa.array(texts, pa.large_string()),
                "more": pa.array([{"tags": ["x"], "n": None}] * len(texts)),
            },
            metadata={"origin": name},
        )
        (tmp_path / name).mkdir()
        pq.write_table(tables[name], tmp_path / name / "000.parquet", 40, compression="zstd")
    leitong.dedup([tmp_path / name / "000.parquet" for name in tables], tmp_path / "out")
    kept = [pq.read_table(tmp_path / "out/kept" / name / "000.parquet") for name in tables]
    everything = [row for table in tables.values() for row in table.to_pylist()]
    assert [row for table in kept for row in table.to_pylist()] == without_dropped(everything)
    assert kept[1].schema.equals(tables["b"].schema)
    assert kept[1].schema.metadata == {b"origin": b"b"}

    def number(file, row):
        return row - 1 + 150 * (file == "b/000.parquet")

    found = listing(tmp_path / "out")
    assert {
        number(d["file"], d["row"]): number(d["duplicate_of_file"], d["duplicate_of_row"])
        for d in found
    } == DROPPED


def test_a_folder_of_documents(folder, tmp_path):
    files = {
        "b/1.txt": TEXTS[0],
        "a.md": f"*{TEXTS[0]}*",
        "c.txt": TEXTS[9],
        "d.png": b"\x89PNG",
        "e.txt": TEXTS[99],
    }
    files["f.zip"] = zipped({"x.txt": TEXTS[0]})
    earlier = folder({"old.zip": zipped({"y.txt": TEXTS[99]})}, "earlier")
    result = leitong.dedup(folder(files), tmp_path / "out", against=earlier)
    assert [(d.id, d.duplicate_of) for d in result.duplicates] == [
        ("b/1.txt", "a.md"),
        ("e.txt", "old.zip/y.txt"),
    ]
    assert list(contents(tmp_path / "out/kept")) == ["a.md", "c.txt", "d.png", "f.zip"]
    assert [problem.file for problem in result.problems] == ["d.png", "f.zip"]


def test_bad_rows_are_reported_and_kept(folder, run, tmp_path):
    good = jsonl([TEXTS[0]]).encode()
    bad = [
        good[:-3] + b"\n",
        b"[1]\n",
        b"\n",
        b'{"id": 1}\n',
        b'{"text": null}\n',
        good[:40] + b"\xff" + good[40:],
    ]
    root = folder({"a.jsonl": b"".join([good, *bad, good, good[:-1]])})
    done = run("dedup", root, "-o", "out")
    assert (tmp_path / "out/kept/a.jsonl").read_bytes() == b"".join([good, *bad])
    assert [line for line in range(1, 10) if f"a.jsonl:{line}:" in done.stderr] == [2, 3, 5, 6, 7]
    counts = json.loads((tmp_path / "out/summary.json").read_bytes())["counts"]
    assert (counts["rows"], counts["malformed"], counts["without_text"]) == (8, 3, 2)


def test_one_stray_quote_costs_only_its_row(folder):
    rows = f'id,text\n1,"{TEXTS[0]}\n2,{TEXTS[0]}\n3,a,b\n4,"{TEXTS[0]}"\n'
    result = leitong.dedup(folder({"a.csv": rows}))
    assert [(d.id, d.duplicate_of) for d in result.duplicates] == [("4", "2")]
    assert [problem.row for problem in result.problems] == [2, 4]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        (
            "a.jsonl",
            '{"prose": "x", "meta": {"url": 1}}\n' * 3 + '{"text": "x"}',
            "Present: prose, meta, meta.url",
        ),
        ("a.csv", "prose;n\nx;1\n", "Present: prose, n"),
        ("a.json", '[\n{"text": "x"},\n{"text": "y"},\n]', "a.json:.*JSON after 2 rows"),
        ("a.jsonl.gz", gzip.compress(jsonl(TEXTS).encode())[:-3000], "a.jsonl.gz.*incomplete"),
        (
            "a.jsonl.zst",
            pa.compress(jsonl(TEXTS).encode(), "zstd", asbytes=True)[:-9],
            "a.jsonl.zst.*incomplete",
        ),
        ("a.parquet", b"PAR1\x15 and no more", "a.parquet.*incomplete"),
    ],
    ids=range(6),
)
def test_input_that_cannot_be_used_is_an_error_and_leaves_nothing(
    name, data, cause, folder, tmp_path
):
    with pytest.raises(leitong.LeitongError, match=cause):
        leitong.dedup(folder({name: data}), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_output_folder_is_never_overwritten(folder):
    root = folder({"a.jsonl": jsonl(TEXTS)})
    out, other = root / "out", folder({"kept/notes.txt": "mine"}, "other")
    dry = leitong.dedup(root, out, dry_run=True)
    assert list(contents(out)) == ["duplicates.jsonl", "summary.json"]
    assert leitong.dedup(root, out) == dry
    written = contents(out)
    assert leitong.dedup(root, out).duplicates == dry.duplicates
    for source, target, options in (
        (root, out, {"threshold": 0.7}),
        (root, other, {}),
        (root, root, {}),
        (out / "kept", out, {}),
    ):
        with pytest.raises(leitong.LeitongError, match="choose another"):
            leitong.dedup(source, target, **options)
    (root / "a.jsonl").write_bytes(jsonl(TEXTS[::-1]).encode())
    with pytest.raises(leitong.LeitongError, match="other contents"):
        leitong.dedup(root, out)
    assert contents(out) == written
    assert contents(other) == {"kept/notes.txt": b"mine"}


def test_a_run_that_stops_at_any_step_resumes(folder, tmp_path, monkeypatch):
    root = folder(
        {"a.jsonl": jsonl(TEXTS[:200]), "b.jsonl.gz": gzip.compress(jsonl(TEXTS[200:]).encode())}
    )
    monkeypatch.setenv("LEITONG_THREADS", "1")
    leitong.dedup(root, tmp_path / "whole", keep="longest")
    attempt, finished = workspace._attempt, []

    def fail_after_one_task(work, task, item):
        if not task.folder.exists():
            if task.folder.name not in finished:  # It does its work, and then loses it.
                finished.append(task.folder.name)
                attempt(
                    lambda *arguments: (work(*arguments), columns.append(FullDisk(), None)),
                    task,
                    item,
                )
            attempt(work, task, item)

    class FullDisk:
        def open(self, mode):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(workspace, "_attempt", fail_after_one_task)
    messages = []
    while not (tmp_path / "out/summary.json").exists():
        assert not (tmp_path / "out/kept").exists()
        try:
            leitong.dedup(root, tmp_path / "out", keep="longest")
        except leitong.LeitongError as error:
            messages.append(str(error))
    assert len(messages) == len(finished) > 20
    assert all("the disk is full" in message for message in messages)
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_progress_is_reported(folder):
    heard = []
    leitong.dedup(folder({"a.jsonl": jsonl(TEXTS)}), progress=lambda *told: heard.append(told))
    reading = [share for stage, share in heard if stage == "Reading"]
    assert len(set(reading)) > 10
    assert max(reading) == 1


def test_a_test_set_within_the_input_folder_is_no_input(folder, tmp_path):
    root = folder({"train.txt": filler(1) + filler(2), "test.txt": filler(2)})
    leitong.dedup(root, tmp_path / "out", against=root / "test.txt", containment=True)
    assert json.loads((tmp_path / "out" / "duplicates.jsonl").read_bytes())["id"] == "train.txt"


def test_the_output_of_a_like_corpus_is_not_taken_for_this_ones(folder, tmp_path):
    first, second = (folder({"d.jsonl": f'{{"text": "{name}"}}'}, name) for name in "ab")
    leitong.dedup(first, tmp_path / "out")
    with pytest.raises(leitong.LeitongError, match="other contents"):
        leitong.dedup(second, tmp_path / "out")
    (tmp_path / "out" / "kept" / "d.jsonl").unlink()
    with pytest.raises(leitong.LeitongError, match="has changed since"):
        leitong.dedup(first, tmp_path / "out")


def test_a_write_that_is_cut_short_goes_on(folder, tmp_path, monkeypatch):
    def writev(file, pieces):
        return os.write(file, b"".join(pieces)[:700])

    monkeypatch.setattr(os, "writev", writev, raising=False)
    leitong.dedup(folder({"a.jsonl": jsonl(TEXTS)}), tmp_path / "out")
    kept = "".join(without_dropped(ROWS["jsonl"][1]))
    assert (tmp_path / "out/kept/a.jsonl").read_bytes() == kept.encode()
