"""Finding a job's sources, and sharing them out as parts."""

import os
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from leitong.arrays import blocks, bounds_of
from leitong.deduplication.sources import DocumentFile, Documents, Extent, Source, TextTable
from leitong.errors import LeitongError, UnreadableError
from leitong.reading.files import File, hidden_root, on_disk
from leitong.reading.ids import distinct_ids
from leitong.reading.kinds import table_kind_of
from leitong.reading.records.streams import Storage

# A part is one task of reading. More parts spread better; each is another file for later stages.
USUAL_PARTS, SMALLEST_PART, LARGEST_PART = 16, 1 << 22, 1 << 30
FILE_COST = 1 << 15  # Opening a file takes about as long as reading so many bytes.
DOCUMENTS_IN_A_SOURCE = 512


class Piece(NamedTuple):
    source: int
    extent: Extent


def files_of(paths: Sequence[Path], output: Path | None, seen: set[str | None]) -> list[File]:
    """In the order given. A file named twice is taken once, and none from the output."""
    inside = os.path.realpath(output) + os.sep if output else None
    files = []
    for path in paths:
        if inside and (os.path.realpath(path) + os.sep).startswith(inside):
            raise LeitongError(f"{path} is in the output folder; choose another output folder")
        for file in on_disk(path):
            is_output = inside and str(file.real_path).startswith(inside)
            if file.real_path not in seen and not is_output and not hidden_root(file.origin):
                seen.add(file.real_path)
                files.append(file)
    return files


def sources_of(files: list[File], others: list[File], lines: bool, are_own: bool) -> list[Source]:
    """Named so that no file of `others` has the same name."""
    names = distinct_ids([file.origin for file in files + others])[: len(files)]
    found = [_source(f, _relative(name), lines) for f, name in zip(files, names, strict=True)]
    sources = list[Source]()
    for are_documents, run in groupby(found, lambda one: isinstance(one, DocumentFile)):
        ones = list(run)
        sources += _grouped(ones, are_own) if are_documents else ones  # type: ignore[arg-type]
    return sources


def _relative(name: str) -> str:
    """A name that had to grow up to the root of the disk must still stay in the output folder."""
    return name.replace(":", "", 1).lstrip("\\/") if os.path.isabs(name) else name  # noqa: PTH117


def _source(file: File, name: str, lines: bool) -> Source | DocumentFile:
    path = Path(str(file.real_path))
    try:
        with file.open() as stream:
            kind = table_kind_of(stream, file.origin.parts[-1], lines)
            if kind is None:
                return DocumentFile(name, str(path), file.origin)
            if kind != "parquet":
                return TextTable(name, path.stat().st_size, path, kind, Storage.of(stream))
    except UnreadableError as error:  # It could not be copied to the output either.
        raise LeitongError(f"cannot read {name}: {error}") from error
    from leitong.deduplication.arrow_sources import ParquetTable

    return ParquetTable(name, path.stat().st_size, path)


def _grouped(files: list[DocumentFile], are_own: bool) -> Iterator[Source]:
    for first in range(0, len(files), DOCUMENTS_IN_A_SOURCE):
        group = tuple(files[first : first + DOCUMENTS_IN_A_SOURCE])
        size = sum(Path(file.path).stat().st_size for file in group)
        yield Documents(group[0].name, size, group, with_members=not are_own)


def parts_of(sources: Sequence[Source], numbers: range) -> list[list[Piece]]:
    total = sum(sources[number].size for number in numbers)
    size = min(max(total // USUAL_PARTS + 1, SMALLEST_PART), LARGEST_PART)
    pieces = [Piece(n, extent) for n in numbers for extent in sources[n].extents(size)]
    bounds = bounds_of([piece.extent.size + FILE_COST for piece in pieces])
    return [pieces[part] for part in blocks(bounds, size) if part.stop > part.start]
