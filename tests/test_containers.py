"""Each container of records is read by every verb, and written back in its own form."""

import gzip
import io
import json
import lzma
import os
import random
import re
import struct
import subprocess
import sys
import threading
import zipfile
import zlib
from datetime import datetime
from decimal import Decimal
from importlib import import_module

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from corpora import contents, han, jsonl, listing
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import feather

import leitong
from leitong.deduplication import budget
from leitong.reading.compression import COMPRESSIONS
from leitong.reading.records.fields import Fields
from leitong.reading.records.tables import Table

A, B, C = (han(random.Random(seed), 150) for seed in range(3))
TEXTS, KEPT_ROWS = [A, B, A, C, B], [0, 1, 3]
RECORDS = [{"id": f"r{n}", "text": text} for n, text in enumerate(TEXTS)]
TABLE = pa.Table.from_pylist(RECORDS)
zstd = import_module(COMPRESSIONS["zstd"].module)


@pytest.fixture(autouse=True)
def in_small_blocks(monkeypatch):
    monkeypatch.setattr(budget, "MAX_BLOCK_BYTES", 300)


@pytest.fixture
def kept(folder, tmp_path):
    """Deduplicate one file, and give what is kept of it."""

    def dedup(name, content, **options):
        leitong.dedup(folder({name: content}), tmp_path / "out", **options)
        return (tmp_path / "out/kept" / name).read_bytes()

    return dedup


def written(write, *arguments, **options):
    write(*arguments, target := io.BytesIO(), **options)
    return target.getvalue()


def arrow_stream(table, target):
    with pa.ipc.new_stream(target, table.schema) as writer:
        writer.write_table(table, 2)


def wet(texts):
    def record(kind, number, body):
        header = f"WARC-Type: {kind}\r\nWARC-Record-ID: {number}\r\nContent-Length: {len(body)}"
        return f"WARC/1.0\r\n{header}\r\n\r\n".encode() + body + b"\r\n\r\n"

    pages = [record("conversion", f"r{n}", text.encode()) for n, text in enumerate(texts)]
    return [record("warcinfo", "info", b"format: WET"), *pages]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return written(book.save)


FILES = {
    "a.json": json.dumps(RECORDS, indent=1),
    "array.jsonl": json.dumps(RECORDS),
    "array.txt": json.dumps(RECORDS, indent=1),
    "lines.json": jsonl(TEXTS),
    "jq.json": "".join(json.dumps(record, indent=2) + "\n" for record in RECORDS),
    "wide.json": json.dumps(RECORDS, ensure_ascii=False, indent=1).encode("utf-16"),
    "a.json.xz": lzma.compress(json.dumps(RECORDS).encode()),
    "padded.jsonl.xz": b"\0\0\0\0".join(
        lzma.compress(line) for line in jsonl(TEXTS).encode().splitlines(keepends=True)
    ),
    "unnamed.gz": gzip.compress(jsonl(TEXTS).encode()),
    "skippable.jsonl.zst": b"P*M\x18\2\0\0\0hi" + zstd.compress(jsonl(TEXTS).encode()),
    "a.arrow": written(arrow_stream, TABLE),
    "unnamed": written(arrow_stream, TABLE),
    "a.feather": written(feather.write_feather, TABLE),
    "a.warc.wet": b"".join(wet(TEXTS)),
    "a.wet.gz": b"".join(map(gzip.compress, wet(TEXTS))),
    "a.xlsx": workbook(
        rows=[["Export"], [], ["ID", " Text"], *(list(r.values()) for r in RECORDS)]
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_every_verb_reads_the_rows(name, folder, tmp_path):
    root = folder({name: FILES[name]})
    assert {(p.a, p.b) for p in leitong.pairs(root).pairs} == {("r0", "r2"), ("r1", "r4")}
    result = leitong.dedup(root, tmp_path / "out")
    assert [(d.id, d.duplicate_of) for d in result.duplicates] == [("r2", "r0"), ("r4", "r1")]
    again = leitong.dedup(tmp_path / "out/kept")
    assert (again.counts.rows, again.counts.dropped, again.problems) == (3, 0, ())


def test_zstd_with_a_long_window(kept):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 30})
    data = packer.compress(jsonl([A, A]).encode()) + packer.flush()
    assert zstd.decompress(kept("a.jsonl.zst", data)).decode() == jsonl([A])


