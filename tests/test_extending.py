"""The architecture page's format, method and matcher work as it says."""

import re
from importlib import import_module
from pathlib import Path

import pytest
from samples import PAPERS, filler

import leitong
from leitong.methods import METHODS
from leitong.passages import registry
from leitong.reading.formats.registry import FORMATS, Format

PAGE = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text(encoding="utf-8")
FILES, ENTRIES = (
    re.findall(f"```{kind}\n(.*?)```", PAGE, re.DOTALL) for kind in ("python", "text")
)


def subtitles(*cues):
    return "".join(
        f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{c}\n\n" for n, c in enumerate(cues, 1)
    )


@pytest.fixture
def added(tmp_path, monkeypatch):
    """The three files lie beside the package, so their entries lose its name."""
    for name, source in zip(("srt", "dice", "cues"), FILES, strict=True):
        (tmp_path / f"{name}.py").write_text(source, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    for known, entry in zip((FORMATS, METHODS), ENTRIES, strict=False):
        entry = "{" + entry.replace("leitong.methods.", "") + "}"
        monkeypatch.setitem(known, *eval(entry, {"Format": Format, "DOCUMENTS": ""}).popitem())
    matchers = eval(ENTRIES[2], vars(import_module("cues")))
    monkeypatch.setattr(registry, "MATCHERS", [*matchers, *registry.MATCHERS])


def test_the_format(added, folder):
    root = folder({"a.srt": subtitles(filler(1)), "b.txt": filler(1)})
    assert leitong.pairs(root, unit="token").pairs[0].similarity == 1
    assert leitong.dedup(root).duplicates[0].similarity == 1
    assert leitong.search(filler(1), root / "a.srt").hits[0].held == 1


def test_the_method(added):
    texts, options = (
        {"a": PAPERS["01"], "b": PAPERS["01"][:-40]},
        {"method": "dice", "unit": "token"},
    )
    jaccard = leitong.pairs(texts, unit="token").pairs[0].similarity
    (index := leitong.LSHIndex(**options)).add(["b"], [texts["b"]])
    found = [
        leitong.pairs(texts, **options).pairs[0],
        leitong.dedup(texts, **options).duplicates[0],
        leitong.search(texts["a"], texts, **options).hits[1],
        index.query([texts["a"]])[0][0],
    ]
    assert [one.similarity for one in found] == pytest.approx([2 * jaccard / (1 + jaccard)] * 4)


def test_the_matcher(added, folder, tmp_path):
    root = folder({"a.srt": subtitles("下雨了", "快回家"), "b.srt": subtitles("天晴了", "快回家")})
    (passage,) = leitong.compare(root / "a.srt", root / "b.srt").passages
    assert (passage.start, passage.end, passage.kind) == (5, 8, "verbatim")
    result = leitong.check(root, output=tmp_path / "report")
    assert [submission.ratio for submission in result.submissions] == [0.5, 0.5]
