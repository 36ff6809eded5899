"""What libraries bring to a check."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from leitong.document import Document
from leitong.jobs.shelves import beside
from leitong.library.catalogue import Twin, digest_of, place_of
from leitong.library.shelf import Shelf
from leitong.library.sources import sources_of
from leitong.progress import Progress
from leitong.results import CheckedDocument


class Stored(NamedTuple):
    documents: list[Document]
    """Those that may be sources."""
    total: int
    twins: dict[str, Twin]
    """By the id of each checked document whose very text is stored."""
    selves: dict[str, str]
    """The checked id of each twin that was added from the same path."""

    @classmethod
    def find(
        cls,
        libraries: list[Path],
        checked: list[Document],
        others: list[Document],
        progress: Progress,
    ) -> "Stored":
        documents, total, twins = list[Document](), 0, dict[str, Twin]()
        for folder in libraries:
            with Shelf.opened(folder) as shelf:
                catalogue, report = shelf.catalogue, partial(progress, "Searching the library")
                found = (
                    shelf.programs() if checked[0].is_code else sources_of(shelf, checked, report)
                )
                total += len(found) if checked[0].is_code else shelf.size
                same = {d.id: twin for d in checked if (twin := catalogue.twin(digest_of(d.text)))}
                missing = {twin.number for twin in same.values()} - found.keys()
                found |= {n: document for n in missing if (document := catalogue.document(n))}
            numbers, taken = sorted(found), (d.id for d in (*checked, *others, *documents))
            found = dict(zip(numbers, beside(map(found.__getitem__, numbers), taken), strict=True))
            documents += found.values()
            twins |= {
                id_: t._replace(id=found[t.number].id)
                for id_, t in same.items()
                if t.number in found
            }
        selves = {t.id: d.id for d in checked if (t := twins.get(d.id)) and t.place == place_of(d)}
        return cls(documents, total, twins, selves)

    def noted(self, document: CheckedDocument) -> CheckedDocument:
        if not (twin := self.twins.get(document.id)):
            return document
        what = "this file" if self.selves.get(twin.id) == document.id else "the very same text"
        warning = f"{what} is already in the library, as {twin.id}, added on {twin.added}"
        return replace(document, warnings=(warning, *document.warnings), in_library=twin.id)
