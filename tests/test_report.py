from samples import PAPERS, paragraph

import leitong


def read(path):
    return path.read_text(encoding="utf-8")


def test_a_passage_stands_beside_its_source(tmp_path):
    shared = paragraph("01", 2)
    leitong.check(
        {"copy": PAPERS["03"] + shared}, against={"original": PAPERS["01"]}, output=tmp_path
    )
    assert 'href="papers/1.html">copy<' in read(tmp_path / "index.html")
    page = read(tmp_path / "papers" / "1.html")
    assert page.count(f"<mark>{shared}</mark>") == 2
    assert "http" not in page.replace("http-equiv", "")


def test_markup_stays_text(tmp_path):
    text = PAPERS["01"].replace("。", "。<script>x</script>", 3)
    leitong.check({"<script>a": text, '"><script>b': text, "<script>c": "…"}, output=tmp_path)
    for page in tmp_path.rglob("*.html"):
        assert "<script" not in read(page)
        assert "&lt;script&gt;" in read(page)


def test_a_rerun_replaces_only_the_report(tmp_path):
    leitong.check([PAPERS["01"]] * 3, output=tmp_path)
    (tmp_path / "papers" / "notes.html").write_bytes(b"mine")
    leitong.check([PAPERS["01"]] * 2, output=tmp_path)
    assert sorted(page.name for page in (tmp_path / "papers").iterdir()) == [
        "1.html",
        "2.html",
        "notes.html",
    ]
