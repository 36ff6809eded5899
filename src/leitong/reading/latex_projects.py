"""Gather a LaTeX thesis that is spread over several files."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from leitong.reading import limits
from leitong.reading.decoding import read_text
from leitong.reading.files import File, disk_file
from leitong.runtime.errors import UnreadableError
from leitong.text.document import Origin

# This matches comments. Groups 1 and 4 match what stays: a literal %, and escaped characters.
COMMENT = re.compile(
    r"(\\(?:url|href)\{[^{}\n]*\}|\\verb\*?([^\w\s])[^\n]*?\2"
    r"|\\begin\{(verbatim|lstlisting|minted)\}.*?\\end\{\3\})"
    r"|\\iffalse\b.*?\\(?:fi|else)\b|\\begin\{comment\}.*?\\end\{comment\}"
    r"|(\\.)|%[^\r\n]*(?:\r?\n[ \t]*(?=\S))?",
    re.DOTALL,
)
INCLUDE = re.compile(
    r"\\(?:input|include|subfile|(?:sub)?import\*?\{(?P<folder>[^{}]*)\})"
    r"(?:\s*\{(?P<name>[^{}]*)\}|(?<=\\input)[ \t]+(?P<bare>[^\s{}\\]+))"
)
GRAPHIC = re.compile(r"\\includegraphics\*?(?:\[[^\]]*\])?\{(?:[^{}]*/)?([^{}/]*)\}")
MAIN = re.compile(r"\\documentclass")
BY_PRODUCTS = re.compile(
    r"\.(aux|bbl|bcf|bib|blg|bst|cbx|bbx|cfg|cls|def|dtx|eps|fdb_latexmk|fls|ins|lof|log|lot|otf|out"
    r"|sty|synctex\.gz|toc|ttf|xdv|jpe?g|png)$|^(makefile|latexmkrc)$",
    re.IGNORECASE,
)
MAX_DEPTH = 20
MAX_INCLUDES = 10_000

Parts = tuple[str, ...]


@dataclass
class Project:
    """A project is a main file and its includes. Nothing outside its folder is ever read."""

    main: File
    listed: dict[Parts, File]
    encoding: str | None = None
    included: set[Parts] = field(default_factory=set)
    unread: list[str] = field(default_factory=list)
    _size: int = 0
    _includes: int = 0

    def source(self) -> str:
        return self._expand(self.main, ())

    def _expand(self, file: File, within: tuple[Parts, ...]) -> str:
        data = file.read(limits.MAX_TEXT_BYTES)
        self._size, self._includes = self._size + len(data), self._includes + 1
        limits.require_within(self._size, limits.MAX_TEXT_BYTES, "subject.with_includes")
        if len(within) > MAX_DEPTH or self._includes > MAX_INCLUDES:
            raise UnreadableError("unread.too_many_includes")
        within += (file.origin.parts,)

        def included(command: re.Match[str]) -> str:
            name = (command["name"] or command["bare"] or "").strip()
            name = f"{command['folder']}/{name}" if command["folder"] else name
            found = self._find(name, file)
            if found is None:
                self.unread.append(name)
            if found is None or found.origin.parts in within:
                return ""
            self.included.add(found.origin.parts)
            return f"\n{self._expand(found, within)}\n"

        return INCLUDE.sub(included, COMMENT.sub(r"\1\4", read_text(data, self.encoding)))

    def _find(self, name: str, includer: File) -> File | None:
        folder = self.main.origin.parts[:-1]
        for base in ((), includer.origin.parts[len(folder) : -1]):
            for suffix in (".tex", ""):
                path = Path(os.path.normpath(Path(*base, name + suffix)))
                if not path.anchor and ".." not in path.parts and (found := self._file(path)):
                    return found
        return None

    def _file(self, path: Path) -> File | None:
        parts = self.main.origin.parts[:-1] + path.parts
        if self.main.real_path is None:
            return self.listed.get(parts)
        folder = Path(self.main.real_path).parent
        with suppress(OSError, ValueError):
            real = Path(os.path.realpath(folder / path))
            if real.is_relative_to(folder) and real.is_file():
                return disk_file(str(real), Origin(parts))
        return None


def without_project_parts(files: list[File]) -> Iterator[File]:
    """Pass over what main files include, and the figures and by-products in their folders."""
    listed = {file.origin.parts: file for file in files}
    included, figures = set[Parts](), dict[Parts, set[str]]()
    for file in files:
        if file.origin.parts[-1].lower().endswith(".tex"):
            with suppress(UnreadableError):  # It will fail again when it is read, and be reported.
                if MAIN.search(read_text(file.read(limits.MAX_TEXT_BYTES))):
                    project = Project(file, listed)
                    shown = GRAPHIC.findall(project.source())
                    if file.origin.parts not in included:
                        included |= project.included
                    figures.setdefault(file.origin.parts[:-1], set()).update(shown)
    for file in files:
        *_, name = parts = file.origin.parts
        around = [figures[parts[:end]] for end in range(len(parts)) if parts[:end] in figures]
        is_figure = any(shown & {name, name.removesuffix(".pdf")} for shown in around)
        if parts not in included and not is_figure and not (around and BY_PRODUCTS.search(name)):
            yield file