@pytest.mark.parametrize("layout", [{}, {"indent": 2}, {"indent": "\t", "ensure_ascii": False}])
@pytest.mark.parametrize(("against", "rows"), [(None, KEPT_ROWS), ([A], [1, 3]), ([A, B, C], [])])
def test_an_array_keeps_its_layout(layout, against, rows, kept):
    found = kept("a.json", json.dumps(RECORDS, **layout) + "\n", against=against).decode()
    wanted = [RECORDS[row] for row in rows]
    assert found == json.dumps(wanted, **layout) + "\n" if rows else json.loads(found) == []


@given(
    st.lists(st.text('a"\\[]{},\n汉', min_size=1), max_size=5), st.integers(1, 40), st.booleans()
)
def test_the_array_splitter_agrees_with_plain_python(texts, block, is_indented):
    records = [{"meta": [{"x": text}], "text": text} for text in texts]
    data = json.dumps(records, ensure_ascii=False, indent=is_indented or None).encode()
    table = Table.of(stream := io.BytesIO(data), "json", Fields())
    found = table.rows(stream, table.whole, block)
    assert [text for rows in found for text in rows.texts.strings()] == texts


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", pd.DataFrame(RECORDS).to_json(), "JSON of columns"),
        ("a.json", json.dumps({"text": TEXTS}), "JSON of columns"),
        ("a.json", json.dumps(RECORDS)[:-1], "incomplete JSON after 5 rows"),
        ("a.avro", b"Obj\x01" + A.encode(), "a format that is not read"),
        ("a.warc", b"".join(wet([A])).replace(b"conversion", b"response"), "use WET"),
    ],
    ids=range(5),
)
def test_no_file_of_records_is_silently_one_row(name, content, cause, folder):
    with pytest.raises(leitong.LeitongError, match=cause):
        leitong.dedup(folder({name: content}))


ENGLISH = [f"Plain row number {n} says {n * n} and nothing else " * 8 for n in range(300)]


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.txt"])
@pytest.mark.parametrize(("start", "encoding"), [("I don’t know", "utf-8"), ("plain", "gbk")])
def test_the_first_rows_do_not_garble_later_chinese(name, start, encoding, folder):
    texts = ["text", start, *ENGLISH, "海绵城市把雨水留在原地，减轻管网压力。"]
    content = jsonl(texts) if name == "a.jsonl" else "\n".join(texts)
    root = folder({name: content.encode(encoding)})
    result = leitong.dedup(root, against=texts[-1:], lines=name == "a.txt")
    if (name, encoding) == ("a.jsonl", "gbk"):
        assert ["encoding" in problem.reason for problem in result.problems] == [True]
    else:
        assert result.counts.dropped_for_against == 1


def test_a_row_in_another_encoding_is_kept_and_listed(folder):
    rows = [b"text\n", *(f"{text}\n".encode() for text in (A, B, C))]
    result = leitong.dedup(folder({"a.csv": b"".join(rows) + "管网压力\n".encode("gbk") * 2}))
    assert (result.counts.dropped, [problem.row for problem in result.problems]) == (0, [5, 6])


def test_each_wet_record_is_its_own_gzip_member(kept):
    records, members = wet(TEXTS), []
    data = kept("a.warc.wet.gz", gzip.compress(b"".join(records)))
    while data:
        member = zlib.decompressobj(wbits=31)
        members.append(member.decompress(data))
        data = member.unused_data
    assert members == [records[0], *(records[1 + row] for row in KEPT_ROWS)]


