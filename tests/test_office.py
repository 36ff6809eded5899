"""Word and PowerPoint files: what they show is read, and what they hide is not."""

import base64
import io
import zipfile
from struct import pack

import pytest
from handins import PACKAGE, RELATIONS, WORD, docx, para, paras, run, zipped

from leitong.reading import limits
from leitong.reading.formats import slides, word
from leitong.runtime.errors import UnreadableError

OOXML = "http://schemas.openxmlformats.org"
NAMESPACES = (
    f'xmlns:w="{WORD}" xmlns:r="{RELATIONS}" xmlns:a="{OOXML}/drawingml/2006/main" '
    f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:mc="{OOXML}/markup-compatibility/2006" '
    f'xmlns:m="{OOXML}/officeDocument/2006/math" xmlns:x="urn:unknown"'
)
SENTENCE = "雨水花园能够削减城市道路的径流峰值，并且改善水质。"
WHITE, VANISH = '<w:color w:val="FFFFFF"/>', "<w:vanish/>"


def xml(tag, content):
    return f"<{tag} {NAMESPACES}>{content}</{tag}>"


def links(**targets):
    """A link's id is its type, with a number if need be."""
    listed = "".join(
        f'<Relationship Id="{id}" Type="{RELATIONS}/{id.rstrip("0123456789")}" Target="{to}"/>'
        for id, to in targets.items()
    )
    return f'<Relationships xmlns="{PACKAGE}/relationships">{listed}</Relationships>'


def word_parts(body, **others):
    return {
        "word/document.xml": xml("w:document", f"<w:body>{body}</w:body>"),
        "word/_rels/document.xml.rels": links(**{name: name for name in others}),
        **{f"word/{name}": content for name, content in others.items()},
    }


def read(body, **others):
    return word.read(zipped(word_parts(body, **others)))


def hides(document):
    return any("hidden" in warning for warning in document.warnings)


def field(code, result=""):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    code = "".join(f"<w:r><w:instrText>{part}</w:instrText></w:r>" for part in code.split("|"))
    return begin + code + (result and separate + run(result)) + end


def choice(requires, first, second):
    return (
        f'<mc:AlternateContent><mc:Choice Requires="{requires}">{first}</mc:Choice>'
        f"<mc:Fallback>{second}</mc:Fallback></mc:AlternateContent>"
    )


RUBY_CODE = r'EQ \* jc2 \* "Font:宋体" \* hps10 \o\ad(\s\up 9(|hǎi|),海)'
GUIDE = run("hǎi", '<w:sz w:val="4"/>')


@pytest.mark.parametrize(
    "middle",
    [
        f"<w:r><w:ruby><w:rt>{GUIDE}</w:rt><w:rubyBase>{run('海')}</w:rubyBase></w:ruby></w:r>",
        field(RUBY_CODE),
        field("eq 海"),
        field("MACROBUTTON NoMacro 海"),
        field(" REF _Ref1 \\h", "海"),
        '<w:fldSimple w:instr="EQ 海"/>',
        f"<w:smartTag><w:customXml><w:hyperlink>{run('海')}</w:hyperlink></w:customXml></w:smartTag>",
        f"<w:moveFrom>{run('旧')}</w:moveFrom><w:moveTo>{run('海')}</w:moveTo>",
        "<m:oMath><m:r><m:t>海</m:t></m:r></m:oMath>",
        choice("a", run("海"), run("旧")),
        choice("x", run("新"), run("海")),
    ],
    ids=range(11),
)
def test_what_word_shows_within_a_sentence(middle):
    document = read(para(run("前"), middle, run("后")))
    assert (document.text, document.warnings) == ("前海后\n", ())


def style(name, properties="", base="", kind="character"):
    based = base and f'<w:basedOn w:val="{base}"/>'
    return (
        f'<w:style w:type="{kind}" w:styleId="{name}">{based}<w:rPr>{properties}</w:rPr></w:style>'
    )


def shade(fill):
    return f'<w:shd w:val="clear" w:fill="{fill}"/>'


USES_A, IN_P = '<w:rStyle w:val="A"/>', '<w:pStyle w:val="P"/>'
TINY_DEFAULT = (
    '<w:docDefaults><w:rPrDefault><w:rPr><w:sz w:val="2"/></w:rPr></w:rPrDefault></w:docDefaults>'
)


