"""RTF, HTML with its style sheets, OpenDocument and EPUB show and hide what their viewers do."""

import pytest
from handins import zipped

from leitong.reading import limits
from leitong.reading.formats import epub, html, opendocument, rtf
from leitong.runtime.errors import UnreadableError


def letters(document):
    return "".join(document.text.split())


def hides(document):
    return any("hidden" in warning for warning in document.warnings)


def headings(document):
    return [document.text[part.start : part.end] for part in document.parts]


def rich(body, header=r"\ansicpg1252\deff0"):
    fonts = (
        r"{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset134 B;}{\f2\fcharset136 C;}\f3\fcharset204 D;}"
    )
    colours = r"{\colortbl;\red255\green255\blue255;\red0\green0\blue128;}"
    styles = r"{\stylesheet{\s1 heading 1;}{\*\cs2\v A;}{\s3\cf1 B;}{\s4\sbasedon3 C;}}"
    return rtf.read(rf"{{\rtf1{header}{fonts}{colours}{styles}{body}}}".encode("latin-1"))


def box(text, fill=0xFFFFFF):
    properties = rf"{{\sp{{\sn fillColor}}{{\sv {fill}}}}}"
    return rf"{{\shp{{\*\shpinst{properties}{{\shptxt {text}\par}}}}{{\shprslt {text}}}}}"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"caf\'e9{\f1\'ba\'a3}{\f2\'b3\\}{\f3\'e4\'e0}", "café海許да"),
        ("\\f1\\'ba\r\n\\'a3\\'c\n3{}\\'e0", "海绵"),
        (r"\loch\f0\hich\af0\dbch\af1{\rtlch\af3\ltrch\dbch\'ba\'a3\hich\'e9}", "海é"),
        (r"\u28023?{\uc2\u32501\'c3\'e0}{\uc0\u-10174\u-8265 a}\u233\'e9b", "海绵𠮷aéb"),
        (r"a{\footnote n}b" + box("c") + r"d\par e", "a†bdnce"),
        (r"{\field{\*\fldinst HYPERLINK x}{\fldrslt a}}", "a"),
        (r"a{\field{\*\fldinst EQ \\* jc2 \\o\\ad(\\s\\up 9(hai),\u28023?)}}b", "a海b"),
        (r"a{\pict\bin3 }}x}b\bin2 {y" + "c" * 50, "ab" + "c" * 50),
        (r"a{\deleted x}{\revised b}{\*\annotation x}{\header x}{\*\new x}{\listtext 1}", "ab"),
        (r"{\upr{x}{\*\ud{a}}}\{\ldblquote", "a{“"),
        (r"\cf1{\highlight2 a}{\cbpat2 b}" + box(r"\cf1 c", fill=0), "abc"),
        (r"\trowd\cellx1\clcbpat2\cellx2\intbl a\cell\cf1 b\cell\row", "ab"),
    ],
)
def test_rtf_shows(body, text):
    assert (letters(document := rich(body)), document.warnings) == (text, ())


@pytest.mark.parametrize(
    "padding",
    [
        *(r"\v x\v0", r"\v x\plain", r"{\cf1 x}", r"{\fs2 x}", r"{\charscalex1 x}", r"{\cs2 x}"),
        *(r"\s4 x\par\pard", r"{\cf2\highlight2 x}", box(r"\cf1 x"), r"{\v{\footnote x}}"),
        r"{\trowd\clcbpat2\cellx1\cellx2\intbl\cell\cf1 x\cell\row}",
    ],
)
def test_rtf_hides(padding):
    assert letters(document := rich(f"a{padding} b")) == "ab"
    assert hides(document)


def test_rtf_defaults_headings_and_properties():
    assert letters(rich(r"\'ba\'a3", r"\ansicpg1252\deff1")) == "海"
    assert letters(rich(r"\f0\'ba\'a3", r"\ansicpg936")) == "海"
    info = r"{\info{\title x}{\author \u28023?}{\creatim\yr2024\mo3\dy1\hr9\min5}}"
    document = rich(info + r"\s1 a\par\pard b\par\outlinelevel0 c\par")
    assert (letters(document), headings(document)) == ("abc", ["a", "c"])
    assert document.properties == {"author": "海", "created": "2024-03-01T09:05"}


def test_rtf_that_is_cut_short_or_runs_on_or_is_too_large(monkeypatch):
    assert "ends too early" in rtf.read(rb"{\rtf1 a{\b b").warnings[0]
    assert letters(rtf.read(rb"{\rtf1 a}\plain x")) == "a"
    with pytest.raises(UnreadableError, match="too deeply"):
        rtf.read(rb"{\rtf1" + b"{" * 20_000)
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 1000)
    assert letters(rich(r"a{\pict " + "00" * 1000 + "}")) == "a"
    with pytest.raises(UnreadableError, match="limit"):
        rich("a" * 1000)


