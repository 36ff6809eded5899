"""`Texts` holds a batch of texts in one array."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from leitong.runtime.arrays import I64, U8, U64, Array, bounds_of, ranges
from leitong.runtime.kernels import chain, kernel, mix


class Texts(NamedTuple):
    data: Array
    """This is UTF-8 as a file has it, or code points, which Python gives several times faster."""
    bounds: I64

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        texts = list(texts)
        codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
        return cls(codes, bounds_of(list(map(len, texts))))

    @classmethod
    def utf8(cls, texts: Iterable[str]) -> "Texts":
        return cls.joining([text.encode("utf-8", "surrogatepass") for text in texts])

    @classmethod
    def joining(cls, encoded: list[bytes]) -> "Texts":
        data = np.frombuffer(bytearray().join(encoded), np.uint8)
        return cls(data, bounds_of(list(map(len, encoded))))

    @classmethod
    def blank(cls, count: int) -> "Texts":
        return cls(np.empty(0, np.uint8), np.zeros(count + 1, np.int64))

    @classmethod
    def cut(cls, data: U8, starts: Array, sizes: Array) -> "Texts":
        """Copy these spans of the data into a new batch."""
        bounds = bounds_of(sizes)
        copied = np.empty(bounds[-1], np.uint8)
        data = data.view()
        data.flags.writeable = False  # Each kind of array would be compiled for again.
        _copy_spans(data, np.ascontiguousarray(starts, np.int64), bounds, copied)
        return cls(copied, bounds)

    @property
    def sizes(self) -> I64:
        return np.diff(self.bounds)

    def rows(self, rows: slice) -> "Texts":
        bounds = self.bounds[rows.start : rows.stop + 1]
        return Texts(self.data[bounds[0] : bounds[-1]], bounds - bounds[0])

    def take(self, rows: Array) -> "Texts":
        if self.data.itemsize == 1:
            return Texts.cut(self.data, self.bounds[rows], self.sizes[rows])
        sizes = self.sizes[rows]
        return Texts(self.data[ranges(self.bounds[rows], sizes)], bounds_of(sizes))

    def hashes(self) -> U64:
        """Return a hash of each text's UTF-8 bytes."""
        return _hash_bytes(*self)

    def strings(self, errors: str = "replace") -> list[str]:
        data, width = self.data.tobytes(), self.data.itemsize
        spans = pairwise((self.bounds * width).tolist())
        encoding = "utf-8" if width == 1 else "utf-32-le"
        return [data[start:end].decode(encoding, errors) for start, end in spans]


@kernel
def _copy_spans(data: U8, starts: I64, bounds: I64, copied: U8) -> None:
    for row, start in enumerate(starts):
        source, target = data[start:], copied[bounds[row] : bounds[row + 1]]
        for at in range(len(target)):
            target[at] = source[at]


@kernel
def _hash_bytes(data: U8, bounds: I64) -> U64:
    keys = np.empty(len(bounds) - 1, np.uint64)
    for row in range(len(keys)):
        text = data[bounds[row] : bounds[row + 1]]
        state, whole = mix(np.uint64(len(text))), len(text) - len(text) % 8
        for start in range(0, whole, 8):
            word = np.uint64(0)
            for at in range(8):
                word |= np.uint64(text[np.uint64(start + at)]) << np.uint64(8 * at)
            state = chain(state, word)
        for byte in text[whole:]:
            state = chain(state, np.uint64(byte))
        keys[row] = mix(state)
    return keys