@pytest.mark.parametrize(
    ("styles", "of_paragraph", "of_run", "is_hidden"),
    [
        (style("A", base="B") + style("B", VANISH, base="A"), "", USES_A, True),
        (style("A", VANISH), "", USES_A + '<w:vanish w:val="0"/>', False),
        (style("P", WHITE, kind="paragraph"), IN_P, "", True),
        (style("P", WHITE, kind="paragraph"), IN_P + shade("003366"), "", False),
        (style("P", VANISH, kind="paragraph") + style("A", VANISH), IN_P, USES_A, False),
        (f"<w:style><w:rPr>{VANISH}</w:rPr></w:style>", "", "", False),
        (TINY_DEFAULT, "", "", True),
        (TINY_DEFAULT, "", '<w:sz w:val="24"/>', False),
        ("", "", '<w:w w:val="1"/>', True),
        ("", "", WHITE + '<w:highlight w:val="blue"/>', False),
        ("", shade("003366"), '<w:color w:val="003366"/>', True),
        ("", f"<w:rPr>{VANISH}</w:rPr>", "", False),
    ],
    ids=range(12),
)
def test_styles_hide_and_show(styles, of_paragraph, of_run, is_hidden):
    body = para(run("字", of_run), properties=of_paragraph)
    document = read(body, styles=xml("w:styles", styles))
    assert (not document.text, hides(document)) == (is_hidden, is_hidden)


SMART_ART = '<a:graphicData uri="x/diagram"><x:relIds r:dm="diagram"/></a:graphicData>'
DIAGRAM = xml("x:dataModel", "<a:p><a:r><a:t>图形</a:t></a:r></a:p>")


def test_what_is_anchored_in_a_sentence_follows_it():
    box = f"<w:r><w:txbxContent>{paras('框')}</w:txbxContent></w:r>"
    cites = '<w:r><w:endnoteReference w:id="1"/></w:r>'
    notes = "".join(f'<w:endnote w:id="{n}">{paras(f"注{n}")}</w:endnote>' for n in (1, 2))
    body = para(run("前"), choice("a", box, box), f"<w:r>{SMART_ART}</w:r>", run("后"), cites)
    document = read(body, diagram=DIAGRAM, endnotes=xml("w:endnotes", notes))
    assert document.text.split() == ["前后†", "框", "图形", "注1"]


PAGE = f"<html><body><p>{SENTENCE}<span style='display:none'>藏</span></body></html>"
MHT = (
    b'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\n'
    b"Content-Type: text/html\nContent-Transfer-Encoding: base64\n\n%b\n--b\n"
    b"Content-Type: text/html\nContent-Location: file:///a.files/header.htm\n\n<p>head\n--b--\n"
) % base64.b64encode(PAGE.encode("gbk"))
RTF = "{\\rtf1 " + "".join(f"\\u{ord(letter)}?" for letter in SENTENCE) + "}"
CHUNK = '<w:altChunk r:id="chunk"/>'


@pytest.mark.parametrize(
    "chunk",
    [PAGE.encode("gbk"), MHT, RTF, SENTENCE.encode("utf-16"), docx(paras(SENTENCE))],
    ids=["html", "mht", "rtf", "text", "docx"],
)
def test_a_chunk_is_read_in_its_place(chunk):
    document = read(paras("前") + CHUNK + paras("后"), chunk=chunk)
    assert document.text.split() == ["前", SENTENCE, "后"]
    assert hides(document) == (chunk in (PAGE.encode("gbk"), MHT))


def test_what_cannot_be_read_is_named():
    objects = "".join(f'<x:OLEObject ProgID="{name}"/>' for name in ("Excel.Sheet.8", "Equation.3"))
    (warning,) = read(para(run(SENTENCE), objects) + CHUNK, chunk=b"PK\3\4 cut").warnings
    assert "not read: Excel.Sheet.8, chunk;" in warning


def test_a_file_of_pictures_says_so():
    document = read(para(run("运行结果"), "<w:r><x:pic/></w:r>" * 3))
    assert document.warnings == ("3 pictures, which were not read, and little text",)


