"""No row goes that says something else."""

import csv
import io
import json
import random

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from corpora import edited, han

import leitong
from leitong.deduplication import budget, resolving

RNG = random.Random(0)
LONG, OTHER = han(RNG, 600), han(RNG, 600)
NEAR = edited(RNG, LONG, 2)


def keepers(rows, **options):
    return {d.row: d.duplicate_of_row for d in leitong.dedup(rows, **options).duplicates}


def chat(*turns, key="messages", speaker="role", words="content"):
    return {key: [{speaker: who, words: text} for who, text in turns]}


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Differentiate $x^{-9}$", "Differentiate $x^{9}$"),
        ("Simplify (a+b)c", "Simplify a+bc"),
        ("How large is 5! here", "How large is 5 here"),
        ("Find f'(2) now", "Find f(2) now"),
        ("It weighs 1.5 kg", "It weighs 1,5 kg"),
        ("The odds are 3:2", "The odds are 3 2"),
        ("Add 1 2 and 3", "Add 12 and 3"),
        ("The area is x²", "The area is x2"),
        ("Set α to one", "Set a to one"),
        ("Él dijo que sí", "El dijo que si"),
        ("The laser gives 5 mW", "The laser gives 5 MW"),
        ("The link carries 8 Mb", "The link carries 8 MB"),
        ("会员价 $30", "会员价 €30"),
        ("涨了 5%", "涨了 5"),
        ("服务态度👍", "服务态度👎"),
        (
            "甲省理工学院今年的复试成绩查询入口已经开通",
            "乙省理工学院今年的复试成绩查询入口已经开通",
        ),
        ('sep = ","', 'sep = ";"'),
        ("print(a.b)", "print(a, b)"),
        ("if not x: return a != b", "if not x: return a = b"),
        (
            "for x in y:\n  if x:\n    a += 1\n    b = a",
            "for x in y:\n  if x:\n    a += 1\n  b = a",
        ),
        ("we're here", "were here"),
        ("git branch -d old", "git branch -D old"),
        (r"Find $\Delta x$", r"Find $\delta x$"),
        ("rm ./build", "rm /build"),
        ("if !done", "if done"),
        ('line.split(" ")', 'line.split("")'),
        ("The roots are 2, -3", "The roots are 2 - 3"),
        ("!!!", "???"),
    ],
)
def test_what_can_change_the_meaning_counts(a, b):
    assert keepers([a, b, a]) == keepers([a, b, a], threshold=1) == {2: 0}


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("海绵城市，把雨水留在原地。", "海綿城市 把雨水留在原地！"),
        ("Where is the station?", "  WHERE is\nthe station"),
        ("It's late, isn't it", "It’s late,isn’t it?"),
        ("他说：“好”", '他说:"好"'),
        ("型号ＡＢ１２（新）", "型号 ab12 (新)"),
        ("Solve x^2 = 4.", "solve x^2=4"),
        ("求 x^2 的导数，并化简。", "求x^2的导数并化简"),
        ("设 Ｘ＝ａ", "设 X=a"),
        ("She has 3 pens", "SHE HAS 3 PENS"),
        ("零宽\u200b字符", "零宽字符"),
    ],
)
def test_what_cannot_does_not(a, b):
    assert leitong.unique([a, b]) == [a]


def test_a_document_may_differ_a_little_and_a_threshold_holds_for_all():
    short = [LONG[:60], LONG[:59] + "了"]
    result = leitong.dedup([LONG, NEAR, *short])
    assert (result.kept, result.counts.short) == ([LONG, *short], 2)
    assert "--threshold 0.8" in result.advice
    loose = leitong.dedup([LONG, NEAR, *short], threshold=0.8)
    assert (loose.kept, loose.advice) == ([LONG, short[0]], None)


