import re
import textwrap
import time

import pytest
from handins import DECLARATIONS, ENTRIES, thesis
from samples import PAPERS, by_id, filler, paragraph

import leitong
from leitong.reading.structure.evasion import evasion_flags
from leitong.reading.structure.parts import divide
from leitong.text.document import Document, Span

PROSE = paragraph("01", 2)


def outline(text):
    return [(part.label, part.title) for part in divide(Document("", text)).parts]


def counted(text):
    return "".join(divide(Document("", text)).counted_text.split())


def wrapped(text):
    return "\r\n".join(
        piece for line in text.splitlines() for piece in textwrap.wrap(line, 35, expand_tabs=False)
    )


@pytest.mark.parametrize("leader", ["\t", "." * 12, "……………… ", " "])
@pytest.mark.parametrize("save", [str, wrapped])
def test_the_parts_of_a_thesis(leader, save):
    text = save(thesis(1, leader=leader))
    assert [label for label, _ in outline(text)] == [
        *("cover", "declaration", "declaration", "abstract", "contents"),
        *("chapter", "chapter", "chapter", "references", "acknowledgements"),
    ]
    body = f"第一章绪论1.1研究背景{filler(11)}第二章方法与数据{filler(12)}第三章结论{filler(13, 5)}"
    assert counted(text) == f"摘要{filler(10, 4)}{body}致谢{filler(14, 3)}"


@pytest.mark.parametrize(
    ("kind", "headings"),
    {
        "declaration": [
            "诚信声明",
            "诚 信 承 诺",
            "论文撰写人承诺书",
            "声 明",
            "Declaration",
            "原創性聲明",
        ],
        "abstract": ["摘要", "【摘要】", "Abstract", "摘 要："],
        "references": ["参考文献：", "【参考文献】", "References", "6 参考文献", "參考文獻"],
        "acknowledgements": ["致谢", "谢辞", "Acknowledgments"],
        "appendix": ["附 录", "附录A 调查问卷", "Appendix B: Data"],
        "chapter": ["绪论", "引 言", "第1章 研究设计", "Chapter 1 Methods", "Conclusion"],
    }.items(),
)
def test_headings_as_they_are_written(kind, headings):
    for heading in headings:
        assert outline(f"{PROSE}\n{heading}\n{PROSE}")[1] == (kind, heading.strip())


@pytest.mark.parametrize(
    "titles", [["1 绪论", "2 方法", "3 结果"], ["一、问题", "二、办法", "三、效果"]]
)
def test_numbered_chapters_are_told_from_sections_and_tables(titles):
    text = "".join(f"{title}\n1.1 小节\n{PROSE}\n7 月降雨量\n" for title in titles)
    assert outline(text) == [("chapter", title) for title in titles]


def test_an_english_thesis():
    body = PAPERS["09"]
    front = "Heat in Cities\nA thesis submitted for the degree of Master of Science\nSupervisor:\nMay 2023"
    declaration = "Declaration\nI hereby declare that this thesis is my own work, and that all sources are acknowledged."
    references = "References\nCity Climate Group. (2019). Shade and surface temperature. Urban Notes, 4(2), 10-19."
    text = f"{front}\n{declaration}\nContents\nIntroduction 1\nReferences 9\nIntroduction\n{body}\n{references}"
    assert counted(text) == "Introduction" + "".join(body.split())


@pytest.mark.parametrize("heading", ["参考文献", "目录", "原创性声明", "References"])
@pytest.mark.parametrize(
    "prose",
    [PROSE, f"[1] {PROSE}", wrapped(PROSE), paragraph("09", 2), wrapped(paragraph("09", 2))],
)
def test_prose_under_a_false_heading_is_still_checked(heading, prose):
    assert counted(f"{filler(1)}\n{heading}\n{prose}").endswith("".join(prose.split()))


def test_prose_among_references_and_after_declarations_is_still_checked():
    entries = "\n".join(ENTRIES)  # Word's automatic numbers are not in the text.
    assert counted(f"{DECLARATIONS}\n{PROSE}\n参考文献\n{entries}\n{PROSE}\n{entries}") == PROSE * 2


def test_thirty_theses_on_one_template_share_nothing():
    result = leitong.check({f"{n}.txt": thesis(n) for n in range(30)})
    assert {document.ratio for document in result.documents} == {0}
    reasons = [part.reason for part in result.documents[0].left_out]
    assert reasons == ["cover", "declaration", "contents", "references"]