VIEWS = pa.table(
    {
        "text": pa.array(TEXTS, pa.string_view()),
        "meta": pa.array(
            [{"tags": [t]} for t in TEXTS], pa.struct({"tags": pa.list_(pa.string_view())})
        ),
        "kind": pa.array(TEXTS).dictionary_encode(),
    },
    metadata={"origin": "test"},
)


@pytest.mark.parametrize("codec", ["uncompressed", "lz4", "zstd"])
def test_feather_keeps_its_schema_and_codec(codec, kept):
    data = kept("a.feather", written(feather.write_feather, VIEWS, compression=codec))
    table = pa.ipc.open_file(data).read_all()
    assert table.schema.equals(VIEWS.schema, check_metadata=True)
    assert table.to_pylist() == [VIEWS.to_pylist()[row] for row in KEPT_ROWS]
    assert (b'\x04"M\x18' in data, b"(\xb5/\xfd" in data) == (codec == "lz4", codec == "zstd")


def test_parquet_keeps_views_and_its_footer(kept):
    with pq.ParquetWriter(source := io.BytesIO(), VIEWS.schema) as writer:
        writer.write_table(VIEWS)
        writer.add_key_value_metadata({"licence": "cc"})
    before, after = (
        pq.ParquetFile(source),
        pq.ParquetFile(io.BytesIO(kept("a.parquet", source.getvalue()))),
    )
    assert after.metadata.metadata == before.metadata.metadata
    assert after.schema_arrow == before.schema_arrow and after.schema == before.schema
    assert after.read().to_pylist() == [VIEWS.to_pylist()[row] for row in KEPT_ROWS]


@pytest.mark.parametrize(
    "times",
    [
        pa.array(
            [datetime(9999, 12, 31), datetime(1, 1, 1, 12), None, datetime(1960, 1, 1, 1), None]
        ),
        pa.array(
            [[1_700_000_000_123_456_789], [], None, [None, 1], []], pa.list_(pa.timestamp("ns"))
        ),
    ],
    ids=["far", "fine"],
)
def test_parquet_keeps_int96_times(times, kept):
    table = TABLE.append_column("t", times).append_column("n", pa.array([Decimal("1.5")] * 5))
    options = {"use_deprecated_int96_timestamps": True, "store_decimal_as_integer": True}
    source = written(pq.write_table, table, store_schema=False, **options)
    unit = getattr(times.type, "unit", "ns")
    after = pq.ParquetFile(io.BytesIO(kept("a.parquet", source)), coerce_int96_timestamp_unit=unit)
    assert after.schema == pq.ParquetFile(io.BytesIO(source)).schema
    assert after.read().equals(table.take(KEPT_ROWS))


def test_parquet_keeps_int96_times_as_older_arrow_wrote_them(kept):
    table = pa.table({"text": [A], "t": pa.array([datetime(1969, 12, 31, 23)], pa.timestamp("ns"))})
    source = written(pq.write_table, table, flavor="spark", compression="none")
    hour, epoch = 3600 * 10**9, 2_440_588
    older = source.replace(
        struct.pack("<qi", 23 * hour, epoch - 1), struct.pack("<qi", -hour, epoch)
    )
    assert older != source and pq.read_table(io.BytesIO(kept("a.parquet", older))).equals(table)


def test_parquet_with_hadoops_lz4(kept):
    source = written(pq.write_table, TABLE, compression="lz4")
    # The codec follows the column's path in the footer: 7 becomes 5, as Thrift writes numbers.
    legacy, count = re.subn(rb"(?<=\x02id\x15)\x0e|(?<=\x04text\x15)\x0e", b"\x0a", source)
    assert count == 2
    assert pq.read_table(io.BytesIO(kept("a.parquet", legacy))).equals(TABLE.take(KEPT_ROWS))


