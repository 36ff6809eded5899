"""Input from a pipe. It is saved to a file first, since the kept rows are read a second time."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from leitong.reading.files import WORK, File, disk_file
from leitong.reading.kinds import table_kind_of
from leitong.reading.records.compression import COMPRESSIONS, compression_of
from leitong.runtime.errors import LeitongError, UnreadableError
from leitong.text.document import Origin

STANDARD_INPUT = (Path("-"), Path("/dev/stdin"))
BLOCK_BYTES = 1 << 20


def is_pipe(path: Path) -> bool:
    return path in STANDARD_INPUT or path.is_fifo()


class Pipes:
    def __init__(self, output: Path, lines: bool, cleanup: ExitStack) -> None:
        self._output, self._lines, self._cleanup = output, lines, cleanup
        self._files = dict[Path, File]()
        self.digests = dict[Path, str]()
        """Of each saved file, whose path and time would not tell a rerun."""

    def saved(self, pipe: Path) -> File:
        key = STANDARD_INPUT[0] if pipe in STANDARD_INPUT else pipe.absolute()
        if key not in self._files:
            self._files[key] = self._save(pipe)
        return self._files[key]

    def _save(self, pipe: Path) -> File:
        is_standard, digest = pipe in STANDARD_INPUT, hashlib.sha256()
        name = "stdin" if is_standard else pipe.name
        path = self._cleanup.enter_context(_scratch(self._output)) / "rows"
        with (
            nullcontext(sys.stdin.buffer) if is_standard else pipe.open("rb") as source,
            path.open("wb") as file,
        ):
            while block := source.read(BLOCK_BYTES):
                digest.update(block)
                file.write(block)
        if not path.stat().st_size:
            raise LeitongError(f"nothing came through {name}; check the command that writes to it")
        self.digests[path] = digest.hexdigest()
        name += "" if "." in name else self._suffixes(path)
        return disk_file(str(path), Origin((name,), is_given=True))

    def _suffixes(self, path: Path) -> str:
        """It is JSONL unless its content says otherwise."""
        with path.open("rb") as stream:
            try:
                kind = table_kind_of(stream, ".jsonl", self._lines)
            except UnreadableError:
                kind = None
            compression = compression_of(stream)
        suffix = ".txt" if kind == "lines" else f".{kind or 'jsonl'}"
        return suffix + (COMPRESSIONS[compression].suffix if compression else "")


@contextmanager
def _scratch(output: Path) -> Iterator[Path]:
    """It lies in the output folder, which has the room and which a cluster's workers can see."""
    new = [folder for folder in (output / WORK, output) if not folder.exists()]
    (output / WORK).mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix="pipe-", dir=output / WORK) as folder:
            yield Path(os.path.realpath(folder))
    finally:
        for made in new:
            with suppress(OSError):
                made.rmdir()
