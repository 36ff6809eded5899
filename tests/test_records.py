"""Reading JSONL, CSV and the other formats with a text in each row."""

import csv
import io
import json

import numpy as np
import pytest
from corpora import family_corpus, jsonl
from hypothesis import given
from hypothesis import strategies as st

import leitong
from leitong.reading.records.fields import Fields
from leitong.reading.records.json_scan import find_fields, unescaped
from leitong.reading.records.streams import Storage
from leitong.reading.records.tables import Table
from leitong.text.texts import Texts
from leitong.text.tokenizer import tokenize

TEXT = st.text(
    st.sampled_from('a "\\\n\r,\t汉😀é/\x01') | st.characters(codec="utf-8"), max_size=60
)
VALUE = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | TEXT,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["text", "x"]), inner)
    ),
    max_leaves=6,
)


def parsed(data, kind, block=1 << 20, **fields):
    table = Table.of(stream := io.BytesIO(data), kind, Fields(**fields))
    table.storage = Storage(None, "utf-8", b"")
    blocks = list(table.rows(stream, table.whole, block))
    assert sum(int(rows.ends[-1]) for rows in blocks) == len(data)
    return [text for rows in blocks for text in rows.texts.strings()]


def scanned(line):
    data = np.frombuffer(line, np.uint8)
    names = Texts.utf8(["text", "a", "b"])
    starts, sizes, understood = find_fields(data, np.array([len(line)]), names, 1)
    return unescaped(data, starts[0], sizes[0]).strings()[0] if understood[0] else None


@given(VALUE, TEXT, VALUE, st.booleans())
def test_the_json_scanner_agrees_with_plain_python(before, text, after, in_ascii):
    line = json.dumps({"a": before, "text": text, "b": after}, ensure_ascii=in_ascii).encode()
    assert scanned(line + b"\r\n") == text


@given(VALUE, st.data())
def test_the_json_scanner_takes_only_what_plain_python_takes(value, data):
    line = bytearray(
        json.dumps({"a": value, "text": "汉\n", "n": -1.5e10}, ensure_ascii=False).encode()
    )
    for at in range(len(line)):
        patch = data.draw(st.sampled_from([b"", *(bytes([b]) for b in b'{}[]",:\\0e-. u\xe4\x80')]))
        damaged = bytes(line[:at] + patch + line[at + 1 :])
        if scanned(damaged) is not None:
            assert isinstance(json.loads(damaged.decode(errors="replace")), dict)


@given(st.lists(st.tuples(TEXT, TEXT), max_size=5), st.sampled_from(",;\t"), st.integers(12, 64))
def test_the_csv_splitter_agrees_with_plain_python(rows, delimiter, block):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([("x", "text"), *rows])
    assert parsed(out.getvalue().encode(), "csv", block) == ["", *(text for _, text in rows)]


@given(st.binary(max_size=80) | TEXT.map(str.encode))
def test_any_text_or_bytes_can_be_parsed_and_tokenized(data):
    for kind in ("csv", "jsonl", "lines"):
        parsed(b"text\n" + data, kind, 16)
    tokens = tokenize(Texts(np.frombuffer(bytearray(data), np.uint8), np.array([0, len(data)])))
    assert len(tokens.ids) <= len(data)


def test_nested_and_repeated_fields():
    rows = [
        {"m": {"title": "甲"}, "body": "乙"},
        {"m.title": "丙"},
        {"m": [{"title": "丁"}, {"title": 5}]},
    ]
    data = "\n".join(map(json.dumps, rows)).encode()
    assert parsed(data, "jsonl", text=("m.title", "body")) == ["甲\n乙", "丙", "丁\n5"]
    assert parsed(data, "jsonl", text=("m.1.title",)) == ["", "", "5"]
    assert parsed(json.dumps({"正文": "好"}).encode(), "jsonl", text=("正文",)) == ["好"]


@pytest.mark.parametrize(
    "table",
    [
        "id,text\r\n1,甲乙\r\n2,丙\r\n",
        "\ufeffsep=;\nID; Text \n1;甲乙\n2;丙",
        "语料导出\n,\nid,text,\n1,甲乙,\n,,\n2,丙,,\n",
        'id,text\r1, "甲乙"\r2,丙\r',
    ],
)
def test_csv_as_spreadsheets_save_it(table, folder):
    result = leitong.check(folder({"rows.csv": table}))
    assert {id_: document.text for id_, document in result.read.items()} == {"1": "甲乙", "2": "丙"}


def test_the_other_jobs_read_records(folder, run):
    a, b = family_corpus(0, 1)[0], family_corpus(1, 1)[0]
    rows = jsonl([a, b]) + json.dumps({"text": a}) + '\n{"id": "r0", "text": "又一条"}\nnot json\n'
    root = folder(
        {"rows.jsonl": rows, "lines.txt": f"{a}\n\n{b}\n{a}\n", "名单.csv": "姓名,学号\n甲,1\n"}
    )
    result = leitong.pairs(root / "rows.jsonl")
    assert [(pair.a, pair.b) for pair in result.pairs] == [("r0", "rows.jsonl:3")]
    assert (result.documents, result.skipped[0].id) == (4, "rows.jsonl:5")
    found = run("pairs", root / "lines.txt", "--lines", "--json").json()["pairs"]
    assert [(pair["a"], pair["b"]) for pair in found] == [("lines.txt:1", "lines.txt:4")]
    assert leitong.search(b, root / "rows.jsonl").hits[0].id == "r1"
    skipped = {file.id: file.reason for file in leitong.check(root).skipped}
    assert "Present: 姓名, 学号" in skipped["名单.csv"]