def test_a_workbooks_formulas_links_and_notes_follow_their_rows(kept):
    with xlsxwriter.Workbook(source := io.BytesIO()) as book:
        sheet, sums = book.add_worksheet("My rows"), book.add_worksheet("Sums")
        sheet.add_table(
            "A1:C6", {"columns": [{"header": name} for name in ("text", "size", "url")]}
        )
        for row, text in enumerate(TEXTS, 2):
            sheet.write(f"A{row}", text)
            sheet.write_formula(f"B{row}", f'=LEN(A{row})&"A5"', value="150A5")
            sheet.write_url(f"C{row}", f"https://example.org/{row}")
            sheet.write_comment(f"A{row}", f"note {row}")
        sums.write_formula("A5", "=COUNTA('My rows'!A2:A6)+B5")
    data = kept("a.xlsx", source.getvalue())
    sheet, sums = openpyxl.load_workbook(io.BytesIO(data)).worksheets
    assert [
        (a.value, a.comment.text, b.value, c.hyperlink.target[-1]) for a, b, c in sheet[2:4]
    ] == [
        (TEXTS[old], f"note {old + 2}", f'=LEN(A{new})&"A5"', str(old + 2))
        for new, old in enumerate(KEPT_ROWS, 2)
    ]
    assert (sheet.max_row, sheet.tables["Table1"].ref) == (4, "A1:C4")
    assert sums["A5"].value == "=COUNTA('My rows'!A2:A4)+B5"
    assert pd.read_excel(io.BytesIO(data))["size"].tolist() == ["150A5"] * 3


def test_a_shared_formula_outlives_its_first_row(kept):
    plain = zipfile.ZipFile(
        io.BytesIO(workbook(s=[["text", "n"], [A, "=LEN(A2)"], [B, "=LEN(A3)"]]))
    )
    with zipfile.ZipFile(source := io.BytesIO(), "w") as shared:
        for name in plain.namelist():
            xml = plain.read(name).replace(b"<f>LEN(A3)</f>", b'<f t="shared" si="0"/>')
            shared.writestr(name, xml.replace(b"<f>", b'<f t="shared" ref="B2:B3" si="0">'))
    sheet = openpyxl.load_workbook(
        io.BytesIO(kept("a.xlsx", source.getvalue(), against=[A]))
    ).active
    assert list(sheet.values) == [("text", "n"), (B, "=LEN(A2)")]


def test_every_sheet_with_a_text_column_is_read(kept, tmp_path):
    data = kept(
        "a.xlsx", workbook(x=[["text"], [A], [B]], cover=[["姓名"]], y=[["text"], [A], [C]])
    )
    assert [list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(data))] == [
        [("text",), (A,), (B,)],
        [("姓名",)],
        [("text",), (C,)],
    ]
    assert [(d["id"], d["duplicate_of"]) for d in listing(tmp_path / "out")] == [("y!2", "x!2")]


def test_a_workbook_without_a_text_column_is_one_skipped_entry(folder):
    root = folder({"a.txt": A, "b.txt": B, "名单.xlsx": workbook(s=[["姓名"], ["甲"], ["乙"]])})
    assert [(s.id, "姓名" in s.reason) for s in leitong.pairs(root).skipped] == [
        ("名单.xlsx", True)
    ]


def saved_dataset(split, *shards):
    names = [f"data-{n:05}-of-{len(shards):05}.arrow" for n in range(len(shards))]
    state = {"_data_files": [{"filename": n} for n in names], "_fingerprint": "0", "_split": split}
    info = {"splits": {name: {"num_examples": 5} for name in ("test", "train")}}
    files = {"state.json": json.dumps(state), "dataset_info.json": json.dumps(info)}
    tables = (written(arrow_stream, pa.table({"text": texts})) for texts in shards)
    return {
        f"{split}/{name}": data
        for name, data in (files | dict(zip(names, tables, strict=True))).items()
    }