DIFFERENT = [
    [{"instruction": LONG, "input": word, "output": "是"} for word in ("甲", "乙", "")],
    [{"question": LONG, "answer": answer} for answer in (7, -7)],
    [{"prompt": LONG, "chosen": a, "rejected": b} for a, b in ("甲乙", "乙甲")],
    [{"Question": LONG, "A": a, "B": b} for a, b in (("甲", ""), ("", "甲"))],
    [{"source": source, "target": LONG} for source in ("one", "two")],
    [{"text": LONG, "image": name} for name in ("a.jpg", "A.jpg", "a jpg")],
    [{"text": LONG, "label": label} for label in (0, 1)],
    [{"review": LONG, "sentiment": label} for label in (0, 1)],
    [{"abst": LONG, "keyword": [word], "label": 1} for word in "甲乙"],
    [{"title": title, "body": LONG} for title in "甲乙"],
    [{"text": LONG, "intents": [word]} for word in "甲乙"],
    [{"file_name": f"{n}.png", "text": LONG} for n in (1, 2)],
    [{"URL": f"/{n}", "TEXT": LONG, "WIDTH": 9} for n in "aA"],
    [{"Source": source, "translation": LONG} for source in ("one", "two")],
    [{"question": LONG, "db_id": name} for name in ("one", "two")],
    [{"content": LONG, "candidates": [word]} for word in "甲乙"],
    [{"text": LONG, "image_id": n, "question_id": 0} for n in (1, 2)],
    [chat(("system", word), ("user", LONG)) for word in "甲乙"] + [chat(("user", LONG))],
    [
        chat((who, LONG), key="conversations", speaker="from", words="value")
        for who in ("human", "gpt")
    ],
    [chat(("user", LONG), ("user", "甲")), chat(("user", LONG + "\n甲"))],
    [
        {
            "messages": [
                {
                    "role": "assistant",
                    "content": LONG,
                    "tool_calls": [{"function": {"arguments": {"id": n}}}],
                }
            ]
        }
        for n in (1, 2)
    ],
    [
        chat(
            (
                "user",
                [{"type": "image_url", "image_url": {"url": n}}, {"type": "text", "text": LONG}],
            )
        )
        for n in "aA"
    ],
]


@pytest.mark.parametrize("rows", DIFFERENT)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"threshold": 0.8},
        {"method": "exact"},
        {"method": "cosine", "threshold": 0.8},
        {"method": "simhash", "threshold": 0.8},
    ],
    ids=str,
)
def test_every_part_of_a_record_counts(rows, options):
    twice = [{"id": n} | row for n, row in enumerate(rows * 2)]
    assert keepers(twice, **options) == {len(rows) + n: n for n in range(len(rows))}


def test_each_part_must_reach_a_threshold_by_itself():
    rows = [{"input": a, "target": b} for a, b in ((LONG, "是"), (NEAR, "是。"), (LONG, "否"))]
    assert keepers(rows) == {}
    (duplicate,) = leitong.dedup(rows, threshold=0.8).duplicates
    assert (
        duplicate.row == 1
        and duplicate.similarity == leitong.dedup([LONG, NEAR]).duplicates[0].similarity
    )


def test_exact_means_the_same_bytes():
    rows = [
        {"text": text, "label": label}
        for text, label in (("a b", "x"), ("a  b", "x"), ("a b", "x "))
    ]
    assert (keepers(rows, method="exact"), keepers(rows)) == ({}, {1: 0, 2: 0})


def test_pictures_given_as_bytes_and_the_ids_of_calls():
    assert keepers(
        [{"text": LONG, "image": {"bytes": b}} for b in (b"\xff", b"\xfe", b"\xff")]
    ) == {2: 0}
    turns = ({"role": "tool", "tool_call_id": n, "content": "晴"} for n in "ab")
    assert keepers([{"messages": [turn]} for turn in turns]) == {1: 0}


def test_a_shared_system_prompt_proposes_no_pairs(monkeypatch):
    counts, scores = [], resolving.Resolver._scores
    monkeypatch.setattr(
        resolving.Resolver, "_scores", lambda s, a, b: counts.append(len(a)) or scores(s, a, b)
    )
    rows = [chat(("system", LONG), ("user", han(RNG, 20))) for _ in range(500)]
    assert keepers(rows, threshold=0.8) == {} and sum(counts) < 50