def test_the_other_dialects_of_word():
    main = word_parts(paras(SENTENCE))["word/document.xml"]
    strict = main.replace(WORD, "http://purl.oclc.org/ooxml/wordprocessingml/main")
    deleted = f'<x:annotation w:type="Word.Deletion">{paras("删")}</x:annotation></w:body>'
    of_2003 = main.replace("w:document", "w:wordDocument").replace("</w:body>", deleted)
    of_2003 = of_2003.replace(WORD, "http://schemas.microsoft.com/office/word/2003/wordml")
    flat = (
        '<k:package xmlns:k="http://schemas.microsoft.com/office/2006/xmlPackage">'
        f'<k:part k:name="/word/document.xml"><k:xmlData>{main}</k:xmlData></k:part></k:package>'
    )
    for data in zipped({"word/document.xml": strict}), of_2003.encode("utf-16"), flat.encode(), MHT:
        assert word.read(data).text.split() == [SENTENCE]


def solid(colour):
    return f'<a:solidFill><a:srgbClr val="{colour}"/></a:solidFill>'


def place(x=0, more=""):
    return f'<a:xfrm><a:off x="{x}" y="0"/><a:ext cx="500" cy="500"/>{more}</a:xfrm>'


def text_body(text, ink="", size=1800):
    return f'<a:p><a:r><a:rPr sz="{size}">{ink}</a:rPr><a:t>{text}</a:t></a:r></a:p>'


def shape(text="字", x=0, fill="", kind="", flags="", **look):
    holder = kind and f'<p:ph type="{kind}"/>'
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="2" {flags}/><p:nvPr>{holder}</p:nvPr></p:nvSpPr>'
        f"<p:spPr>{place(x)}{fill}</p:spPr><p:txBody>{text_body(text, **look)}</p:txBody></p:sp>"
    )


def framed(graphic):
    return (
        f"<p:graphicFrame><p:nv><p:cNvPr/></p:nv><a:graphic>{graphic}</a:graphic></p:graphicFrame>"
    )


def grouped(content, x, inner_x):
    inner = f'<a:chOff x="{inner_x}" y="0"/><a:chExt cx="500" cy="500"/>'
    properties = f"<p:nv><p:cNvPr/></p:nv><p:grpSpPr>{place(x, inner)}</p:grpSpPr>"
    return f"<p:grpSp>{properties}{content}</p:grpSp>"


def sheet(tag, shapes, background=""):
    background = background and f"<p:bg><p:bgPr>{background}</p:bgPr></p:bg>"
    return xml(tag, f"<p:cSld>{background}<p:spTree>{shapes}</p:spTree></p:cSld>")


def deck_parts(*pages, master="", background=""):
    order = "".join(f'<p:sldId r:id="slide{n}"/>' for n in range(len(pages)))
    size = '<p:sldSz cx="1000" cy="1000"/>'
    return {
        "ppt/presentation.xml": xml("p:presentation", f"<p:sldIdLst>{order}</p:sldIdLst>{size}"),
        "ppt/_rels/presentation.xml.rels": links(**{f"slide{n}": f"s{n}" for n in range(9)}),
        **{f"ppt/s{n}": sheet("p:sld", page) for n, page in reversed(list(enumerate(pages)))},
        "ppt/_rels/s0.rels": links(slideMaster="master", diagram="diagram"),
        "ppt/_rels/s1.rels": links(notesSlide="/ppt/notes"),
        "ppt/master": sheet("p:sldMaster", master, background),
        "ppt/notes": sheet("p:notes", shape("备注", kind="body") + shape("2", kind="sldNum")),
        "ppt/diagram": DIAGRAM,
    }


def test_a_slide_is_a_page_with_its_notes():
    cell = f"<a:tc><a:txBody>{text_body('表格')}</a:txBody></a:tc>"
    table = framed(f"<a:graphicData><a:tbl><a:tr>{cell}</a:tr></a:tbl></a:graphicData>")
    first = shape("标题", kind="title") + shape("页脚", kind="ftr") + table + framed(SMART_ART)
    parts = deck_parts(first, grouped(shape("组合"), 0, 0), master=shape("母版"))
    document = slides.read(zipped(parts))
    assert document.text.split() == ["标题", "表格", "图形", "组合", "备注"]
    assert (document.page_starts, document.warnings) == ((0, 9), ())
    del parts["ppt/s1"]
    assert "not read: s1" in slides.read(zipped(parts)).warnings[0]


