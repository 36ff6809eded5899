"""Which documents passages can be sought in."""

import re

from leitong.document import Document
from leitong.reading import Batch
from leitong.results import Skipped
from leitong.seeds.anchors import MOST_TOKENS

ANY_WORD = re.compile(r"[^\W_]")


def comparable(batch: Batch) -> Batch:
    """The batch in order of id, so that the order of the arguments changes nothing."""
    documents, skipped = [], list(batch.skipped)
    for document in sorted(batch.documents, key=lambda document: document.id):
        if obstacle := _obstacle(document):
            skipped.append(Skipped(document.id, obstacle))
        else:
            documents.append(document)
    return Batch(documents, sorted(skipped, key=lambda file: file.id))


def _obstacle(document: Document) -> str | None:
    if len(document.text) > MOST_TOKENS:
        return f"longer than the limit of {MOST_TOKENS:,} characters; split it"
    return None if ANY_WORD.search(document.counted_text) else "it has no words to compare"
