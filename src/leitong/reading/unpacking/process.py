"""Run an unpacker in a process of its own, so that a crash or a hang costs only its archive."""

import os
import pickle
import sys
import threading
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import IO

from leitong.reading import limits
from leitong.reading.processes import started
from leitong.reading.unpacking.events import Block, Entry
from leitong.runtime.messages import Message

COMMAND = [sys.executable, "-P", "-m", "leitong.reading.unpacking"]
SLOWEST_BYTES_A_SECOND = limits.MB


def events_of(stream: IO[bytes], kind: str) -> Generator[Entry | Block | Message]:
    """Yield the archive's events. Closing the generator ends the process."""
    seconds = limits.READER_SECONDS + stream.seek(0, os.SEEK_END) / SLOWEST_BYTES_A_SECOND
    stream.seek(0)
    path = getattr(stream, "name", None)
    process = started(COMMAND)
    assert process.stdin
    assert process.stdout
    watchdog = threading.Timer(seconds, process.kill)
    watchdog.start()
    try:
        pickle.dump((kind, Path(path) if isinstance(path, str) else stream.read()), process.stdin)
        process.stdin.close()
        while (event := pickle.load(process.stdout)) is not None:
            yield event
    except (OSError, EOFError, pickle.UnpicklingError):
        watchdog.join(0.1)
        reason = "unread.reader_crashed" if watchdog.is_alive() else "unread.reader_timed_out"
        yield Message(reason, limit=round(seconds))
    finally:
        watchdog.cancel()
        with suppress(OSError), process:
            process.kill()
