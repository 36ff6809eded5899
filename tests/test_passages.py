from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import CHARACTERS, EXAMPLES, PAPERS, by_id, filler, paragraph

import leitong

BORROWED = paragraph("01", 2)


def planted(copy):
    """The passages found for a disguised paragraph, and where it was put."""
    before = filler(1)
    found = leitong.compare(before + copy + filler(2), PAPERS["01"]).passages
    return found, len(before), len(before) + len(copy)


def edited(text, seed=0, share=0.2):
    rng = Random(seed)
    return (
        "".join(rng.choice(["", "某", c + "些"]) if rng.random() < share else c for c in text[:-1])
        + "。"
    )


def test_the_examples_share_what_their_readme_says():
    result = leitong.check(EXAMPLES)
    sources = {d.id[:2]: {s.id[:2] for s in d.sources} for d in result.documents}
    assert sources == {
        "01": {"04", "06"},
        "02": {"05", "06"},
        "03": {"06"},
        "04": {"01"},
        "05": {"02"},
        "06": {"01", "02", "03"},
        "07": set(),
        "08": set(),
        "09": {"10"},
        "10": {"09"},
    }
    patchwork = by_id(result)["06-绿色城市.txt"]
    kinds = {passage.source[:2]: passage.kind for passage in patchwork.passages}
    assert kinds == {"01": "verbatim", "02": "edited", "03": "verbatim"}


@pytest.mark.parametrize("between", ["", " ", "\u200b", "\r\n"])
def test_a_verbatim_copy_has_exact_edges(between):
    (passage,), start, end = planted(between.join(BORROWED[:-1]) + "。")
    assert (passage.start, passage.end, passage.kind) == (start, end, "verbatim")
    assert PAPERS["01"][passage.source_start : passage.source_end] == BORROWED


@pytest.mark.parametrize(
    "copy",
    [edited(BORROWED), "，".join(reversed(BORROWED.replace("。", "，").split("，")[:-1])) + "。"],
    ids=["edited", "clauses reversed"],
)
def test_a_disguised_copy_is_one_whole_passage(copy):
    (passage,), start, end = planted(copy)
    assert passage.kind == "edited"
    assert (passage.start, passage.end) == pytest.approx((start, end), abs=4)


REWORDED = {
    "Chinese": (
        PAPERS["01"],
        "雨落到未经开发的土地上，去向是多样的：枝叶会截下一些，土壤会吸收一些，余下的水才缓缓流进河道与湖泊。"
        "可是城市越建越大，地面被混凝土、沥青盖得严严实实，能蓄水的洼地、池塘也遭到填埋，于是雨水顷刻间"
        "全都涌入下水道。径流量随之增大，洪峰也来得更早，那些依照老标准铺设的管网便承受不住了。",
    ),
    "English": (
        "When rain falls on a forest, the leaves catch some of it and the soil soaks up much more, "
        "so that only a trickle reaches the river. A growing city seals the ground with asphalt "
        "and concrete, and fills the ponds that once stored the water. The runoff then rushes into "
        "the sewers all at once, the flood peaks sooner, and drains that were built to an older "
        "standard cannot cope.",
        "In a forest, much of the rain is caught by leaves or soaked up by soil, and the river "
        "gets a mere trickle. As cities grow, concrete and asphalt seal the surface, while ponds "
        "where water used to be stored are filled in. All the runoff now goes rushing to the "
        "sewers together, so floods reach their peak earlier and the old drains are unable to "
        "cope with them.",
    ),
}


@pytest.mark.parametrize("language", REWORDED)
def test_a_heavy_rewording_is_found_with_no_long_run_in_common(language):
    original, reworded = REWORDED[language]
    before, after = paragraph("02", 1), paragraph("03", 1)
    (passage,) = leitong.compare(before + reworded + after, filler(3, 5) + original).passages
    # A faint passage may draw in the clause beside it.
    assert (passage.start, passage.end) == pytest.approx(
        (len(before), len(before + reworded)), abs=15
    )
    assert passage.similarity < 0.6


def test_offsets_count_code_points():
    text = "😀𠀀" * 20 + "。" + BORROWED
    (passage,) = leitong.compare("\ufeff" + text, PAPERS["01"]).passages
    assert text[passage.start : passage.end] == BORROWED


@pytest.mark.parametrize(
    "text", ["你好", "OK", "今天下午的会议改到明天上午。", PAPERS["09"], "哈" * 300]
)
def test_identical_texts_are_wholly_shared(text):
    for document in leitong.check({"a": text, "b": text}).documents:
        assert (document.ratio, len(document.sources)) == (1, 1)


@pytest.mark.parametrize(
    ("a", "b"), [("你好", "再见"), ("我喜欢健身", "我喜欢普洱茶"), ("", ""), ("😀", "。")]
)
def test_short_different_texts_share_nothing(a, b):
    assert leitong.compare(a, b).similarity == 0


def test_a_file_of_one_sentence_is_found_in_a_paper():
    assert leitong.compare(BORROWED[:24], PAPERS["01"]).ratio == 1


