"""What a check has read. The web page shows its authors, to be corrected, before it goes on."""

from collections.abc import Sized
from functools import partial
from pathlib import Path
from typing import NamedTuple

from leitong.document import Document
from leitong.errors import LeitongError
from leitong.jobs.documents import comparable, read_papers
from leitong.jobs.shelves import split_libraries
from leitong.progress import Progress
from leitong.reading import Batch, Inputs, read_batch
from leitong.reading.records.fields import Fields
from leitong.reading.submissions import Level, read_submissions
from leitong.results import Skipped
from leitong.structure.template import without_template


class Intake(NamedTuple):
    checked: list[Document]
    references: list[Document]
    libraries: list[Path]
    skipped: list[Skipped]
    as_read: list[Document]
    """The checked ones with nothing left out for a template, which may be another next year."""


def take_in(
    inputs: Inputs,
    against: Inputs | None,
    template: Inputs | None,
    fields: Fields,
    code: bool | str,
    progress: Progress,
) -> Intake:
    libraries, against = split_libraries(against)
    templates = _read_templates(template, code)
    reading = partial(progress, "Reading")
    if code:
        level: Level = "entries" if libraries or _was_given(against) else "unwrapped"
        given, references = read_submissions(
            [(inputs, level), (against, "unwrapped")], code, reading
        )
    else:
        given, references = read_papers(inputs, against, fields=fields, report=reading)
    checked = comparable(_without_templates(given, templates)).required("to check")
    references = comparable(references)
    if _was_given(against):
        references.required("to check against")
    if len(checked.documents) + len(references.documents) + len(libraries) < 2:
        cause = "".join(f"; {file.id}: {file.reason}" for file in checked.skipped[:1])
        raise LeitongError(
            f"nothing to compare {checked.documents[0].id} with: give more files{cause}"
        )
    ids = {document.id for document in checked.documents}
    return Intake(
        checked.documents,
        references.documents,
        libraries,
        checked.skipped + references.skipped,
        [document for document in given.documents if document.id in ids],
    )


def _read_templates(template: Inputs | None, code: bool | str) -> list[Document]:
    given = () if template is None else template
    batch = read_submissions([(given, "whole")], code)[0] if code else read_batch(given)
    # Without it, every ratio would be too high. Starter code comes with files that are no code.
    if batch.skipped and not (code and batch.documents):
        file = batch.skipped[0]
        raise LeitongError(f"cannot read the template {file.id}: {file.reason}")
    return batch.required("to take as the template").documents if _was_given(template) else []


def _without_templates(checked: Batch, templates: list[Document]) -> Batch:
    """Without their text, and without their own files, which often lie among the papers."""
    # A text, unlike a file, has no folders above it.
    files = {t.origin.parts for t in templates if len(t.origin.parts) > t.origin.below_root}
    papers = [d for d in checked.documents if d.origin.parts not in files]
    spared = [
        Skipped(d.id, "it is the template") for d in checked.documents if d.origin.parts in files
    ]
    return Batch(without_template(papers, templates), checked.skipped + spared)


def _was_given(inputs: Inputs | None) -> bool:
    return inputs is not None and not (isinstance(inputs, Sized) and len(inputs) == 0)
