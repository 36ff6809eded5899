"""`check`: which students share text, how much, and where."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, get_args

from leitong.jobs.intake import Intake, take_in
from leitong.jobs.stored import LibrarySources, file_batch
from leitong.library.metadata import require_year
from leitong.library.writer import ensure_usable
from leitong.passages import cohort
from leitong.passages.code.matcher import compare_programs
from leitong.passages.prose.matcher import compare_papers
from leitong.passages.submissions import submissions_of, substantial_size
from leitong.reading.batch import Inputs, each_of
from leitong.reading.records.fields import Fields, TextField
from leitong.reading.submissions.authors import AuthorRule, Authorship
from leitong.reading.submissions.side_files import Globs, Selection
from leitong.report.folder import report_folder, write_report
from leitong.results.check import CheckResult
from leitong.runtime.errors import SettingsError
from leitong.runtime.messages import Lang, language_of
from leitong.runtime.progress import Progress, no_progress
from leitong.runtime.settings import require_choice

HAN_IN_CODE = 20  # A few Chinese comments outweigh many keywords.


def check(
    inputs: Inputs,
    *,
    against: Inputs | None = None,
    template: Inputs | None = None,
    authors: AuthorRule = None,
    include: Globs = None,
    exclude: Globs = None,
    code: bool | str = False,
    output: Path | str | None = None,
    handouts: bool = False,
    lang: Lang | None = None,
    add_to: os.PathLike[str] | str | None = None,
    year: int | None = None,
    text_field: TextField = None,
    id_field: str | None = None,
    lines: bool = False,
    progress: Progress = no_progress,
) -> CheckResult:
    """Seek each input's passages in every other input, and in `against`, which may be a library.

    The text of `template` is left out. `authors` is "folder", a regular expression that picks the
    author out of an id, or some authors by id. Side files such as code and logs are read only if
    they match the globs of `include`; those of `exclude` set more aside. With `output`, the report
    is written to that folder. With `add_to`, the inputs are then added to that library, under their
    authors and `year`. `code` is True for programs, or their language if no extension tells it.
    """
    require_choice("lang", lang, (*get_args(Lang), None))
    require_year(year)
    if handouts and output is None:
        raise SettingsError("handouts need an output folder")
    if add_to is not None:
        ensure_usable(Path(add_to))
    elif year is not None:
        raise SettingsError("year applies to add-to")
    fields, selection = Fields.of(text_field, id_field, lines), Selection.of(include, exclude)
    inputs, against, template = map(_listed, (inputs, against, template))
    lists = [group for group in (inputs, against, template) if isinstance(group, list)]
    paths = [Path(item) for group in lists for item in group if isinstance(item, os.PathLike)]
    with nullcontext() if output is None else report_folder(Path(output), paths):
        intake = take_in(inputs, against, template, fields, selection, code, progress)
        authorship = intake.authorship(authors)
        result = check_intake(intake, authorship, lang, progress)
        if output is not None:
            write_report(result, Path(output), handouts, partial(progress, "Writing the report"))
    if add_to is None:
        return result
    return replace(result, filing=file_batch(intake.as_read, authorship, year, Path(add_to)))


def _listed(inputs: Inputs | None) -> Any:
    """A generator could be gone through only once."""
    return inputs if inputs is None or isinstance(inputs, Mapping) else each_of(inputs)


def check_intake(
    intake: Intake, authorship: Authorship, lang: Lang | None, progress: Progress
) -> CheckResult:
    checked, references, is_code = intake.checked, intake.references, intake.checked[0].is_code
    stored = LibrarySources.find(intake.libraries, authorship, references, progress)
    documents = checked + references + stored.documents
    sources = authorship.of_sources(references, stored.documents)
    authors, grouping = {**authorship.authors, **sources}, authorship.grouping(sources)
    compare = compare_programs if is_code else compare_papers
    names = [authors[document.id] for document in documents]
    found = compare(documents, len(checked), names, partial(progress, "Comparing"))

    min_size = 0 if is_code else substantial_size(found.documents)
    described = sorted(
        map(stored.noted, found.documents),
        key=lambda one: (one.counted_characters >= min_size, one.closeness, one.ratio_without_own),
        reverse=True,
    )
    submissions = submissions_of(described, found.distinct, intake.unread, authorship, min_size)
    return CheckResult(
        submissions=tuple(submissions),
        documents=tuple(described),
        compared_with=len(checked) + len(references) + stored.total - 1,
        median_ratio=median(submission.ratio for submission in submissions),
        median_closest_ratio=median(submission.closeness for submission in submissions),
        authors=grouping,
        groups=cohort.groups_of(
            [d for d in described if d.counted_characters >= min_size], authors
        ),
        pairs=found.pairs,
        common=found.common,
        shared=found.shared,
        skipped=(*intake.unread, *intake.unread_sources),
        side_files=intake.side_files,
        filing=None,
        language=lang or language_of((d.text for d in checked), HAN_IN_CODE if is_code else 1),
        read={document.id: document for document in (*documents, *stored.selves.values())},
        author_of=authors,
    )
