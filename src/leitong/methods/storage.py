"""Saving arrays with the settings that made them: one `.npz` file, with no pickle."""

import json
import os
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from leitong.methods.idf import Idf
from leitong.runtime.arrays import Array
from leitong.runtime.errors import LeitongError
from leitong.runtime.settings import Settings

# It covers the folding table, the stop words and every hash. In format 1, a dict stood for its
# keys, and there was no `short_text`.
FORMAT = 2
IDF_ARRAYS = ("idf_terms", "idf_holders", "idf_documents")

File = str | os.PathLike[str]


class SavedFile(NamedTuple):
    settings: Settings
    idf: Idf | None
    notes: dict[str, Any]
    arrays: dict[str, Array]
    has_weights: bool = True
    """Whether the weights of features count, as they do since format 2."""


def save(file: File, kind: str, stored: SavedFile) -> None:
    header = {
        "format": FORMAT if stored.has_weights else 1,
        "kind": kind,
        "settings": asdict(stored.settings),
        **stored.notes,
    }
    arrays = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8), **stored.arrays}
    if stored.idf is not None:
        arrays |= dict(zip(IDF_ARRAYS, map(np.asarray, stored.idf[:3]), strict=True))
    partial = Path(file).with_name(f".{Path(file).name}.{os.getpid()}")
    try:  # An earlier file is replaced only by a whole one.
        with partial.open("wb") as stream:
            np.savez(stream, **arrays)  # type: ignore[arg-type]
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def load(file: File, kind: str) -> SavedFile:
    try:
        with Path(file).open("rb") as stream:
            arrays = dict(np.lib.npyio.NpzFile(stream))
        header = json.loads(arrays.pop("header").tobytes())
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise LeitongError(f"{file} is damaged, or was not saved by Leitong") from error
    if header["format"] > FORMAT:
        raise LeitongError(f"{file} has format {header['format']}; upgrade Leitong to open it")
    if header["kind"] != kind:
        raise LeitongError(f"{file} holds {header['kind']}, not {kind}")
    chosen: dict[str, Any] = {
        name: tuple(v) if isinstance(v, list) else v for name, v in header["settings"].items()
    }
    idf = None
    if "idf_terms" in arrays:
        idf = Idf(arrays["idf_terms"], arrays["idf_holders"], int(arrays["idf_documents"]))
    return SavedFile(Settings(**chosen), idf, header, arrays, header["format"] > 1)
