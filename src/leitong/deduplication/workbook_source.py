"""An Excel workbook as input. openpyxl is loaded only for it."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedReader

from leitong.deduplication.sources import Extent, FileSource, Reading, Verdicts, created
from leitong.deduplication.workspace import Task
from leitong.reading.records.fields import Fields
from leitong.reading.records.rows import Rows
from leitong.reading.records.workbook_edits import copy_without_rows, require_editable
from leitong.reading.records.workbooks import tables_in, workbook_rows


@dataclass(frozen=True)
class Workbook(FileSource):
    fields: Fields
    """They decide which sheets are tables."""
    is_written: bool

    def rows(self, stream: BufferedReader, extent: Extent, reading: Reading) -> Iterator[Rows]:
        yield from workbook_rows(stream, self.fields)
        if self.is_written:
            require_editable(stream)

    def write_kept(self, task: Task, verdicts: Verdicts) -> None:
        flags = (flag for kept, _ in verdicts for flag in kept.tolist())
        with self.opened() as stream, created(task.folder, self.name).open("wb") as target:
            with tables_in(stream, self.fields) as tables:
                dropped = {
                    sheet: [row for row, _ in enumerate(records, 1) if not next(flags)]
                    for sheet, records in tables
                }
            copy_without_rows(stream, target, dropped)
