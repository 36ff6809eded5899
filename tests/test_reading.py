import os
import sys
from pathlib import Path

import pytest
from samples import PAPERS, by_id, read_batch

import leitong
from leitong.reading import limits
from leitong.reading.batch import read_batches
from leitong.reading.inputs import Given, Reading

TEXT = PAPERS["01"]
TRADITIONAL = (
    "廚餘垃圾是整個分類體系中最關鍵的一環，它的水分高，又容易腐爛，混在一起就會弄髒其他的東西。" * 3
)


def ids(*inputs):
    return [document.id for document in read_batch(inputs).documents]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk", "gb18030"])
def test_encodings(folder, encoding):
    assert read_batch(folder({"a.txt": TEXT.encode(encoding)})).documents[0].text == TEXT


def test_big5(folder):
    assert (
        read_batch(folder({"a.txt": TRADITIONAL.encode("big5")})).documents[0].text == TRADITIONAL
    )


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_wrapping_and_a_bad_byte_change_no_ratio(folder, encoding):
    wrapped = "\r\n".join(TEXT[at : at + 37] for at in range(0, len(TEXT), 37))
    saved = wrapped[:300].encode(encoding) + b"\xff " + wrapped[300:].encode(encoding)
    result = leitong.check(folder({"a.txt": TEXT, "b.TEXT": saved}))
    assert [document.ratio for document in result.documents] == [1, 1]


def test_clutter_and_an_earlier_report_are_passed_over(folder):
    clutter = ["~$a.docx", ".DS_Store", "Thumbs.db", "__MACOSX/a.txt"]
    root = folder(dict.fromkeys(["a.txt", "sub/b.txt", *clutter], TEXT))
    leitong.check(root, output=root / "report")
    found = read_batch(root)
    assert [d.id for d in found.documents] == ["a.txt", "sub/b.txt"]
    assert found.skipped == []


def test_an_unreadable_file_costs_only_itself(folder):
    root = folder(
        {"a.txt": TEXT, "b.txt": TEXT, "c.txt": "", "d.bin": bytes(range(256)) * 9, "e.txt": "……"}
    )
    result = leitong.check(root)
    assert set(by_id(result)) == {"a.txt", "b.txt"}
    reasons = {file.id: file.reason for file in result.skipped}
    assert "empty" in reasons["c.txt"]
    assert "not text" in reasons["d.bin"]
    assert "no words" in reasons["e.txt"]


def test_a_file_past_the_limit_is_refused(folder, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 100)
    assert "larger than the limit" in read_batch(folder({"a.txt": TEXT})).skipped[0].reason


def test_ids_keep_enough_of_the_path_to_differ(folder):
    new, old = folder({"论文.txt": TEXT, "b.txt": TEXT}, "new"), folder({"论文.txt": TEXT}, "old")
    assert ids(new, old) == ["b.txt", "new/论文.txt", "old/论文.txt"]
    assert ids(new / "b.txt", "a text") == ["b.txt", "0"]
    source = by_id(leitong.check(new / "论文.txt", against=old))["new/论文.txt"].sources[0]
    assert (source.id, source.ratio) == ("old/论文.txt", 1)


def test_a_file_named_twice_is_not_its_own_source(folder):
    root = folder({"a.txt": TEXT, "b.txt": PAPERS["02"]})
    checked, others = read_batches(Given.of(root / "a.txt"), Given.of(root), reading=Reading())
    assert [d.id for d in checked.documents + others.documents] == ["a.txt", "b.txt"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and names of any bytes")
def test_odd_directory_entries(folder):
    root = folder({"a.txt": TEXT, os.fsdecode("论文.txt".encode("gbk")): TEXT})
    (root / "loop").symlink_to(root)
    (root / "gone.txt").symlink_to(root / "nowhere")
    os.mkfifo(root / "pipe")
    found = read_batch(root)
    assert {d.id for d in found.documents} == {"a.txt", "论文.txt"}
    assert [file.id for file in found.skipped] == ["gone.txt", "pipe"]


def test_nothing_to_read_is_an_error(folder):
    with pytest.raises(leitong.LeitongError, match="no such file or folder: missing"):
        leitong.check(Path("missing"))
    with pytest.raises(leitong.LeitongError, match=r"no readable file to check: a\.txt"):
        leitong.check(folder({"a.txt": ""}))
    with pytest.raises(leitong.LeitongError, match="nothing to compare"):
        leitong.check(TEXT)
    with pytest.raises(leitong.LeitongError, match="to check against"):
        leitong.check([TEXT, TEXT], against=folder({".hidden": ""}, "none"))
