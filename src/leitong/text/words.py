"""Segment text into words: by jieba for Chinese, and at spaces elsewhere.

Jieba sees the folded characters, so traditional forms, line breaks and stray spaces change no
word. Scripts that it cannot cut (kana, Hangul, Thai) go by pairs of characters.
"""

from importlib.resources import files

import numpy as np
import rjieba

from leitong.index.inverted import find
from leitong.runtime.arrays import U64, Bool, bounds_of
from leitong.text.shingles import hash_rows, hash_runs
from leitong.text.texts import Texts
from leitong.text.tokenizer import NUMBER_BIT, WORD_BIT, Tokens, locate, tokenize

HAN = ((0x3400, 0xA000), (0xF900, 0xFB00), (0x20000, 0x40000))
SYLLABIC = ((0xE00, 0x2000), (0x3040, 0x3400), (0xA000, 0xD800))
STAND_INS = (0x20000, 40000)  # These rare Han characters stand for the `5g` of a user's `5G网络`.


class WordCutter:
    def __init__(self, stopwords: tuple[str, ...], user_dict: tuple[str, ...]) -> None:
        built_in = files(__package__).joinpath("stopwords.txt").read_text(encoding="utf-8")
        stopped = tokenize(Texts.of([*built_in.split(), *stopwords]))
        self._stopped = np.sort(hash_rows(stopped.ids, np.diff(stopped.bounds)))
        self._cut = rjieba.cut
        self._user_tokens = np.empty(0, np.uint64)
        if entries := [line.split() for line in user_dict if line.strip()]:
            self._learn(entries)

    def words(self, texts: Texts) -> Tokens:
        """Return the words, without stop words, one-character words and bare numbers."""
        (ids, bounds), places = locate(texts)
        # A token joins the one before it if no punctuation parts them.
        joins = np.r_[places.pauses == 0, False]
        begins = np.ones(len(ids) + 1, np.bool_)
        cut = _within(ids, HAN) | (find(self._user_tokens, ids) >= 0)
        if cut.any():
            follows = joins[:-1] & np.r_[False, cut[:-1]]
            begins[:-1][cut] = self._word_starts(ids[cut], ~follows[cut])
        starts = np.flatnonzero(begins)
        starts, ends = starts[:-1], starts[1:]
        syllabic = np.r_[_within(ids, SYLLABIC), False]
        ends = ends + (syllabic[starts] & syllabic[ends] & joins[ends])

        is_word = (ids[starts] & NUMBER_BIT == 0) & (places.sizes[starts] > 1)
        keys = hash_runs(ids, starts, ends)
        kept = (is_word | (ends - starts > 1)) & (find(self._stopped, keys) < 0)
        return Tokens(keys[kept], starts[kept].searchsorted(bounds))

    def _word_starts(self, ids: U64, run_starts: Bool) -> Bool:
        places = np.arange(len(ids)) + run_starts.cumsum()
        spelt = np.full(places[-1] + 1, ord(","), np.uint64)
        spelt[places] = ids
        words = self._cut(_spell(spelt))
        begins = np.zeros(len(spelt) + 1, np.bool_)
        begins[bounds_of(np.fromiter(map(len, words), np.int64, len(words)))] = True
        return np.asarray(begins[places])

    def _learn(self, entries: list[list[str]]) -> None:
        jieba = rjieba.Jieba()
        ids, bounds = tokenize(Texts.of(word for word, *_ in entries))
        for (_, *rest), start, end in zip(entries, bounds, bounds[1:], strict=False):
            frequency = int(rest[0]) if rest and rest[0].isdecimal() else None
            if end - start > 1:
                jieba.add_word(_spell(ids[start:end]), frequency, None)
        self._cut, self._user_tokens = jieba.cut, np.unique(ids[ids >= WORD_BIT])


def _within(ids: U64, blocks: tuple[tuple[int, int], ...]) -> Bool:
    return np.asarray(np.logical_or.reduce([(ids >= low) & (ids < high) for low, high in blocks]))


def _spell(ids: U64) -> str:
    codes, words = ids.astype("<u4"), ids >= WORD_BIT
    codes[words] = STAND_INS[0] + ids[words] % STAND_INS[1]
    return codes.tobytes().decode("utf-32-le")