def as_csv(rows):
    writer = csv.DictWriter(out := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


@pytest.fixture(params=["jsonl", "csv", "arrow", "pandas", "dicts"])
def given(request, folder):
    """Records in each of the forms that has a reader of its own."""
    return {
        "jsonl": lambda rows: folder({"a.jsonl": "".join(json.dumps(row) + "\n" for row in rows)}),
        "csv": lambda rows: folder({"a.csv": as_csv(rows)}),
        "arrow": pa.Table.from_pylist,
        "pandas": pd.DataFrame,
        "dicts": list,
    }[request.param]


def test_the_summary_names_what_was_compared_and_what_differed(given, monkeypatch):
    texts = [LONG, OTHER, NEAR, OTHER]
    rows = [
        {
            "id": n,
            "text": text,
            "url": f"u{n}",
            "lang": "zh",
            "meta": {"n": [0.5, n % 3 // 2 * 1.0]},
        }
        for n, text in enumerate(texts)
    ]
    for block in (100, 1 << 20):
        monkeypatch.setattr(budget.Budget, "of", lambda _, b=block: budget.Budget(2, 999, b))
        result = leitong.dedup(given(rows))
        assert (result.compared_fields, result.differing_fields) == (
            ("text",),
            {"meta": 1, "url": 2},
        )


def test_usual_schemas_need_no_option(given):
    rows = [
        {"instruction": LONG, "input": "", "output": o, "source": s}
        for o, s in ("甲a", "乙a", "甲b")
    ]
    result = leitong.dedup(given(rows))
    assert (result.counts.dropped, result.differing_fields) == (1, {"source": 1})
    assert {"instruction", "output"} <= set(result.compared_fields)


def test_a_document_may_go_by_another_name(given):
    assert keepers(given([{"review": text, "url": "x"} for text in (LONG, NEAR)])) != {}
    assert leitong.dedup(given([{"text": LONG, "comment": "甲"}])).compared_fields == ("text",)


def test_dates_beyond_pythons_are_compared():
    far = pa.array([2**62, 2**62, 2**62 + 1], pa.timestamp("us", "Asia/Shanghai"))
    assert keepers(pa.table({"question": ["甲"] * 3, "asked": far})) == {1: 0}
    assert leitong.dedup(pa.table({"text": ["甲"] * 3, "at": far})).differing_fields == {"at": 1}


def test_pictures_given_as_arrays():
    rows = [{"question": "甲", "image": np.zeros((40, 40), int)} for _ in range(3)]
    rows[1]["image"][20, 20] = 1
    assert keepers(rows) == {2: 0}


def test_a_number_is_the_same_in_csv_and_json(folder, caplog):
    root = folder(
        {
            "a.csv": "question,answer,label\n甲,3,1\n",
            "b.jsonl": '{"question": "甲", "answer": 3, "label": 1}',
            "c.jsonl": '{"question": "甲", "answer": 3}',
        }
    )
    assert not leitong.dedup(root / "a.csv", against=root / "b.jsonl").counts.kept
    assert not caplog.text
    assert leitong.dedup(root / "a.csv", against=root / "c.jsonl").counts.kept
    assert "--against has answer, question;" in caplog.text
    assert not leitong.dedup(
        root / "a.csv", against=root / "c.jsonl", ignore_field="label"
    ).counts.kept
    with pytest.raises(leitong.LeitongError, match="no row has the field 'lable'"):
        leitong.dedup(root / "a.csv", ignore_field="lable")


def test_columns_of_one_name_and_missing_records():
    names, cells = ["question", "answer", "answer"], [list("abc"), list("adc"), list("abc")]
    assert keepers(pd.DataFrame(cells, columns=names)) == {2: 0}
    assert keepers(pa.table(list(zip(*cells, strict=True)), names)) == {2: 0}
    assert keepers([{"text": "甲"}, None, {"text": "甲"}]) == {2: 0}


def test_an_index_takes_no_record_for_its_keys():
    with pytest.raises(TypeError, match="item 0 is a record"):
        leitong.LSHIndex().add(["a"], [{"instruction": "甲", "output": "乙"}])


def test_formulas_that_were_never_calculated_count(tmp_path):
    book = openpyxl.Workbook()
    for row in (("question", "answer"), ("甲", "=1+1"), ("甲", "=2+5"), ("甲", "=1+1")):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert keepers(tmp_path / "a.xlsx") == {4: 2}


def test_named_fields_are_parts_and_must_exist(given):
    rows = given([{"a": LONG, "b": b, "label": n} for b, n in (("甲", 0), ("乙", 0), ("甲", 1))])
    assert leitong.dedup(rows, text_field=["a", "b"]).counts.dropped == 0
    assert leitong.dedup(rows, text_field="a").counts.dropped == 1
    assert leitong.dedup(rows, text_field="a", ignore_field="label").counts.dropped == 2
    for options in ({"text_field": ["a", "c"]}, {"text_field": "a", "id_field": "c"}):
        with pytest.raises(leitong.LeitongError, match=r"no row has the field 'c'\. Present: a"):
            leitong.dedup(rows, **options)


def test_a_label_that_only_a_late_line_has_counts(folder):
    rows = [
        {"text": LONG},
        {"text": OTHER},
        {"text": LONG, "label": 1},
        {"text": LONG, "label": None},
    ]
    lines = folder({"a.jsonl": "\n".join(map(json.dumps, rows))})
    assert keepers(lines) == {4: 1}


def test_an_item_is_sought_in_all_of_a_chat():
    chats = [chat(("system", OTHER), ("user", LONG[n : n + 80])) for n in (0, 300)]
    item = chat(("system", han(RNG, 300)), ("user", LONG[:60]))
    assert keepers(chats, against=[item], containment=True) == {0: 0}


def test_the_terminal_tells_of_the_fields(run, folder):
    lines = "".join(json.dumps({"question": "甲", "answer": "乙", "url": n}) + "\n" for n in "ab")
    printed = run("dedup", folder({"a.jsonl": lines}), "-o", "out").stdout
    assert all(words in printed for words in ("compared: answer, question", "url (1)", "--dry-run"))
