import json
import shutil
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path
from random import Random

import pytest
from handins import zipped
from programs import JAVA
from samples import EXAMPLES, PAPERS, filler, paragraph
from shelves import CATALOGUE, files, ids, key_files, sources_of

import leitong
from leitong import LeitongError, Library
from leitong.library import candidates, catalogue, keys, merging, segment, writer

STORED = Path(__file__).parent / "stored" / "library-1"


@pytest.fixture
def many_segments(monkeypatch):
    monkeypatch.setattr(merging, "SMALL_SEGMENT", 0)
    monkeypatch.setattr(merging, "VALUES_AT_A_TIME", 500)
    monkeypatch.setattr(writer, "COMMIT_CHARACTERS", 2000)


@pytest.mark.parametrize("paper", sorted(PAPERS))
def test_a_check_finds_what_it_would_in_a_batch(tmp_path, paper):
    others = {id_: text for id_, text in PAPERS.items() if id_ != paper}
    (library := Library(tmp_path)).add(others)
    stored, given = (leitong.check({paper: PAPERS[paper]}, against=a) for a in (library, others))
    assert stored.documents == given.documents
    assert stored.compared_with == given.compared_with == 9


def test_the_report_needs_no_original_and_the_folder_can_move(folder, tmp_path):
    originals = folder({"原文.txt": PAPERS["01"]})
    Library(tmp_path / "old").add(originals, author="甲", year=2020)
    shutil.rmtree(originals)
    moved = (tmp_path / "old").rename(tmp_path / "图书馆 #1?")
    result = leitong.check(filler(1) + paragraph("01", 2), against=moved)
    (passage,), (source,) = result.documents[0].passages, result.documents[0].sources
    assert (source.id, source.author, source.year) == ("原文.txt", "甲", 2020)
    assert result.read[source.id].text[passage.source_start : passage.source_end] == paragraph(
        "01", 2
    )


def test_structure_is_kept(tmp_path):
    thesis = Path(__file__).parent / "thesis" / "thesis.pdf"
    Library(tmp_path).add(thesis)
    given = leitong.check(thesis, against=tmp_path)
    ours, stored = given.read["thesis.pdf"], given.read[given.documents[0].in_library]
    assert len(ours.page_starts) > 1 and ours.left_out
    for name in ("text", "parts", "left_out", "page_starts", "properties"):
        assert getattr(stored, name) == getattr(ours, name)


def test_the_same_document_again_changes_nothing(library):
    before = files(library)
    filing = library.add({"01": PAPERS["01"]})
    assert [(f.given_id, f.id) for f in filing.already] == [("01", "01")]
    assert not filing.added and files(library) == before


def test_each_students_copy_of_a_text_is_kept(folder, tmp_path):
    root = folder({f"{name}/论文.txt": PAPERS["01"] for name in ("甲", "乙", "丙")})
    (library := Library(tmp_path / "library")).add(root / "甲")
    assert len(library.add(sorted(root.iterdir())).added) == 2
    assert not library.add(sorted(root.iterdir())).added
    library.remove("论文.txt")
    assert sources_of(paragraph("01", 2), library) == ids(library) and len(ids(library)) == 2


def test_a_taken_id_loses_no_paper(folder, tmp_path):
    library = Library(tmp_path / "library")
    for year, paper in (("2024", "01"), ("2025", "02"), ("2025", "03")):
        library.add(folder({"论文.txt": PAPERS[paper]}, year))
    assert ids(library)[:2] == ["论文.txt", "2025/论文.txt"]
    for id_, paper in zip(ids(library), ("01", "02", "03"), strict=True):
        assert sources_of(filler(1) + paragraph(paper, 2), library) == [id_]


def test_a_file_that_is_stored_is_not_its_own_source(library):
    (paper,) = leitong.check({"04": PAPERS["04"]}, against=library).documents
    assert (paper.in_library, paper.warnings) == ("library/04", ())
    assert [source.id for source in paper.sources] == ["01"]


