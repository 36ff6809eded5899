"""Reading a job's inputs as papers: divided into parts, with what does not count left out."""

import re
from collections.abc import Iterable
from dataclasses import replace

from leitong.document import Document
from leitong.reading import Batch, Inputs, read_batches
from leitong.reading.records.fields import USUAL_FIELDS, Fields
from leitong.results import Notice, Skipped
from leitong.structure.parts import divide

ANY_WORD = re.compile(r"[^\W_]")


def read_papers(*groups: Inputs, fields: Fields = USUAL_FIELDS) -> list[Batch]:
    batches = read_batches(*groups, fields=fields)
    return [Batch(list(map(_divided, batch.documents)), batch.skipped) for batch in batches]


def _divided(document: Document) -> Document:
    """A file that is nothing but a cover or a list of references is compared as it is."""
    divided = divide(document)
    return divided if ANY_WORD.search(divided.counted_text) else replace(divided, left_out=())


def comparable(batch: Batch) -> Batch:
    """Those with words to compare, by id, so that the order of the arguments changes nothing."""
    documents, skipped = [], list(batch.skipped)
    for document in sorted(batch.documents, key=lambda document: document.id):
        if ANY_WORD.search(document.counted_text):
            documents.append(document)
        else:
            apart = " but the template's" if document.left_out else ""
            skipped.append(Skipped(document.id, f"it has no words to compare{apart}"))
    return Batch(documents, sorted(skipped, key=lambda file: file.id))


def notices(documents: Iterable[Document]) -> tuple[Notice, ...]:
    return tuple(Notice(d.id, warning) for d in documents for warning in d.warnings)
