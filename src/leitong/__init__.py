"""Find copied and near-duplicate text, Chinese first.

Wherever an input is taken, a `str` is text, a `Path` is a file or a folder, and a `Url` is a page.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from leitong.runtime.errors import LeitongError, SettingsError
from leitong.runtime.settings import Settings

if TYPE_CHECKING:
    from leitong.jobs.check import check
    from leitong.jobs.compare import compare
    from leitong.jobs.dedup import dedup, unique
    from leitong.jobs.evaluate import evaluate
    from leitong.jobs.library import Library
    from leitong.jobs.pairs import pairs
    from leitong.jobs.search import search
    from leitong.jobs.tune import tune
    from leitong.methods.lsh_index import LSHIndex
    from leitong.methods.sketches import Fingerprints, Signatures, minhash, simhash
    from leitong.reading.urls import Url

__all__ = ["Library", "check", "compare", "dedup", "evaluate", "pairs", "search", "tune", "unique"]
__all__ += ["Fingerprints", "LSHIndex", "Signatures", "minhash", "simhash"]
__all__ += ["LeitongError", "Settings", "SettingsError", "Url"]

# These names are loaded on first use, so that `leitong --help` does not wait for Numba.
_HOMES = {"Library": "jobs.library", "unique": "jobs.dedup", "LSHIndex": "methods.lsh_index"}
_HOMES |= dict.fromkeys(("Fingerprints", "Signatures", "minhash", "simhash"), "methods.sketches")
_HOMES |= {"Url": "reading.urls"}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'leitong' has no attribute {name!r}")
    # From deep in a chain of imports, Numba's start-up calls can straddle two chunks of CPython's
    # stack. Each call then maps memory anew, which costs 60 ms in all.
    import_module("numba")
    home = _HOMES.get(name, f"jobs.{name}")
    return getattr(import_module(f"leitong.{home}"), name)


def __dir__() -> list[str]:
    return __all__
