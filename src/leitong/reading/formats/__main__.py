"""Run a worker process, which reads the files that its parent sends until there are no more."""

import os
import pickle
import sys
from contextlib import suppress
from pkgutil import resolve_name

from leitong.reading import limits
from leitong.reading.processes import limit_own_memory
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message
from leitong.text.document import Document


def answer(function: str, *arguments: object) -> object:
    """Return what the function returns, or a `Message` that says why it failed."""
    try:
        result = resolve_name(function)(*arguments)
        if isinstance(result, Document):
            limits.require_within(len(result.text), limits.MAX_TEXT_BYTES, "subject.text")
    except UnreadableError as error:
        return error.reason
    except MemoryError:
        return Message("unread.reader_memory", limit=limits.READER_MEMORY_BYTES // limits.MB)
    except Exception as error:  # A damaged file can fail a library in any way.
        return Message("unread.damaged", error=str(error)[:120] or type(error).__name__)
    return result


def serve() -> None:
    limit_own_memory()
    # Whatever a library prints must not end up among the answers.
    with os.fdopen(os.dup(1), "wb") as answers, suppress(EOFError):
        os.dup2(2, 1)
        while True:
            pickle.dump(answer(*pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


if __name__ == "__main__":
    serve()
