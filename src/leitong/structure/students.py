"""Telling from their paths alone which files are one student's.

Joining two students hides their copying as own work, while failing to join one student's files
only shows them as shared. So every doubt is settled by keeping files apart.

First the students' folders are found. Those, and the files that lie in none, are then joined by
student number or by name.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from leitong.document import Origin, shared_folders
from leitong.reading.ids import distinct_ids, printable
from leitong.structure.names import (
    PINYIN_NAME,
    Clues,
    clues_along,
    clues_in,
    is_group,
    is_paperwork,
    stem_of,
)

MAX_FILES = 8  # With a title of their own. A number or a folder with more may be a class's.
MIN_ROLL = 6  # So many numbers, names or folders side by side are students, not classes.
MIN_STUDENT_DIGITS = 9  # A class's number is hardly ever so long.
MIN_VOTES, MIN_VOTE_SHARE = 3, 0.6  # Of folders that are students', for the rest to be so too.

Steps = tuple[str, ...]


class Student(NamedTuple):
    label: str | None
    """A student number, a name or a folder. None if only a file's id can stand for them."""
    name: str
    """What else their paths call them."""
    files: list[int]


class Entry(NamedTuple):
    """A student's folder, or a file that lies in none."""

    path: Steps
    files: list[int]
    is_folder: bool
    scope: Steps
    """The folders above it that may be a class's. 一班 and 二班 may each have a 张伟."""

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
    """Whether the files that bear a number or a name, the `label`, are one student's."""
    if _differ(c.numbers for c in files) or _differ(c.people for c in files):
        return False
    is_few = len({clues for clues in files if clues.tells_apart}) <= MAX_FILES
    if label.people:
        return is_few or is_roll or bool(label.numbers)
    if is_roll and is_few:
        return True
    if _differ({seat for seat in c.seats if len(seat) == 2} for c in files):
        return False
    if any(sum(map(str.isdigit, number)) >= MIN_STUDENT_DIGITS for number in label.numbers):
        spelt = (set(filter(PINYIN_NAME.fullmatch, c.words)) for c in files)
        return is_roll or (is_few and not _differ(spelt))
    return is_few and not _differ(c.seats for c in files) and not _differ(c.words for c in files)


def _differ(sets: Iterable[set[str] | frozenset[str]]) -> bool:
    """Whether two of them each have something that the other lacks."""
    return not all(a <= b for a, b in pairwise(sorted(sets, key=len)))


def _entries(
    paths: Sequence[Steps], files: Iterable[int], depth: int, scope: Steps
) -> Iterator[Entry]:
    """Of these files, which lie in one folder at that depth."""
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
            yield from _entries(
                paths, some, depth + 1, scope if is_paperwork(name) else (*scope, name)
            )


def _student_folders(inside: dict[str, list[Steps]]) -> set[str]:
    """Of some folders side by side, each with the paths in it."""
    candidates = {
        name: list(map(clues_along, paths))
        for name, paths in inside.items()
        if not is_group(name) and not is_paperwork(name)
    }
    is_roll = len(candidates) >= MIN_ROLL

    def is_plainly_one(name: str) -> bool:
        if (label := clues_in(name)).names_someone:
            return is_one_person(label, candidates[name], is_roll)
        # A folder such as `alice` is a student's if its files are called `report` and the like.
        are_paperwork = [is_paperwork(path[-1]) for path in inside[name]]
        if is_roll and not label.dates:
            return any(are_paperwork) and is_one_person(label, candidates[name], is_roll)
        is_alone = len(candidates) < (MIN_ROLL if label.dates else 2)
        return not is_alone and all(map(is_paperwork, (s for path in inside[name] for s in path)))

    def may_be_one(name: str) -> bool:
        """A student may keep a teacher's paper, but not the reports of several classmates."""
        label, files = clues_in(name), candidates[name]
        if not label.names_someone:
            return is_one_person(label, files, is_roll=True)
        others = {(c.numbers - label.numbers, c.people - label.people) for c in files}
        return len([1 for numbers, people in others if numbers and people]) < 2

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
    """The entries of each student number, and those that have none."""
    bearers = defaultdict[str, list[Entry]](list)
    for entry in entries:
        for number in entry.clues.numbers:
            bearers[number].append(entry)
    lengths, students = Counter(map(len, bearers)), set[str]()
    for number, some in bearers.items():
        files = [entry.clues for entry in some]
        label = Clues(frozenset([number]), frozenset.intersection(*(c.people for c in files)))
        if is_one_person(label, files, lengths[len(number)] >= MIN_ROLL):
            students.add(number)
    by_number, rest = defaultdict[str, list[Entry]](list), list[Entry]()
    for entry in entries:
        if numbers := entry.clues.numbers & students:
            by_number[max(numbers, key=lambda n: (len(bearers[n]), len(n), n))].append(entry)
        else:
            rest.append(entry)
    return dict(by_number), rest


def _by_name(
    entries: list[Entry], by_number: dict[str, list[Entry]]
) -> Iterable[tuple[str | None, list[Entry]]]:
    """The other students' labels and entries. A name that goes with a number joins that."""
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

    groups = dict[Hashable, tuple[str | None, list[Entry]]]()
    for entry in entries:
        clues, key = entry.clues, (entry.scope, entry.clues.people)
        label: str | None = " ".join(sorted(clues.people))
        if key in are_one and len(numbers_of[key]) == 1 and not clues.numbers | clues.seats:
            by_number[min(numbers_of[key])].append(entry)
        elif key in are_one:
            groups.setdefault(key, (label, []))[1].append(entry)
        elif entry.is_folder or (clues.names_someone and clues.seats):
            telling = (clues.numbers, clues.people, clues.seats)
            label = stem_of(entry.path[-1])
            named = (entry.scope, label if entry.is_folder else telling)
            groups.setdefault(named, (label, []))[1].append(entry)
        else:
            groups.setdefault((*entry.path[:-1], stem_of(entry.path[-1])), (None, []))[1].append(
                entry
            )
    return groups.values()


def _distinct(labels: list[tuple[str | None, Entry]]) -> list[str | None]:
    """Namesakes get their folders in front."""
    longer = iter(distinct_ids([Origin((*e.scope, label)) for label, e in labels if label]))
    return [label and next(longer) for label, _ in labels]


def _name(label: str | None, entries: list[Entry], paths: Sequence[Steps]) -> str:
    """The Chinese name that goes with a student's number, or else the words that always do."""
    if not label:
        return ""
    every = [entry.clues for entry in entries]
    inside = (clues_in(paths[file][-1]) for entry in entries for file in entry.files)
    signed = [c.people for c in (*every, *(c for c in inside if label in c.numbers)) if c.people]
    if people := signed and frozenset.intersection(*signed):
        words = people | frozenset.intersection(*(c.dates | c.numbers for c in every))
    else:
        words = frozenset.intersection(*(c.words for c in every))
    spelt = printable(entries[0].path[-1])
    return " ".join(
        sorted(
            (w for w in words if w not in label.lower() and w not in label), key=spelt.lower().find
        )
    )
