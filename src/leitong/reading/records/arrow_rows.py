"""Turn Arrow's record batches into rows, whichever file or frame they come from."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pyarrow as pa

from leitong.reading.records.fields import Fields, distinct_names
from leitong.reading.records.rows import NO_FIELD, TEXT, Rows, rank_of, value_hashes
from leitong.reading.records.schemas import document_field, ignored_fields, schema_of
from leitong.runtime.arrays import I64, U32, Array, blocks, bounds_of
from leitong.runtime.errors import UnreadableError
from leitong.text.texts import Texts

MAX_BATCH_ROWS = 1 << 14  # More would be no faster, and each may become a Python object.


@contextmanager
def damage_explained(format_name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise
        cause = " ".join(str(error).split())
        raise UnreadableError("unread.damaged_file", kind=format_name, error=cause) from error


def rows_in(
    batches: Iterable[pa.RecordBatch], fields: Fields, size: int, names: list[str]
) -> Iterator[Rows]:
    """Give the rows in blocks of about `size` bytes. `names` are those of all the columns."""
    needed = set(needed_columns(names, fields) or names[:1])
    for whole in batches:
        batch = whole.select([n for n, name in enumerate(whole.schema.names) if name in needed])
        step = min(max(size * len(batch) // max(batch.nbytes, 1), 1), MAX_BATCH_ROWS)
        for first in range(0, len(batch), step):
            yield from batch_rows(batch.slice(first, step), fields, size, names)


def needed_columns(names: Sequence[str], fields: Fields) -> list[str]:
    """Name the columns to read. Reading in parts needs all, to tell where duplicates differ."""
    if not (compared := schema_of(tuple(names), fields).compared) or fields.in_parts:
        return list(names) if compared else []
    paths = [*compared, fields.id]
    return [name for name in names if any(name in (p, p.partition(".")[0]) for p in paths)]


def batch_rows(
    batch: pa.RecordBatch, fields: Fields, size: int, columns: list[str]
) -> Iterator[Rows]:
    """Yield a batch's rows. `columns` names all of the table's columns, needed or not."""
    batch = batch.rename_columns(names := distinct_names(batch.schema.names))
    document = document_field(names, fields)
    is_flat = document in names and "." not in fields.id + (fields.rank or "")
    texts, given = _strings(batch[document]) if is_flat else None, (str(document),)
    ids = _strings(batch[fields.id] if fields.id in names else pa.nulls(len(batch)))
    if texts is None or ids is None:
        plain = [
            column if name == fields.rank else _without_dates(column)
            for name, column in zip(names, batch.columns, strict=True)
        ]
        rows = Rows.of(pa.record_batch(plain, names).to_pylist(), fields)
        if NO_FIELD in rows.kinds:
            rows.present = [*columns, *rows.present]
        yield rows
        return
    ranks = None
    if fields.rank in names:
        ranks = np.array(list(map(rank_of, batch[fields.rank].to_pylist())))
    others = ignored_fields(names, given, fields)
    hashes = {name: _hashes(batch[name]) for name in others}
    for block in blocks(texts.bounds, size):
        kinds = np.full(block.stop - block.start, TEXT, np.uint8)
        part = None if ranks is None else ranks[block]
        rows = Rows(texts.rows(block), ids.rows(block), kinds, ranks=part, compared=given)
        rows.ignored = {name: column[block] for name, column in hashes.items()}
        yield rows


def _hashes(column: pa.Array) -> U32:
    """Hash each value, without making objects for an embedding's numbers or for a picture."""
    kind = (column := _without_dates(column)).type
    if pa.types.is_struct(kind) and kind.num_fields:
        inner = np.column_stack(list(map(_hashes, column.flatten())))
        return _folded(inner.ravel(), np.full(len(column), kind.num_fields))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        lengths = column.value_lengths().fill_null(0)
        return _folded(_hashes(column.flatten()), numbers_in(lengths.cast(pa.int64()), np.int64))
    if pa.types.is_floating(kind) and not column.null_count:
        values = numbers_in(column.cast(pa.float64()), np.uint32, 2)
        return _folded(values, np.full(len(column), 2))
    if pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
        column = column.cast(pa.large_binary()).view(pa.large_string())
    texts = _strings(column) or Texts.utf8("" if v is None else str(v) for v in column.to_pylist())
    return value_hashes(texts)


def _without_dates(column: pa.Array) -> pa.Array:
    """Dates and times become their numbers, since Python has none as late or as fine as Arrow's."""
    if not pa.types.is_temporal(column.type) or pa.types.is_interval(column.type):
        return column
    return column.view(pa.int32() if column.type.bit_width == 32 else pa.int64())


def numbers_in(column: pa.Array, kind: type[np.generic], each: int = 1) -> Array:
    start = each * column.offset
    return np.frombuffer(column.buffers()[1] or b"", kind)[start : start + each * len(column)]


def _folded(hashes: U32, counts: I64) -> U32:
    return value_hashes(Texts(np.array(hashes).view(np.uint8), 4 * bounds_of(counts)))


def _strings(column: pa.Array) -> Texts | None:
    """Read strings or integers as texts, without making objects. Nulls become empty texts."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    kind = column.type
    if kind not in (pa.string(), pa.large_string()):
        if not (pa.types.is_integer(kind) or kind in (pa.null(), pa.string_view())):
            return None
        column = column.cast(pa.large_string())
    nulls, offsets, data = column.buffers()
    width = np.int32 if column.type == pa.string() else np.int64
    bounds = np.frombuffer(offsets, width)[column.offset : column.offset + len(column) + 1]
    sizes = np.diff(bounds)
    if column.null_count:
        is_valid = np.unpackbits(np.frombuffer(nulls, np.uint8), bitorder="little")
        sizes = sizes * is_valid[column.offset : column.offset + len(column)]
    if not sizes.any():
        return Texts.blank(len(sizes))
    return Texts.cut(np.frombuffer(data, np.uint8), bounds[:-1], sizes)
