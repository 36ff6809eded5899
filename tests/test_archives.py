import bz2
import gzip
import io
import lzma
import struct
import sys
import tarfile
import zipfile
import zlib
from functools import partial
from itertools import cycle

import py7zr
import pytest
import rars
from handins import column, pdf, zipped
from samples import filler, read_batch

import leitong
from leitong.reading import limits
from leitong.reading.compression import compressed
from leitong.reading.formats.registry import format_of
from leitong.reading.member_names import decoded_names
from leitong.reading.unpacking import process

TEXTS = {f"{name}.txt": filler(number, 10) for number, name in enumerate("丙甲乙")}


def encoded(files):
    return {n: c.encode() if isinstance(c, str) else c for n, c in files.items()}.items()


def tar(files, pack=bytes, extra=(), **options):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w", **options) as archive:
        for name, content in encoded(files):
            archive.addfile(header(name, size=len(content)), io.BytesIO(content))
        for member in extra:
            archive.addfile(member)
    return pack(data.getvalue())


def header(name, **fields):
    member = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(member, field, value)
    return member


def seven_zip(files, **options):
    with py7zr.SevenZipFile(data := io.BytesIO(), "w", **options) as archive:
        for name, content in encoded(files):
            archive.writestr(content, name)
    return data.getvalue()


def rar_builder(files, **options):
    builder = rars.RarBuilder(**options)
    for name, content in encoded(files):
        builder.add_bytes(content, name)
    return builder


def rar(files, **options):
    return rar_builder(files, **options).to_bytes()


PACKERS = {
    "7z": seven_zip,
    "rar4": partial(rar, format="rar29", solid=True),
    "rar5": partial(rar, solid=True),
    "tar": tar,
    "tgz": partial(tar, pack=gzip.compress),
    "tbz": partial(tar, pack=bz2.compress),
    "txz": partial(tar, pack=lzma.compress),
    "tzst": partial(tar, pack=partial(compressed, name="zstd")),
}
MAIN = [seven_zip, rar, PACKERS["tgz"]]


@pytest.fixture
def read(folder):
    """Each member's text, or the id of the reason why it has none. The archive itself is ''."""

    def members(content, name="a"):
        batch = read_batch(folder({name: content}) / name)
        found = {d.id: d.text for d in batch.documents} | {s.id: s.reason.id for s in batch.skipped}
        return {id_.partition("/")[2]: outcome for id_, outcome in found.items()}

    return members


@pytest.mark.parametrize("kind", PACKERS)
def test_every_kind_is_known_by_its_content(read, kind):
    assert read(PACKERS[kind](TEXTS)) == TEXTS


def test_kinds_nest_to_the_same_depth_as_zips(read):
    nested = tar({"b": rar({"c": seven_zip({"d": zipped({"e.txt": "text"})})})})
    assert read(nested) == {"b/c/d/e.txt": "text"}
    assert list(read(zipped({"z": nested})).values()) == ["unread.too_deep"]


