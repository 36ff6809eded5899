"""What libraries bring to a check, and how a checked batch is filed in one."""

from collections.abc import Sequence, Sized
from dataclasses import replace
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from leitong.jobs.documents import beside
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

MAX_CHANCE_NAMESAKES = 4  # So many may have copied a stored file whole, name and all.


class LibrarySources(NamedTuple):
    documents: list[Document]
    """Those that may be sources."""
    total: int
    selves: dict[str, Document]
    """By a checked document's id: that document itself, filed earlier. It is no source."""
    identical: dict[str, ExactCopy]
    """By a checked document's id: another with the very same text."""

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
                uses_seeds = matcher_for(checked[0]).uses_seeds
                found = (
                    sources_of(reader, checked, on_progress) if uses_seeds else reader.programs()
                )
                total += reader.size if uses_seeds else len(found)
                copies = _exact_copies(catalogue, checked)
                selves = _selves(catalogue, copies, authorship)
                filed = {copy.number for copy in selves.values()}
                filed |= _earlier_drafts(catalogue, selves, checked)
                others = {
                    id_: copy
                    for id_, some in copies.items()
                    if (copy := next((one for one in some if one.number not in filed), None))
                }
                missing = {*filed, *(copy.number for copy in others.values())} - found.keys()
                found |= {n: document for n in missing if (document := catalogue.document(n))}
            numbers = sorted(found)
            found = dict(zip(numbers, beside(map(found.__getitem__, numbers), ids), strict=True))
            ids += [document.id for document in found.values()]
            total -= len(filed)
            stored.documents.extend(d for number, d in found.items() if number not in filed)
            stored.selves.update(
                {i: found[c.number] for i, c in selves.items() if c.number in found}
            )
            for id_, copy in others.items():
                if copy.number in found:
                    stored.identical[id_] = copy._replace(id=found[copy.number].id)
        return stored._replace(total=total)

    def noted(self, document: CheckedDocument) -> CheckedDocument:
        copy, own = self.identical.get(document.id), {s.id for s in document.sources if s.own}
        if copy and copy.id not in own:
            warning = Message("warning.stored_copy", id=copy.id, date=copy.added)
            return replace(document, warnings=(warning, *document.warnings), in_library=copy.id)
        itself = self.selves.get(document.id) or copy
        return replace(document, in_library=itself.id) if itself else document


def file_batch(
    documents: Sequence[Document], authorship: Authorship, year: int | None, library: Path
) -> AddResult:
    """What the user said of authors and the year corrects the library. A guess only fills a gap."""
    with writing(library, create=True) as writer:
        selves = _selves(writer.catalogue, _exact_copies(writer.catalogue, documents), authorship)

        def described(document: Document) -> Document:
            itself, author = selves.get(document.id), authorship.authors[document.id]
            keeps_author = itself and itself.author and not authorship.was_told(document.id)
            return replace(
                document,
                author=None if keeps_author or author in authorship.authors else author,
                year=year or (itself and itself.year) or date.today().year,
            )

        added, known = writer.add(
            map(described, documents), lambda d: [selves[d.id]] if d.id in selves else []
        )
    return AddResult(tuple(added), tuple(known), (), (), ())


def _exact_copies(
    catalogue: Catalogue, documents: Sequence[Document]
) -> dict[str, list[ExactCopy]]:
    """By each document's id, the stored ones with its very text."""
    copies_of = cache(catalogue.copies)
    return {d.id: copies for d in documents if (copies := copies_of(digest_of(d.text)))}


def _selves(
    catalogue: Catalogue, copies: dict[str, list[ExactCopy]], authorship: Authorship
) -> dict[str, ExactCopy]:
    """The twin that is a document itself: from its path, by its author, or in a batch that recurs.

    A file's name alone is not enough, since next year's copy may be called 论文.docx too.
    """
    every = {copy.number: copy for some in copies.values() for copy in some}
    outlines = beside(map(catalogue.outline, every.values()), authorship.authors)
    authors = dict(zip(every, authorship.of_sources([], outlines).values(), strict=True))
    checked, names = authorship.checked, _names(authorship.checked)
    selves, namesakes = dict[str, ExactCopy](), dict[str, ExactCopy]()
    for document in (document for document in checked if document.id in copies):
        some, place = copies[document.id], place_of(document)
        name, author = names[document.id], authorship.authors[document.id]
        named = [copy for copy in reversed(some) if was_given_as(copy.id, name)]
        own = [copy for copy in some if copy.place == place]
        own += [copy for copy in named + some if authors[copy.number] == author]
        if own:
            selves[document.id] = own[0]
        if named:
            namesakes[document.id] = named[0]
    return namesakes | selves if _recurs(namesakes, checked) else selves


def _recurs(stored: Sized, checked: Sized) -> bool:
    return len(stored) > max(min(len(checked) / 2, MAX_CHANCE_NAMESAKES), 1)


def _earlier_drafts(
    catalogue: Catalogue, selves: dict[str, ExactCopy], checked: Sequence[Document]
) -> set[int]:
    """In a batch that recurs, what was filed with it under the names of files that have changed."""
    changed = [document for document in checked if document.id not in selves]
    if not changed or not _recurs(selves, checked):
        return set()
    numbers, dates = {t.number for t in selves.values()}, {t.added for t in selves.values()}
    near = catalogue.numbered(min(numbers) - len(changed), max(numbers) + len(changed))
    near = [copy for copy in near if copy.added in dates and copy.number not in numbers]
    names = _names(checked)
    drafts = ([t.number for t in near if was_given_as(t.id, names[d.id])] for d in changed)
    return {max(some) for some in drafts if some}


def _names(checked: Sequence[Document]) -> dict[str, str]:
    """By id, the paths below the folder or zip that holds them all."""
    shared = shared_folders(document.origin for document in checked)
    return {d.id: printable("/".join(d.origin.parts[shared:])) for d in checked}
