"""Tell from their paths alone which files are one student's.

Joining two students hides their copying as own work, while failing to join one student's files
only shows them as shared. So every doubt is settled by keeping files apart.

First the students' folders are found. Those, and the files that lie in none, are then joined by
student number or by name.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from leitong.reading.ids import distinct_ids, printable
from leitong.reading.submissions.names import (
    Clues,
    clues_along,
    clues_in,
    has_paperwork,
    is_group,
    is_paperwork,
    stem_of,
)
from leitong.text.document import Origin, shared_folders

MAX_FILES = 8  # A number or a folder with more files of different titles may be a class's.
MIN_ROLL = 6  # This many numbers, names or folders side by side are students, not classes.
MIN_STUDENT_DIGITS = 9  # A class's number is hardly ever so long.
# If this many folders, and this share of them, are plainly students', the rest may be so too.
MIN_VOTES, MIN_VOTE_SHARE = 3, 0.6

Steps = tuple[str, ...]


class Student(NamedTuple):
    label: str | None
    """The label is a student number, a name or a folder, or None if only a file's id will do."""
    name: str
    """The name is whatever else the paths call the student."""
    files: list[int]


class Entry(NamedTuple):
    """An entry is a student's folder, or a file that lies in none."""

    path: Steps
    files: list[int]
    is_folder: bool
    scope: Steps
    """These folders above the entry may be a class's. 一班 and 二班 may each have a 张伟."""

    @property
    def clues(self) -> Clues:
        return clues_in(self.path[-1])


def find_students(origins: Sequence[Origin]) -> list[Student]:
    # The folders that hold everything say nothing of any one student.
    shared = shared_folders(origins)
    paths = [o.parts[max(shared, len(o.parts) - o.below_root - 1 + o.is_given) :] for o in origins]
    entries = _across_tasks(list(_entries(paths, range(len(paths)), 0, ())))
    by_number, rest = _by_number(entries)
    groups = [*by_number.items(), *_by_name(rest, by_number)]
    labels = _distinct([(label, group[0]) for label, group in groups])
    return [
        Student(label, _name(label, group, paths), [n for entry in group for n in entry.files])
        for label, (_, group) in zip(labels, groups, strict=True)
    ]


def is_one_person(label: Clues, files: Sequence[Clues], is_roll: bool = False) -> bool:
    """Say whether the files that bear a number or a name, the `label`, are one student's.

    `is_roll` says that many such labels stand side by side, so titles may differ under each.
    """
    is_few = len({clues for clues in files if clues.tells_apart}) <= MAX_FILES
    if _differ(clues.numbers for clues in files):
        return False
    if label.numbers and label.people and all(label.people <= clues.people for clues in files):
        return True
    if _differ(clues.people for clues in files) or not is_few:
        return False
    if not is_roll:
        return not _differ(c.seats for c in files) and not _differ(c.words for c in files)
    seats = ({seat for seat in clues.seats if len(seat) > 1} for clues in files)
    return _has_long_number(label) or not _differ(seats)


def _has_long_number(label: Clues) -> bool:
    return any(sum(map(str.isdigit, number)) >= MIN_STUDENT_DIGITS for number in label.numbers)


def _differ(sets: Iterable[set[str] | frozenset[str]]) -> bool:
    """Say whether two of the sets each have something that the other lacks."""
    return not all(a <= b for a, b in pairwise(sorted(sets, key=len)))


def _entries(
    paths: Sequence[Steps], files: Iterable[int], depth: int, scope: Steps
) -> Iterator[Entry]:
    """Yield the entries for these files, which all lie in one folder at this depth."""
    folders = defaultdict[str, list[int]](list)
    for file in files:
        if len(paths[file]) > depth + 1:
            folders[paths[file][depth]].append(file)
        else:
            yield Entry(paths[file], [file], is_folder=False, scope=scope)
    inside = {name: [paths[n][depth + 1 :] for n in some] for name, some in folders.items()}
    students = _student_folders(inside)
    for name, some in folders.items():
        if name in students:
            yield Entry(paths[some[0]][: depth + 1], some, is_folder=True, scope=scope)
        else:
            inner_scope = scope if is_paperwork(name) else (*scope, name)
            yield from _entries(paths, some, depth + 1, inner_scope)