@pytest.mark.parametrize("name", ["{}.txt", "209900{}/lab.txt", "0{}/论文.txt"])
def test_a_filed_batch_ranks_as_before_from_any_folder_or_zip(folder, library, name):
    texts = [PAPERS["04"] + "完", filler(1), filler(1), filler(2), filler(2, 9) + filler(3)]
    batch = {name.format(n): text for n, text in enumerate(texts)}
    first = leitong.check(folder(batch), against=library, add_to=library)
    assert len(first.filing.added) == 5
    for again in (folder(batch, "again"), folder({"交.zip": zipped(batch)}, "zip")):
        result = leitong.check(again, against=library, add_to=library)
        for figures in (lambda s: (s.ratio, s.closeness), lambda s: s.documents[0][-5:]):
            assert list(map(figures, result.submissions)) == list(map(figures, first.submissions))
        assert result.compared_with == first.compared_with and not result.filing.added


def test_a_filed_batch_is_known_beside_a_new_one_and_with_a_file_changed(folder, tmp_path):
    batch = {f"0{n}.txt": filler(n) for n in range(7)}
    leitong.check(folder(batch), add_to=tmp_path / "library")
    batch["03.txt"] += filler(99, 1)
    both = {f"一班/{id_}": text for id_, text in batch.items()}
    both |= {f"二班/0{n}.txt": filler(20 + n) for n in range(9)} | {"二班/09.txt": filler(1)}
    result = leitong.check(folder(both, "both"), against=tmp_path / "library")
    assert {s.author for s in result.submissions if s.ratio} == {"一班/01.txt", "二班/09.txt"}


def test_a_check_files_its_authors_and_year_but_undoes_no_correction(tmp_path):
    batch, library = (
        {"2099001/a": filler(1), "王某.txt": filler(2), "x": filler(3)},
        Library(tmp_path),
    )

    def described():
        return [(d.author, d.year) for d in library.list().documents]

    leitong.check(batch, add_to=library, year=2020)
    assert described() == [("2099001", 2020), ("王某", 2020), (None, 2020)]
    assert library.edit("王某.txt", author="汪某").documents[0].author == "汪某"
    leitong.check(batch, add_to=library, authors={"x": "乙"})
    assert described() == [("2099001", 2020), ("汪某", 2020), ("乙", 2020)]
    leitong.check({"y": filler(4), "z": filler(5)}, add_to=library)
    assert described()[-1] == (None, date.today().year)
    with pytest.raises(LeitongError, match="has no 99; nothing was changed"):
        library.edit(["x", "99"], year=2021)


def test_a_stored_text_under_another_name_is_a_copy(library):
    (paper,) = leitong.check({"mine": PAPERS["03"]}, against=library).documents
    assert (paper.closest.author, paper.closest.ratio, paper.in_library) == ("03", 1, "03")


def test_next_years_copy_under_the_same_name_is_a_copy(folder, tmp_path):
    Library(tmp_path / "library").add(folder({"论文.txt": PAPERS["01"]}, "2025"))
    for year, closeness in (("2025", None), ("2026", 1)):
        (paper,) = leitong.check(
            folder({"论文.txt": PAPERS["01"]}, year), against=tmp_path / "library"
        ).documents
        assert (paper.closest and paper.closest.ratio) == closeness


@pytest.mark.parametrize(
    ("rule", "mine", "is_own"),
    [(None, "20210001_终稿", True), (r"^\d+", "20210001_终稿", True), (r"_\d+", "乙_07", False)],
)
def test_only_a_student_number_or_an_author_holds_across_years(tmp_path, rule, mine, is_own):
    Library(tmp_path).add({"20210001_07": PAPERS["01"]}, author="甲")
    result = leitong.check({mine: PAPERS["01"] + "完"}, against=tmp_path, authors=rule)
    assert result.documents[0].sources[0].own == is_own


def test_an_author_or_a_year_can_be_given_later_and_corrected(library):
    for year in (2025, 2030):
        library.add({"01": PAPERS["01"]}, year=year)
    assert [document.year for document in library.list().documents[:2]] == [2030, None]