def styled(sheet, head=""):
    body = "<p>a</p><div id=d class=box><p class='h k'>x</p></div>"
    return html.read_markup(f"{head}<style>{sheet}</style>{body}")


@pytest.mark.parametrize(
    "sheet",
    [
        ".h{display:none}",
        "p:unknown, p ~ div > [class~=k]{DISPLAY: None}",
        "#d p{display:none} .box .h.k{display:block}",
        ".h{display:none!important} #d p{display:block}",
        ".h{display:none} @layer base{#d p{display:block}}",
        ".box{.h{display:none}}",
        "@media screen and (min-width:600px){.h{display:none}}",
        "@media (width > 40em){@supports (display:grid){.h{display:none}}}",
        ".box{visibility:hidden}",
        ".box{opacity:.1} .h{opacity:10%}",
        ".box{font:4px/1 serif} .h{font-size:.5em}",
        ".h{font-size:0}",
        ".box{color:#fefefe}",
        ".h{color:rgb(0 0 0 / 0)}",
        ":root{--ink:navy} .box{background:#000080} .h{color:var(--ink)}",
        ".h{position:absolute;left:-9999px}",
        ".h{margin:0 0 0 -9999px}",
        ".h{text-indent:-999em}",
        ".box{height:0;overflow:hidden}",
        ".h{position:absolute;clip:rect(0, 0, 0, 0)}",
        ".h{transform:scale(0)}",
    ],
)
def test_a_style_sheet_hides(sheet):
    assert letters(document := styled(sheet)) == "a"
    assert hides(document)


@pytest.mark.parametrize(
    "sheet",
    [
        ".h{display:none} #d p{display:block}",
        ".h::before, .h:hover, .other{display:none}",
        "@media print{.h{display:none}} @media (max-width:600px){.h{display:none}}",
        ".box{visibility:hidden;font-size:0} .h{visibility:visible;font-size:1rem}",
        ".box{font-size:0} .h{font-size:calc(1vw + 9px)}",
        ".box{background:#123} .h{color:white}",
        ".box{background:url(a.png)} .h{color:white}",
        ".h{color:white;position:absolute}",
        ".h{color:white;text-shadow:0 0 1px black}",
        ".h{color:transparent;background:linear-gradient(red,blue);background-clip:text}",
        ".h{opacity:0;animation:appear 1s forwards}",
        ".box{height:0}",
        ".box{height:0;padding-bottom:50%;overflow:hidden}",
        ".h{left:-9999px}",
        "body{display:none}",
        "@import url(dark.css); .h{color:white}",
        "} .h{color:; font:; @media {{{",
    ],
)
def test_a_style_sheet_leaves_visible(sheet):
    assert (letters(document := styled(sheet)), document.warnings) == ("ax", ())


@pytest.mark.parametrize(
    ("head", "sheet"),
    [
        ("<script>show('d')</script>", "#d{visibility:hidden}"),
        ("<script src=scale.js></script>", ".h{font-size:.16rem}"),
        ("<link rel=stylesheet href=dark.css>", ".h{color:white}"),
        ("<noscript><style>.h{display:none}</style></noscript>", ""),
        ("<style media=print>.h{display:none}</style>", ""),
    ],
)
def test_what_a_page_may_show_is_kept(head, sheet):
    assert letters(styled(sheet, head)) == "ax"


def test_old_long_and_deep_pages():
    old = "<font color=FFFFFF>x</font><table bgcolor=navy><tr><td><font color=white>a</table>"
    assert letters(html.read_markup(old + "<p hidden>x</p></body></html>b<p>c")) == "abc"
    sheet = "<style>u ~ i, u b{display:none}</style>"
    assert len(letters(html.read_markup(sheet + "<i>a</i>" * 1200 + "<b>a" * 1200))) == 2400
    assert html.read_markup("").text == ""


def odt(body, kind="text", doctype="", **members):
    prefixes = {"draw": "drawing"} | {name: name for name in ("office", "text", "style", "table")}
    spaces = " ".join(f'xmlns:{p}="urn:{name}:1.0"' for p, name in prefixes.items())
    looks = {"gone": 'display="none"', "shown": 'display="true"', "white": 'color="#ffffff"'}
    looks |= {"tiny": 'font-size="10%"', "tiny-zh": 'font-size-asian="1pt"'}
    styles = "".join(
        f'<style:style name="{name}" family="text"><style:text-properties {look}/></style:style>'
        for name, look in looks.items()
    )
    styles += """<style:style name="heir" family="text" parent-style-name="white"/>
        <style:style name="dark" family="table-cell">
        <style:table-cell-properties background-color="#000080"/></style:style>"""
    body = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    content = f"{doctype}<office:document-content {spaces}>{styles}{body}</office:document-content>"
    return zipped({"mimetype": f"opendocument.{kind}", "content.xml": content} | members)