def test_a_saved_dataset_gets_true_counts_and_a_new_fingerprint(folder, tmp_path):
    files = saved_dataset("test", [A, A]) | saved_dataset("train", [A], [B, C])
    files["dataset_dict.json"] = '{"splits": ["train", "test"]}'
    root = folder(files | {"train/cache-1.arrow": FILES["a.arrow"]})
    result = leitong.dedup(root, tmp_path / "out")
    assert (result.counts.rows, [p.file for p in result.problems]) == (5, ["train/cache-1.arrow"])
    after = contents(tmp_path / "out/kept")
    assert after.keys() == files.keys()
    assert json.loads(after["train/state.json"])["_fingerprint"] != "0"
    splits = json.loads(after["train/dataset_info.json"])["splits"]
    assert {name: split["num_examples"] for name, split in splits.items()} == {
        "test": 1,
        "train": 2,
    }
    assert leitong.pairs(root).documents == 5


def test_two_saved_datasets_stay_apart(folder, tmp_path):
    root = folder(files := saved_dataset("test", [A]) | saved_dataset("train", [A], [B]))
    leitong.dedup([root / "test", root / "train"], tmp_path / "out")
    assert contents(tmp_path / "out/kept").keys() == files.keys()


class Dataset:
    """What `dedup` uses of Hugging Face's class, with an indices mapping."""

    features, data = None, TABLE

    def __init__(self, indices):
        self.indices = indices

    def with_format(self, name):
        return self

    def iter(self, batch_size):
        yield self.data.take(self.indices)

    def select(self, rows):
        return Dataset([self.indices[row] for row in rows])


def test_a_dataset_object_is_read_through_its_indices():
    assert leitong.dedup(Dataset([4, 2, 1, 0])).kept.indices == [4, 2]


def test_frames_with_columns_that_arrow_cannot_filter_or_convert():
    assert leitong.dedup(VIEWS).kept["text"].to_pylist() == [A, B, C]
    frame = pd.DataFrame({"id": [1, "b", 3.0, None, object()], "text": TEXTS, 7: range(5)})
    assert leitong.dedup(frame).kept.index.tolist() == KEPT_ROWS
    frame = pl.DataFrame({"id": pl.Series([object()] * 5, dtype=pl.Object), "text": TEXTS})
    assert leitong.dedup(frame).kept["text"].to_list() == [A, B, C]


def test_standard_input(tmp_path):
    def piped(data):
        command = [sys.executable, "-m", "leitong", "dedup", "-", "-o", tmp_path / "out"]
        return subprocess.run(command, input=data, capture_output=True)

    assert b"nothing came" in piped(b"").stderr and not (tmp_path / "out").exists()
    assert [piped(jsonl([A, A]).encode()).returncode for _ in range(2)] == [0, 0]
    assert b"other contents" in piped(jsonl([B, B]).encode()).stderr
    assert contents(tmp_path / "out/kept") == {"stdin.jsonl": jsonl([A]).encode()}
    assert not (tmp_path / "out/.leitong-work").exists()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs named pipes")
def test_a_named_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "rows")
    data = gzip.compress(jsonl([A, A]).encode())
    threading.Thread(target=pipe.write_bytes, args=[data], daemon=True).start()
    leitong.dedup(pipe, tmp_path / "out")
    assert gzip.decompress((tmp_path / "out/kept/rows.jsonl.gz").read_bytes()).decode() == jsonl(
        [A]
    )


def test_a_lone_document_is_said_to_be_one_row(folder, run):
    assert "--lines" in run("dedup", folder({"a.txt": "\n".join(TEXTS)}), "-o", "out").stderr


@pytest.mark.parametrize(("member", "cause"), [("xl/media/1.png", "pictures"), ("x", "damaged")])
def test_a_workbook_that_cannot_be_edited_is_copied_whole(member, cause, folder, tmp_path):
    with zipfile.ZipFile(source := io.BytesIO(FILES["a.xlsx"]), "a") as book:
        book.writestr(member, "sound")
    data = source.getvalue().replace(b"sound", b"wrong")
    result = leitong.dedup(folder({"a.xlsx": data, "b.txt": A}), tmp_path / "out")
    assert [cause in problem.reason for problem in result.problems] == [True]
    assert contents(tmp_path / "out/kept")["a.xlsx"] == data
