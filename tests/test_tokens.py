import pytest
from hypothesis import given
from hypothesis import strategies as st

import leitong
from leitong.runtime.settings import Settings
from leitong.text import tokenizer
from leitong.text.features import map_shingles
from leitong.text.texts import Texts
from leitong.text.tokenizer import locate, tokenize

MIXED = st.text(st.sampled_from("ab1 2-*.,。汉漢ﬁ\u200b😀é𠀀+\n\ud800") | st.characters())


def pieces(text):
    _, places = locate(Texts.of([text]))
    return [text[start:end] for start, end in zip(places.starts, places.ends, strict=True)]


def ids(text):
    return tokenize(Texts.of([text])).ids.tolist()


def plain_tokens(text):
    """The kernel's twin: each token's folded form, start and end."""
    tokens, in_word, operator, after_number = [], False, None, False
    for at, character in enumerate(text):
        kind, folded = divmod(
            int(tokenizer.folding_table()[ord(character)]), 1 << tokenizer.KIND_SHIFT
        )
        if kind <= tokenizer.LIGATURE:
            is_ligature = kind == tokenizer.LIGATURE
            form = (
                folded.to_bytes(3, "little").decode().rstrip("\0") if is_ligature else chr(folded)
            )
            if not in_word:
                tokens += [operator] if operator and kind == tokenizer.DIGIT else []
                tokens.append(["", at, at])
                in_word, operator, after_number = True, None, True
            tokens[-1][0] += form
            tokens[-1][2] = at + 1
            after_number &= kind == tokenizer.DIGIT
        elif kind != tokenizer.INVISIBLE:
            in_word = False
            if kind != tokenizer.BLANK:
                token = [chr(folded), at, at + 1]
                tokens += [token] if kind == tokenizer.SINGLE else []
                operator = token if kind == tokenizer.ARITHMETIC and after_number else None
                after_number = False
    return tokens


@given(st.lists(MIXED, max_size=4))
def test_the_kernel_agrees_with_plain_python(texts):
    tokens, places = locate(Texts.of(texts))
    expected = [token for text in texts for token in plain_tokens(text)]
    assert list(zip(places.starts, places.ends, strict=True)) == [(s, e) for _, s, e in expected]
    forms = [form for form, _, _ in expected]
    assert len(set(zip(forms, tokens.ids, strict=True))) == len(set(tokens.ids))
    for encoded in (Texts.of(texts), Texts.utf8(texts)):
        assert tokens.ids.tolist() == tokenize(encoded).ids.tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("用LSTM模型", ["用", "LSTM", "模", "型"]),
        ("ひらカナ한글ไท", list("ひらカナ한글ไท")),
        ("well-known, isn't", ["well", "known", "isn", "t"]),
        ("x > y", ["x", ">", "y"]),
        ("12-7÷3 a-b", ["12", "-", "7", "÷", "3", "a", "b"]),
        ("😀𠀀！好", ["𠀀", "好"]),
    ],
)
def test_what_a_token_is(text, expected):
    assert pieces(text) == expected


@pytest.mark.parametrize(
    ("disguised", "plain"),
    [
        ("機器學習裡", "机器学习里"),
        ("ＬＳＴＭ１２", "lstm12"),
        ("⼈⺠⻓", "人民长"),
        ("рареr", "paper"),
        ("pa\u200bp\u00ader 论\ufeff文", "paper 论文"),
        ("eﬃcient cafe\u0301", "efficient café"),
    ],
)
def test_disguises_fold_away(disguised, plain):
    assert ids(disguised) == ids(plain)


def features(text, **settings):
    return map_shingles([text], Settings(**settings), lambda shingles: shingles.ids.tolist())[0]


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("LSTM-100", "lstm"),
        ("我们的模型在 2019 年", "模型"),
        ("The model of a city", "model city"),
        ("城市內\n澇治 理", "城市，内涝，治理"),
        ("データベース", "デー、ータ、タベ、ベー、ース"),
    ],
)
def test_words(text, same):
    assert features(text) == features(same)


def test_stop_words_and_a_user_dictionary(folder):
    assert features("城市内涝治理", stopwords=("治理",)) == features("城市内涝")
    assert len(features("海绵城市")) == 2
    assert len(features("海绵城市", user_dict=("海绵城市 100 n",))) == 1
    assert len(features("建设5G网络", user_dict=("5G网络",))) == 2
    stop = folder({"stop.txt": "治理\r\n研究\r\n".encode("utf-16")}) / "stop.txt"
    assert leitong.compare("城市内涝治理", "城市内涝研究", stopwords=stop).scores.jaccard == 1


@given(st.text("甲乙丙", max_size=30), st.integers(1, 6))
def test_equal_runs_and_only_those_have_equal_shingles(text, size):
    runs = [text[at : at + size] for at in range(max(len(text) - size + 1, 1))]
    shingles = features(text, unit="token", ngram=size)
    assert len(set(zip(runs, shingles, strict=True))) == len(set(runs)) == len(set(shingles))


def test_characters_split_words_too():
    assert features("Ab c", unit="char") == features("a bc", unit="char")
    assert len(features("abc", unit="char")) == 2
