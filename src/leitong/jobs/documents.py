"""Reading a job's inputs as papers: divided into parts, with what does not count left out."""

import re
from collections.abc import Iterable
from dataclasses import replace
from operator import attrgetter

from leitong.reading.batch import Batch, Inputs, read_batches
from leitong.reading.records.fields import USUAL_FIELDS, Fields
from leitong.reading.structure.parts import divide
from leitong.reading.submissions.side_files import Selection
from leitong.results import Notice, Skipped
from leitong.runtime.progress import ProgressCallback, no_progress
from leitong.text.document import Document

ANY_WORD = re.compile(r"[^\W_]")


def read_papers(
    *groups: Inputs,
    fields: Fields = USUAL_FIELDS,
    selection: Selection | None = None,
    on_progress: ProgressCallback = no_progress,
) -> list[Batch]:
    batches = read_batches(*groups, fields=fields, selection=selection, on_progress=on_progress)
    return list(map(divided, batches))


def divided(batch: Batch) -> Batch:
    return replace(batch, documents=list(map(_divided, batch.documents)))


def _divided(document: Document) -> Document:
    """A file that is nothing but a cover or a list of references is compared as it is."""
    paper = divide(document)
    return paper if ANY_WORD.search(paper.counted_text) else replace(paper, left_out=())


def comparable(batch: Batch) -> Batch:
    """Those with words to compare, by id, so that the order of the arguments changes nothing."""
    batch, by_id = with_words(batch), attrgetter("id")
    return Batch(
        sorted(batch.documents, key=by_id), sorted(batch.skipped, key=by_id), batch.side_files
    )


def with_words(batch: Batch) -> Batch:
    documents, skipped = [], list(batch.skipped)
    for document in batch.documents:
        if ANY_WORD.search(document.counted_text):
            documents.append(document)
        else:
            apart = " but the template's" if document.left_out else ""
            skipped.append(
                Skipped(document.id, f"it has no words to compare{apart}", document.origin)
            )
    return Batch(documents, skipped, batch.side_files)


def notices(documents: Iterable[Document]) -> tuple[Notice, ...]:
    return tuple(Notice(d.id, warning) for d in documents for warning in d.warnings)