def test_the_same_name_is_not_the_same_author(library):
    for rule in (None, "folder"):
        (paper,) = leitong.check(
            {"03": PAPERS["03"] + "完"}, against=library, authors=rule
        ).documents
        assert paper.closest.author == "library/03" and paper.in_library is None


def test_a_check_files_its_batch_without_the_template(tmp_path):
    batch = {"a": paragraph("01", 2) + filler(1), "b": paragraph("01", 2) + filler(2)}
    result = leitong.check(batch, template=paragraph("01", 2), add_to=tmp_path)
    assert [filed.id for filed in result.filing.added] == ["a", "b"]
    assert sorted(sources_of(PAPERS["01"], tmp_path)) == ["a", "b"]


def test_text_with_hundreds_of_holders_is_found(tmp_path):
    Library(tmp_path).add([filler(n, 3) + paragraph("01", 2) for n in range(300)])
    (paper,) = leitong.check(filler(-1000) + paragraph("01", 2), against=tmp_path).documents
    assert len(paper.sources) >= 10 and paper.matched_characters > 100


def test_short_and_repetitive_texts(tmp_path):
    Library(tmp_path).add({"short": "海绵城市留住雨水", "laugh": "哈" * 50_000, "one": "好"})
    assert sources_of("海绵城市，留住雨水！", tmp_path) == ["short"]
    assert sources_of("哈" * 40_000, tmp_path) == ["laugh"]
    assert leitong.search("海绵城市", tmp_path).hits[0].id == "short"


def test_sources_past_the_memory_allowance_are_still_found(tmp_path, monkeypatch):
    monkeypatch.setattr(candidates, "MAX_WHOLE_CHARACTERS", 0)
    Library(tmp_path).add({"long": filler(1, 99) + paragraph("01", 2) + filler(2, 99)})
    result = leitong.check(filler(3) + paragraph("01", 2), against=tmp_path)
    (passage,) = result.documents[0].passages
    assert result.read["long"].left_out
    assert result.read["long"].text[passage.source_start : passage.source_end] == paragraph("01", 2)


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "minhash"}, {"containment": True}, {"method": "simhash"}, {"unit": "char"}],
    ids=str,
)
def test_search_gives_what_it_would_for_the_files(library, options):
    query, more = paragraph("07", 2), {"more": paragraph("01", 1) + filler(1)}
    assert leitong.search(query, library, top=4, **options) == leitong.search(
        query, PAPERS, top=4, **options
    )
    mixed = leitong.search(query, [library, more["more"]], **options)
    given = leitong.search(query, PAPERS | more, **options)
    assert [hit.similarity for hit in mixed.hits] == [hit.similarity for hit in given.hits]


def test_search_puts_the_thesis_that_holds_a_paragraph_first(tmp_path):
    query = paragraph("01", 2)
    words = [query[at : at + 4] for at in range(0, len(query), 4)]
    papers = {
        "thesis": "\n".join([*PAPERS.values(), filler(1, 300)]),
        "note": "，".join(sorted(words[::2])),
    }
    Library(tmp_path).add(papers)
    for within in (papers, tmp_path):
        hits = leitong.search(query.replace("的", "之", 2), within).hits
        assert [(hit.id, hit.holds) for hit in hits] == [("thesis", True), ("note", False)]
        assert hits[0].held > 0.95 and hits[0].similarity < hits[1].similarity
        assert leitong.search(query, within, top=1).hits[0].paragraph.text == query
        assert leitong.search(query, within, method="cosine").hits[0].id == "note"


def test_any_history_of_changes_answers_alike(tmp_path, many_segments):
    rng, library, held = Random(1), Library(tmp_path), {}
    texts = {f"{n:02}": filler(n, rng.randint(1, 30)) for n in range(40)}
    for id_, text in texts.items():
        library.add({id_: text})
        held[id_] = text
        if rng.random() < 0.3:
            library.remove(gone := rng.choice(sorted(held)))
            del held[gone]
    assert ids(library) == list(held) and 1 < len(key_files(library)) < 6
    assert not library.verify().faults
    for id_, text in texts.items():
        assert sources_of(filler(99) + text[-64:], library) == [id_] * (id_ in held)
    query = texts["20"] + texts["30"]
    assert leitong.search(query, library, top=3).hits == leitong.search(query, held, top=3).hits


