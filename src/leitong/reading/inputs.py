"""Sort a verb's inputs into paths, libraries, web pages and data, and say how to read them."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sized
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from leitong.reading.files import LIBRARY_CATALOGUE
from leitong.reading.memory import is_table
from leitong.reading.ocr.recognition import Recall, no_recall
from leitong.reading.records.fields import USUAL_FIELDS, Fields
from leitong.reading.submissions.side_files import Selection
from leitong.reading.urls import Url, is_fetchable
from leitong.runtime.errors import JobError
from leitong.runtime.progress import ProgressCallback, no_progress

Input: TypeAlias = str | os.PathLike[str] | Url
Inputs: TypeAlias = Input | Iterable[Any] | Mapping[str, str]
"""A `str` is text, a path is a file, a folder, a pipe or a library, and a `Url` is a web page.

Several may come in a list. So may records, as dicts. Texts may also come by id, and records as an
Arrow table, a pandas or Polars frame, or a Hugging Face `Dataset`.
"""
Level: TypeAlias = Literal["whole", "entries", "unwrapped"]
"""A program is each path given, each entry of it, or each entry below any lone wrapper folder."""


class Crawl(NamedTuple):
    """A crawl collects a site's articles, up to `depth` links away from the page given."""

    depth: int
    max_pages: int


class Given(NamedTuple):
    paths: list[Path]
    libraries: list[Path]
    data: Any = None
    """This is what was given in memory, in the type that it came in."""
    level: Level = "unwrapped"
    urls: tuple[Url, ...] = ()
    crawl: Crawl | None = None

    @classmethod
    def of(cls, inputs: Inputs | None, level: Level = "unwrapped") -> "Given":
        given: Any = [inputs] if isinstance(inputs, str | bytes | os.PathLike | Url) else inputs
        given = given.collect() if hasattr(given, "collect") else given  # Polars may be lazy.
        if given is None or isinstance(given, Mapping) or is_table(given):
            return cls([], [], given, level)
        given = list(given) if isinstance(given, Iterator | set | tuple) else given
        if not any(issubclass(kind, os.PathLike | Url) for kind in set(map(type, given))):
            return cls([], [], given, level)
        paths, libraries = list[Path](), dict[Path, Path]()
        for path in (Path(item) for item in given if isinstance(item, os.PathLike)):
            if (path / LIBRARY_CATALOGUE).is_file():
                libraries.setdefault(path.resolve(), path)
            else:
                paths.append(path)
        data = [item for item in given if not isinstance(item, os.PathLike | Url)]
        urls = tuple(item for item in given if isinstance(item, Url))
        return cls(paths, list(libraries.values()), data or None, level, urls)

    def __bool__(self) -> bool:
        is_empty = self.data is None or (isinstance(self.data, Sized) and not len(self.data))
        return bool(self.paths or self.libraries or self.urls) or not is_empty

    def require_no_bare_addresses(self) -> "Given":
        """Refuse texts that are all addresses, since the caller must have meant their pages."""
        texts = self.data if isinstance(self.data, list) else []
        if texts and all(map(_is_address, texts)):
            raise JobError("error.address_as_text", address=repr(texts[0].strip()))
        return self

    def without_libraries(self) -> "Given":
        """A verb that looks a library up by its keys reads only the rest."""
        return self._replace(libraries=[])


def _is_address(text: object) -> bool:
    return isinstance(text, str) and is_fetchable(text.strip()) and " " not in text.strip()


class Reading(NamedTuple):
    """These options say how a verb's inputs are read."""

    fields: Fields = USUAL_FIELDS
    selection: Selection | None = None
    """Without a selection, side files are read like any others."""
    code: bool | str = False
    """True reads the inputs as programs. A string also names the language to fall back on."""
    on_progress: ProgressCallback = no_progress
    """The callback follows only the first group of inputs."""
    recall: Recall = no_recall
    """This finds the scans that a library has recognised already."""
