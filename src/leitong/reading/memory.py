"""Read lists, dicts, tables and data frames as rows, and drop rows from them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from leitong.reading.records.fields import Fields, distinct_names
from leitong.reading.records.rows import Rows
from leitong.runtime.arrays import Bool, blocks, bounds_of
from leitong.runtime.errors import JobError
from leitong.text.items import is_null
from leitong.text.texts import Texts

RECORDS_AT_A_TIME = 1024


class InMemory(NamedTuple):
    size: int
    """The size is roughly the bytes of text, or else the number of records."""
    rows: Callable[[int], Iterator[Rows]]
    """This function yields the rows in blocks of about the given number of bytes."""
    texts: Sequence[str | None] | None = None
    """Plain texts are here as they were given, so that a document need not be decoded again."""
    ids: list[str] | None = None

    @classmethod
    def of(cls, data: Any, fields: Fields) -> "InMemory":
        if is_table(data):
            return _of_dataset(data, fields) if _is_dataset(data) else _of_frame(data, fields)
        ids = list(map(str, data)) if isinstance(data, Mapping) else None
        items = list(data.values()) if ids is not None else _as_list(data)
        if ids is None and all(i is None or isinstance(i, Mapping) for i in items) and any(items):
            return _of_records([item or {} for item in items], fields)
        if not set(map(type, items)) <= {str}:
            items = [None if is_null(item) else item for item in items]
            for number, item in enumerate(items):
                if not isinstance(item, str | None):
                    kind = type(item).__name__
                    raise TypeError(f"item {number} is {kind}: give texts, or dicts, and Paths")
        texts = [item or "" for item in items]
        return cls(sum(map(len, texts)), partial(_text_rows, texts, ids), items, ids)


def is_table(data: object) -> bool:
    return hasattr(data, "columns") or _is_dataset(data)


def _is_dataset(data: object) -> bool:
    """Hugging Face's `Dataset` is known by its methods, so that it need not be installed."""
    return all(hasattr(data, name) for name in ("with_format", "select", "features"))


def kept_of(data: Any, kept: Bool) -> Any:
    """Return only the kept rows, in the type that the data came in, or else as a list."""
    if isinstance(data, Mapping):
        return dict(compress(data.items(), kept.tolist()))
    if hasattr(data, "iloc") or isinstance(data, np.ndarray):  # pandas, NumPy
        return data[kept]
    if _is_dataset(data):
        return data.select(np.flatnonzero(kept))
    if hasattr(data, "to_batches"):
        from leitong.reading.records.arrow_filtering import kept_table

        return kept_table(data, kept)
    return data.filter(kept) if hasattr(data, "filter") else list(compress(data, kept.tolist()))


def _as_list(data: Any) -> list[Any]:
    if hasattr(data, "iloc"):  # pandas has nulls of its own.
        return [None if null else item for item, null in zip(data, data.isna(), strict=True)]
    return list(data.to_pylist() if hasattr(data, "to_pylist") else data)


def _text_rows(texts: list[str], ids: list[str] | None, size: int) -> Iterator[Rows]:
    for block in blocks(bounds_of([len(text) + 1 for text in texts]), size // 2):
        count = block.stop - block.start
        names = Texts.utf8(ids[block]) if ids else Texts.blank(count)
        yield Rows(Texts.utf8(texts[block]), names, np.zeros(count, np.uint8))


def _of_records(records: Sequence[Mapping[str, Any]], fields: Fields) -> InMemory:
    def rows(_: int) -> Iterator[Rows]:
        for first in range(0, len(records), RECORDS_AT_A_TIME):
            yield Rows.of(records[first : first + RECORDS_AT_A_TIME], fields)

    return InMemory(len(records), rows)


def _of_dataset(dataset: Any, fields: Fields) -> InMemory:
    """A dataset's own table may have other rows than it has, since `select` only notes indices."""
    from leitong.reading.records.arrow_rows import rows_in

    def rows(size: int) -> Iterator[Rows]:
        for table in dataset.with_format("arrow").iter(RECORDS_AT_A_TIME):
            batches = table.combine_chunks().to_batches()
            yield from rows_in(batches, fields, size, table.column_names)

    return InMemory(dataset.data.nbytes, rows)


def _of_frame(frame: Any, fields: Fields) -> InMemory:
    import pyarrow as pa

    from leitong.reading.records.arrow_rows import needed_columns, rows_in

    names = distinct_names(list(map(str, getattr(frame, "column_names", frame.columns))))
    if not (needed := needed_columns(names, fields)):
        raise JobError(fields.lacking(names))
    if hasattr(frame, "iloc"):
        frame = frame.set_axis(names, axis="columns")
        frame = frame.loc[:, frame.columns.isin(needed)]
        try:
            table = pa.Table.from_pandas(frame, preserve_index=False)
        except (pa.ArrowException, ValueError, TypeError, OverflowError):
            # A column has objects of mixed or odd types.
            return _of_columns({name: _as_list(column) for name, column in frame.items()}, fields)
    elif "Object" in map(str, getattr(frame, "dtypes", ())):  # Polars would give their addresses.
        return _of_columns({column.name: column.to_list() for column in frame}, fields)
    else:
        table = pa.table(frame)
    return InMemory(table.nbytes, lambda size: rows_in(table.to_batches(), fields, size, names))


def _of_columns(columns: dict[str, list[Any]], fields: Fields) -> InMemory:
    plain = ([v.tolist() if isinstance(v, np.ndarray) else v for v in c] for c in columns.values())
    records = [dict(zip(columns, row, strict=True)) for row in zip(*plain, strict=True)]
    return _of_records(records, fields)
