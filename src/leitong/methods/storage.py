"""Save and load arrays with the settings that made them, in one `.npz` file with no pickle."""

import json
import os
import warnings
import zipfile
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from leitong.index.join import ROUNDING
from leitong.methods.bags import Idf
from leitong.runtime.arrays import Array
from leitong.runtime.errors import LeitongError
from leitong.runtime.settings import Settings
from leitong.text.features import hash_version

FORMAT = 2  # In format 1, a dict stood for its keys, and there was no `short_text`.
FORMAT_1_HASHES = {"token": "1-800c4bde", "word": "1-fffc5140", "char": "1-f293f821"}
"""Files of format 1 do not state their hash versions, which were these."""
IDF_ARRAYS = ("idf_terms", "idf_holders", "idf_documents")

File = str | os.PathLike[str]


class Provenance(NamedTuple):
    """Provenance says how saved features were made, where they would now be made differently."""

    has_weights: bool = True
    """The weights of a caller's features count, as they have since format 2."""
    other_hashes: str | None = None

    def require_comparable(self, other: "Provenance") -> None:
        if self.other_hashes != other.other_hashes:
            raise LeitongError(
                "these were saved with other hashes or another word cutter, so no comparison "
                "would hold; make them again from their texts"
            )


class SavedFile(NamedTuple):
    settings: Settings
    idf: Idf | None
    notes: dict[str, Any]
    arrays: dict[str, Array]
    provenance: Provenance


def save(file: File, kind: str, stored: SavedFile) -> None:
    header = {
        "format": FORMAT if stored.provenance.has_weights else 1,
        "kind": kind,
        "hashes": stored.provenance.other_hashes or hash_version(stored.settings.unit),
        "rjieba": version("rjieba"),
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
    settings = Settings(**chosen)
    if "hashes" not in header and settings.method == "simhash" and settings.threshold is not None:
        # In those files, SimHash's threshold stood for a distance.
        distance = int((1 - settings.threshold) * settings.bits + ROUNDING)
        settings = replace(settings, threshold=None, distance=distance)
    hashes = header.get("hashes", FORMAT_1_HASHES[settings.unit])
    other_hashes = None if hashes == hash_version(settings.unit) else hashes
    if settings.unit == "word" and header.get("rjieba", now := version("rjieba")) != now:
        warnings.warn(
            f"{file} was made with rjieba {header['rjieba']}, which may cut rare words otherwise",
            stacklevel=3,
        )
    return SavedFile(settings, idf, header, arrays, Provenance(header["format"] > 1, other_hashes))
