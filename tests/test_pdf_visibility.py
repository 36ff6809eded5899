"""A PDF is read as it looks: what shows is counted, and what does not is flagged."""

import pytest
from pypdfium2 import PdfDocument

from leitong.reading.formats.pdf import read
from leitong.reading.formats.pdf_page import read_page

BODY, PADDING = "The orchard froze in April", "Padding that nobody is meant to see"
WHOLE = "/MediaBox[0 0 595 842]"
RESOURCES = (
    "/Resources<</Font<</F 3 0 R>>/XObject<</X 5 0 R/Y 6 0 R>>/Properties<</Off 4 0 R>>"
    "/ExtGState<</Clear<</ca 0/CA 0>>/Half<</ca .3>>/Lighten<</BM/Lighten>>>>>>"
)
COVER = "60 490 400 30 re f "


def line(text, state="", x=70, y=500, size=12):
    return f"q {state} BT /F {size} Tf {x} {y} Td ({text}) Tj ET Q "


def picture(place, grey="80"):
    return f"q {place} cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID {grey}> EI Q "


def stream(content, entries=""):
    return f"<<{entries}/Length {len(content)}>>stream\n{content}\nendstream"


def pdf(*pages, page=WHOLE, form="", form_entries=""):
    """`/X Do` draws the form, and `/Y Do` draws it at a quarter of its size."""
    frame = f"/Subtype/Form/BBox[0 0 3000 4000]{RESOURCES}"
    kids = " ".join(f"{7 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R/OCProperties<</OCGs[4 0 R]/D<</OFF[4 0 R]>>>>"
        "/AcroForm<</Fields[]/DR<</Font<</F 3 0 R>>>>>>>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        "<</Type/OCG/Name(off)>>",
        stream(form, frame + form_entries),
        stream("/X Do", frame + "/Matrix[.25 0 0 .25 0 0]"),
    ]
    for content in pages:
        own = f"<</Type/Page/Parent 2 0 R{page}{RESOURCES}/Contents {len(objects) + 2} 0 R>>"
        objects += [own, stream(content)]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def beside_body(content, **options):
    return read(pdf(line(BODY, y=700) + content, **options))


def assert_padded(document):
    assert document.text.split() == BODY.split()
    assert "evasion" in document.warnings[0]


HIDDEN = {
    **{f"white in mode {n}": line(PADDING, f"1 g 1 G {n} Tr") for n in range(8)},
    **{f"clear in mode {n}": line(PADDING, f"/Clear gs {n} Tr") for n in range(3)},
    "black clip": line(PADDING, "7 Tr"),
    "white stroke with an unused black fill": line(PADDING, "1 G 1 Tr"),
    "blended away": f"q 1 g {COVER} Q " + line(PADDING, "/Lighten gs"),
    "off the page": line(PADDING, x=700),
    "clipped": line(PADDING, "0 0 9 9 re W n"),
    "clipped by a triangle": line(PADDING, "0 0 m 595 0 l 595 600 l h W n"),
    "under a box": line(PADDING) + "1 g " + COVER,
    "under a wide line": line(PADDING) + "1 G 30 w 60 504 m 400 504 l S",
    "under a picture": line(PADDING) + picture("400 0 0 30 60 490"),
    "black on black": COVER + line(PADDING),
    "black on a black picture": picture("400 0 0 30 60 490", "00") + line(PADDING),
    "invisible over a little picture": picture("400 0 0 30 60 490") + line(PADDING, "3 Tr"),
    "invisible over a box": COVER + line(PADDING, "3 Tr"),
    "in a layer that is off": f"/OC /Off BDC {line(PADDING)} EMC",
    "tiny on a grey ground": f"q .8 g {COVER} Q " + line(PADDING, size=1),
    "tiny and slanted": line(PADDING, ".7 .7 -.7 .7 400 0 cm", size=1),
    "squeezed": line(PADDING, "2 Tz"),
}
SHOWN = {
    **{f"black in mode {n}": line(PADDING, f"{n} Tr") for n in (0, 1, 2, 4, 5, 6)},
    "white with a black outline": line(PADDING, "1 g 2 Tr"),
    "a stencil": f"BT 7 Tr /F 12 Tf 70 500 Td ({PADDING}) Tj ET {COVER}",
    "white on black": COVER + line(PADDING, "1 g"),
    "white on a picture": picture("400 0 0 30 60 490") + line(PADDING, "1 g"),
    "highlighted": line(PADDING) + "/Half gs 1 1 0 rg " + COVER,
    "with a white halo": line(PADDING, "1 G 1 Tr") + line(PADDING),
    "painted over and set again": line(PADDING) + f"q 1 g {COVER} Q " + line(PADDING, y=400),
    "a scan's layer": picture("595 0 0 600 0 0") + line(PADDING, "3 Tr"),
    "a layer under its scan": line(PADDING) + picture("595 0 0 600 0 0"),
    "over its outlines": "".join(f"{70 + 3 * n} 498 1 12 re " for n in range(70))
    + "f "
    + line(PADDING, "/Clear gs"),
}


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize("way", HIDDEN)
def test_text_that_does_not_show_is_padding(way, turn):
    assert_padded(beside_body(HIDDEN[way], page=f"{WHOLE}/Rotate {turn}"))


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
@pytest.mark.parametrize("way", SHOWN)
def test_text_that_shows_is_read(way, turn):
    document = beside_body(SHOWN[way], page=f"/MediaBox[20 30 595 842]/Rotate {turn}")
    assert document.text.count(PADDING) == 1
    assert not document.warnings


