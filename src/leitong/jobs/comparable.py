"""Which documents passages can be sought in."""

import re

from leitong.reading import Batch
from leitong.results import Skipped

ANY_WORD = re.compile(r"[^\W_]")


def comparable(batch: Batch) -> Batch:
    """The batch in order of id, so that the order of the arguments changes nothing."""
    documents, skipped = [], list(batch.skipped)
    for document in sorted(batch.documents, key=lambda document: document.id):
        if ANY_WORD.search(document.counted_text):
            documents.append(document)
        else:
            skipped.append(Skipped(document.id, "it has no words to compare"))
    return Batch(documents, sorted(skipped, key=lambda file: file.id))
