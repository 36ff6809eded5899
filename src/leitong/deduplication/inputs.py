"""Find a job's sources, name their output files, and divide them into parts for the tasks."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, count, groupby
from pathlib import Path
from typing import NamedTuple

from leitong.deduplication.dataset_metadata import DatasetMetadata
from leitong.deduplication.sources import DocumentFile, Documents, RowSource, TableFile, WholeFile
from leitong.deduplication.spool import Spool
from leitong.reading.batch import unseen
from leitong.reading.files import STANDARD_INPUT, File, is_pipe, with_hidden_refused
from leitong.reading.formats.registry import FORMATS, format_of
from leitong.reading.ids import distinct_ids, id_of
from leitong.reading.records.fields import Fields
from leitong.reading.records.tables import Extent, Table
from leitong.results.dedup import Problem
from leitong.runtime.arrays import blocks, bounds_of
from leitong.runtime.errors import LeitongError, UnreadableError
from leitong.text.document import Origin

# A part is one task of reading. More parts spread better; each is another file for later stages.
USUAL_PARTS, MIN_PART_BYTES, MAX_PART_BYTES = 16, 1 << 22, 1 << 30
FILE_COST = 1 << 15  # Opening a file takes about as long as reading this many bytes.
MAX_DOCUMENTS_PER_SOURCE = 512


class SourceExtent(NamedTuple):
    source: int
    extent: Extent


class FoundFiles(NamedTuple):
    files: list[File]
    passed_over: list[Problem]
    """These are neither read nor copied: hidden files, earlier outputs and the like."""


def files_of(
    paths: Sequence[Path], output: Path, spool: Spool, seen: set[str | None]
) -> FoundFiles:
    """List the files in the order given, each once, and none from the output folder."""
    inside, listed = os.path.realpath(output) + os.sep, list[File]()
    for path in paths:
        if not is_pipe(path) and (os.path.realpath(path) + os.sep).startswith(inside):
            raise LeitongError(f"{path} is in the output folder; choose another output folder")
        files = spool.files(STANDARD_INPUT[0] if path in STANDARD_INPUT else path)
        if path.is_dir():
            files = [file for file in files if not f"{file.real_path}{os.sep}".startswith(inside)]
        listed += files
    found = FoundFiles([], [])
    for file in unseen(with_hidden_refused(listed), seen):
        try:
            file.open().close()
            found.files.append(file)
        except UnreadableError as error:
            found.passed_over.append(Problem(id_of(file.origin), 1, error.reason))
    return found


def sources_of(
    files: list[File], others: list[File], fields: Fields, are_own: bool
) -> list[RowSource]:
    """Return the files as sources, named so that none shares a name with a file of `others`."""
    names = output_names(files + others)[: len(files)]
    found = [_source(f, name, fields, are_own) for f, name in zip(files, names, strict=True)]
    sources = list[RowSource]()
    for are_documents, run in groupby(found, lambda one: isinstance(one, DocumentFile)):
        ones = list(run)
        sources += _grouped(ones, fields, are_own) if are_documents else ones  # type: ignore[arg-type]
    return sources


def _source(file: File, name: str, fields: Fields, is_own: bool) -> RowSource | DocumentFile:
    path = Path(str(file.real_path))
    place = name, path.stat().st_size, path
    if file.is_metadata:
        return DatasetMetadata(*place)
    try:
        with file.open() as stream:
            found = format_of(stream, file.origin.parts[-1], fields.lines)
            if FORMATS[found].role == "table":
                return TableFile(*place, Table.of(stream, found, fields), is_own)
    except UnreadableError as error:
        return WholeFile(*place, error.reason)
    return DocumentFile(name, str(path), file.origin)


def _grouped(files: list[DocumentFile], fields: Fields, are_own: bool) -> Iterator[RowSource]:
    for first in range(0, len(files), MAX_DOCUMENTS_PER_SOURCE):
        group = tuple(files[first : first + MAX_DOCUMENTS_PER_SOURCE])
        size = sum(Path(file.path).stat().st_size for file in group)
        yield Documents(group[0].name, size, group, not are_own, fields.for_documents())


def parts_of(sources: Sequence[RowSource], numbers: range) -> list[list[SourceExtent]]:
    total = sum(sources[number].size for number in numbers)
    size = min(max(total // USUAL_PARTS + 1, MIN_PART_BYTES), MAX_PART_BYTES)
    pieces = [SourceExtent(n, extent) for n in numbers for extent in sources[n].extents(size)]
    bounds = bounds_of([piece.extent.size + FILE_COST for piece in pieces])
    return [pieces[part] for part in blocks(bounds, size) if part.stop > part.start]


def output_names(files: Sequence[File]) -> list[str]:
    origins = [file.origin for file in files]
    datasets = {file.origin.parts[:-1] for file in files if file.is_metadata}
    names = distinct_ids(origins)
    while datasets and (together := _together(origins, names, datasets)) != origins:
        origins, names = together, distinct_ids(together)
    return _distinct_on_any_disk(list(map(_relative, names)))


def _together(
    origins: list[Origin], names: list[str], datasets: set[tuple[str, ...]]
) -> list[Origin]:
    """Where one file of a saved data set needs a longer path, all of its files take it."""
    roots = [
        next((o.parts[:n] for n in range(len(o.parts)) if o.parts[:n] in datasets), o.parts)
        for o in origins
    ]
    starts = dict[tuple[str, ...], int]()
    for origin, name, root in zip(origins, names, roots, strict=True):
        start = len(origin.parts) - name.count("/") - 1
        starts[root] = min(start, starts.get(root, start))
    return [
        origin._replace(below_root=len(origin.parts) - starts[root])
        for origin, root in zip(origins, roots, strict=True)
    ]


def _relative(name: str) -> str:
    """Make an absolute name relative, so that its file stays in the output folder."""
    return name.replace(":", "", 1).lstrip("\\/") if os.path.isabs(name) else name  # noqa: PTH117


def _distinct_on_any_disk(names: list[str]) -> list[str]:
    """Add a number to the later of two names that Windows or macOS takes for the same."""
    folded = list(map(_folded, names))
    parents = {name.rpartition("/")[0] for name in folded}
    taken = {f for parent in parents for f in accumulate(parent.split("/"), "{}/{}".format)}
    reserved, distinct = taken | set(folded), []
    for name, key in zip(names, folded, strict=True):
        if key in taken:
            folder, slash, base = name.rpartition("/")
            stem, dot, suffixes = base.partition(".")
            numbered = (f"{folder}{slash}{stem} ({n}){dot}{suffixes}" for n in count(2))
            name = next(other for other in numbered if _folded(other) not in reserved)
            reserved.add(_folded(name))
        taken.add(key)
        distinct.append(name)
    return distinct


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
