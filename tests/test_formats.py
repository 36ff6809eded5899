import sys
import textwrap
from pathlib import Path
from random import Random

import pytest
from handins import SCAN, column, docx, para, paras, pdf, run, shown, zipped
from samples import PAPERS, by_id, filler, paragraph, read_batch

import leitong
from leitong.reading import limits, workers
from leitong.reading.formats.garbled import legible
from leitong.reading.formats.pdf import AS_TYPED

THESIS = Path(__file__).with_name("thesis")
TEXT = filler(0, 10)


@pytest.fixture
def read(folder):
    """A file's document, or the reason that it has none."""

    def one(name, content):
        batch = read_batch(folder({name: content}) / name)
        return batch.documents[0] if batch.documents else batch.skipped[0].reason

    return one


def letters(document):
    return "".join(document.text.split())


def test_one_thesis_in_four_formats():
    result = leitong.check([THESIS, filler(99) + paragraph("01", 2) + paragraph("01", 3)])
    versions = [document for document in result.documents if document.id != "0"]
    for document in versions:
        *own, third = document.sources
        assert own and all(source.own and source.ratio >= 0.98 for source in own)
        assert third.id == "0"
        assert [part.kind for part in document.parts] == [part.kind for part in versions[0].parts]
    against_third = [document.ratio_without_own for document in versions]
    assert len(versions) == 4
    assert 0.04 < min(against_third) <= max(against_third) < min(against_third) + 0.005


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.docx", "doc"),
        ("a.doc", "docx"),
        ("a.doc.doc", "txt"),
        ("a.caj", "pdf"),
        ("a.wps", "doc"),
        ("a", "pdf"),
    ],
)
def test_a_file_is_read_by_what_it_is(read, name, form):
    assert "海绵城市" in letters(read(name, (THESIS / f"thesis.{form}").read_bytes()))


def test_what_counts_in_a_word_file(read):
    box = f"<w:r><w:pict><v:shape><v:textbox><w:txbxContent>{paras('文本框')}</w:txbxContent></v:textbox></v:shape></w:pict></w:r>"
    white = '<w:color w:val="FFFFFF"/>'
    body = para(
        run("正文"),
        f"<w:ins>{run('插入')}</w:ins><w:del><w:r><w:delText>删除</w:delText></w:r></w:del>",
        '<w:r><w:footnoteReference w:id="2"/><w:commentReference w:id="0"/></w:r>',
        *(run("隐藏", "<w:vanish/>"), run("白字", white), run("小字", '<w:sz w:val="2"/>')),
    )
    body += f'<w:tbl><w:tr><w:tc><w:tcPr><w:shd w:val="clear" w:fill="003366"/></w:tcPr>{para(run("表头", white))}</w:tc>'
    body += f"<w:tc>{paras('表格')}</w:tc></w:tr></w:tbl>"
    body += f"<w:sdt><w:sdtContent>{paras('控件')}</w:sdtContent></w:sdt>{para(box)}"
    document = read("a.docx", docx(body, footnote="脚注", comment="批注"))
    assert document.text.split() == ["正文插入†", "表头", "表格", "控件", "文本框", "脚注"]
    assert document.warnings == (
        "possible evasion: 6 characters of hidden, white or tiny text were not counted",
    )
    assert document.properties["author"] == "机房电脑"


def test_heading_styles_give_chapters(folder):
    titles = ["问题的由来", "一种新的办法"]
    body = "".join(
        para(run(t), properties='<w:outlineLvl w:val="0"/>') + paras(TEXT) for t in titles
    )
    (document,) = leitong.check(folder({"a.docx": docx(body)}), against=TEXT).documents
    assert [part.title for part in document.parts] == titles


def test_a_passage_runs_across_columns_and_pages(folder):
    text = filler(1, 36)
    pages = [
        shown(f"给排水学报 第{n + 1}期", y=800)
        + "".join(shown(mark, 20, y) for mark, y in zip("装订线", (600, 400, 200), strict=True))
        + column(text[384 * n :][:192], width=16)
        + column(text[384 * n + 192 :][:192], x=320, width=16)
        + shown(f"- {n + 1} -", 290, 40)
        for n in range(3)
    ]
    result = leitong.compare(text[400:], folder({"a.pdf": pdf(*pages)}) / "a.pdf")
    (passage,) = result.passages
    assert (passage.kind, passage.page, passage.source_page, result.ratio) == (
        "verbatim",
        None,
        2,
        1,
    )