def _student_folders(inside: dict[str, list[Steps]]) -> set[str]:
    """Pick the students' folders from sibling folders, each given with the paths in it."""
    candidates = {
        name: list(map(clues_along, paths))
        for name, paths in inside.items()
        if not is_group(name) and not is_paperwork(name)
    }
    is_roll = len(candidates) >= MIN_ROLL

    are_nameless = 2 * sum(clues_in(name).names_someone for name in candidates) < len(candidates)

    def is_plainly_one(name: str) -> bool:
        label, files, names = clues_in(name), candidates[name], [path[-1] for path in inside[name]]
        has_report = any(map(is_paperwork, names))
        if _has_long_number(label) or (label.numbers and label.people):
            has_seats = not is_roll and _differ(clues.seats for clues in files)
            return not has_seats and is_one_person(label, files, is_roll=True)
        # A supervisor's folder holds titles. A student's holds a `report`, or one title's drafts.
        if label.names_someone:
            return is_one_person(label, files, is_roll and (has_report or bool(label.numbers)))
        if is_roll and has_report and not label.dates:
            return is_one_person(label, files, is_roll)
        is_alone = len(candidates) < (MIN_ROLL if label.dates else 2)
        are_drafts = all(map(has_paperwork, names)) and len({c[:-1] for c in files}) == 1
        return not is_alone and are_drafts and (len(names) > 1 or has_report)

    def may_be_one(name: str) -> bool:
        """A student may keep a teacher's paper, but not the reports of several classmates."""
        label, files = clues_in(name), candidates[name]
        has_report = any(is_paperwork(path[-1]) for path in inside[name])
        if not label.names_someone:
            return (has_report or are_nameless) and is_one_person(label, files, is_roll=True)
        others = {(c.numbers - label.numbers, c.people - label.people) for c in files}
        is_signed_by_others = sum(bool(numbers and people) for numbers, people in others) > 1
        is_full = len(set(files)) > MAX_FILES and not has_report and not _has_long_number(label)
        return not is_signed_by_others and not is_full

    found = set(filter(is_plainly_one, candidates))
    if len(found) >= max(MIN_VOTES, MIN_VOTE_SHARE * len(candidates)):
        found.update(filter(may_be_one, candidates.keys() - found))
    return found


def _across_tasks(entries: list[Entry]) -> list[Entry]:
    """Folders in which mostly the same names recur are one class's tasks, not several classes."""
    rolls = defaultdict[Steps, set[frozenset[str]]](set)
    for entry in entries:
        if entry.clues.people:
            rolls[entry.scope].add(entry.clues.people)
    uses = Counter(name for names in rolls.values() for name in names)
    tasks = {
        scope
        for scope, names in rolls.items()
        if sum(uses[name] > 1 for name in names) >= max(MIN_VOTES, MIN_VOTE_SHARE * len(names))
    }
    return [
        e._replace(scope=()) if e.scope in tasks and e.clues.names_someone else e for e in entries
    ]


def _by_number(entries: list[Entry]) -> tuple[dict[str, list[Entry]], list[Entry]]:
    """Return the entries of each student number, and the entries that have none."""
    bearers = defaultdict[str, list[Entry]](list)
    for entry in entries:
        for number in _numbers(entry.clues):
            bearers[number].append(entry)
    lengths, students = Counter(map(len, bearers)), set[str]()
    for number, some in bearers.items():
        files, is_roll = [entry.clues for entry in some], lengths[len(number)] >= MIN_ROLL
        label = Clues(frozenset([number]), frozenset.intersection(*(c.people for c in files)))
        # A year, a class and a seat may read as a date. Dates do not come as a roll.
        is_date = number in files[0].dates
        if (is_roll or not is_date) and is_one_person(label, files, is_roll and not is_date):
            students.add(number)
    by_number, rest = defaultdict[str, list[Entry]](list), list[Entry]()
    for entry in entries:
        if numbers := _numbers(entry.clues) & students:
            by_number[max(numbers, key=lambda n: (len(bearers[n]), len(n), n))].append(entry)
        else:
            rest.append(entry)
    return dict(by_number), rest


def _numbers(clues: Clues) -> frozenset[str]:
    return clues.numbers if clues.tells_apart else clues.dates


