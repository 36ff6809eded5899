import pypdfium2
import pytest
from handins import column, pdf, thesis
from playwright.sync_api import expect
from samples import EXAMPLES, PAPERS, by_id, filler, paragraph

import leitong
from leitong.report.wording import percent

FIRST, SECOND = paragraph("01", 2), paragraph("02", 2)
SOURCES = {"one": filler(5) + FIRST + filler(6), "two": filler(7) + SECOND}
HOSTILE = "<script>alert(1)</script></script><!--<img src=x onerror=alert(2)>"


@pytest.fixture
def opened(page, tmp_path):
    """Check, and open the page of the document `mine`."""

    def check(inputs, **options):
        result = leitong.check(inputs, output=tmp_path / "report", lang="en", **options)
        page.goto((tmp_path / "report" / "index.html").as_uri())
        page.locator("#papers a", has_text="mine").click()
        expect(page.locator("#position")).to_contain_text("/")
        return result

    return check


def ratios(page):
    return page.locator("[data-ratio]").all_inner_texts()


def ratios_of(paper):
    names = ("", "_without_quotations", "_without_own")
    figures = [getattr(paper, f"ratio{name}") for name in names]
    return [percent(r) for r in (*figures, paper.largest_source_ratio, paper.distinctive_ratio)]


def test_the_overview_sorts_searches_and_shows_what_needs_a_look(page, tmp_path):
    odd = {"marked": PAPERS["07"].replace("的", "的\u200b"), "empty": "…"}
    result = leitong.check(
        PAPERS | odd | {f"f{n}": filler(n, 2) for n in range(120)}, output=tmp_path, lang="en"
    )
    page.goto((tmp_path / "index.html").as_uri())
    names = page.locator("#papers tbody tr:visible a")
    assert names.all_inner_texts() == [document.id for document in result.documents[:100]]
    expect(page.locator("#skipped")).to_be_in_viewport()
    expect(page.locator("#flagged")).to_contain_text("marked — possible evasion")
    assert page.locator(".group svg").count() == len(result.groups) == 3
    page.get_by_role("button", name="Characters").click()
    assert names.all_inner_texts()[:2] == ["10", "09"]
    page.get_by_role("button", name="Show all").click()
    expect(names).to_have_count(131)
    page.get_by_role("searchbox").fill("F11")
    expect(names).to_have_count(11)


def test_highlights_sit_on_the_right_characters_after_emoji(page, opened):
    lead = "😀𠮷👨‍👩‍👧 \r\n" * 9
    opened(
        {"mine": lead + filler(1) + FIRST + "🎓" + filler(2)}, against={"one": "🀄" * 99 + FIRST}
    )
    assert page.locator("mark").all_text_contents() == [FIRST]
    page.locator("mark").click()
    assert page.locator(".theirs .matched").text_content() == FIRST
    assert page.locator(".theirs .text").text_content() == "…" + "🀄" * 60 + FIRST


def test_a_click_shows_the_source_with_its_page_and_differences(page, opened, folder):
    source = folder({"one.pdf": pdf(column(filler(5, 9)), column(FIRST))})
    edited = FIRST[:40] + "鑫淼" + FIRST[42:]
    opened({"mine": filler(1) + edited}, against=source)
    page.locator("mark.edited").click()
    expect(page.locator(".theirs h4")).to_contain_text("one.pdf · page 2")
    assert page.locator(".ours .differs").all_text_contents() == ["鑫淼"]


def test_every_look_has_a_line_or_a_slant_of_its_own(page, opened):
    common = filler(99, 3)
    chapter = f"{common}\n{filler(50)}{FIRST}{filler(51)}“{SECOND}”"
    opened(
        {"mine": thesis(1, chapter)} | {str(n): filler(100 * n) + common for n in range(2, 8)},
        against=SOURCES,
    )
    for look in ("verbatim", "quoted", "common", "left-out"):
        expect(page.locator(f"#text .{look}").first).to_be_visible()
    style = "e => (s => [s.textDecorationLine, s.textDecorationStyle, s.fontStyle].join())"
    style += "(getComputedStyle(e))"
    assert len({span.evaluate(style) for span in page.locator(".legend span").all()}) == 5
    assert page.locator("#parts tr").count() == 5 and page.locator("#strip i").count() >= 3


def test_keys_step_through_the_passages(page, opened):
    opened({"mine": filler(1, 99) + SECOND + filler(2, 99) + FIRST}, against=SOURCES)
    for key, source in (("ArrowRight", "two"), ("j", "one"), ("j", "two"), ("ArrowLeft", "one")):
        page.keyboard.press(key)
        expect(page.locator(".theirs h4")).to_contain_text(source)
        expect(page.locator("mark.current")).to_be_in_viewport()