@pytest.mark.parametrize(
    "options", [{}, {"threshold": 0.5}, {"method": "exact"}, {"containment": True}], ids=str
)
def test_dedup_drops_what_it_would_for_the_files(library, options):
    rows = [PAPERS["01"] + "完", filler(1), PAPERS["09"]]
    stored, given = (leitong.dedup(rows, against=a, **options) for a in (library, PAPERS))
    assert stored.kept == given.kept != rows and stored.counts == given.counts
    assert [d.duplicate_of for d in stored.duplicates] == [d.duplicate_of for d in given.duplicates]


def test_a_query_reads_only_the_texts_that_it_needs(tmp_path, monkeypatch):
    Library(tmp_path).add([filler(n, 40) for n in range(200)])
    read, document = set(), catalogue.Catalogue.document
    monkeypatch.setattr(catalogue.Catalogue, "document", lambda c, n: read.add(n) or document(c, n))
    assert leitong.dedup([filler(7, 40)], against=tmp_path).kept == [] and read == {8}
    assert leitong.dedup([filler(-500)], against=tmp_path).counts.against_rows == 200
    assert leitong.search(filler(7, 40), tmp_path, top=1).hits[0].id == "7"
    assert sources_of(filler(7, 4), tmp_path) == ["7"] and len(read) < 100


def test_removal_takes_the_text_and_its_keys_off_the_disk(library):
    with closing(sqlite3.connect(library.folder / CATALOGUE)) as connection:
        (stored,) = connection.execute("SELECT text FROM texts WHERE number = 3").fetchone()
    assert stored[50:90] in files(library)[library.folder / CATALOGUE]
    library.remove(["03"])
    assert not any(stored[50:90] in data for data in files(library).values())
    (fresh := Library(library.folder.with_name("fresh"))).add({i: PAPERS[i] for i in ids(library)})
    assert key_files(library)[0].stat().st_size == key_files(fresh)[0].stat().st_size


def test_an_unknown_id_removes_nothing(library):
    with pytest.raises(LeitongError, match="has no 99; nothing was changed"):
        library.remove(["01", "99"])
    library.remove(list(PAPERS))
    assert not library.verify().faults and not key_files(library)
    with pytest.raises(LeitongError, match="is empty"):
        leitong.check(PAPERS, against=library)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030"])
def test_metadata(folder, tmp_path, encoding):
    table = tmp_path / "名单.csv"
    rows = "2025届毕业论文名单，按学号排列\r\nID;Author;Year\r\n论文甲.txt;学生甲;2025届\r\n"
    rows += "二班\\论文乙.txt;学生乙;\r\n论文丁.txt;学生丁;2025\r\n"
    table.write_bytes(rows.encode(encoding))
    papers = folder(
        {"一班/论文甲.txt": filler(1), "二班/论文乙.txt": filler(2), "论文丙.txt": filler(3)}
    )
    filing = (library := Library(tmp_path / "library")).add(papers, year=2000, metadata=table)
    assert {d.id: (d.author, d.year) for d in library.list().documents} == {
        "一班/论文甲.txt": ("学生甲", 2025),
        "二班/论文乙.txt": ("学生乙", 2000),
        "论文丙.txt": (None, 2000),
    }
    assert [notice.id for notice in filing.warnings] == ["论文丁.txt"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,year\na,25", "four digits"),
        ("id,name\na,b", "Present: id, name"),
        ("file,year\na,2025", "named id"),
        ("id,year\nb,2025", "may be 1/b or 2/b"),
    ],
)
def test_bad_metadata_adds_nothing(tmp_path, table, message):
    (tmp_path / "table.csv").write_bytes(table.encode())
    with pytest.raises(LeitongError, match=message):
        Library(tmp_path / "library").add(
            {"1/b": filler(1), "2/b": filler(2)}, metadata=tmp_path / "table.csv"
        )
    assert not list(tmp_path.glob("library/keys/*"))