def _by_name(
    entries: list[Entry], by_number: dict[str, list[Entry]]
) -> Iterable[tuple[str | None, list[Entry]]]:
    """Group and label the other entries. A name that goes with a number joins that number."""
    numbers_of = defaultdict[Hashable, set[str]](set)
    for number, some in by_number.items():
        for entry in some:
            numbers_of[entry.scope, entry.clues.people].add(number)
    namesakes = defaultdict[Hashable, list[Clues]](list)
    for entry in entries:
        if entry.clues.people:
            namesakes[entry.scope, entry.clues.people].append(entry.clues)
    # Among files with titles, 鲁迅 is more likely a subject than a student.
    is_roll = len(namesakes) >= MIN_ROLL and 2 * sum(map(len, namesakes.values())) > len(entries)
    are_one = {
        key
        for key, files in namesakes.items()
        if not _differ(c.numbers | c.seats for c in files)
        and (is_roll or not _differ(c.words for c in files))
    }

    drafts = _drafts([e for e in entries if (e.scope, e.clues.people) not in are_one])
    groups = dict[Hashable, tuple[str | None, list[Entry]]]()
    for entry in entries:
        clues, named, stem = entry.clues, (entry.scope, entry.clues.people), stem_of(entry.path[-1])
        if named in are_one and len(numbers_of[named]) == 1 and not clues.numbers | clues.seats:
            by_number[min(numbers_of[named])].append(entry)
            continue
        key: Hashable
        label: str | None
        if named in are_one:
            key, label = named, _as_spelt(clues.people, stem)
        elif entry.is_folder:
            key, label = (entry.scope, stem), stem
        elif clues.names_someone and clues.seats:
            key, label = (entry.scope, clues.numbers, clues.people, clues.seats), stem
        elif (entry.scope, clues) in drafts and has_paperwork("/".join(entry.path)):
            key, label = (entry.scope, clues), _as_spelt(clues.seats | clues.words, stem)
        else:
            key, label = (*entry.path[:-1], stem), None
        groups.setdefault(key, (label, []))[1].append(entry)
    return groups.values()


def _drafts(entries: list[Entry]) -> set[tuple[Steps, Clues]]:
    """Return the clues that files share apart from `draft` and `final`, if many are so named."""
    stems = defaultdict[tuple[Steps, Clues], set[Steps]](set)
    for entry in entries:
        if entry.clues.tells_apart and has_paperwork("/".join(entry.path)):
            stems[entry.scope, entry.clues].add((*entry.path[:-1], stem_of(entry.path[-1])))
    several = {key for key, some in stems.items() if 1 < len(some) <= MAX_FILES}
    return several if len(several) >= MIN_ROLL else set()


def _as_spelt(words: Iterable[str], name: str) -> str:
    """Join the words in the order and the case that the name has them."""
    found = {w: re.search(re.escape(w).replace(r"\ ", ".?"), name, re.IGNORECASE) for w in words}
    places = sorted((match.start(), match[0]) if match else (0, w) for w, match in found.items())
    return " ".join(spelt for _, spelt in places)


def _distinct(labels: list[tuple[str | None, Entry]]) -> list[str | None]:
    """Make the labels distinct, by putting the folders of namesakes in front."""
    longer = iter(distinct_ids([Origin((*e.scope, label)) for label, e in labels if label]))
    return [label and next(longer) for label, _ in labels]


def _name(label: str | None, entries: list[Entry], paths: Sequence[Steps]) -> str:
    """Return the Chinese name that goes with a student's number, or the words that always do."""
    if not label:
        return ""
    every = [entry.clues for entry in entries]
    inside = (clues_in(paths[file][-1]) for entry in entries for file in entry.files)
    signed = [c.people for c in (*every, *(c for c in inside if label in c.numbers)) if c.people]
    if people := signed and frozenset.intersection(*signed):
        words = people | frozenset.intersection(*(c.dates | c.numbers for c in every))
    else:
        words = frozenset.intersection(*(c.words for c in every))
    besides = (word for word in words if _squeezed(word) not in _squeezed(label))
    return _as_spelt(besides, printable(entries[0].path[-1]))


def _squeezed(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
