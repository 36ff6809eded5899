"""`Library` keeps documents to check against, year after year."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from leitong.jobs.documents import divided, notices, read_in_steps, with_words
from leitong.library.catalogue import Catalogue, ExactCopy, digest_of, recall
from leitong.library.metadata import Metadata, require_year
from leitong.library.reader import examine
from leitong.library.writer import writing
from leitong.reading.batch import Batch
from leitong.reading.inputs import Crawl, Given, Inputs, Reading
from leitong.reading.records.fields import Fields, TextField
from leitong.reading.submissions.names import is_paperwork
from leitong.reading.submissions.side_files import Globs, Selection, SideFile, summed_up
from leitong.reading.urls import MAX_PAGES, Url, is_fetchable
from leitong.results import Notice, Skipped
from leitong.results.library import AddResult, Listing, Removal, Verification
from leitong.runtime.errors import JobError, SettingsError
from leitong.runtime.messages import Message
from leitong.runtime.progress import Progress, no_progress
from leitong.runtime.settings import require_whole
from leitong.text.document import Document


class Library(os.PathLike[str]):
    """A library keeps documents in one folder, which the first `add` creates.

    Pass a library as `against` to `check` or `dedup`, or as `within` to `search`.
    """

    def __init__(self, folder: os.PathLike[str] | str) -> None:
        self.folder = Path(folder)

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"Library({str(self.folder)!r})"

    def add(
        self,
        inputs: Inputs,
        *,
        author: str | None = None,
        year: int | None = None,
        metadata: Path | str | None = None,
        follow: int = 0,
        max_pages: int = MAX_PAGES,
        include: Globs = None,
        exclude: Globs = None,
        code: bool | str = False,
        text_field: TextField = None,
        id_field: str | None = None,
        lines: bool = False,
        encoding: str | None = None,
        ocr: bool = True,
        progress: Progress = no_progress,
    ) -> AddResult:
        """Store each document that is new. If its id is taken, it is stored under another.

        `author` and `year` apply to all the documents. `metadata` is a CSV file with the columns
        id, and author or year or both. These values correct what is stored for a document that is
        added again. Side files are set aside, as they are by `check`.

        With `follow`, the articles up to that many links away from each `Url` are stored too, if
        they are on its site and robots.txt allows. At most `max_pages` are fetched for each `Url`.
        """
        require_whole("follow", follow, 0)
        require_whole("max-pages", max_pages, 1)
        given = Given.of(inputs, "entries").require_no_bare_addresses()
        if follow and not given.urls:
            raise SettingsError("follow applies to a web address")
        described = Metadata(author, year, None if metadata is None else Path(metadata))
        fields = Fields.of(text_field, id_field, lines, encoding, ocr)
        on_progress = partial(progress, Message("stage.adding"))
        selection = Selection.of(include, exclude)
        reading = Reading(fields, selection, code, on_progress, partial(recall, self.folder))
        skipped, side_files, warnings = list[Skipped](), list[SideFile](), list[Notice]()

        def papers() -> Iterator[Document]:
            batches = read_in_steps(given._replace(crawl=Crawl(follow, max_pages)), reading)
            for batch in map(with_words, map(divided, batches)):
                skipped.extend(batch.skipped)
                side_files.extend(batch.side_files)
                warnings.extend(notices(batch.documents))
                yield from map(described.applied, batch.documents)

        rest = papers()
        first = Batch(list(islice(rest, 1)), skipped, side_files).required("purpose.add")
        with writing(self.folder, create=True) as writer:
            earlier = partial(_earlier_copies, writer.catalogue)
            added, known = writer.add(chain(first.documents, rest), earlier)
        warnings += [Notice(id_, Message("warning.unused_metadata")) for id_ in described.unused]
        return AddResult(
            tuple(added), tuple(known), tuple(skipped), summed_up(side_files), tuple(warnings)
        )

    def edit(
        self, ids: Iterable[str] | str, *, author: str | None = None, year: int | None = None
    ) -> Listing:
        """Correct the author or the year of these documents. An empty author clears it."""
        require_year(year)
        if author is None and year is None:
            raise SettingsError("give an author or a year")
        with writing(self.folder) as writer, writer.catalogue.transaction():
            numbers = _numbers(writer.catalogue, ids)
            for number in numbers.values():
                writer.catalogue.describe(number, author, year and int(year))
            return Listing(tuple(d for d in writer.catalogue.listing() if d.id in numbers))

    def remove(self, ids: Iterable[str] | str) -> Removal:
        """Delete these documents from the disk. If any id is unknown, nothing is deleted."""
        with writing(self.folder) as writer:
            if numbers := _numbers(writer.catalogue, ids):
                writer.remove([*numbers.values()])
        return Removal(tuple(numbers))

    def list(self) -> Listing:
        """List the stored documents, in the order in which they were added."""
        with Catalogue.opened(self.folder) as catalogue:
            return Listing(tuple(catalogue.listing()))

    def size(self, *, code: bool = False) -> int:
        """Return the number of stored documents, or with `code` the number of programs."""
        with Catalogue.opened(self.folder) as catalogue:
            return len(catalogue.numbers(only_code=code))

    def verify(self, *, repair: bool = False) -> Verification:
        """Look for faults in every text and key file. With `repair`, rebuild faulty key files."""
        with Catalogue.opened(self.folder) as catalogue:
            found = examine(catalogue)
        if not repair or not found.of_keys or found.of_catalogue:
            return Verification(found.documents, (*found.of_catalogue, *found.of_keys), ())
        with writing(self.folder) as writer:
            writer.rebuild([one for one in found.unsound if one in writer.catalogue.layouts()])
        return Verification(found.documents, (), tuple(found.of_keys))


def _earlier_copies(catalogue: Catalogue, document: Document) -> list[ExactCopy]:
    # A second 论文.docx with the same text, from another folder, is another student's.
    copies = catalogue.earlier_copies(document, by_id=not is_paperwork(document.id))
    if is_fetchable(document.id):  # One page may have several addresses on its site.
        pages = (c for c in catalogue.copies(digest_of(document.text)) if is_fetchable(c.id))
        copies += [page for page in pages if Url(page.id).site == Url(document.id).site]
    return copies


def _numbers(catalogue: Catalogue, ids: Iterable[str] | str) -> dict[str, int]:
    numbers = {}
    for id_ in [ids] if isinstance(ids, str) else ids:
        if (number := catalogue.number_of(id_)) is None:
            raise JobError("error.not_stored", id=id_)
        numbers[id_] = number
    return numbers
