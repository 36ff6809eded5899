"""The exact method matches texts that are the same, byte for byte."""

from functools import cached_property

import numpy as np

from leitong.methods.bags import Bags
from leitong.methods.bands import Banding, Lsh
from leitong.methods.jaccard import Jaccard
from leitong.text.items import Items, checked
from leitong.text.texts import Texts
from leitong.text.tokenizer import Tokens


class Exact(Jaccard):
    """A row has one feature, the hash of all of it, so a pair scores 1 or 0."""

    options = ()

    @cached_property
    def lsh(self) -> Lsh:
        return Lsh(Banding(1, 2), lambda rows: rows.terms.view(np.uint32).reshape(-1, 2))

    def count(self, items: Items) -> Bags:
        texts = (item if isinstance(item, str) else repr(item) for item in checked(items)[0])
        hashes = Texts.utf8(texts).hashes()
        return Bags.of(Tokens(hashes, np.arange(len(hashes) + 1)))
