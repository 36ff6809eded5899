"""Read and write Arrow's stream format, its file format (Feather 2), and Feather 1."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Literal, NamedTuple

import pyarrow as pa

from leitong.reading.records.arrow_filtering import kept_batches
from leitong.reading.records.arrow_rows import damage_explained, rows_in
from leitong.reading.records.rows import Rows
from leitong.reading.records.tables import Extent, Table, Writing

HEAD_BYTES = 1 << 20
# pyarrow does not tell a file's codec. A compressed buffer is its length and then a frame.
FRAME = re.compile(rb"\0\0\0(?:(?P<lz4>\x04\"M\x18)|(?P<zstd>\(\xb5/\xfd))")


class ArrowFile(NamedTuple):
    layout: Literal["stream", "file", "feather1"]
    codec: str | None
    schema: pa.Schema
    footer: dict[bytes, bytes] | None
    batches: Iterator[pa.RecordBatch]

    def write_like(self, target: IO[bytes], batches: Iterable[pa.RecordBatch]) -> None:
        if self.layout == "feather1":
            from pyarrow import feather

            feather.write_feather(pa.Table.from_batches(batches, self.schema), target, version=1)
            return
        start = pa.ipc.new_file if self.layout == "file" else pa.ipc.new_stream
        options = pa.ipc.IpcWriteOptions(compression=self.codec, use_threads=False)
        footer = {"metadata": self.footer} if self.footer else {}
        with start(target, self.schema, options=options, **footer) as writer:
            for batch in batches:
                writer.write_batch(batch)


@contextmanager
def arrow_file(stream: IO[bytes]) -> Iterator[ArrowFile]:
    head = stream.read(HEAD_BYTES)
    stream.seek(0)
    codec = frame.lastgroup if (frame := FRAME.search(head)) else None
    with damage_explained("Arrow"):
        if head.startswith(b"FEA1"):
            from pyarrow import feather

            table = feather.read_table(stream)
            yield ArrowFile("feather1", None, table.schema, None, iter(table.to_batches()))
        elif head.startswith(b"ARROW1"):
            file = pa.ipc.open_file(stream)
            batches = map(file.get_batch, range(file.num_record_batches))
            yield ArrowFile("file", codec, file.schema, getattr(file, "metadata", None), batches)
        else:
            reader = pa.ipc.open_stream(stream)
            yield ArrowFile("stream", codec, reader.schema, None, iter(reader))


class ArrowTable(Table):
    def rows(self, stream: IO[bytes], extent: Extent, block: int) -> Iterator[Rows]:
        with arrow_file(stream) as file:
            for batch in file.batches:
                batch.validate(full=True)  # Arrow trusts a file's offsets, and so do the kernels.
                yield from rows_in([batch], self.fields, block, file.schema.names)
            if file.layout == "stream" and stream.read(1):
                raise pa.ArrowInvalid("more follows the end of its stream")

    def write_kept(self, stream: IO[bytes], writing: Writing) -> None:
        with arrow_file(stream) as file:
            windows = (kept for kept, _ in writing.verdicts)
            file.write_like(writing.target, kept_batches(file.batches, windows))