def test_what_is_no_library_is_left_alone(folder, tmp_path):
    mine = folder({"mine.txt": PAPERS["01"]})
    with pytest.raises(LeitongError, match="is not a library"):
        Library(mine).add(PAPERS)
    with pytest.raises(LeitongError, match="no library at"):
        Library(mine).remove("mine.txt")
    assert [path.name for path in mine.iterdir()] == ["mine.txt"]


def test_a_library_inside_a_folder_is_not_taken_for_read(library, tmp_path):
    result = leitong.check([tmp_path, PAPERS["01"], PAPERS["02"]])
    assert [(file.id, file.reason[:9]) for file in result.skipped] == [("library", "a library")]


def test_a_newer_format_is_refused(library):
    with closing(sqlite3.connect(library.folder / CATALOGUE)) as connection:
        connection.execute("PRAGMA user_version = 3")
    before = files(library)
    for use in (library.list, lambda: library.add(filler(1)), lambda: sources_of("好", library)):
        with pytest.raises(LeitongError, match=r"format 3.*upgrade Leitong"):
            use()
    assert files(library) == before


def test_another_dictionary_makes_the_keys_again_and_says_so(library, monkeypatch, caplog):
    other = json.dumps(json.loads(keys.scheme()) | {"rjieba": "99"})
    for module in (segment, merging):
        monkeypatch.setattr(module, "scheme", lambda: other)
    assert "other hashes or word lists" in library.verify().faults[0]
    with caplog.at_level("WARNING"):
        assert leitong.search(paragraph("02", 2), library).hits[0].id == "02"
    assert "key files again" in caplog.text and not library.verify().faults


def test_the_stored_library_of_format_1_answers(tmp_path):
    """If only the search or the check fails, keys have changed: raise `keys.HASHES`."""
    library = Library(shutil.copytree(STORED, tmp_path / "library"))
    assert [(d.id, d.author, d.year) for d in library.list().documents] == [
        ("01-海绵城市.txt", "作者甲", 2025),
        ("09-urban-heat.txt", None, None),
        ("Marks.java", None, None),
    ]
    assert sources_of(PAPERS["04"], library) == ["01-海绵城市.txt"]
    assert leitong.search("heat in cities", library).hits[0].id == "09-urban-heat.txt"
    assert leitong.dedup([PAPERS["01"]], against=library).kept == []
    assert leitong.check(JAVA[1], against=library, code="java").pairs[0].similarity > 0.6
    before = library.list().documents
    library.remove("Marks.java")
    assert library.add({"copy": PAPERS["01"]}).added and not library.verify().faults
    assert library.list().documents[:2] == before[:2]
    assert sources_of(PAPERS["04"], library) == ["01-海绵城市.txt", "copy"]
    with catalogue.Catalogue.opened(library.folder) as opened:
        assert opened.number_of("copy") == 4


def test_the_commands(run):
    assert run("library", "add", "lib", EXAMPLES / "01-海绵城市.txt").returncode == 0
    done = run(
        "check", EXAMPLES / "04-城市内涝.txt", "--against", "lib", "--add-to", "lib", "--json"
    )
    assert done.json()["documents"][0]["sources"][0]["id"] == "01-海绵城市.txt"
    assert "Added: 1." in done.stderr
    assert "2019" in run("library", "edit", "lib", "01-海绵城市.txt", "--year", 2019).stdout
    assert run("library", "remove", "lib", "01-海绵城市.txt").returncode == 0
    listed = run("library", "list", "lib", "--json").json()["documents"]
    assert [document["id"] for document in listed] == ["04-城市内涝.txt"]
    assert "sound" in run("library", "verify", "lib").stdout
    assert run("library", "list", "nowhere").returncode == 1
