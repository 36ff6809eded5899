"""Timing a whole process, with GNU time for its memory."""

import subprocess
from time import perf_counter
from typing import NamedTuple


class Run(NamedTuple):
    output: str
    seconds: float
    megabytes: float


def timed(*command: object) -> Run:
    start = perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *map(str, command)], capture_output=True, encoding="utf-8"
    )
    if done.returncode:
        raise SystemExit(done.stderr)
    return Run(done.stdout, perf_counter() - start, int(done.stderr.split()[-1]) / 1024)
