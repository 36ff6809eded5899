"""Lists, dicts, tables and data frames as input."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from leitong.deduplication.sources import Extent, Reading, RowSource
from leitong.reading.records.fields import Fields, distinct_names
from leitong.reading.records.rows import Rows
from leitong.runtime.arrays import Bool, blocks, bounds_of
from leitong.runtime.errors import LeitongError
from leitong.text.items import is_null
from leitong.text.texts import Texts

RECORDS_AT_A_TIME = 1024


@dataclass(frozen=True)
class InMemory(RowSource):
    def label(self, row: int, id_: str) -> tuple[str, str, int]:
        """As Python counts, from 0."""
        return id_ or str(row), self.name, row


@dataclass(frozen=True)
class TextList(InMemory):
    texts: list[str]
    ids: list[str] | None

    def read(self, extent: Extent, reading: Reading) -> Iterator[Rows]:
        for block in blocks(bounds_of([len(text) + 1 for text in self.texts]), reading.block // 2):
            reading.on_progress(block.start / max(len(self.texts), 1))
            texts = Texts.utf8(self.texts[block])
            ids = Texts.utf8(self.ids[block]) if self.ids else Texts.blank(len(texts.sizes))
            yield Rows(texts, ids, np.zeros(len(texts.sizes), np.uint8))


@dataclass(frozen=True)
class RecordList(InMemory):
    records: list[Mapping[str, Any]]

    def read(self, extent: Extent, reading: Reading) -> Iterator[Rows]:
        for first in range(0, len(self.records), RECORDS_AT_A_TIME):
            yield Rows.of(self.records[first : first + RECORDS_AT_A_TIME], reading.fields)


def is_frame(data: object) -> bool:
    return hasattr(data, "columns")


def is_dataset(data: object) -> bool:
    """Hugging Face's `Dataset` is known by its methods, so that it need not be installed."""
    return all(hasattr(data, name) for name in ("with_format", "select", "features"))


def source_of(data: Any, name: str, fields: Fields) -> RowSource:
    if is_dataset(data):
        from leitong.deduplication.arrow_sources import DatasetRows

        return DatasetRows(name, data.data.nbytes, data)
    if is_frame(data):
        return _frame_source(data, name, fields)
    ids = list(map(str, data)) if isinstance(data, Mapping) else None
    items = list(data.values()) if ids is not None else _as_list(data)
    if (
        ids is None
        and all(item is None or isinstance(item, Mapping) for item in items)
        and any(items)
    ):
        return RecordList(name, len(items), [item or {} for item in items])
    texts = items if set(map(type, items)) <= {str} else ["" if is_null(i) else i for i in items]
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(
                f"item {number} is {type(text).__name__}: give only texts, only dicts or only Paths"
            )
    return TextList(name, sum(map(len, texts)), texts, ids)


def kept_of(data: Any, kept: Bool) -> Any:
    """The data without the other rows, as the type that it came in, or else as a list."""
    if isinstance(data, Mapping):
        return dict(compress(data.items(), kept.tolist()))
    if hasattr(data, "iloc") or isinstance(data, np.ndarray):  # pandas, NumPy
        return data[kept]
    if is_dataset(data):
        return data.select(np.flatnonzero(kept))
    if hasattr(data, "to_batches"):
        from leitong.deduplication.arrow_sources import kept_table

        return kept_table(data, kept)
    return data.filter(kept) if hasattr(data, "filter") else list(compress(data, kept.tolist()))


def _as_list(data: Any) -> list[Any]:
    if hasattr(data, "iloc"):  # pandas has nulls of its own.
        return [None if null else item for item, null in zip(data, data.isna(), strict=True)]
    return list(data.to_pylist() if hasattr(data, "to_pylist") else data)


def _frame_source(frame: Any, name: str, fields: Fields) -> RowSource:
    import pyarrow as pa

    from leitong.deduplication.arrow_sources import ArrowTable
    from leitong.reading.records.arrow_rows import needed_columns

    names = distinct_names(list(map(str, getattr(frame, "column_names", frame.columns))))
    if not (needed := needed_columns(names, fields)):
        raise LeitongError(fields.lacking(names))
    if hasattr(frame, "iloc"):
        frame = frame.set_axis(names, axis="columns")
        frame = frame.loc[:, frame.columns.isin(needed)]
        try:
            table = pa.Table.from_pandas(frame, preserve_index=False)
        except (pa.ArrowException, ValueError, TypeError, OverflowError):  # Mixed or odd objects.
            return _record_source(name, [(n, _as_list(column)) for n, column in frame.items()])
    elif "Object" in map(str, getattr(frame, "dtypes", ())):  # Polars would give their addresses.
        return _record_source(name, [(column.name, column.to_list()) for column in frame])
    else:
        table = pa.table(frame)
    return ArrowTable(name, table.nbytes, table, names)


def _record_source(name: str, columns: list[tuple[str, list[Any]]]) -> RowSource:
    names, values = zip(*columns, strict=True)
    records: list[Mapping[str, Any]] = [
        {n: v.tolist() if isinstance(v, np.ndarray) else v for n, v in zip(names, row, strict=True)}
        for row in zip(*values, strict=True)
    ]
    return RecordList(name, len(records), records)