def test_dismissing_gives_the_ratios_of_a_check_without_it_and_lasts(page, opened, tmp_path):
    mine = {"mine": thesis(1, f"{filler(50)}“{FIRST}”{filler(51)}{SECOND}")}
    whole = ratios_of(opened(mine, against=SOURCES).documents[0])
    without = {
        id_: ratios_of(
            leitong.check(mine, against={o: t for o, t in SOURCES.items() if o != id_}).documents[0]
        )
        for id_ in SOURCES
    }
    assert ratios(page) == whole
    page.locator("#sources tr", has_text="two").get_by_role("button", name="Dismiss").click()
    assert ratios(page) == without["two"] != whole
    page.get_by_role("button", name="Restore all").click()
    assert ratios(page) == whole
    page.locator("mark.quoted").click()
    page.keyboard.press("d")
    page.reload()
    assert ratios(page) == without["one"]

    with page.expect_download() as download:
        page.get_by_role("button", name="Save a copy").click()
    download.value.save_as(saved := tmp_path / "elsewhere" / "saved.html")
    page.get_by_role("link", name="All authors").click()
    expect(page.locator(".reviewed")).to_have_text(f"→ {without['one'][0]}")
    page.evaluate("localStorage.clear()")
    page.goto(saved.as_uri())
    assert ratios(page) == without["one"] and page.locator("a").count() == 0
    assert filler(5)[:-70][-20:] not in saved.read_text(encoding="utf-8")
    page.get_by_role("button", name="Restore all").click()
    assert ratios(page) == whole


def test_dismissing_a_passage_takes_all_its_sources(page, opened):
    opened(
        {"mine": filler(1) + FIRST}, against={"one": FIRST + filler(5), "two": filler(6) + FIRST}
    )
    page.locator("mark").click()
    page.locator("#panel").get_by_role("button", name="Dismiss").click()
    assert set(ratios(page)) == {"0.0%"}


def test_a_handout_stands_alone_and_prints_on_a4(page, opened, tmp_path):
    result = opened({"mine": filler(1, 99) + FIRST, "theirs": SOURCES["one"]}, handouts=True)
    page.goto((tmp_path / "report/handouts/mine.html").rename(tmp_path / "alone.html").as_uri())
    assert ratios(page) == ratios_of(by_id(result)["mine"])
    assert page.locator("article .verbatim").all_text_contents() == [FIRST]
    printed = pypdfium2.PdfDocument(page.pdf(prefer_css_page_size=True))
    assert printed[0].get_size() == pytest.approx((595, 842), abs=2)
    last = printed[len(printed) - 1].get_textpage().get_text_range()
    assert "Passages" in last and "Source 1" in last and "Print" not in last


def test_a_students_own_versions_are_not_painted_as_copied(page, tmp_path):
    mine = filler(1) + FIRST
    papers = {"2099001/a.txt": mine, "2099001/b.txt": mine, "2099002/c.txt": SOURCES["one"]}
    leitong.check(papers, output=tmp_path, lang="en")
    page.goto((tmp_path / "index.html").as_uri())
    expect(page.locator("#papers tbody tr")).to_have_count(2)
    page.locator("#papers").get_by_role("link", name="2099001", exact=True).click()
    page.get_by_role("link", name="b.txt the same text again").click()
    expect(page.locator("#position")).to_contain_text("/ 1")
    assert page.locator("#text .verbatim").all_text_contents() == [FIRST]


def test_markup_stays_text(page, opened, tmp_path):
    text = HOSTILE + FIRST[:60] + HOSTILE + FIRST[60:] + HOSTILE
    opened({f"mine{HOSTILE}": text, HOSTILE: text + "改" + HOSTILE, f"{HOSTILE}!": "…"})
    assert page.locator("h1").text_content() == f"mine{HOSTILE}"
    assert page.locator("#text").text_content() == text
    with page.expect_download() as download:
        page.get_by_role("button", name="Save a copy").click()
    download.value.save_as(tmp_path / "saved.html")
    for address in ((tmp_path / "saved.html").as_uri(), page.url):
        page.goto(address)
        page.keyboard.press("j")
        expect(page.locator(".theirs .text")).to_contain_text(HOSTILE)
    page.get_by_role("link", name="All authors").click()
    expect(page.locator("#skipped")).to_contain_text(HOSTILE)
    assert page.locator("img").count() == 0


def test_nothing_is_wider_than_a_phone(page, tmp_path):
    leitong.check(EXAMPLES, output=tmp_path, lang="en")
    page.set_viewport_size({"width": 360, "height": 700})
    for name in ("index.html", "papers/2.html"):
        page.goto((tmp_path / name).as_uri())
        page.keyboard.press("j")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