@pytest.mark.parametrize("sentences", [2, 12])
def test_swapped_and_repeated_paragraphs(sentences):
    a, b = filler(1, sentences), filler(2, sentences)
    swapped = leitong.compare(a + b, b + a)
    assert (swapped.ratio, swapped.source_ratio) == (1, 1)
    assert leitong.compare(a + a, b + a).ratio == 1
    apart = leitong.compare(a + filler(3) + a, a)
    assert [passage.kind for passage in apart.passages] == ["verbatim", "verbatim"]


def test_own_text_between_two_copies_is_not_counted():
    a, b = filler(1, 10), filler(2, 10)
    assert leitong.compare(a + filler(3, 2) + b, a + filler(4, 2) + b).ratio == 20 / 22


def test_each_character_counts_once():
    a, b, c, own = (filler(seed, 5) for seed in range(4))
    (document,) = leitong.check(
        {"paper": a + b + c + own}, against={"x": a + b, "y": b + c}
    ).documents
    assert (document.ratio, document.counted_characters, document.matched_characters) == (
        0.75,
        600,
        450,
    )
    assert [source.ratio for source in document.sources] == [0.5, 0.5]


def test_one_line_repeated_very_often():
    text = "这一行在文件里重复了十万次。\n" * 100_000
    assert [d.ratio for d in leitong.check([text, text, text[: len(text) // 2]]).documents] == [
        1,
        1,
        1,
    ]


def test_a_pair_scores_the_same_alone_and_in_a_batch():
    for pair in leitong.check(EXAMPLES).pairs:
        assert leitong.compare(EXAMPLES / pair.a, EXAMPLES / pair.b).similarity == pair.similarity


def crowd(size):
    return {
        f"{n:03}": filler(n, 6) + (BORROWED if n % 3 else "") + filler(10_000 + n, 6)
        for n in range(size)
    }


def test_a_passage_in_200_papers_is_found_in_all_and_stored_once():
    papers = crowd(300)
    result = leitong.check(papers)
    holders = [d for d in result.documents if d.passages]
    assert len(holders) == 200
    assert {(len(d.sources), d.more_sources) for d in holders} == {(10, 189)}
    (span,) = result.shared
    assert [papers[h.id][h.start : h.end] for h in span.holders] == [BORROWED] * 200


def test_output_grows_linearly_with_a_crowd():
    small, large = (len(leitong.check(crowd(size)).to_json()) for size in (60, 600))
    assert large < 11 * small


def test_the_closest_source_is_listed_in_a_crowd_of_any_size():
    papers = crowd(900)
    papers["500"] = papers["001"]
    assert by_id(leitong.check(papers))["001"].sources[0].id == "500"


def test_holders_among_the_references_are_counted():
    (document,) = leitong.check(filler(1000) + BORROWED, against=crowd(300)).documents
    assert len(document.sources) + document.more_sources == 200


FRAGMENTS = st.sampled_from(
    [BORROWED, edited(BORROWED), BORROWED[:40], "哈" * 40, PAPERS["09"][:300]]
)
TEXTS = st.lists(FRAGMENTS | st.text(max_size=30), max_size=6).map(
    lambda parts: "字" + "".join(parts)
)


@given(st.lists(TEXTS, min_size=2, max_size=4), st.randoms())
def test_results_are_well_formed_in_any_order(texts, rng):
    named = [(str(number), text) for number, text in enumerate(texts)]
    result = leitong.check(dict(named))
    for document in result.documents:
        assert 0 <= document.ratio <= 1
        assert all(0 < source.ratio <= document.ratio for source in document.sources)
        for passage in document.passages:
            assert 0 <= passage.start < passage.end <= len(texts[int(document.id)])
            assert 0 <= passage.source_start < passage.source_end <= len(texts[int(passage.source)])
    assert leitong.check(dict(rng.sample(named, len(named)))) == result


def test_short_pieces_count_together_but_not_alone():
    source = "".join(filter(str.isalpha, PAPERS["01"] + PAPERS["02"] + PAPERS["03"]))
    pieces = [source[at : at + 14] for at in Random(0).sample(range(0, len(source) - 14, 140), 12)]
    assert leitong.compare("。".join(pieces), source).ratio > 0.8
    assert leitong.compare(filler(1) + pieces[0] + "。" + filler(2), source).ratio == 0


def test_a_passage_that_every_holder_edited_is_still_one_span():
    papers = {
        f"{n:03}": filler(n, 6) + edited(BORROWED, n, 0.08) + filler(999 + n, 6) for n in range(150)
    }
    assert [len(span.holders) for span in leitong.check(papers).shared] == [150]


@pytest.mark.parametrize(
    "letters",
    ["0123456789", "あいうえおかきくけこさしすせそたちつてとなにぬねの", CHARACTERS[:200]],
)
def test_a_small_vocabulary_is_no_evidence(letters):
    texts = [" ".join(Random(seed).choices(letters, k=2000)) for seed in range(6)]
    assert {document.ratio for document in leitong.check(texts).documents} == {0}
