"""`check` finds which students share text, how much, and where."""

import os
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import get_args

from leitong.jobs.check_inputs import CheckInputs, read_check_inputs
from leitong.jobs.stored import LibrarySources, store_batch
from leitong.library.catalogue import recall
from leitong.library.metadata import require_year
from leitong.library.writer import ensure_usable
from leitong.passages.ratios import DocumentScorer
from leitong.passages.registry import matcher_for
from leitong.passages.submissions import closest_pairs, groups_of, submissions_of, substantial_size
from leitong.reading.inputs import Given, Inputs, Reading
from leitong.reading.records.fields import Fields, TextField
from leitong.reading.submissions.authors import AuthorRule, Authorship
from leitong.reading.submissions.side_files import Globs, Selection
from leitong.report.folder import report_folder, write_report
from leitong.results.check import CheckResult
from leitong.runtime.errors import SettingsError
from leitong.runtime.messages import Lang, Message, language_of
from leitong.runtime.progress import Progress, no_progress
from leitong.runtime.settings import require_choice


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
    encoding: str | None = None,
    ocr: bool = True,
    progress: Progress = no_progress,
) -> CheckResult:
    """Find the passages that each input shares with the other inputs and with `against`.

    `against` gives further sources, such as a library or a `Url`. The text of `template` is left
    out. `code` is True for programs, or names their language if no extension tells it.

    `authors` says which files have one author: it is "folder", a regular expression that picks the
    author out of an id, or a mapping from some ids to their authors. Side files, such as code and
    logs, are read only if they match a glob of `include`; the globs of `exclude` set more files
    aside.

    With `output`, the report is written to that folder, and `handouts` adds a file for each author.
    With `add_to`, the inputs are then added to that library, under their authors and `year`.
    """
    require_choice("lang", lang, (*get_args(Lang), None))
    require_year(year)
    if handouts and output is None:
        raise SettingsError("handouts need an output folder")
    if add_to is not None:
        ensure_usable(Path(add_to))
    elif year is not None:
        raise SettingsError("year applies to add-to")
    fields = Fields.of(text_field, id_field, lines, encoding, ocr)
    on_progress = partial(progress, Message("stage.reading"))
    reading = Reading(fields, Selection.of(include, exclude), code, on_progress)
    if add_to is not None:
        reading = reading._replace(recall=partial(recall, Path(add_to)))
    given, sources, templates = (
        Given.of(one).require_no_bare_addresses() for one in (inputs, against, template)
    )
    paths = [path for one in (given, sources, templates) for path in one.paths + one.libraries]
    with nullcontext() if output is None else report_folder(Path(output), paths):
        loaded = read_check_inputs(given, sources, templates, reading)
        authorship = loaded.authorship(authors)
        result = run_check(loaded, authorship, lang, progress)
        if output is not None:
            on_progress = partial(progress, Message("stage.writing"))
            write_report(result, Path(output), handouts, on_progress)
    if add_to is None:
        return result
    return replace(result, filing=store_batch(loaded.as_read, authorship, year, Path(add_to)))


def run_check(
    loaded: CheckInputs, authorship: Authorship, lang: Lang | None, progress: Progress
) -> CheckResult:
    """Compare the documents that have been read, and rank them and their authors."""
    checked, references = loaded.checked, loaded.references
    stored = LibrarySources.find(loaded.libraries, authorship, references, progress)
    documents = checked + references + stored.documents
    sources = authorship.of_sources(references, stored.documents)
    authors, grouping = {**authorship.authors, **sources}, authorship.grouping(sources)
    matcher = matcher_for(checked[0])(documents, len(checked), [authors[d.id] for d in documents])
    overlaps = matcher.overlaps(partial(progress, Message("stage.comparing")))
    found = [DocumentScorer(matcher, n, overlap).describe() for n, overlap in enumerate(overlaps)]
    distinct = {
        documents[n].id: DocumentScorer(matcher, n, overlaps[n]).distinct_text(repeats)
        for n, repeats in matcher.repeats.items()
    }

    min_size = 0 if matcher.ranks_short_documents else substantial_size(found)
    described = sorted(
        map(stored.noted, found),
        key=lambda one: (one.counted_characters >= min_size, one.closeness, one.ratio_without_own),
        reverse=True,
    )
    submissions = submissions_of(described, distinct, loaded.unread, authorship, min_size)
    return CheckResult(
        submissions=tuple(submissions),
        documents=tuple(described),
        compared_with=len(checked) + len(references) + stored.total - 1,
        median_ratio=median(submission.ratio for submission in submissions),
        median_closest_ratio=median(submission.closeness for submission in submissions),
        authors=grouping,
        groups=groups_of([d for d in described if d.counted_characters >= min_size], authors),
        pairs=closest_pairs(matcher, overlaps),
        common=tuple(sorted(matcher.common_passages(overlaps), key=lambda p: -p.characters)),
        shared=tuple(matcher.shared_spans()),
        skipped=(*loaded.unread, *loaded.unread_sources),
        side_files=loaded.side_files,
        filing=None,
        language=lang or language_of((d.text for d in checked), matcher.han_weight),
        read={document.id: document for document in (*documents, *stored.own_copies.values())},
        author_of=authors,
    )
