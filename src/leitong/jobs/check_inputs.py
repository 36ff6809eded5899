"""This module reads the inputs of a check.

Reading is a step of its own, so that the web page can have the authors corrected before comparing.
"""

from pathlib import Path
from typing import NamedTuple

from leitong.jobs.documents import comparable, divided, read_documents
from leitong.passages.templates import without_template
from leitong.reading.batch import Batch
from leitong.reading.ids import id_of
from leitong.reading.inputs import Given, Reading
from leitong.reading.submissions.authors import AuthorRule, Authorship
from leitong.reading.submissions.names import clues_along, clues_in
from leitong.reading.submissions.side_files import summed_up
from leitong.results import SideFiles, Skipped
from leitong.runtime.errors import JobError
from leitong.runtime.messages import Message
from leitong.text.document import Document, Origin, shared_folders


class CheckInputs(NamedTuple):
    checked: list[Document]
    references: list[Document]
    libraries: list[Path]
    unread: list[Skipped]
    """These files were to be checked, but could not be read."""
    unread_sources: list[Skipped]
    side_files: tuple[SideFiles, ...]
    as_read: list[Document]
    """These are the checked documents with the template left in, since it may differ next year."""

    def authorship(self, rule: AuthorRule) -> Authorship:
        return Authorship.of(self.checked, self.unread, rule)


def read_check_inputs(
    inputs: Given, against: Given, template: Given, reading: Reading
) -> CheckInputs:
    """Read the documents to check and their sources, and leave out the template's text."""
    libraries, against = against.libraries, against.without_libraries()
    templates = _read_templates(template._replace(level="whole"), reading)
    inputs = inputs._replace(level="entries" if libraries or against else "unwrapped")
    given, references = map(divided, read_documents(inputs, against, reading=reading))
    checked = comparable(_without_templates(given, templates)).required("purpose.check")
    references = comparable(references)
    if against:
        references.required("purpose.against")
    if len(checked.documents) + len(references.documents) + len(libraries) < 2:
        alone = checked.documents[0].id
        for file in checked.skipped[:1]:
            raise JobError("error.alone_but_unread", id=alone, other=file.id, cause=file.reason)
        raise JobError("error.alone", id=alone)
    ids = {document.id for document in checked.documents}
    return CheckInputs(
        checked.documents,
        references.documents,
        libraries,
        checked.skipped + _without_reports(checked),
        references.skipped + _partial_pages(references),
        summed_up(checked.side_files + references.side_files),
        [document for document in given.documents if document.id in ids],
    )


def _read_templates(template: Given, reading: Reading) -> list[Document]:
    code, fields = reading.code, reading.fields.for_documents()
    (batch,) = read_documents(template, reading=Reading(fields, code=code))
    # An unread template would make every ratio too high. But starter code may have other files.
    if batch.skipped and not (code and batch.documents):
        file = batch.skipped[0]
        raise JobError("error.template_unread", id=file.id, cause=file.reason)
    return batch.required("purpose.template").documents if template else []


def _without_templates(checked: Batch, templates: list[Document]) -> Batch:
    """Leave out the templates' text, and their own files, which often lie among the papers."""
    # A text, unlike a file, has no folders above it.
    files = {t.origin.parts for t in templates if len(t.origin.parts) > t.origin.below_root}
    papers = [d for d in checked.documents if d.origin.parts not in files]
    spared = [
        Skipped(d.id, Message("unread.template"), d.origin)
        for d in checked.documents
        if d.origin.parts in files
    ]
    return Batch(without_template(papers, templates), checked.skipped + spared, checked.side_files)


def _partial_pages(references: Batch) -> list[Skipped]:
    """A report shows no source's warnings, but a part of a page must not pass for the whole."""
    return [
        Skipped(page.id, Message("unread.in_part", cause=warning), page.origin)
        for page in references.documents
        for warning in page.warnings
        if warning.id in ("warning.behind_wall", "warning.teasers")
    ]


def _without_reports(batch: Batch) -> list[Skipped]:
    """List the students with nothing but side files, who would otherwise go unmentioned."""
    if not (roots := [root for kind, root in batch.side_files if kind != "excluded"]):
        return []
    origins = [d.origin for d in batch.documents] + [file.origin for file in batch.skipped]
    shared, unmentioned = shared_folders(origins + roots), dict[frozenset[str], Origin]()
    mentioned = clues_along({step for origin in origins for step in origin.parts[shared:]})
    known = mentioned.numbers | mentioned.people
    for root in roots:
        for depth, clues in enumerate(map(clues_in, root.parts[shared:]), shared + 1):
            # A picture's own name may have a long number, or a word like a name, but hardly both.
            if (clues.numbers and clues.people) or (
                clues.names_someone and depth < len(root.parts)
            ):
                if not (student := clues.numbers or clues.people) <= known:
                    unmentioned.setdefault(student, root.up_to(depth))
                break
    reason = Message("unread.only_side_files")
    return [Skipped(id_of(origin), reason, origin) for origin in sorted(unmentioned.values())]