def span(style, text):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def test_opendocument_shows():
    body = f"""<text:tracked-changes><text:changed-region text:id="1"><text:deletion>
        <text:p>x</text:p></text:deletion></text:changed-region></text:tracked-changes>
        <text:h>a<text:s text:c="999999999"/>b</text:h>
        <text:p>c<text:note><text:note-citation>1</text:note-citation>
        <text:note-body><text:p>e</text:p></text:note-body></text:note>
        <office:annotation><text:p>x</text:p></office:annotation>
        <text:change-start text:change-id="1"/>x<text:change-end text:change-id="1"/>
        <draw:frame><draw:text-box><text:p>f</text:p></draw:text-box></draw:frame>d</text:p>
        <table:table-cell table:style-name="dark"><text:p>{span("white", "g")}</text:p>
        </table:table-cell>
        <text:h>{span("tiny-zh", "h")}{span("gone", span("shown", "i"))}</text:h>"""
    meta = "<meta><initial-creator>海</initial-creator></meta>"
    document = opendocument.read(odt(body, **{"meta.xml": meta}))
    assert (letters(document), headings(document)) == ("abc†defghi", ["a b", "hi"])
    assert (document.properties, document.warnings) == ({"author": "海"}, ())


@pytest.mark.parametrize(
    "padding",
    [
        *(f"<text:p>{span(style, 'x')}</text:p>" for style in ("gone", "white", "heir", "tiny")),
        f"<text:p>{span('tiny-zh', '藏')}</text:p>",
        '<text:section text:display="none"><text:p>x</text:p></text:section>',
        '<text:p><text:hidden-paragraph text:is-hidden="true"/>x</text:p>',
    ],
)
def test_opendocument_hides(padding):
    assert letters(document := opendocument.read(odt(f"<text:p>a</text:p>{padding}"))) == "a"
    assert hides(document)


def test_opendocument_slides_objects_and_entities(tmp_path):
    slide = f"<draw:page><draw:frame><text:p>{span('white', 'a')}</text:p></draw:frame></draw:page>"
    assert opendocument.read(odt(slide * 2, "presentation")).page_starts == (0, 2)
    embedded = '<draw:frame><draw:object href="./Object 1"/></draw:frame>'
    assert "Object 1" in opendocument.read(odt(embedded)).warnings[0]
    (own := tmp_path / "own.txt").write_text("x", encoding="utf-8")
    doctype = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{own.as_uri()}">]>'
    assert letters(opendocument.read(odt("<text:p>a&e;b</text:p>", doctype=doctype))) == "ab"


def book(chapters, **members):
    items = "".join(f'<item id="{n}" href="text/{n}%20.xhtml"/>' for n in sorted(chapters))
    spine = "".join(f'<itemref idref="{name}"/>' for name in chapters)
    head = (
        '<?xml version="1.0"?><html><head><title/><link rel="stylesheet" href="../a.css"/></head>'
    )
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="OPS/a.opf"/></container>',
        "OPS/a.opf": f"<package><creator>海</creator>{items}{spine}</package>",
        "OPS/a.css": '@import "b.css";',
        "OPS/b.css": ".h{display:none}",
    }
    texts = {f"OPS/text/{n} .xhtml": head + text for n, text in chapters.items() if text}
    return zipped(files | texts | members)


def locked(name):
    return {"META-INF/encryption.xml": f'<e><CipherReference URI="{name}"/></e>'}


def test_an_epub_follows_its_spine_and_its_style_sheets():
    chapters = {"z": "<h1>甲</h1><p class='h'>x</p>", "lost": None, "a": "<h1>乙</h1>"}
    document = epub.read(book(chapters, **locked("OPS/font.otf")))
    assert (letters(document), headings(document)) == ("甲乙", ["甲", "乙"])
    assert hides(document) and "lost" in document.warnings[1]
    assert document.properties == {"author": "海"}


@pytest.mark.parametrize(
    ("read", "data", "cause"),
    [
        (epub.read, book({"a": "a"}, **locked("OPS/text/a%20.xhtml")), "DRM"),
        (epub.read, book({"a": "<i>" * 600, "b": "<i>" * 600}), "more tags"),
        (epub.read, book({"a": "a" * 6000, "b": "a" * 6000}), "larger than"),
        (html.read, b"<i>" * 2000, "more tags"),
        (html.read, b"<style>" + b"a{}" * 1000, "CSS"),
        (opendocument.read, odt("<text:p/>" * 2000), "more tags"),
        (opendocument.read, odt("a" * 20_000), "larger than"),
        (epub.read, book({"a": "a"}, **{"OPS/b.css": "a{}" * 1000}), "CSS"),
        (opendocument.read, odt("", "spreadsheet"), "spreadsheet"),
        (opendocument.read, odt("", **{"META-INF/manifest.xml": "<encryption-data/>"}), "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(read, data, cause, monkeypatch):
    monkeypatch.setattr(html, "MAX_TAGS", 1000)
    monkeypatch.setattr(html, "MAX_STYLE_BYTES", 1000)
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 10_000)
    with pytest.raises(UnreadableError, match=cause):
        read(data)