@pytest.mark.parametrize("unseen", [{"state": "1 g"}, {"state": "3 Tr"}, {"size": 1}])
def test_unseen_text_in_a_pdf_is_flagged_and_dropped(read, unseen):
    document = read(
        "a.pdf", pdf(shown("前半句") + shown("干扰", x=106, **unseen) + shown("后半句", x=130))
    )
    assert letters(document) == "前半句后半句"
    assert "2 characters of hidden" in document.warnings[0]


@pytest.mark.parametrize(
    "page",
    [SCAN + shown("看得见", state="3 Tr"), "0 0 595 842 re f\n" + shown("看得见", state="1 g")],
)
def test_an_ocr_layer_and_white_on_black_are_read(read, page):
    assert letters(read("a.pdf", pdf(column(TEXT), page))).endswith("看得见")


GARBAGE = {
    "rare characters": [chr(code) for code in range(0x4E00, 0x9FA5)],
    "punctuation": list("!\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGH"),
}


@pytest.mark.parametrize("alphabet", GARBAGE.values(), ids=GARBAGE)
def test_garbage_is_never_taken_for_clean_text(read, alphabet):
    garbage = column("".join(Random(0).choices(alphabet, k=400)))
    assert "fonts give garbage" in read("a.pdf", pdf(garbage))
    partly = read("b.pdf", pdf(column(TEXT), garbage, garbage, SCAN, column(TEXT[::-1])))
    assert [warning.rpartition(": ")[2] for warning in partly.warnings] == ["4", "2–3"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pdf(SCAN, SCAN), "only images"),
        (b"%PDF-1.4\nbroken", "damaged"),
        (b"CAJ\0" + bytes(99), "CAJ"),
        (b"Rar!\x1a\x07\0", "RAR"),
        (b"\xff\xd8\xff\xe0", "image"),
        (docx(paras(TEXT))[:900], "damaged"),
        (docx(""), "no text"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (zipped({}), "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_are_skipped_with_the_cause(read, content, cause):
    assert cause in read("a.docx", content)


def test_html_and_markdown(read):
    page = "<title>题</title><p>甲<b>乙</b><!-- 注 --><span style='display: none'>藏</span><p>丙&amp;<script>x</script>"
    document = read("a.html", page + "<font>" * 3000 + "丁")
    assert document.text.split() == ["甲乙", "丙&丁"]
    assert "hidden" in document.warnings[0]
    assert "丙" in read("a.doc", f"<html><meta charset=gbk>{TEXT}{page}".encode("gbk")).text
    assert read(
        "a.md", "---\ntitle: 题\n---\n# 甲\n\n*乙*[丙](http://example.org)"
    ).text.split() == ["甲", "乙丙"]


PROJECT = {
    "paper/main.tex": r"""\documentclass{ctexbook}\usepackage{x}\begin{document}
        \input{chapters/one}\include{two} % \input{draft}
        \input{../secret}\includegraphics{figure}\end{document}""",
    "paper/chapters/one.tex": r"\chapter{绪论}见\href{http://example.org}{链接}和\texttt{代码}\cite{a}。\input{main}",
    "paper/two.tex": r"\chapter{方法}百分之 5\% \verb|x_1|".encode("utf-16"),
    "paper/figure.pdf": pdf(SCAN),
    "paper/refs.bib": "@book{a, title={书}}",
    "secret.tex": "秘密",
}


@pytest.mark.parametrize("packed", [False, True])
def test_a_latex_project_is_one_document_that_stays_in_its_folder(folder, packed):
    batch = read_batch(folder({"all.zip": zipped(PROJECT)} if packed else PROJECT))
    main, other = batch.documents
    assert (letters(main), letters(other)) == ("绪论见链接和代码†。方法百分之5%x_1", "秘密")
    assert main.warnings == ("../secret was not read: it is not in the folder",)
    assert batch.skipped == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_an_include_follows_no_link_or_absolute_path_out(folder):
    secret = folder({"secret.tex": "秘密"}, "elsewhere") / "secret.tex"
    root = folder({"main.tex": rf"正文\input{{link}}\input{{{secret}}}"})
    (root / "link.tex").symlink_to(secret)
    assert letters(read_batch(root / "main.tex").documents[0]) == "正文"


@pytest.mark.parametrize("encoding", [None, "gbk", "utf-8"])
def test_names_in_a_zip_of_zips(folder, encoding):
    inner = zipped({"终稿.docx": docx(paras(TEXT)), "__MACOSX/._终稿.docx": "x"}, encoding)
    root = folder({"hand-in.zip": zipped({"一班/甲.zip": inner, "../../乙.txt": TEXT}, encoding)})
    assert set(by_id(leitong.check(root))) == {
        "hand-in.zip/一班/甲.zip/终稿.docx",
        "hand-in.zip/乙.txt",
    }


def test_an_encrypted_member_is_named(read):
    data = bytearray(zipped({"a.txt": TEXT}))
    data[data.index(b"PK\1\2") + 8] |= 1
    assert "encrypted" in read("a.zip", bytes(data))


def test_limits_on_archives(read, monkeypatch):
    nested = zipped({"a.txt": TEXT})
    for _ in range(limits.MAX_NESTING):
        nested = zipped({"a.zip": nested})
    assert "nest deeper" in read("a.zip", nested)
    monkeypatch.setattr(limits, "UNPACKED_BYTES_ALLOWED", limits.MB)
    monkeypatch.setattr(limits, "MAX_XML_BYTES", limits.MB)
    assert "larger than the limit" in read("b.zip", zipped({"a.txt": "a" * 2 * limits.MB}))
    part = zipped({"a.txt": "a" * (limits.MB // 2)})
    assert "larger than the limit" in read("d.zip", zipped({f"{n}.zip": part for n in range(3)}))
    assert "larger than the limit" in read("c.docx", docx(paras("a" * 2 * limits.MB)))


FAULTY_READER = """
import os, sys, time
from leitong.reading.formats import __main__, html
read = html.read
html.read = lambda data: os.abort() if b"crash" in data else time.sleep(99) if b"hang" in data else read(data)
__main__.serve()
"""


def test_a_reader_that_crashes_or_hangs_costs_one_file(folder, monkeypatch):
    monkeypatch.setattr(workers, "COMMAND", [sys.executable, "-c", FAULTY_READER])
    monkeypatch.setattr(limits, "READER_SECONDS", 5)
    batch = read_batch(
        folder({"a.html": "crash", "b.html": "hang", "c.html": PAPERS["01"], "d.html": "好"})
    )
    assert [document.id for document in batch.documents] == ["c.html", "d.html"]
    assert [file.reason.split(";")[0] for file in batch.skipped] == [
        "its reader crashed",
        "its reader took over 5 seconds",
    ]


def test_latex_that_is_easily_lost_or_wrongly_read(read):
    source = r"""\documentclass{thesis}\setlength{\parskip}{1em}
        \cabstract{写在导言区里的摘要也要读到。}
        \begin{document}甲\url{http://example.org/a%20b}乙{\color{white}白}\iffalse 注\fi 丙\end{document}"""
    assert letters(read("a.tex", source)) == "写在导言区里的摘要也要读到。甲乙丙"


def lines_of(text, **style):
    return "".join(shown(line, y=700 - 18 * n, **style) for n, line in enumerate(text.splitlines()))


def test_pictures_are_named_but_not_suspected(read):
    assert read("a.pdf", pdf(column(TEXT), SCAN + shown("图 1 运行结果"))).warnings == (
        "pages that are only images were not read: 2",
    )


WHITE = '<w:color w:val="FFFFFF"/>'
LABELS = "进水口\n沉淀池\n溢流堰\nFlow (L/s)\n0 10 20 30\n出水口"


@pytest.mark.parametrize(
    ("content", "is_evasion"),
    [
        (pdf(column(TEXT), lines_of(LABELS, size=2)), False),
        (pdf(column(TEXT), lines_of(LABELS, state="1 g")), False),
        (docx(paras(TEXT) + para(run("此处填写题目，用小二号黑体，居中。", "<w:vanish/>"))), False),
        (docx(para(run(TEXT), run("窗体底端", "<w:vanish/>")) * 6), False),
        (docx(paras(TEXT) + para(run("沉淀池", WHITE)) * 6), False),
        (pdf(column(TEXT), "1 g " + column(filler(1, 3))), True),
        (docx(paras(TEXT) + para(run(filler(1, 3), "<w:vanish/>"))), True),
        (docx(paras(TEXT * 9) + para((run(TEXT[:9]) + run("的", WHITE)) * 6)), True),
        (docx(paras(TEXT * 9) + para((run(TEXT[:9]) + run("的", "<w:vanish/>")) * 6)), True),
    ],
    ids=range(9),
)
def test_padding_is_evasion_but_labels_and_hints_are_not(read, content, is_evasion):
    (warning,) = read("a", content).warnings
    assert "hidden, white or tiny text" in warning
    assert ("evasion" in warning) == is_evasion


@pytest.mark.parametrize(
    "line",
    [
        "rainGauge.setSampleRate(maxRate);",
        "-numGauges=8 -sampleSize=1024",
        "4 618.85MB/s 0.004s 0.002s 99%",
        '#!/bin/sh "$GAUGE_HOME" <?xml?>',
        "a[i][j]=b[i]*c[j]+d[k];",
        "TMOD=0x01;TH0=(65536-500)/256;",
        "drwxr-xr-x 9f86d081884c7d659a2feaa0",
        "|---+---| [====>   ] 42%",
        "Дождевая вода уходит в грунт",
    ],
)
def test_code_and_terminal_output_are_not_garbage(read, line):
    document = read("a.pdf", pdf(column(TEXT), lines_of(f"{line}\n" * 12)))
    assert (document.warnings, letters(document).count(line.replace(" ", ""))) == ((), 12)


def test_garbled_chinese_beside_sound_english_is_named_and_the_english_kept(read):
    english = textwrap.fill(paragraph("09", 2), 40)
    garbage = textwrap.fill("".join(Random(0).choices(GARBAGE["rare characters"], k=90)), 30)
    document = read("a.pdf", pdf(lines_of(f"{garbage}\n{english}")))
    assert letters(document) == "".join(english.split())
    assert document.warnings == ("pages whose fonts give garbage were not read: 1",)


@pytest.mark.parametrize(
    "garbage",
    [
        "".join(chr(ord(c) - 29) if c.isalpha() else c for c in paragraph("09", 2)),
        TEXT.encode("gbk").decode("latin-1"),
        "".join(chr(0xE000 + ord(c) % 900) for c in TEXT),
        "".join(chr(33 + ord(c) % 90) for c in TEXT),
        "".join(chr(0x100 + ord(c) % 0x1E00) for c in TEXT),
    ],
    ids=["shifted", "bytes", "private", "subset", "glyph numbers"],
)
def test_other_kinds_of_garbage(garbage):
    assert len(legible(textwrap.fill(garbage, 40))) < len(garbage) / 3


def test_radicals_in_place_of_characters_hide_no_heading():
    assert "参考\u2f42献".translate(AS_TYPED) == "参考文献"


SLANTED = "0.866 0.5 -0.5 0.866 0 0 cm"
MARK = "仅供评阅 请勿外传"


@pytest.mark.parametrize(
    ("state", "tiles", "pages"), [(SLANTED, 6, 1), ("0.8 g", 6, 1), ("", 4, 2), (SLANTED, 1, 3)]
)
def test_a_watermark_is_not_text(read, state, tiles, pages):
    marks = "".join(
        shown(MARK, 200 + 150 * (n % 2), 150 + 40 * n, state=state) for n in range(tiles)
    )
    texts = [filler(n, 10) for n in range(pages)]
    assert letters(read("a.pdf", pdf(*(column(t) + marks for t in texts)))) == "".join(texts)


def test_a_watermark_of_text_boxes_is_not_text(read):
    box = f"<w:r><w:pict><v:shape><v:textbox><w:txbxContent>{paras(MARK)}</w:txbxContent></v:textbox></v:shape></w:pict></w:r>"
    assert letters(read("a.docx", docx(paras(TEXT) + para(box) * 6))) == TEXT


@pytest.mark.parametrize("state", ["0.7 g", "0.996 0.09 -0.09 0.996 0 0 cm"])
def test_prose_dressed_as_a_watermark_is_still_read(read, state):
    page = f"{state} {column(TEXT)}"
    assert letters(read("a.pdf", pdf(page, page, page))).count(TEXT[40:200]) == 3
