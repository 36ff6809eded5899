"""Scans and photographs are read by OCR, and screenshots are not."""

import io
import os
import shutil
import sqlite3
import struct
import subprocess
import sys
import zlib
from contextlib import closing

import numpy as np
import pypdfium2
import pytest
from handins import SCAN, column, pdf, shown, zipped
from PIL import Image, ImageDraw, ImageFont
from samples import PAPERS, read_batch

import leitong
from leitong.library.catalogue import recall
from leitong.reading.formats.scan import Sheet
from leitong.reading.ocr import layout, recognition

LINES = [
    "Rain gardens hold the water where it falls on the",
    "street, and so the old drains of the town can cope",
    "with a storm that would once have flooded the shops.",
]
PROSE = "\n".join(LINES)
TERMINAL = "Total Throughput: 1.14 MB/s\nNumber of Errors: 0\nRead times Max: 0.080 s"
TYPED = PAPERS["01"][:300]


def picture(text=PROSE, size=(630, 891)):
    page = Image.new("RGB", size, "white")
    font = ImageFont.load_default(22)
    ImageDraw.Draw(page).text((40, 150), text, "black", font, spacing=18)
    return page


def saved(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def drawn(image, share=1):
    """Draw a picture on a PDF page, over this share of its width and height."""
    return (
        f"q {595 * share} 0 0 {842 * share} 0 0 cm BI /W {image.width} /H {image.height} "
        f"/BPC 8 /CS /G /F /AHx ID {image.convert('L').tobytes().hex()}> EI Q\n"
    )


def test_only_the_scanned_pages_of_a_report_are_read_and_marked(folder, tmp_path):
    scan, screenshot = drawn(picture().rotate(2, fillcolor="white")), drawn(picture(), 0.8)
    pages = column(TYPED), scan, screenshot + shown("图 1 运行结果"), drawn(picture(TERMINAL), 0.8)
    root = folder({"a.pdf": pdf(*pages), "b.txt": PROSE})
    result = leitong.check(root, output=tmp_path / "report", lang="en")
    assert result.documents[0].id == "b.txt" and result.documents[0].ratio > 0.85
    assert result.read["a.pdf"].warnings == (
        "pages that were read by OCR, which may have errors: 2",
        "pages that are only images were not read: 3–4",
    )
    html = "".join(p.read_text("utf-8") for p in (tmp_path / "report/papers").glob("*.html"))
    assert html.count("<span class=ocr>Rain") == 1 == html.count(">Read by OCR<")


def test_a_page_whose_font_gives_garbage_is_read(folder):
    """The font draws letters, but its map calls them private characters."""
    ranges = "1 begincodespacerange<00><ff>endcodespacerange 1 beginbfrange<21><7e><e021>endbfrange"
    fonts = (
        "90 0 obj<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 91 0 R>>"
        f"endobj\n91 0 obj<</Length {len(ranges)}>>stream\n{ranges}\nendstream endobj\ntrailer"
    )
    garbled = "".join(
        f"BT /G 14 Tf 60 {600 - 22 * n} Td ({s}) Tj ET\n" for n, s in enumerate(LINES)
    )
    page = garbled + shown("这一行的字体没有嵌入", y=500) + drawn(picture(TERMINAL), 0.5)
    data = pdf(page).replace(b"/F 3 0 R", b"/F 3 0 R/G 90 0 R").replace(b"trailer", fonts.encode())
    assert "Rain" not in pypdfium2.PdfDocument(data)[0].get_textpage().get_text_range()
    [document] = read_batch(folder({"a.pdf": data})).documents
    assert document.text.splitlines() == [*LINES, "这一行的字体没有嵌入"]


def test_a_word_file_of_pasted_pages_is_read(folder):
    ooxml = "http://schemas.openxmlformats.org/"
    drawings = "".join(
        f'<p><r><drawing><d:inline><d:extent cy="{centimetres * 360_000}"/><c:pic>'
        '<a:blip r:embed="x"/></c:pic></d:inline></drawing></r></p>'
        for centimetres in (22, 8)
    )
    parts = {
        "[Content_Types].xml": "<Types/>",
        "word/document.xml": f'<document xmlns="{ooxml}wordprocessingml/2006/main" '
        f'xmlns:a="{ooxml}drawingml/2006/main" xmlns:r="{ooxml}officeDocument/2006/relationships" '
        f'xmlns:c="{ooxml}drawingml/2006/picture" '
        f'xmlns:d="{ooxml}drawingml/2006/wordprocessingDrawing"><body>{drawings}</body></document>',
        "word/_rels/document.xml.rels": '<all><Relationship Id="x" Target="1.png"/></all>',
        "word/1.png": saved(picture(), "PNG"),
    }
    [document] = read_batch(folder({"a.docx": zipped(parts)})).documents
    assert document.text.strip() == PROSE


def test_a_report_of_captioned_screenshots_keeps_its_captions(folder):
    page = drawn(picture(TERMINAL), 0.7) + shown("图 1 运行结果")
    [document] = read_batch(folder({"a.pdf": pdf(page)})).documents
    assert "运行结果" in document.text and not document.recognised


def test_photographs_are_read_whichever_way_up(folder):
    (exif := Image.Exif())[274] = 2  # Only this tag says that the picture is mirrored.
    turned = [picture().rotate(angle, expand=True) for angle in (90, 180, 265)]
    files = {
        "a.jpg": saved(picture().transpose(Image.FLIP_LEFT_RIGHT), "JPEG", exif=exif),
        "b.tif": saved(turned[0], "TIFF", save_all=True, append_images=turned[1:]),
    }
    shares = []
    result = leitong.check(folder(files), progress=lambda *step: shares.append(step))
    assert [result.read[name].text.count(PROSE[:-1]) for name in files] == [1, 3]
    reading = [share for stage, share in shares if stage == "Reading"]
    assert reading == sorted(reading) and len(set(reading)) > 4


def test_photographs_beside_a_readme_are_a_hand_in_and_screenshots_are_not(folder):
    files = {
        "2099001/readme.md": "作业见照片。",
        "2099001/page.jpg": saved(picture(), "JPEG"),
        "2099001/terminal.jpg": saved(picture(TERMINAL), "JPEG"),
        "2099001/wide.png": saved(picture(size=(700, 300)), "PNG"),
        "2099002/report.txt": PROSE,
        "2099002/shot.jpg": saved(picture(), "JPEG"),
    }
    result = leitong.check(folder(files))
    assert {d.id for d in result.documents if d.ratio} == {"2099001/page.jpg", "2099002/report.txt"}
    assert [(side.kind, side.count) for side in result.side_files] == [("pictures", 3)]


def test_dedup_keeps_pictures_that_share_only_a_caption(folder):
    files = {f"{n}.png": saved(picture("Stock photo", (400, 300 + n)), "PNG") for n in range(2)}
    files |= {"a.txt": PROSE, "b.jpg": saved(picture(), "JPEG")}
    result = leitong.dedup(folder(files), threshold=0.8)
    assert [duplicate.id for duplicate in result.duplicates] == ["b.jpg"]


@pytest.mark.parametrize(("ocr", "advice"), [(True, 'pip install ".[ocr]"'), (False, "--no-ocr")])
def test_without_ocr_the_message_says_how_to_get_it(folder, monkeypatch, ocr, advice):
    monkeypatch.setattr(recognition, "PACKAGES", ("not_installed",) if ocr else ())
    files = {"a.pdf": pdf(SCAN), "b.png": saved(picture(), "PNG"), "c.txt": PROSE}
    result = leitong.check(folder(files | {"d.pdf": pdf(column(TYPED), SCAN)}), ocr=ocr)
    assert [advice in file.reason for file in result.skipped] == [True, True]
    assert advice in result.read["d.pdf"].warnings[-1]


def test_a_slow_page_is_named_and_costs_only_itself(folder, monkeypatch):
    monkeypatch.setattr(recognition, "PAGE_SECONDS", 0.01)
    [document] = read_batch(folder({"a.pdf": pdf(column(TYPED), SCAN)})).documents
    assert document.warnings[-1].startswith("OCR failed on pages 2: its reader took over")
    assert TYPED[:10] in document.text and not document.scan_digest


def test_a_huge_or_damaged_image_is_refused(folder):
    small = saved(picture(), "PNG")
    header = b"IHDR" + struct.pack(">II", 50_000, 50_000) + small[24:29]
    huge = small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]
    skipped = read_batch(folder({"a.png": huge, "b.jpg": b"\xff\xd8\xff"})).skipped
    assert [file.reason.split(";")[0] for file in skipped] == [
        "an image of over 120 million pixels",
        "a damaged image",
    ]