PALE, DARK = solid("FFFFFF"), solid("003366")
PICTURE = f"<p:pic><p:nv><p:cNvPr/></p:nv><p:spPr>{place()}</p:spPr></p:pic>"


@pytest.mark.parametrize(
    ("page", "template", "is_hidden"),
    [
        (shape(ink=PALE), {}, True),
        (shape(ink=PALE), {"background": DARK}, False),
        (shape(ink=DARK), {"background": DARK}, True),
        (shape(ink=PALE), {"master": PICTURE}, False),
        (shape(ink=PALE, fill=DARK), {}, False),
        (shape("", fill=DARK) + shape(ink=PALE), {}, False),
        (PICTURE + shape(ink=PALE, x=600), {}, True),
        (PICTURE + shape(ink=PALE, fill=PALE), {}, True),
        (shape(ink="<a:noFill/>"), {}, True),
        (shape(size=100), {}, True),
        (shape(x=2000), {}, True),
        (shape(flags='hidden="1"'), {}, True),
        (grouped(shape(), x=2000, inner_x=0), {}, True),
        (grouped(shape(x=2000), x=0, inner_x=2000), {}, False),
    ],
    ids=range(14),
)
def test_what_a_slide_hides(page, template, is_hidden):
    document = slides.read(zipped(deck_parts(page, **template)))
    assert (not document.text, hides(document)) == (is_hidden, is_hidden)


def test_bombs_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_XML_BYTES", limits.MB)
    large = "a" * 2 * limits.MB
    bombs = [
        (slides.read, deck_parts(shape(large))),
        (slides.read, deck_parts("<b/>" * 50_000)),
        (word.read, word_parts(CHUNK, chunk=large)),
        (word.read, word_parts(CHUNK * 99, chunk=large[:50_000])),
        (word.read, word_parts(CHUNK, chunk=docx(paras(large)))),
    ]
    for reader, parts in bombs:
        with pytest.raises(UnreadableError, match="larger than the limit"):
            reader(zipped(parts))


def test_a_part_that_unpacks_without_a_bound_is_not_opened():
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as package:
        package.writestr("word/document.xml", word_parts(paras("字"))["word/document.xml"])
    with pytest.raises(UnreadableError, match="damaged"):
        word.read(packed.getvalue())


def compound(streams):
    """Make a compound file of up to three streams, each of which takes eight sectors."""
    free, end = 0xFFFFFFFF, 0xFFFFFFFE

    def entry(name, kind, right, child, start, size):
        wide = name.encode("utf-16-le")
        return pack("<64sHBB3I36xIQ", wide, len(wide) + 2, kind, 1, free, right, child, start, size)

    fat, directory = [0xFFFFFFFD, end], entry("Root Entry", 5, free, 1, end, 0)
    for number, name in enumerate(streams, 1):
        right = number + 1 if number < len(streams) else free
        directory += entry(name, 2, right, free, len(fat), 4096)
        fat += [*range(len(fat) + 1, len(fat) + 8), end]
    header = bytes.fromhex("d0cf11e0a1b11ae1") + pack("<16x5H6x", 62, 3, 0xFFFE, 9, 6)
    header += pack("<10I", 0, 1, 1, 0, 4096, end, 0, end, 0, 0)
    sectors = (header, pack(f"<{len(fat)}I", *fat))
    head = b"".join(sector.ljust(512, b"\xff") for sector in sectors) + directory.ljust(512, b"\0")
    return head + b"".join(stream.ljust(4096, b"\0") for stream in streams.values())


