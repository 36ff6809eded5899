"""`Library`: documents to check against, year after year."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

from leitong.document import Document
from leitong.errors import LeitongError
from leitong.jobs.documents import divided, notices, with_words
from leitong.library.catalogue import Catalogue
from leitong.library.metadata import Metadata
from leitong.library.outcomes import Listing, Removal, Verification
from leitong.library.verifying import examine
from leitong.library.writing import writing
from leitong.progress import Progress, unwatched
from leitong.reading import Batch, Inputs, read_gradually
from leitong.reading.records.fields import Fields, TextField
from leitong.reading.submissions import read_submissions
from leitong.results import Filing, Notice, Skipped


class Library(os.PathLike[str]):
    """One folder, which the first `add` makes. Give it as `against` or `within`."""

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
        code: bool | str = False,
        text_field: TextField = None,
        id_field: str | None = None,
        lines: bool = False,
        progress: Progress = unwatched,
    ) -> Filing:
        """Store each text that is new. One whose id is taken gets another.

        `metadata` is a CSV file with the columns id, and author or year or both.
        """
        described = Metadata(author, year, None if metadata is None else Path(metadata))
        fields = Fields.of(text_field, id_field, lines)
        skipped, warnings = list[Skipped](), list[Notice]()

        def papers() -> Iterator[Document]:
            report = partial(progress, "Adding")
            batches = (
                read_submissions([(inputs, "entries")], code, report)
                if code
                else map(divided, read_gradually(inputs, fields, report))
            )
            for batch in map(with_words, batches):
                skipped.extend(batch.skipped)
                warnings.extend(notices(batch.documents))
                yield from map(described.applied, batch.documents)

        first = Batch(list(islice(rest := papers(), 1)), skipped).required("to add").documents
        with writing(self.folder, create=True) as writer:
            added, known = writer.add(chain(first, rest))
        warnings += [Notice(id_, "the metadata names no such document") for id_ in described.unused]
        return Filing(tuple(added), tuple(known), tuple(skipped), tuple(warnings))

    def remove(self, ids: Iterable[str] | str) -> Removal:
        """Take these documents off the disk: all of them or, if an id is unknown, none."""
        wanted: Sequence[str] = [ids] if isinstance(ids, str) else [*dict.fromkeys(ids)]
        with writing(self.folder) as writer:
            numbers = []
            for id_ in wanted:
                if (number := writer.catalogue.number_of(id_)) is None:
                    raise LeitongError(f"the library has no {id_}; nothing was removed")
                numbers.append(number)
            if numbers:
                writer.remove(numbers)
        return Removal(tuple(wanted))

    def list(self) -> Listing:
        with Catalogue.opened(self.folder) as catalogue:
            return Listing(tuple(catalogue.listing()))

    def size(self, *, code: bool = False) -> int:
        """How many documents it holds, or how many programs."""
        with Catalogue.opened(self.folder) as catalogue:
            return len(catalogue.numbers(only_code=code))

    def verify(self, *, repair: bool = False) -> Verification:
        """Read every text and key file. With `repair`, make faulty key files again."""
        with Catalogue.opened(self.folder) as catalogue:
            found = examine(catalogue)
        if not repair or not found.of_keys or found.of_catalogue:
            return Verification(found.documents, (*found.of_catalogue, *found.of_keys), ())
        with writing(self.folder) as writer:
            writer.rebuild([one for one in found.unsound if one in writer.catalogue.layouts()])
        return Verification(found.documents, (), tuple(found.of_keys))
