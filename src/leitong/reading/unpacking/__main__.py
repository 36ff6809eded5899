"""Unpack the one archive that the parent process sends, and send back its events."""

import io
import pickle
import sys
from pathlib import Path
from pkgutil import resolve_name

from leitong.reading.processes import limit_own_memory
from leitong.reading.unpacking.events import Events, reason_for
from leitong.runtime.messages import Message

UNPACKERS = {"7z": "seven_zip", "RAR": "rar", "tar": "tar"}


def events(kind: str, source: Path | bytes) -> Events:
    unpack = resolve_name(f"leitong.reading.unpacking.{UNPACKERS[kind]}:unpack")
    try:
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as stream:
            yield from unpack(stream)
    except Exception as error:  # A damaged archive can fail a library in any way.
        yield reason_for(error, Message("unread.damaged_archive", kind=kind))


def serve() -> None:
    limit_own_memory()
    for event in events(*pickle.load(sys.stdin.buffer)):
        pickle.dump(event, sys.stdout.buffer)
        sys.stdout.buffer.flush()
    pickle.dump(None, sys.stdout.buffer)


if __name__ == "__main__":
    serve()
