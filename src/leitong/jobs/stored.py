"""This module finds a check's sources in libraries, and adds a checked batch to a library."""

from collections.abc import Sequence, Sized
from dataclasses import replace
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from leitong.jobs.documents import with_unique_ids
from leitong.library.candidates import sources_of
from leitong.library.catalogue import Catalogue, ExactCopy, digest_of, place_of
from leitong.library.reader import LibraryReader
from leitong.library.writer import was_given_as, writing
from leitong.passages.registry import matcher_for
from leitong.reading.ids import printable
from leitong.reading.submissions.authors import Authorship
from leitong.results.check import CheckedDocument
from leitong.results.library import AddResult
from leitong.runtime.messages import Message
from leitong.runtime.progress import Progress
from leitong.text.document import Document, shared_folders

MAX_CHANCE_NAMESAKES = 4  # This many students may have copied a stored file whole, with its name.


class LibrarySources(NamedTuple):
    documents: list[Document]
    """These stored documents may be sources."""
    total: int
    """The check was compared with this many stored documents."""
    own_copies: dict[str, Document]
    """This maps a checked document's id to that document as stored earlier, which is no source."""
    identical: dict[str, ExactCopy]
    """This maps a checked document's id to another, stored document with exactly its text."""

    @classmethod
    def find(
        cls,
        libraries: list[Path],
        authorship: Authorship,
        references: list[Document],
        progress: Progress,
    ) -> "LibrarySources":
        checked, stored = authorship.checked, cls([], 0, {}, {})
        ids, total = [document.id for document in (*checked, *references)], 0
        for folder in libraries:
            with LibraryReader.opened(folder) as reader:
                catalogue = reader.catalogue
                on_progress = partial(progress, Message("stage.searching"))
                if matcher_for(checked[0]).uses_seeds:
                    found = sources_of(reader, checked, on_progress)
                    total += reader.size
                else:
                    found = reader.programs()
                    total += len(found)
                copies = _exact_copies(catalogue, checked)
                own_copies = _own_copies(catalogue, copies, authorship)
                excluded = {copy.number for copy in own_copies.values()}
                excluded |= _earlier_drafts(catalogue, own_copies, checked)
                others = {
                    id_: copy
                    for id_, some in copies.items()
                    if (copy := next((one for one in some if one.number not in excluded), None))
                }
                missing = {*excluded, *(copy.number for copy in others.values())} - found.keys()
                found |= {n: document for n in missing if (document := catalogue.document(n))}
            numbers = sorted(found)
            renamed = with_unique_ids((found[number] for number in numbers), ids)
            found = dict(zip(numbers, renamed, strict=True))
            ids += [document.id for document in found.values()]
            total -= len(excluded)
            stored.documents.extend(d for number, d in found.items() if number not in excluded)
            for id_, copy in own_copies.items():
                if copy.number in found:
                    stored.own_copies[id_] = found[copy.number]
            for id_, copy in others.items():
                if copy.number in found:
                    stored.identical[id_] = copy._replace(id=found[copy.number].id)
        return stored._replace(total=total)

    def noted(self, document: CheckedDocument) -> CheckedDocument:
        """Set the document's `in_library`, and warn if the exact copy is another author's."""
        copy, own = self.identical.get(document.id), {s.id for s in document.sources if s.own}
        if copy and copy.id not in own:
            warning = Message("warning.stored_copy", id=copy.id, date=copy.added)
            return replace(document, warnings=(warning, *document.warnings), in_library=copy.id)
        itself = self.own_copies.get(document.id) or copy
        return replace(document, in_library=itself.id) if itself else document


def store_batch(
    documents: Sequence[Document], authorship: Authorship, year: int | None, library: Path
) -> AddResult:
    """Add checked documents to a library.

    An author or a year that the user gave corrects the library, while a guess only fills a gap.
    """
    with writing(library, create=True) as writer:
        copies = _exact_copies(writer.catalogue, documents)
        own_copies = _own_copies(writer.catalogue, copies, authorship)

        def described(document: Document) -> Document:
            itself, author = own_copies.get(document.id), authorship.authors[document.id]
            keeps_author = itself and itself.author and not authorship.was_told(document.id)
            return replace(
                document,
                author=None if keeps_author or author in authorship.authors else author,
                year=year or (itself and itself.year) or date.today().year,
            )

        added, known = writer.add(
            map(described, documents), lambda d: [own_copies[d.id]] if d.id in own_copies else []
        )
    return AddResult(tuple(added), tuple(known), (), (), ())


def _exact_copies(
    catalogue: Catalogue, documents: Sequence[Document]
) -> dict[str, list[ExactCopy]]:
    """Map each document's id to the stored documents with exactly its text."""
    copies_of = cache(catalogue.copies)
    return {d.id: copies for d in documents if (copies := copies_of(digest_of(d.text)))}


def _own_copies(
    catalogue: Catalogue, copies: dict[str, list[ExactCopy]], authorship: Authorship
) -> dict[str, ExactCopy]:
    """Map each document's id to the exact copy that is the document itself, stored earlier.

    Such a copy has the same path or author, or has the same name in a batch that is checked again.
    A file's name alone is not enough, since next year's copy may be called 论文.docx too.
    """
    every = {copy.number: copy for some in copies.values() for copy in some}
    outlines = with_unique_ids(map(catalogue.outline, every.values()), authorship.authors)
    authors = dict(zip(every, authorship.of_sources([], outlines).values(), strict=True))
    checked, names = authorship.checked, _names(authorship.checked)
    own_copies, namesakes = dict[str, ExactCopy](), dict[str, ExactCopy]()
    for document in (document for document in checked if document.id in copies):
        some, place = copies[document.id], place_of(document)
        name, author = names[document.id], authorship.authors[document.id]
        named = [copy for copy in reversed(some) if was_given_as(copy.id, name)]
        own = [copy for copy in some if copy.place == place]
        own += [copy for copy in named + some if authors[copy.number] == author]
        if own:
            own_copies[document.id] = own[0]
        if named:
            namesakes[document.id] = named[0]
    return namesakes | own_copies if _recurs(namesakes, checked) else own_copies


def _recurs(stored: Sized, checked: Sized) -> bool:
    """Say whether so many of the checked documents are stored that the batch must be the same."""
    return len(stored) > max(min(len(checked) / 2, MAX_CHANCE_NAMESAKES), 1)


def _earlier_drafts(
    catalogue: Catalogue, own_copies: dict[str, ExactCopy], checked: Sequence[Document]
) -> set[int]:
    """In a batch that is checked again, find the stored versions of the files that have changed."""
    changed = [document for document in checked if document.id not in own_copies]
    if not changed or not _recurs(own_copies, checked):
        return set()
    numbers, dates = {t.number for t in own_copies.values()}, {t.added for t in own_copies.values()}
    near = catalogue.numbered(min(numbers) - len(changed), max(numbers) + len(changed))
    near = [copy for copy in near if copy.added in dates and copy.number not in numbers]
    names = _names(checked)
    drafts = ([t.number for t in near if was_given_as(t.id, names[d.id])] for d in changed)
    return {max(some) for some in drafts if some}


def _names(checked: Sequence[Document]) -> dict[str, str]:
    """Map each id to the document's path below the folder or zip that holds them all."""
    shared = shared_folders(document.origin for document in checked)
    return {d.id: printable("/".join(d.origin.parts[shared:])) for d in checked}
