"""A worker: reads files from its parent until that has no more."""

import os
import pickle
import sys
from contextlib import suppress
from importlib import import_module

from leitong.reading import limits
from leitong.runtime.errors import UnreadableError
from leitong.text.document import Document

MODULES = {"doc": "word", "docx": "word"}


def answer(kind: str, data: bytes) -> Document | str:
    reader = import_module(f"{__package__}.{MODULES.get(kind, kind)}")
    try:
        document: Document = reader.read(data)
        limits.require_within(len(document.text), limits.MAX_TEXT_BYTES, "its text")
    except UnreadableError as error:
        return str(error)
    except MemoryError:
        return f"reading it takes over {limits.READER_MEMORY_BYTES // limits.MB:,} MB of memory"
    except Exception as error:  # A damaged file can fail a library in any way.
        return f"damaged ({str(error)[:120] or type(error).__name__}); ask for it again"
    return document


def serve() -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_DATA, (limits.READER_MEMORY_BYTES,) * 2)
    # Whatever a library prints must not end up among the answers.
    with os.fdopen(os.dup(1), "wb") as answers, suppress(EOFError):
        os.dup2(2, 1)
        while True:
            pickle.dump(answer(*pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


if __name__ == "__main__":
    serve()
