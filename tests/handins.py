"""Theses as they are handed in, built from text written for these tests."""

import io
import zipfile
from html import escape

from samples import filler

COVER = """江南理工学院
本科毕业论文（设计）
题    目：城市雨水管理问题研究之{n}
学    院：土木与环境工程学院
专    业：给排水科学与工程
学    号：20190{n:05}
指导教师：
二〇二三年五月"""
DECLARATIONS = """原创性声明
本人郑重声明：所呈交的毕业论文由本人在导师指导下独立写成。文中凡是取自他人的观点、数据和图表，都已注明出处；此外不含别人发表过的成果。如有不实，责任由本人承担。
作者签名：        日期：    年  月  日
学位论文版权使用授权书
本人知晓学校关于保存和使用学位论文的规定，同意学校留存论文的纸本与电子文本，供师生查阅和借阅，并授权学校将其收入有关数据库。涉及保密的论文，解密以后再按本授权书办理。
作者签名：        导师签名："""
CONTENTS = """目  录
摘  要{0}I
第一章 绪论{0}1
1.1 研究背景{0}1
第二章 方法与数据{0}4
第三章 结论{0}9
参考文献{0}11
致  谢{0}12"""
ENTRIES = [
    f"{author}. {title}"
    for author in ("市政设计课题组", "流域水文研究所", "排水工程编写组")
    for title in (
        "南方丘陵城市雨水调蓄设施的布局方法与运行效果[J]. 给排水技术, 2019, 45(3): 12-18.",
        "城镇内涝防治系统规划导论[M]. 北京: 建设出版社, 2016.",
        "Green roofs and the timing of urban runoff peaks[J]. Urban Water Notes, 2018, 7(2): 101-115.",
    )
]
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"


def thesis(n, chapter=None, leader="\t", write=filler):
    """Every thesis has the same front matter, and most of the same references."""
    entries = ENTRIES[n % 3 :]
    return "\n".join(
        [
            *(COVER.format(n=n), DECLARATIONS, "摘  要", write(10 * n, 4), CONTENTS.format(leader)),
            *("第一章 绪论", "1.1 研究背景", write(10 * n + 1)),
            *("第二章 方法与数据", chapter or write(10 * n + 2)),
            *("第三章 结论", write(10 * n + 3, 5), "参考文献"),
            *(f"[{number}] {entry}" for number, entry in enumerate(entries, 1)),
            *("致  谢", write(10 * n + 4, 3)),
        ]
    )


def zipped(files, encoding=None):
    """With `encoding`, names are stored in it and without the UTF-8 flag."""
    packed, names = io.BytesIO(), {}
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, (name, content) in enumerate(files.items()):
            if encoding:
                raw = name.encode(encoding)
                name = f"{number}".rjust(len(raw), "@")
                names[name.encode()] = raw
            archive.writestr(name, content)
    data = packed.getvalue()
    for placeholder, raw in names.items():
        data = data.replace(placeholder, raw)
    return data


def run(text, properties=""):
    text = escape(text).replace("\t", '</w:t><w:tab/><w:t xml:space="preserve">')
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def para(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def paras(text):
    return "".join(para(run(line)) for line in text.splitlines())


def docx(body, footnote="", comment=""):
    """With a running head, a page number and an author."""
    page_number = f'<w:fldSimple w:instr="PAGE">{run("1")}</w:fldSimple>'
    section = '<w:headerReference r:id="header"/><w:footerReference r:id="footer"/>'.replace(
        " r:", ' w:type="default" r:'
    )
    parts = {
        "document": ("document", f"<w:body>{body}<w:sectPr>{section}</w:sectPr></w:body>"),
        "header": ("hdr", paras("江南理工学院本科毕业论文页眉")),
        "footer": ("ftr", para(page_number)),
        "footnotes": (
            "footnotes",
            footnote and f'<w:footnote w:id="2">{paras(footnote)}</w:footnote>',
        ),
        "comments": (
            "comments",
            comment and f'<w:comment w:id="0" w:author="导师">{paras(comment)}</w:comment>',
        ),
    }

    def relationships(*links):
        listed = "".join(
            f'<Relationship Id="{i}" Type="{kind}" Target="{to}"/>' for i, kind, to in links
        )
        return f'<Relationships xmlns="{PACKAGE}/relationships">{listed}</Relationships>'

    prefix = "application/vnd.openxmlformats-"
    types = "".join(
        f'<Override PartName="/word/{name}.xml" ContentType="{prefix}officedocument.wordprocessingml.'
        f'{name.replace("document", "document.main")}+xml"/>'
        for name in parts
    )
    namespaces = f'xmlns:w="{WORD}" xmlns:r="{RELATIONS}" xmlns:v="urn:schemas-microsoft-com:vml"'
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{PACKAGE}/content-types"><Default Extension="rels" '
            f'ContentType="{prefix}package.relationships+xml"/>{types}</Types>',
            "_rels/.rels": relationships(
                ("main", f"{RELATIONS}/officeDocument", "word/document.xml"),
                ("core", f"{PACKAGE}/relationships/metadata/core-properties", "docProps/core.xml"),
            ),
            "docProps/core.xml": f'<cp:coreProperties xmlns:cp="{PACKAGE}/metadata/core-properties" '
            'xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:creator>机房电脑</dc:creator></cp:coreProperties>',
            "word/_rels/document.xml.rels": relationships(
                *((name, f"{RELATIONS}/{name}", f"{name}.xml") for name in list(parts)[1:])
            ),
            **{
                f"word/{n}.xml": f"<w:{tag} {namespaces}>{xml}</w:{tag}>"
                for n, (tag, xml) in parts.items()
            },
        }
    )


def shown(text, x=70, y=700, size=12, state=""):
    """Drawing commands for one line, in a Chinese font that is not embedded."""
    return f"q {state} BT /F {size} Tf {x} {y} Td <{text.encode('utf-16-be').hex()}> Tj ET Q\n"


def column(text, x=70, width=36):
    lines = [text[at : at + width] for at in range(0, len(text), width)]
    return "".join(shown(line, x, 700 - 18 * number) for number, line in enumerate(lines))


SCAN = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID c0> EI Q\n"


def pdf(*pages):
    font = (
        "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<<"
        "/Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/FontDescriptor<</Flags 6>>"
        "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
    )
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        font,
    ]
    for page in pages:
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(page)}>>stream\n{page}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()
