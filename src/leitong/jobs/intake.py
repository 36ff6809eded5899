"""What a check has read. The web page shows its authors, to be corrected, before it goes on."""

from collections.abc import Sized
from functools import partial
from pathlib import Path
from typing import NamedTuple

from leitong.jobs.documents import comparable, read_papers
from leitong.jobs.shelves import split_libraries
from leitong.passages.templates import without_template
from leitong.reading.batch import Batch, Inputs, read_batch
from leitong.reading.ids import id_of
from leitong.reading.programs import Level, read_programs
from leitong.reading.records.fields import Fields
from leitong.reading.submissions.authors import AuthorRule, Authorship
from leitong.reading.submissions.names import clues_along, clues_in
from leitong.reading.submissions.side_files import Selection, summed_up
from leitong.results import SideFiles, Skipped
from leitong.runtime.errors import LeitongError
from leitong.runtime.progress import Progress
from leitong.text.document import Document, Origin, shared_folders


class Intake(NamedTuple):
    checked: list[Document]
    references: list[Document]
    libraries: list[Path]
    unread: list[Skipped]
    """Of the files to check."""
    unread_sources: list[Skipped]
    side_files: tuple[SideFiles, ...]
    as_read: list[Document]
    """The checked ones with nothing left out for a template, which may be another next year."""

    def authorship(self, rule: AuthorRule) -> Authorship:
        return Authorship.of(self.checked, self.unread, rule)


def take_in(
    inputs: Inputs,
    against: Inputs | None,
    template: Inputs | None,
    fields: Fields,
    selection: Selection,
    code: bool | str,
    progress: Progress,
) -> Intake:
    libraries, against = split_libraries(against)
    templates = _read_templates(template, code)
    reading = partial(progress, "Reading")
    if code:
        level: Level = "entries" if libraries or _was_given(against) else "unwrapped"
        given, references = read_programs(
            [(inputs, level), (against, "unwrapped")], code, selection, reading
        )
    else:
        given, references = read_papers(
            inputs, against, fields=fields, selection=selection, on_progress=reading
        )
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
        checked.skipped + _without_reports(checked),
        references.skipped,
        summed_up(checked.side_files + references.side_files),
        [document for document in given.documents if document.id in ids],
    )


def _read_templates(template: Inputs | None, code: bool | str) -> list[Document]:
    given = () if template is None else template
    batch = read_programs([(given, "whole")], code)[0] if code else read_batch(given)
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
        Skipped(d.id, "it is the template", d.origin)
        for d in checked.documents
        if d.origin.parts in files
    ]
    return Batch(without_template(papers, templates), checked.skipped + spared, checked.side_files)


def _without_reports(batch: Batch) -> list[Skipped]:
    """Students with nothing but side files, who would otherwise go unmentioned."""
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
    reason = "only side files were handed in"
    return [Skipped(id_of(origin), reason, origin) for origin in sorted(unmentioned.values())]


def _was_given(inputs: Inputs | None) -> bool:
    return inputs is not None and not (isinstance(inputs, Sized) and len(inputs) == 0)
