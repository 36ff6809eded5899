"""Shingles as the peers need them: built in Python, or hashed with NumPy."""

import numpy as np

BATCH = 16  # The peers are fastest when their input stays in the cache.


def is_chinese(texts: list[str]) -> bool:
    return "的" in "".join(texts[:20])


def batches(texts: list[str]) -> list[list[str]]:
    return [texts[at : at + BATCH] for at in range(0, len(texts), BATCH)]


def shingled(texts: list[str], chinese: bool) -> list[list[str]]:
    if chinese:
        return [[text[at : at + 5] for at in range(max(len(text) - 4, 1))] for text in texts]
    split = map(str.split, texts)
    return [
        [" ".join(words[at : at + 5]) for at in range(max(len(words) - 4, 1))] for words in split
    ]


def hashed(texts: list[str], chinese: bool) -> tuple[np.ndarray, np.ndarray]:
    """Shingle hashes and their offsets. The four that straddle two texts stay, for speed."""
    if chinese:
        rows, units = texts, np.frombuffer("".join([*texts, "    "]).encode("utf-32-le"), np.uint32)
    else:
        rows = [text.split() for text in texts]
        units = np.array([hash(word) for row in [*rows, "    "] for word in row]).view(np.uint64)
    keys = np.zeros(len(units) - 4, np.uint64)
    for offset in range(5):
        keys += units[offset : offset + len(keys)]
        keys *= np.uint64(0xD6E8FEB86659FD93)
    return keys, np.cumsum([0, *map(len, rows)], dtype=np.uint64)
