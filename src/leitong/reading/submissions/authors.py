"""Decide who wrote each file: first from the checked files alone, and then for the sources."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from leitong.reading.submissions.names import Clues, clues_along, clues_in, stem_of
from leitong.reading.submissions.students import find_students, is_one_person
from leitong.reading.urls import SCHEME
from leitong.results import Skipped
from leitong.results.check import Author, Grouping
from leitong.runtime.errors import JobError, SettingsError
from leitong.runtime.messages import Message
from leitong.text.document import Document, Origin, shared_folders

AuthorRule: TypeAlias = str | Mapping[str, str] | None
File: TypeAlias = Document | Skipped
BY_FOLDER = "folder"


@dataclass(frozen=True)
class Authorship:
    rule: AuthorRule
    checked: Sequence[Document]
    authors: Mapping[str, str]
    """This maps the id of each checked file, read or not, to its author."""
    names: Mapping[str, str]
    """This maps each author to the name that stands beside their number."""

    @classmethod
    def of(
        cls, checked: Sequence[Document], unread: Sequence[Skipped], rule: AuthorRule
    ) -> "Authorship":
        files: list[File] = [*checked, *unread]
        found, names = _authors(files, rule)
        return cls(rule, checked, {f.id: found.get(f.id) or f.id for f in files}, names)

    def grouping(self, sources: Mapping[str, str]) -> Grouping:
        """Describe how the authors were found. `sources` maps each source's id to its author."""
        rule, files = self.rule, defaultdict[str, list[str]](list)
        for document in self.checked:
            files[self.authors[document.id]].append(document.id)
        if rule is None:
            how = Message("grouping.default")
        elif not isinstance(rule, str):
            how = Message("grouping.given")
        elif rule == BY_FOLDER:
            how = Message("grouping.folder")
        else:
            how = Message("grouping.pattern", rule=rule)
        if rule is not None and len(self.checked) > 1 and len({*files, *sources.values()}) == 1:
            raise JobError("error.one_author", name=min(files), what=how)
        for id_, author in sources.items():
            if author in files:
                files[author].append(id_)
        several = tuple(Author(a, tuple(ids)) for a, ids in sorted(files.items()) if len(ids) > 1)
        is_pattern = isinstance(rule, str) and rule != BY_FOLDER
        matched = _by_pattern(self.checked, str(rule)) if is_pattern else self.authors
        unmatched = tuple(d.id for d in self.checked if d.id not in matched)
        return Grouping(how, len(files), several, unmatched)

    def of_sources(
        self, references: Sequence[Document], stored: Sequence[Document]
    ) -> dict[str, str]:
        """Map each source's id to its author.

        A source is a checked author's only on evidence that holds from year to year.
        """
        if not references and not stored:
            return {}
        taken, own = set(self.authors.values()), _OwnWork(self)
        labels = _authors(references, self.rule)[0]
        labels |= _authors([document for document in stored if not document.author], None)[0]
        # What the user's rule says of a reference holds as it does for a checked file.
        told = {d.id for d in references if self.rule != BY_FOLDER and self.was_told(d.id)}
        places, authors = own.places(references, labels), {}
        for source in (*references, *stored):
            label = source.author or labels.get(source.id) or source.id
            authors[source.id] = (
                (source.id in told and label)
                or places.get(label)
                or own.by_number(source, label)
                or own.by_name(source, label)
                or (source.id if label in taken else label)
            )
        return authors

    def was_told(self, id_: str) -> bool:
        """Say whether the user said who wrote this file."""
        return isinstance(self.rule, str) or id_ in (self.rule or ())


