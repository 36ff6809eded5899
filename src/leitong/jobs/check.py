"""`check`: which documents share text, how much, and where."""

import os
from collections.abc import Sized
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from leitong.alignment.aligner import Aligner
from leitong.alignment.common_text import CommonText
from leitong.alignment.crowds import gather_crowds
from leitong.document import Document
from leitong.errors import LeitongError
from leitong.figures import cohort
from leitong.figures.sheet import Sheet
from leitong.figures.tally import tally
from leitong.jobs.documents import comparable, read_papers
from leitong.jobs.shelves import split_libraries
from leitong.jobs.stored import Stored
from leitong.library.writing import ensure_usable, writing
from leitong.progress import Progress, unwatched
from leitong.reading import Batch, Inputs, read_batch
from leitong.reading.records.fields import Fields, TextField
from leitong.report.pages import ensure_writable, write_report
from leitong.results import CheckedDocument, CheckResult, Filing, Holder, SharedSpan, Skipped
from leitong.structure.authors import group_authors
from leitong.structure.template import without_template
from leitong.threads import watched_map


def check(
    inputs: Inputs,
    *,
    against: Inputs | None = None,
    template: Inputs | None = None,
    authors: str | None = None,
    output: Path | str | None = None,
    text_field: TextField = None,
    id_field: str | None = None,
    lines: bool = False,
    add_to: os.PathLike[str] | str | None = None,
    progress: Progress = unwatched,
) -> CheckResult:
    """Seek each input's passages in every other input, and in `against`.

    The text of `template` is left out. `authors` is "folder", or a regular expression that picks
    the author out of an id. With `output`, the HTML report is written to that folder. With
    `add_to`, the inputs are then added to that library.
    """
    if output is not None:
        ensure_writable(Path(output))
    if add_to is not None:
        ensure_usable(Path(add_to))
    libraries, against = split_libraries(against)
    fields, reading = Fields.of(text_field, id_field, lines), partial(progress, "Reading")
    templates = _read_templates(template)
    given, references = read_papers(inputs, against, fields=fields, report=reading)
    checked = comparable(_without_templates(given, templates)).required("to check")
    references = comparable(references)
    if _was_given(against):
        references.required("to check against")
    stored = Stored.find(libraries, checked.documents, references.documents, progress)
    compared_with = len(checked.documents) + len(references.documents) + stored.total - 1
    if not compared_with:
        cause = "".join(f"; {file.id}: {file.reason}" for file in checked.skipped[:1])
        raise LeitongError(
            f"nothing to compare {checked.documents[0].id} with: give more files{cause}"
        )

    documents = checked.documents + references.documents + stored.documents
    ids, count = [document.id for document in documents], len(checked.documents)
    names, grouping = group_authors(
        checked.documents, references.documents, stored.documents, stored.selves(), authors
    )
    writers = np.unique(np.array(names, object), return_inverse=True)[1]

    aligner = Aligner([document.counted_text for document in documents])
    common = CommonText(aligner.batch, writers, cohort.classes_of(checked.documents, len(ids)))
    tallies = watched_map(
        lambda n: tally(aligner, n, writers, common.tokens(n)),
        range(count),
        partial(progress, "Comparing"),
    )
    crowds = gather_crowds(aligner.batch, [found.crowded for found in tallies])
    sources = cohort.count_sources(tallies, crowds)
    described = [
        stored.noted(Sheet(aligner, documents, names, n, tallies[n]).describe(sources[n]))
        for n in range(count)
    ]
    result = CheckResult(
        documents=tuple(sorted(described, key=_rank, reverse=True)),
        compared_with=compared_with,
        median_ratio=median(document.ratio for document in described),
        median_closest_ratio=median(_rank(document)[0] for document in described),
        authors=grouping,
        groups=cohort.groups_of(described),
        pairs=cohort.closest_pairs(tallies, ids, names),
        shared=tuple(
            SharedSpan(tuple(Holder(ids[h], *aligner.span(h, *crowd[h])) for h in sorted(crowd)))
            for crowd in crowds
        ),
        skipped=(*checked.skipped, *references.skipped),
        filing=None,
        read=dict(zip(ids, documents, strict=True)),
    )
    if output is not None:
        write_report(result, Path(output))
    if add_to is not None:  # As they were read, since next year's template may be another.
        papers = [document for document in given.documents if document.id in result.read]
        result = replace(result, filing=_filed(papers, Path(add_to)))
    return result


def _filed(papers: list[Document], library: Path) -> Filing:
    with writing(library, create=True) as writer:
        added, known = writer.add(papers)
    return Filing(tuple(added), tuple(known), (), ())


def _read_templates(template: Inputs | None) -> list[Document]:
    batch = read_batch(() if template is None else template)
    if batch.skipped:  # Without it, every ratio would be too high.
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


def _rank(document: CheckedDocument) -> tuple[float, float]:
    return document.closest.ratio if document.closest else 0.0, document.ratio_without_own