def test_programs_and_dedup_take_archives(folder, tmp_path):
    source = "".join(f"def f{n}(x):\n    return x * {n} + len(str(x))\n" for n in range(9))
    root = folder({"a.7z": seven_zip({"m.py": source}), "b.rar": rar({"src/n.py": source})})
    assert [d.id for d in leitong.check(root, code=True).documents] == ["a.7z", "b.rar"]
    root = folder({"c.tgz": PACKERS["tgz"]({"a.txt": filler(1), "b.txt": filler(1)})}, "corpus")
    leitong.dedup(root / "c.tgz", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out/kept/c.tgz").iterdir()] == ["a.txt"]


@pytest.mark.parametrize("pack", MAIN)
def test_limits(read, pack, monkeypatch):
    data = pack({"big.txt": "a" * 2 * limits.MB, "small.txt": "text"})
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", limits.MB)
    assert read(data) == {"big.txt": "unread.too_large", "small.txt": "text"}
    monkeypatch.setattr(limits, "UNPACKED_BYTES_ALLOWED", limits.MB)
    assert read(data) == {"": "unread.too_large"}


def test_a_tar_is_refused_by_its_headers(read):
    sparse = {"GNU.sparse.size": str(1 << 40), "GNU.sparse.map": "0,0"}
    assert read(tar({}, extra=[header("a", pax_headers=sparse)])) == {"": "unread.too_large"}
    long = header("a", pax_headers={"comment": "a" * 20 * limits.MB})
    assert read(tar({}, gzip.compress, [long])) == {"": "unread.damaged_archive"}


def test_links_and_names_stay_inside(read, folder):
    outside = str(folder({"outside.txt": "other"}, "elsewhere") / "outside.txt")
    links = [
        header("soft.txt", type=tarfile.SYMTYPE, linkname=outside),
        header("hard.txt", type=tarfile.LNKTYPE, linkname=outside),
        header("copy.txt", type=tarfile.LNKTYPE, linkname="../a.txt"),
    ]
    refused = dict.fromkeys(("soft.txt", "hard.txt"), "unread.irregular")
    assert read(tar({"../a.txt": "a"}, extra=links)) == refused | {"a.txt": "a", "copy.txt": "a"}


@pytest.mark.parametrize(
    "pack",
    [
        partial(seven_zip, password="x"),
        partial(seven_zip, password="x", header_encryption=True),
        partial(rar, password="x"),
        partial(rar, password="x", encrypt_headers=True),
    ],
)
def test_encrypted(read, pack):
    assert list(read(pack({"a.txt": "text"})).values()) == ["unread.encrypted_archive"]


def test_volumes(read, tmp_path):
    builder = rar_builder({"a.txt": "a" * 3000}, store=True, volume_size=1024)
    builder.write_volumes(str(tmp_path / "v.part1.rar"))
    assert read(min(tmp_path.glob("*.rar")).read_bytes()) == {"a.txt": "unread.volume"}
    assert read(seven_zip(TEXTS)[:200], "a.7z.001") == {"": "unread.volume"}


@pytest.mark.parametrize(
    "pack", [partial(seven_zip, filters=[{"id": py7zr.FILTER_COPY}]), partial(rar, store=True)]
)
def test_damage_costs_one_member(read, pack):
    data = pack({"a.txt": "first", "b.txt": "second", "c.txt": "third"})
    expected = {"a.txt": "first", "b.txt": "unread.damaged_member", "c.txt": "third"}
    assert read(data.replace(b"second", b"SECOND")) == expected
    assert read(data[:60]) == {"": "unread.damaged_archive"}


def test_a_tar_that_breaks_off_says_so(read):
    data, lost = tar({"a.txt": "first", "b.txt": "second"}), "unread.damaged_archive"
    assert read(data.replace(b"b.txt", b"c.txt")) == {"a.txt": "first", "…": lost}
    assert read(data[:1540]) == {"a.txt": "first", "b.txt": lost, "…": lost}


@pytest.mark.parametrize(
    ("script", "reason"),
    [("import os; os._exit(9)", "crashed"), ("import time; time.sleep(60)", "timed_out")],
)
def test_a_lost_unpacker_costs_its_archive(read, monkeypatch, script, reason):
    monkeypatch.setattr(process, "COMMAND", [sys.executable, "-c", script])
    monkeypatch.setattr(limits, "READER_SECONDS", 0.2 if reason == "timed_out" else 60)
    assert read(rar(TEXTS)) == {"": f"unread.reader_{reason}"}


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", ["谢伟.txt"]),
        ("gbk", ["王堃.txt"]),
        ("cp950", ["許功蓋/報告.txt", "陳小明.txt"]),
        ("cp932", ["レポート/山田太郎.txt"]),
        ("cp437", ["Müller.txt"]),
        ("utf-8", ["Müller.txt", "谢伟.txt"]),
        ("utf-8", ["Иванов.txt"]),
    ],
)
def test_names_without_an_encoding(read, encoding, names):
    assert sorted(read(zipped(dict.fromkeys(names, "text"), encoding))) == names


def test_names_in_a_tar(read):
    assert read(tar(TEXTS, format=tarfile.GNU_FORMAT, encoding="gbk")) == TEXTS


def test_a_chosen_encoding_is_for_names_that_are_not_utf8():
    assert decoded_names(["김민수".encode("cp949"), "谢伟".encode()], "cp949") == ["김민수", "谢伟"]


@pytest.mark.parametrize(("made_for", "name"), [(b"a.txt", "陳.txt"), (b"old.txt", "a.txt")])
def test_the_unicode_path_field_counts_unless_it_is_stale(read, made_for, name):
    field = struct.pack("<BI", 1, zlib.crc32(made_for)) + "陳.txt".encode()
    member = zipfile.ZipInfo("a.txt")
    member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(member, "text")
    assert read(data.getvalue()) == {name: "text"}


def test_caj_files_that_hold_a_pdf(read):
    whole = pdf(column("甲" + filler(1, 3)), column("乙" + filler(2, 3)))
    masked = bytes(a ^ b for a, b in zip(whole + b"metadata", cycle(b"FZHMEI")))
    assert read(b"KDH 2.00".ljust(254) + masked) == read(whole)

    objects = whole[whole.index(b"3 0 obj") : whole.index(b"trailer")]
    objects = objects.replace(b"6 0 obj", b"3 0 obj\n<</Type/Fo\n6 0 obj")
    objects = objects.replace(b"/MediaBox[0 0 595 842]", b"")
    head = b"CAJ".ljust(16, b"\0") + struct.pack("<8I", 2, 24, 48, 0, 4, 48, 0, 6)
    assert read(head + objects) == read(whole)
    assert read(head + objects[:900]) == {"": "unread.damaged_caj"}
    assert read(b"HN\0\0" + bytes(200)) == {"": "unread.caj"}


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (zipped(dict.fromkeys(("mimetype", "META-INF/container.xml", "EPUB/a.opf"), "")), "epub"),
        (
            zipped(dict.fromkeys(("a/mimetype", "a/content.xml", "a/ppt/presentation.xml"), "")),
            "zip",
        ),
        (zipped(dict.fromkeys(("content.xml", "META-INF/container.xml", "a.txt"), "")), "zip"),
        (b"RIFF\0\1\0\0WEBPVP8 ", "image"),
        (b"BM" + bytes(12) + b"(\0\0\0", "image"),
        (b"BM25 ranks documents by their terms.", "text"),
        (b"\0\0\0\x18ftypheic", "heic"),
        (tar({"%PDF-1.4": ""}), "tar"),
        (gzip.compress(b"%PDF-1.4"), "other archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_formats_are_told_apart(content, name):
    assert format_of(io.BytesIO(content), "a") == name