def test_each_chapter_has_its_ratio():
    (document,) = leitong.check(thesis(1, chapter=filler(77)), against=filler(77, 10)).documents
    ratios = {part.title: part.ratio for part in document.parts}
    assert (ratios["第一章 绪论"], ratios["第二章 方法与数据"], ratios["参考文献"]) == (
        0,
        300 / 608,
        None,
    )
    assert sum(part.counted_characters for part in document.parts) == document.counted_characters


def test_search_by_section():
    papers = {
        "in the abstract": f"摘要：{PROSE}\n引言\n{filler(1)}",
        "in the conclusion": f"第一章 绪论\n{filler(2)}\n第二章 总结与展望\n{PROSE}",
        "in the body": f"摘要\n{paragraph('09', 1)}\n引言\n{PROSE}",
        "no parts": PROSE,
    }
    result = leitong.search(PROSE, papers, section=["abstract", "conclusion"])
    assert {hit.id for hit in result.hits} == {"in the abstract", "in the conclusion"}
    assert [file.id for file in result.skipped] == ["no parts"]


SENTENCE = filler(50, 2).replace("。", "，", 1)[:-1]


@pytest.mark.parametrize(
    ("form", "attribution"),
    [
        ("“{}。”", "quoted"),
        *(
            (f"{{}}{mark}。", "cited")
            for mark in ("[3]", "[1-4]", "[2,5]", "［3］", "(课题组, 2019)")
        ),
        ("{}。[3]", "cited"),
        ("{}。", None),
        ("{}（见图3）。", None),
    ],
)
def test_quoted_and_cited_passages(form, attribution):
    (document,) = leitong.check(
        filler(1) + form.format(SENTENCE) + filler(2), against=SENTENCE
    ).documents
    assert [passage.attribution for passage in document.passages] == [attribution]
    assert document.ratio_without_quotations == (0 if attribution else document.ratio)


def test_one_citation_does_not_excuse_a_page():
    (document,) = leitong.check(filler(1)[:-1] + "[3]。", against=filler(1)).documents
    assert document.ratio_without_quotations == pytest.approx(0.95, abs=0.01)


@pytest.mark.parametrize(
    ("text", "doctored", "flag"),
    [
        (PROSE, "\u200b".join(PROSE), "zero-width"),
        (PAPERS["09"], PAPERS["09"].replace("e", "е"), "look-alike"),
    ],
)
def test_evasion_changes_no_ratio_and_is_flagged(text, doctored, flag):
    found = by_id(leitong.check({"plain": text, "doctored": doctored}))
    assert (found["doctored"].ratio, found["plain"].warnings) == (1, ())
    assert found["doctored"].counted_characters == found["plain"].counted_characters
    assert flag in found["doctored"].warnings[0]


@pytest.mark.parametrize(
    ("before", "line"), [("目录", "{}\t3"), ("", "{}…………3"), ("学号：\n姓名：", "{}")]
)
def test_prose_cut_into_short_lines_is_still_checked(before, line):
    prose = PAPERS["01"].replace("\n", "").replace("。", "，")
    lines = "\n".join(line.format(prose[at : at + 14]) for at in range(0, len(prose), 14))
    assert (
        leitong.compare(f"{before}\n{lines}\n2023年5月\n{filler(1)}", PAPERS["01"]).source_ratio
        > 0.95
    )


def test_front_and_back_matter_in_less_usual_words():
    text = "\n".join(
        [
            "本科毕业设计（论文）诚信承诺书",
            "本人承诺论文由本人独立完成。",
            "一起做实验的同学给过的帮助，都已经在正文里写清楚了，在此一并表示感谢，不再一一列出姓名。",
            "作者签名：",
            "目录\n1 问题，方法，以及数据\t1\n2 结果\t3",
            f"绪论\n{PROSE}",
            "（五）参考文献 References",
            "[1] 调查组.成都市就业问题研究：以新都区为例[D].成都:西南某大学,2019.",
        ]
    )
    assert counted(text) == f"绪论{PROSE}"


def test_contents_without_a_known_heading_give_no_chapters():
    titles = ["第一章 绪论", "第二章 方法与数据", "第三章 结论"]
    body = "".join(f"{title}\n{filler(n)}\n" for n, title in enumerate(titles))
    for heading in ("全文目录\n", "本文各章\n", ""):
        for gap in "\t ":
            entries = "".join(f"{title}{gap}{1 + 4 * n}\n" for n, title in enumerate(titles))
            text = f"{PROSE}\n{heading}{entries}{body}"
            assert [title for kind, title in outline(text) if kind == "chapter"] == titles
            assert counted(text).count("方法与数据") == 1