def test_a_blank_picture_is_no_scan():
    page = picture("595 0 0 842 0 0", "ff") + line(PADDING, "3 Tr")
    with PdfDocument(pdf(page)) as file:
        assert [hidden.text for hidden in read_page(file[0]).hidden] == [PADDING]


def test_an_absurd_matrix_costs_only_its_own_text():
    assert BODY in beside_body(line(PADDING, f"{10**20}. 0 0 {10**20}. 0 0 cm " * 3)).text


def test_text_outside_the_crop_box_is_padding():
    assert_padded(beside_body(line(PADDING), page=f"{WHOLE}/CropBox[0 560 595 842]"))


def test_a_form_that_is_off_takes_no_credit_for_the_text_over_it():
    page = "/X Do " + line(BODY, "/Half gs")
    assert_padded(read(pdf(page, form=line(PADDING), form_entries="/OC 4 0 R")))


def test_sizes_pass_through_nested_forms():
    assert PADDING in beside_body("/Y Do", form=line(PADDING, y=2000, size=48)).text
    assert_padded(beside_body("/Y Do", form=line(PADDING, y=2000, size=6)))


@pytest.mark.parametrize("scale", [0.1, 10])
def test_sizes_follow_the_user_unit(scale):
    content = f"{scale} 0 0 {scale} 0 0 cm " + line(BODY, y=700) + line(PADDING, size=1)
    page = f"/MediaBox[0 0 {595 * scale} {842 * scale}]/UserUnit {1 / scale}"
    assert_padded(read(pdf(content, page=page)))


def test_the_overrun_of_a_line_is_dropped_without_suspicion():
    document = beside_body(line(PADDING, x=550) + line("nobody", x=750))
    assert "Padding" in document.text
    assert "nobody" not in document.text
    assert not document.warnings


def test_one_hidden_letter_on_a_busy_page_is_found():
    letters = [line("ab"[n % 2], x=70 + n % 50 * 8, y=700 - n // 50 * 14) for n in range(1000)]
    letters[502] = line("Z", "1 g", x=86, y=560)
    assert "Z" not in read(pdf("".join(letters))).text


@pytest.mark.parametrize("rotate", [0, 90])
@pytest.mark.parametrize("turn", ["0 1 -1 0 842 0", "0 -1 1 0 0 595"])
def test_a_turned_page_loses_only_its_running_head(turn, rotate):
    rows = [[f"{BODY} {word} {n}" for n in range(4)] for word in ("once", "twice", "again")]
    pages = [
        f"{turn} cm "
        + line("Journal of Frost", y=800)
        + "".join(line(row, y=600 - 20 * n) for n, row in enumerate(page))
        for page in rows
    ]
    document = read(pdf(*pages, page=f"/MediaBox[0 0 842 595]/Rotate {rotate}"))
    assert sorted(document.text.splitlines()) == sorted(row for page in rows for row in page)


def annotated(entries, state=""):
    page = f"{WHOLE}/Annots[<</Rect[70 300 400 330]/DA(/F 12 Tf 0 g){entries}>>]"
    form = line(PADDING, state, x=2, y=9)
    return beside_body("", page=page, form=form, form_entries="/BBox[0 0 330 30]")


@pytest.mark.parametrize(
    "entries",
    [
        "/Subtype/Widget/FT/Tx/T(a)/V(Not what shows)/AP<</N 5 0 R>>",
        f"/Subtype/Widget/FT/Tx/T(a)/V({PADDING})",
        "/Subtype/FreeText/AP<</N 5 0 R>>",
        f"/Subtype/FreeText/Contents({PADDING})",
    ],
)
def test_fields_and_text_boxes_are_read_unless_they_are_hidden(entries):
    assert annotated(entries).text.split() == f"{BODY} {PADDING}".split()
    for flags in (2, 32):
        assert annotated(f"{entries}/F {flags}").text.split() == BODY.split()


def test_white_text_in_a_text_box_is_padding():
    assert_padded(annotated("/Subtype/FreeText/AP<</N 5 0 R>>", "1 g"))
