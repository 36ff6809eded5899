"""`check`: which documents share text, how much, and where."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import get_args

from leitong.errors import SettingsError
from leitong.figures import cohort
from leitong.figures.papers import compare_papers
from leitong.figures.submissions import compare_submissions
from leitong.jobs.intake import Intake, take_in
from leitong.jobs.stored import Stored
from leitong.language import Lang, language_of
from leitong.library.writing import ensure_usable, writing
from leitong.progress import Progress, unwatched
from leitong.reading import Inputs
from leitong.reading.records.fields import Fields, TextField
from leitong.report.folder import ensure_writable, write_report
from leitong.report.wording import closeness
from leitong.results import CheckResult, Filing
from leitong.settings import require_choice
from leitong.structure.authors import AuthorRule, group_authors

HAN_IN_CODE = 20  # A few Chinese comments outweigh many keywords.


def check(
    inputs: Inputs,
    *,
    against: Inputs | None = None,
    template: Inputs | None = None,
    authors: AuthorRule = None,
    code: bool | str = False,
    output: Path | str | None = None,
    handouts: bool = False,
    lang: Lang | None = None,
    add_to: os.PathLike[str] | str | None = None,
    text_field: TextField = None,
    id_field: str | None = None,
    lines: bool = False,
    progress: Progress = unwatched,
) -> CheckResult:
    """Seek each input's passages in every other input, and in `against`, which may be a library.

    The text of `template` is left out. `authors` is "folder", a regular expression that picks the
    author out of an id, or some authors by id. With `output`, the report is written to that folder,
    and with `add_to`, the inputs are then added to that library. `code` is True for programs, or
    their language where no extension tells it.
    """
    require_choice("lang", lang, (*get_args(Lang), None))
    if output is not None:
        ensure_writable(Path(output))
    elif handouts:
        raise SettingsError("handouts need an output folder")
    if add_to is not None:
        ensure_usable(Path(add_to))
    fields = Fields.of(text_field, id_field, lines)
    intake = take_in(inputs, against, template, fields, code, progress)
    result = check_intake(intake, authors, lang, progress)
    if output is not None:
        write_report(result, Path(output), handouts, partial(progress, "Writing the report"))
    return result if add_to is None else replace(result, filing=file_intake(intake, Path(add_to)))


def check_intake(
    intake: Intake, authors: AuthorRule, lang: Lang | None, progress: Progress
) -> CheckResult:
    checked, references = intake.checked, intake.references
    stored = Stored.find(intake.libraries, checked, references, progress)
    documents = checked + references + stored.documents
    names, grouping = group_authors(checked, references, stored.documents, stored.selves, authors)
    compare = compare_submissions if checked[0].is_code else compare_papers
    found = compare(documents, len(checked), names, partial(progress, "Comparing"))
    described = list(map(stored.noted, found.documents))
    described.sort(key=lambda one: (closeness(one), one.ratio_without_own), reverse=True)
    return CheckResult(
        documents=tuple(described),
        compared_with=len(checked) + len(references) + stored.total - 1,
        median_ratio=median(document.ratio for document in described),
        median_closest_ratio=median(map(closeness, described)),
        authors=grouping,
        groups=cohort.groups_of(described),
        pairs=found.pairs,
        shared=found.shared,
        skipped=tuple(intake.skipped),
        filing=None,
        language=lang
        or language_of((d.text for d in checked), HAN_IN_CODE if checked[0].is_code else 1),
        read={document.id: document for document in documents},
    )


def file_intake(intake: Intake, library: Path) -> Filing:
    with writing(library, create=True) as writer:
        added, known = writer.add(intake.as_read)
    return Filing(tuple(added), tuple(known), (), ())