def test_a_table_that_ends_in_numbers_is_not_contents():
    text = f"东区\t12\n西区\t30\n南区\t45\n{PROSE}\n东区\t14\n西区\t31\n南区\t52"
    assert counted(text) == "".join(text.split())


@pytest.mark.parametrize(
    "cover",
    [
        "2021 级\n《水文学》课程\n实 验 报 告\n姓  名  某某\n学  号  U202100001\n日  期  2023.05.01",
        "水文学课程设计\n院 系\t环境学院\n授课教师：\n某某\n江南理工学院教务处制",
    ],
)
def test_a_cover_whose_lines_are_marked_as_headings(cover):
    body = f"一、实验目的\n2023年5月的降雨\n{PROSE}\n二、实验过程\n{filler(1)}"
    text = f"{cover}\n{body}"
    titles = (cover.split("\n")[0], "一、实验目的", "二、实验过程")
    marked = [Span(text.index(t), text.index(t) + len(t), "heading") for t in titles]
    paper = divide(Document("", text, parts=tuple(marked)))
    assert [part.label for part in paper.parts] == ["cover", "chapter", "chapter"]
    assert paper.counted_text.split() == body.split()


LISTS = {
    "numbered": [f"[{n}] {entry}" for n, entry in enumerate(ENTRIES, 1)],
    "numbered by Word": ENTRIES,
    "wrapped": [wrapped(f"[{n}] {entry}") for n, entry in enumerate(ENTRIES, 1)],
    "APA": [
        f"{name}, A., & Shade, B. (2019). Cooling streets with trees. Urban Notes, 4(2), 10-19."
        for name in ("Elm", "Oak", "Ash")
    ],
    "notes": [f"{n}编写组：《江南水利史稿》，建设出版社1998年版，第12页。" for n in "①②③"],
    "addresses": [f"[{n}] 雨量站手册. https://example.org/{n}" for n in range(1, 4)],
    "on one topic": [
        f"[{n}] 调查组. 成都{place}区就业问题研究[J]. 劳动通讯, 2019, 4(3): 12-18."
        for n, place in enumerate("东南西北中新老城郊山湖河", 1)
    ],
}


@pytest.mark.parametrize("heading", ["", "本章参考文献\n", "4.6 主要文献资料\n", "参考文献\n"])
@pytest.mark.parametrize("entries", LISTS.values(), ids=LISTS)
def test_references_are_known_by_their_entries(heading, entries):
    listed = "\n".join(entries)
    assert counted(f"{PROSE}\n{heading}{listed}\n{filler(1)}") == PROSE + filler(1)


@pytest.mark.parametrize("heading", ["", "参考文献\n"])
@pytest.mark.parametrize("cut", ["。", "[。，]"])
def test_prose_dressed_as_references_is_still_checked(heading, cut):
    pieces = re.split(cut, PAPERS["01"].replace("\n", ""))
    entries = "\n".join(
        f"[{n}] 课题组. {piece}[J]. 给排水学报, 2019, 45(3): 12-18."
        for n, piece in enumerate(pieces)
    )
    kept = counted(heading + entries)
    assert sum(len(p) for p in pieces if "".join(p.split()) in kept) > 0.9 * sum(map(len, pieces))


def test_dated_lines_are_not_references():
    text = "\n".join(f"{n}. 暴雨, 201{n}, 积水 3{n} 厘米." for n in range(1, 7))
    assert counted(text) == "".join(text.split())


def test_signs_that_come_with_honest_text_are_not_evasion():
    pasted = "".join(f"\u200b\t{filler(n, 1)}\u200b\u200b见 x\u200b的值\n" for n in range(9))
    sparse = "".join(f"{filler(n, 4)}雨\u200b水" for n in range(9))
    formulae = "取 Τs 与 Κp、Κi、Κd 之比，再求 Αx 和 Βu。" * 3
    assert [evasion_flags(text) for text in (pasted, sparse, formulae)] == [()] * 3
    assert evasion_flags(PAPERS["09"].replace(" ", "\u200b "))


@pytest.mark.parametrize(
    "piece", ["[J]. 2019, ", "1 ", "学号", "-1", "\n[1] ", "甲\t1\n", "\u200b"]
)
def test_a_long_repetitive_text_is_divided_quickly(piece):
    started = time.process_time()
    evasion_flags(divide(Document("", f"参考文献\n{PROSE}\n致谢\n{piece * 50_000}")).text)
    assert time.process_time() - started < 10
