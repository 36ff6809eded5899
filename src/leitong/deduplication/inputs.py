"""Finding a job's sources, and sharing them out as parts."""

import os
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import IO, NamedTuple

from leitong.deduplication.dataset_metadata import DatasetMetadata
from leitong.deduplication.names import output_names
from leitong.deduplication.pipes import Pipes, is_pipe
from leitong.deduplication.sources import DocumentFile, Documents, Extent, RowSource, UnreadableFile
from leitong.deduplication.text_sources import text_table
from leitong.reading.files import File, on_disk, with_hidden_refused
from leitong.reading.ids import id_of
from leitong.reading.kinds import TableKind, table_kind_of
from leitong.reading.records.fields import Fields
from leitong.reading.records.streams import Storage
from leitong.runtime.arrays import blocks, bounds_of
from leitong.runtime.errors import LeitongError, UnreadableError

# A part is one task of reading. More parts spread better; each is another file for later stages.
USUAL_PARTS, SMALLEST_PART, LARGEST_PART = 16, 1 << 22, 1 << 30
FILE_COST = 1 << 15  # Opening a file takes about as long as reading so many bytes.
DOCUMENTS_IN_A_SOURCE = 512


class SourceExtent(NamedTuple):
    source: int
    extent: Extent


class FoundFiles(NamedTuple):
    files: list[File]
    passed_over: list[tuple[str, str]]
    """What is neither read nor copied, and why: hidden files, earlier outputs and the like."""


def files_of(
    paths: Sequence[Path], output: Path, pipes: Pipes, seen: set[str | None]
) -> FoundFiles:
    """In the order given. A file named twice is taken once, and none from the output."""
    inside, listed = os.path.realpath(output) + os.sep, list[File]()
    for path in paths:
        if is_pipe(path):
            listed.append(pipes.saved(path))
        elif (os.path.realpath(path) + os.sep).startswith(inside):
            raise LeitongError(f"{path} is in the output folder; choose another output folder")
        else:
            files = on_disk(path, with_metadata=True)
            listed += [f for f in files if not f"{f.real_path}{os.sep}".startswith(inside)]
    found = FoundFiles([], [])
    for file in with_hidden_refused(listed):
        if file.real_path is None or file.real_path not in seen:
            try:
                file.open().close()
            except UnreadableError as error:
                found.passed_over.append((id_of(file.origin), str(error)))
            else:
                found.files.append(file)
                seen.add(file.real_path)
    return found


def sources_of(
    files: list[File], others: list[File], fields: Fields, are_own: bool
) -> list[RowSource]:
    """Named so that no file of `others` has the same name."""
    names = output_names(files + others)[: len(files)]
    found = [_source(f, name, fields, are_own) for f, name in zip(files, names, strict=True)]
    sources = list[RowSource]()
    for are_documents, run in groupby(found, lambda one: isinstance(one, DocumentFile)):
        ones = list(run)
        sources += _grouped(ones, are_own) if are_documents else ones  # type: ignore[arg-type]
    return sources


def _source(file: File, name: str, fields: Fields, is_own: bool) -> RowSource | DocumentFile:
    path = Path(str(file.real_path))
    place = name, path.stat().st_size, path
    if file.is_metadata:
        return DatasetMetadata(*place)
    try:
        with file.open() as stream:
            if kind := table_kind_of(stream, file.origin.parts[-1], fields.lines):
                return _table(place, kind, stream, fields, is_own)
    except UnreadableError as error:
        return UnreadableFile(*place, str(error))
    return DocumentFile(name, str(path), file.origin)


def _table(
    place: tuple[str, int, Path], kind: TableKind, stream: IO[bytes], fields: Fields, is_own: bool
) -> RowSource:
    """Arrow and openpyxl are slow to load, so only their formats load them."""
    if kind == "parquet":
        from leitong.deduplication.arrow_sources import ParquetTable

        return ParquetTable(*place, ParquetTable.group_sizes_in(stream))
    if kind == "arrow":
        from leitong.deduplication.arrow_sources import ArrowFileTable

        return ArrowFileTable(*place)
    if kind == "xlsx":
        from leitong.deduplication.workbook_source import Workbook

        return Workbook(*place, fields, is_own)
    return text_table(*place, kind, Storage.of(stream, kind))


def _grouped(files: list[DocumentFile], are_own: bool) -> Iterator[RowSource]:
    for first in range(0, len(files), DOCUMENTS_IN_A_SOURCE):
        group = tuple(files[first : first + DOCUMENTS_IN_A_SOURCE])
        size = sum(Path(file.path).stat().st_size for file in group)
        yield Documents(group[0].name, size, group, with_members=not are_own)


def parts_of(sources: Sequence[RowSource], numbers: range) -> list[list[SourceExtent]]:
    total = sum(sources[number].size for number in numbers)
    size = min(max(total // USUAL_PARTS + 1, SMALLEST_PART), LARGEST_PART)
    pieces = [SourceExtent(n, extent) for n in numbers for extent in sources[n].extents(size)]
    bounds = bounds_of([piece.extent.size + FILE_COST for piece in pieces])
    return [pieces[part] for part in blocks(bounds, size) if part.stop > part.start]
