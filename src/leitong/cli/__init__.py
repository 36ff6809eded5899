"""The command line is a thin shell over the jobs."""

import gc
import io
import logging
import sys

from leitong.cli.commands import app
from leitong.cli.terminal import printable
from leitong.runtime.errors import LeitongError, SettingsError


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Chinese Windows would write GBK to a file.
            stream.reconfigure(encoding="utf-8", errors="replace")
    logger = logging.getLogger("leitong")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    # Numba leaves many objects behind, and looking through them is a fifth of a short run.
    gc.set_threshold(100_000)
    try:
        app(prog_name="leitong")
    except MemoryError:
        sys.exit("leitong: out of memory; give fewer files at a time")
    except (LeitongError, OSError) as error:
        print(f"leitong: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, SettingsError) else 1)
    finally:
        gc.freeze()
