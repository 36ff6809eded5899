"""Libraries among a job's inputs."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from leitong.reading.batch import Inputs, each_of
from leitong.reading.files import LIBRARY_CATALOGUE
from leitong.text.document import Document


def split_libraries(inputs: Inputs | None) -> tuple[list[Path], Any]:
    """The libraries' folders, each once, and the other inputs."""
    if inputs is None or isinstance(inputs, Mapping):
        return [], inputs or ()
    folders, others = dict[Path, Path](), []
    for item in each_of(inputs):
        if isinstance(item, os.PathLike) and (Path(item) / LIBRARY_CATALOGUE).is_file():
            folders.setdefault(Path(item).resolve(), Path(item))
        else:
            others.append(item)
    return list(folders.values()), others


def beside(stored: Iterable[Document], taken: Iterable[str]) -> list[Document]:
    """Stored documents, with their library's name before any id that is taken."""
    ids, documents = set(taken), []
    for document in stored:
        longer = "/".join(document.origin.parts)
        choices = chain([document.id, longer], (f"{longer} ({n})" for n in count(2)))
        ids.add(id_ := next(choice for choice in choices if choice not in ids))
        documents.append(replace(document, id=id_))
    return documents
