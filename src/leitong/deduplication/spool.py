"""The spool saves pipes and archives as files, since rows are read by offset, and repeatedly."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path

from leitong.deduplication.stamps import require_usable
from leitong.reading import limits
from leitong.reading.archives import Allowance, in_archive
from leitong.reading.compression import COMPRESSIONS, compression_of
from leitong.reading.files import WORK, File, disk_file, is_pipe, on_disk, pipe_blocks, pipe_name
from leitong.reading.formats.registry import FORMATS, format_of
from leitong.runtime.errors import UnreadableError
from leitong.text.document import Origin


class Spool:
    def __init__(
        self, output: Path, lines: bool, cleanup: ExitStack, encoding: str | None = None
    ) -> None:
        self._output, self._lines, self._cleanup = output, lines, cleanup
        self._encoding = encoding
        self.files = cache(self._files)
        self.digests = dict[Path, str]()
        """A rerun knows each saved file by its digest, since its path and time will differ."""

    def _files(self, path: Path) -> list[File]:
        """Return the files that an argument stands for."""
        if is_pipe(path):
            saved, name = self._saved(pipe_blocks(path)), pipe_name(path)
            name += "" if "." in name else self._suffixes(saved)
            files = [disk_file(str(saved), Origin((name,), is_given=True))]
        else:
            files = on_disk(path, with_metadata=True)
        # An archive with a member that cannot be read stays whole, so that none of it is lost.
        with suppress(UnreadableError):
            if not path.is_dir():
                return self._members(files[0]) or files
        return files

    def _members(self, file: File) -> list[File]:
        with file.open() as stream:
            if FORMATS[format_of(stream, file.origin.parts[-1])].role != "archive":
                return []
            allowance = Allowance.for_archive(stream)
            members = in_archive(stream, file.origin, allowance, 0, self._encoding)
            return [
                disk_file(str(self._saved([m.read(limits.MAX_FILE_BYTES)])), m.origin)
                for m in members
            ]

    def _saved(self, blocks: Iterable[bytes]) -> Path:
        path, digest = self._folder / str(len(self.digests)), hashlib.sha256()
        with path.open("wb") as file:
            for block in blocks:
                digest.update(block)
                file.write(block)
        self.digests[path] = digest.hexdigest()
        return path

    @cached_property
    def _folder(self) -> Path:
        require_usable(self._output)  # A pipe can be read only once, so this must not fail later.
        return self._cleanup.enter_context(_scratch(self._output))

    def _suffixes(self, path: Path) -> str:
        """Choose the suffixes of a pipe's name. It is JSONL unless its content says otherwise."""
        with path.open("rb") as stream:
            name, compression = "jsonl", compression_of(stream)
            with suppress(UnreadableError):
                found = format_of(stream, "", self._lines)
                name = name if found == "text" else found
        suffix = ".txt" if name == "lines" else f".{name}"
        return suffix + (COMPRESSIONS[compression].suffix if compression else "")


@contextmanager
def _scratch(output: Path) -> Iterator[Path]:
    """Make a temporary folder inside the output, which has room and which workers can see."""
    new = [folder for folder in (output / WORK, output) if not folder.exists()]
    (output / WORK).mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix="pipe-", dir=output / WORK) as folder:
            yield Path(os.path.realpath(folder))
    finally:
        for made in new:
            with suppress(OSError):
                made.rmdir()