class _OwnWork:
    """This finds the checked author whose own work a source is."""

    def __init__(self, authorship: Authorship) -> None:
        self._authorship, self._clues = authorship, dict[str, Clues]()
        self._by_number = defaultdict[str, list[str]](list)
        for document in authorship.checked:
            author = authorship.authors[document.id]
            if author not in self._clues and author != document.id:
                seats = clues_in(document.origin.parts[-1]).seats
                clues = clues_along([author, authorship.names.get(author, "")])
                self._clues[author] = clues._replace(seats=clues.seats or seats)
                for number in clues.numbers:
                    self._by_number[number].append(author)

    def by_number(self, source: Document, label: str) -> str | None:
        if SCHEME.match(label):
            return None
        theirs = clues_along([label, source.origin.parts[-1]])
        if not theirs.numbers:
            theirs = clues_along([label, *source.origin.steps[-2:]])
        for number in sorted(theirs.numbers):
            for author in self._by_number.get(number, ()):
                ours = self._clues[author]
                shared = Clues(frozenset([number]), ours.people & theirs.people)
                if is_one_person(shared, [ours, theirs]):
                    return author
        return None

    def by_name(self, source: Document, label: str) -> str | None:
        """Last year's `07` is not this year's, and neither is a folder `a`."""
        is_told = self._authorship.rule not in (None, BY_FOLDER)
        is_name = clues_in(label).people or (is_told and not re.search(r"\d", label))
        if not is_name or label not in self._clues:
            return None
        ours, theirs = self._clues[label].seats, clues_in(source.origin.parts[-1]).seats
        return label if is_told or ours <= theirs or theirs <= ours else None

    def places(self, references: Sequence[Document], labels: Mapping[str, str]) -> dict[str, str]:
        """Map a reference's label to the author of a checked file with its name or folder."""
        authors, checked = self._authorship.authors, self._authorship.checked
        by_stem = {_without_extension(d.origin): authors[d.id] for d in checked}
        by_folder = {d.origin.parts[:-1]: authors[d.id] for d in checked}
        found = {}
        for source in references:
            label, folders = labels.get(source.id, source.id), source.origin.parts[:-1]
            if folders in by_folder and label in "".join(folders[-1:]):
                found[label] = by_folder[folders]
            elif author := by_stem.get(_without_extension(source.origin)):
                found[label] = author
        return found


def _without_extension(origin: Origin) -> tuple[str, ...]:
    return *origin.parts[:-1], stem_of(origin.parts[-1])


def _authors(files: Sequence[File], rule: AuthorRule) -> tuple[dict[str, str], dict[str, str]]:
    """Return the authors by file id, where more than the id is known, and the authors' names."""
    if rule == BY_FOLDER:
        return _by_folder(files), {}
    if isinstance(rule, str):
        return _by_pattern(files, rule), {}
    authors, names = dict[str, str](), dict[str, str]()
    # The numbers and names in a web address are not a student's.
    papers = [file for file in files if not SCHEME.match(file.id)]
    for student in find_students([file.origin for file in papers]):
        ids = [papers[n].id for n in sorted(student.files)]
        authors |= dict.fromkeys(ids, student.label or ids[0])
        names[student.label or ids[0]] = student.name
    stored = {file.id: file.author for file in files if isinstance(file, Document) and file.author}
    return authors | stored | dict(rule or {}), names


def _by_pattern(files: Sequence[File], rule: str) -> dict[str, str]:
    try:
        pattern = re.compile(rule)
    except re.error as error:
        problem = f"authors must be {BY_FOLDER} or a pattern, not {rule!r}: {error}"
        raise SettingsError(problem) from error
    matches = {file.id: match for file in files if (match := pattern.search(file.id))}
    authors = {id_: next(filter(None, match.groups()), match[0]) for id_, match in matches.items()}
    return {id_: author for id_, author in authors.items() if author}


def _by_folder(files: Sequence[File]) -> dict[str, str]:
    by_root = defaultdict[tuple[str, ...], list[File]](list)
    for file in files:
        by_root[file.origin.parts[: -file.origin.below_root]].append(file)
    authors = dict[str, str]()
    for some in by_root.values():
        wrappers = shared_folders(file.origin for file in some)
        authors |= {f.id: f.id.rsplit("/", len(f.origin.parts) - wrappers - 1)[0] for f in some}
    return authors
