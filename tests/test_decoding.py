"""Bytes become the text that was saved, and `encoding` settles the rest."""

import random

import pytest
from samples import PAPERS

import leitong
from leitong.reading.decoding import read_text
from leitong.runtime.errors import UnreadableError

ENGLISH = "The committee met on Tuesday and approved the budget.\n" * 40
PROGRAM = "int total = 0;\n" * 200
PUNCTUATION = "int total = 0；\n"  # In GBK this is good Latin-1 as well.


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (ENGLISH + "Müller", "utf-8"),
        (ENGLISH + "😀", "utf-8"),
        (ENGLISH + "a naïve café’s menu", "cp1252"),
        (PROGRAM + "// 计算总和\n", "gbk"),
        ("编号,姓名\n1,王某\n2,李某\n", "gbk"),
        ("這裏的氣候恒久不變，我們每年都會來這裏觀察植物的生長。", "cp950"),
        (PAPERS["01"], "utf-16"),
    ],
)
def test_little_evidence_is_enough(text, encoding):
    assert read_text(text.encode(encoding)) == text


def test_valid_utf8_is_never_misread():
    generator = random.Random(0)
    for low, high in [(0xA0, 0x800), (0x800, 0xD800), (0x10000, 0x20000)] * 100:
        text = f"plain {chr(generator.randrange(low, high))} text"
        assert read_text(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_a_bad_byte_costs_only_itself(encoding):
    halves = "😀" + PAPERS["01"], PAPERS["02"]
    assert read_text(b"\xff".join(half.encode(encoding) for half in halves)) == "\ufffd".join(
        halves
    )


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html", "a.tex", "a.csv", "a.c"])
def test_the_encoding_can_be_given(folder, name):
    text = "text\n" * (name == "a.csv") + PUNCTUATION
    path = folder({name: text.encode("gbk")}) / name
    result = leitong.compare(path, path, encoding="gbk", code=name == "a.c")
    assert "0；" in result.read[result.a].text


def test_a_given_encoding_spares_utf8(folder):
    root = folder({"a.txt": PAPERS["01"].encode(), "b.txt": PAPERS["01"].encode("gb18030")})
    assert leitong.pairs(root, encoding="gb18030").pairs[0].similarity == 1


def test_noise_is_no_text():
    for seed in range(20):
        with pytest.raises(UnreadableError):
            read_text(random.Random(seed).randbytes(3000))


def test_dedup_writes_a_table_in_the_encoding_that_was_given(folder, tmp_path):
    rows = "text\n天気がいい\n天気がいい\n雨が降る\n"
    leitong.dedup(folder({"a.csv": rows.encode("euc_jp")}), tmp_path / "out", encoding="euc-jp")
    assert (tmp_path / "out/kept/a.csv").read_text("euc_jp") == "text\n天気がいい\n雨が降る\n"


@pytest.mark.parametrize("name", ["gb-2345", "zip"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(leitong.SettingsError, match="is no encoding"):
        leitong.pairs(["a"], encoding=name)
