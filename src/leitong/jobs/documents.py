"""These functions gather a job's documents from files, from memory and from libraries."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, count
from operator import attrgetter

from leitong.library.catalogue import Catalogue
from leitong.reading.batch import Batch, read_batches, read_gradually
from leitong.reading.inputs import Given, Reading
from leitong.reading.programs import read_programs
from leitong.reading.structure.parts import divide
from leitong.results import Notice, Skipped
from leitong.runtime.messages import Message
from leitong.text.document import Document

ANY_WORD = re.compile(r"[^\W_]")


def read_documents(*groups: Given, reading: Reading) -> list[Batch]:
    """Return a batch for each group. With `code`, a document is a program of one or more files."""
    batches = (read_programs if reading.code else read_batches)(*groups, reading=reading)
    for given, batch in zip(groups, batches, strict=True):
        taken = [document.id for some in batches for document in some.documents]
        batch.documents.extend(with_unique_ids(stored_documents(given, reading.code), taken))
    return batches


def read_in_steps(given: Given, reading: Reading) -> Iterator[Batch]:
    """Yield the documents in batches, so that they need not all be in memory at once."""
    yield from (
        read_programs(given, reading=reading) if reading.code else read_gradually(given, reading)
    )
    yield from (Batch([document], []) for document in stored_documents(given, reading.code))


def stored_documents(given: Given, code: bool | str) -> Iterator[Document]:
    for folder in given.libraries:
        with Catalogue.opened(folder) as catalogue:
            stored = catalogue.documents(catalogue.numbers(only_code=bool(code)))
            yield from (document for document in stored if document.is_code == bool(code))


def divided(batch: Batch) -> Batch:
    """Divide each document into its parts, such as the cover, chapters and references."""
    return replace(batch, documents=list(map(_divided, batch.documents)))


def _divided(document: Document) -> Document:
    """Divide one document. If it is only a cover or a list of references, leave nothing out."""
    # A stored document or a program has its parts already.
    if any(part.label != "heading" for part in document.parts):
        return document
    paper = divide(document)
    return paper if ANY_WORD.search(paper.counted_text) else replace(paper, left_out=())


def comparable(batch: Batch) -> Batch:
    """Keep the documents with words, sorted by id so that the arguments' order changes nothing."""
    batch, by_id = with_words(batch), attrgetter("id")
    return Batch(
        sorted(batch.documents, key=by_id), sorted(batch.skipped, key=by_id), batch.side_files
    )


def with_words(batch: Batch) -> Batch:
    """Move the documents that have no words to compare to the skipped files."""
    documents, skipped = [], list(batch.skipped)
    for document in batch.documents:
        if ANY_WORD.search(document.counted_text):
            documents.append(document)
        else:
            reason = "unread.no_words_but_template" if document.left_out else "unread.no_words"
            skipped.append(Skipped(document.id, Message(reason), document.origin))
    return Batch(documents, skipped, batch.side_files)


def notices(documents: Iterable[Document]) -> tuple[Notice, ...]:
    return tuple(Notice(d.id, warning) for d in documents for warning in d.warnings)


def with_unique_ids(stored: Iterable[Document], taken: Iterable[str]) -> list[Document]:
    """Return the stored documents, with their library's name put before any id that is taken."""
    ids, documents = set(taken), []
    for document in stored:
        longer = "/".join(document.origin.parts)
        choices = chain([document.id, longer], (f"{longer} ({n})" for n in count(2)))
        ids.add(id_ := next(choice for choice in choices if choice not in ids))
        documents.append(replace(document, id=id_))
    return documents