def test_a_library_never_recognises_a_file_again(folder, library, monkeypatch):
    with closing(sqlite3.connect(next(library.folder.glob("*.sqlite*")))) as connection:
        connection.execute("DROP TABLE scans")  # An earlier library has none.
    library.remove("01")
    root = folder({"a.pdf": pdf(column(TYPED), drawn(picture()), SCAN)})
    assert len(library.add(root).added) == 1
    [document] = read_batch(root).documents

    monkeypatch.setattr(recognition, "RECOGNISER", "os:abort")
    assert leitong.check({"x": PROSE}, against=library).documents[0].ratio == 1
    assert recall(library.folder, document.scan_digest) == {2: PROSE + "\n"}
    assert not library.add(root).added
    library.remove("a.pdf")
    assert recall(library.folder, document.scan_digest) is None


def test_two_columns_are_read_one_after_the_other():
    def box(left, right, y):
        return [(left, y), (right, y), (right, y + 8), (left, y + 8)]

    body = [box(left, left + 45, y) for y in (20, 30, 40) for left in (0, 55)]
    boxes = np.array([box(20, 80, 0), *body], np.float32)
    assert list(layout.in_reading_order(boxes)) == [[0], [1], [3], [5], [2], [4], [6]]


def test_a_garbled_page_that_ocr_cannot_see_stays_unread():
    assert Sheet(garbage=500, ocr="always").recovered("第三章") is None