def summary(author, code_page):
    kind, size = (31, len(author) // 2 + 1) if code_page == 1200 else (30, len(author) + 1)
    values = pack("<4I", 2, code_page, kind, size) + author + b"\0\0next"
    return (
        pack("<H22xI16xI", 0xFFFE, 1, 48) + pack("<6I", 24 + len(values), 2, 1, 24, 4, 32) + values
    )


def doc(*runs, properties=b""):
    """Each run has a text and a CHPX. Style 1 is a character style that hides."""
    text, bounds, places, chpxs = b"", [2048], [], b""
    for letters, chpx in runs:
        text += letters.encode("utf-16-le")
        bounds.append(2048 + len(text))
        places.append(128 + len(chpxs) // 2)
        chpxs += pack("<B15s", len(chpx), chpx)
    page = (pack(f"<{len(bounds)}I", *bounds) + bytes(places)).ljust(256, b"\0") + chpxs
    hiding = pack("<2H6x2HH3sx", 99, 0xFFF2, 0, 0, 3, b"\x3c\x08\x81")
    tables = {
        1: pack("<5H", 4, 2, 10, 0, len(hiding)) + hiding,
        12: pack("<3I", bounds[0], bounds[-1], 3),
        33: pack("<B3I2xI2x", 2, 16, 0, len(text) // 2, 2048),
    }
    fib = pack("<2H72xI74x", 0xA5EC, 193, len(text) // 2)
    fib += b"".join(pack("<2I", 64 * n, len(tables.get(n, b""))) for n in range(34))
    return compound(
        {
            "WordDocument": fib.ljust(1536, b"\0") + pack("511sB", page, len(runs)) + text,
            "0Table": b"".join(tables.get(n, b"").ljust(64, b"\0") for n in range(34)),
            "\x05SummaryInformation": properties,
        }
    )


@pytest.mark.parametrize(
    "chpx", [b"\x3c\x08\x01", b"\x30\x4a\x01\0", b"\x42\x2a\x08", b"\x43\x4a\x02\0"], ids=range(4)
)
def test_what_a_doc_file_shows_and_hides(chpx):
    ruby = f"\x13{RUBY_CODE.replace('|', '')}\x15"
    runs = (f"前{ruby}", b""), ("藏", chpx), ("删", b"\0\x08\x01"), ("\x13REF a\x14后\x15\r", b"")
    document = word.read(doc(*runs))
    assert document.text == "前海后\n" and hides(document)


@pytest.mark.parametrize(
    ("encoding", "page"), [("gbk", 936), ("utf-8", 65001), ("gbk", 1252), ("utf-16-le", 1200)]
)
def test_the_properties_of_a_doc_file(encoding, page):
    data = doc(("字\r", b""), properties=summary("微软用户".encode(encoding), page))
    assert word.read(data).properties == {"author": "微软用户"}


def record(kind, *body, instance=0):
    return pack("<2HI", instance << 4, kind, sum(map(len, body))) + b"".join(body)


def ppt_shape(text, left=0, placeholder=0, look=b""):
    runs = pack("<IHII", len(text) + 1, 0, 0, len(text) + 1) + (look or bytes(4))
    return record(
        0xF004,
        record(0xF00A, bytes(8), instance=202),
        record(0xF010, pack("<4h", 0, left, left + 50, 50)),
        record(0xF011, record(3011, pack("<4xB3x", placeholder))),
        record(0xF00D, record(4000, text.encode("utf-16-le")), record(4001, runs)),
    )


def ppt_sheet(*shapes, notes=0):
    drawing = record(1036, record(0xF002, record(0xF003, record(0xF004), *shapes)))
    return record(1006, record(1007, pack("<12x2IH2x", 0, notes, 0)), drawing)


def test_a_ppt_file():
    lists = (
        record(4080, record(1011, pack("<I8xI4x", number, number)), instance=kind)
        for kind, number in ((0, 2), (2, 3))
    )
    unseen = (
        ppt_shape("外", left=500),
        ppt_shape("小", look=pack("<IH", 0x20000, 1)),
        ppt_shape("白", look=pack("<I4B", 0x40000, 255, 255, 255, 0xFE)),
    )
    stream, offsets = ppt_sheet(ppt_shape("旧稿")), []
    for live in (
        record(1000, record(1001, pack("<2i", 100, 100)), *lists),
        ppt_sheet(ppt_shape("正文"), ppt_shape("页脚", placeholder=9), *unseen, notes=3),
        ppt_sheet(ppt_shape("备注")),
    ):
        offsets.append(len(stream))
        stream += live
    directory = record(6002, pack("<4I", 3 << 20 | 1, *offsets))
    edit = record(4085, pack("<8x3I8x", 0, len(stream), 1))
    user = pack("<16xI", len(stream + directory))
    streams = {"PowerPoint Document": stream + directory + edit, "Current User": user}
    document = word.read(compound(streams))
    assert (document.text.split(), document.page_starts) == (["正文", "备注"], (0,))
    assert "3 characters of hidden" in document.warnings[0]