# Every Python process of the run loads this. It refuses what it records.
WATCHER = """
import os, sys

def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        fault = "" if os.environ.get("ORT_DISABLE_TELEMETRY") == "1" else "telemetry"
    elif event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        fault = event
    else:
        return
    with open(os.environ["WATCHED"], "a") as log:
        print(fault or f"loaded in {sys.orig_argv[-1]}", file=log)
    if fault:
        raise OSError(fault)

sys.addaudithook(watch)
"""


def test_only_workers_load_ocr_and_none_makes_a_connection(folder, tmp_path):
    """Where there is strace, it also watches the libraries that are not written in Python."""
    watcher, log = folder({"sitecustomize.py": WATCHER}, "watcher"), tmp_path / "watched"
    root = folder({"a.png": saved(picture(), "PNG"), "b.txt": PROSE, "c.pdf": pdf(column(TYPED))})
    paths = os.pathsep.join([str(watcher), *sys.path])
    environment = {"PYTHONPATH": paths, "WATCHED": str(log), "ORT_DISABLE_TELEMETRY": ""}
    (trace := tmp_path / "trace").touch()
    strace = ["strace", "-f", "-o", trace, "-e", "trace=connect,sendto,sendmsg,sendmmsg"]

    def compare(*names):
        command = [sys.executable, "-m", "leitong", "compare", *(root / name for name in names)]
        command = strace + command if shutil.which("strace") else command
        return subprocess.check_output(command, env=os.environ | environment)

    compare("b.txt", "c.pdf")
    assert not log.exists()
    assert b"100" in compare("a.png", "b.txt")
    assert set(log.read_text("utf-8").splitlines()) == {"loaded in leitong.reading.formats"}
    assert "AF_INET" not in trace.read_text("utf-8")
