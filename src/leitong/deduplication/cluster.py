"""Connect to a Dask cluster, and notice when its scheduler or its workers are gone.

Dask itself would wait for them for ever.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from typing import Any

from leitong.runtime.errors import LeitongError

MAX_CONNECT_SECONDS = 10
MAX_SILENT_SECONDS = 30  # A busy scheduler answers slowly, and a frozen one never does.
MAX_EMPTY_SECONDS = 30  # Workers that start or restart get this long to join.


class ClusterError(LeitongError):
    """The input is not at fault, so the work that was done stays for the next run."""


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._executor, self._had_workers_at = client.get_executor(pure=False), time.monotonic()

    def submit(self, work: Callable[[], None]) -> Future[None]:
        try:
            future: Future[None] = self._executor.submit(work)
        except Exception:
            self.require_alive()
            raise
        self._had_workers_at = time.monotonic()
        return future

    def require_alive(self) -> None:
        try:
            if self._client.status != "running":
                raise self.lost()
            has_workers = self._client.nthreads(callback_timeout=MAX_SILENT_SECONDS)
        except (OSError, RuntimeError, AttributeError, CancelledError) as error:
            raise self.lost() from error
        if has_workers:
            self._had_workers_at = time.monotonic()
        elif time.monotonic() - self._had_workers_at > MAX_EMPTY_SECONDS:
            raise ClusterError(
                f"the cluster at {self._address} has no workers; add some, and run again to resume"
            )

    def lost(self) -> ClusterError:
        return ClusterError(
            f"lost the Dask scheduler at {self._address}; start it, and run again to resume"
        )


@contextmanager
def connected(address: str | None) -> Iterator[Cluster | None]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise LeitongError(
            '--cluster needs Dask: install Leitong with its extra "cluster"'
        ) from error
    try:
        client = Client(address, timeout=MAX_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LeitongError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    cluster = Cluster(client, address)
    try:
        yield cluster
    except KilledWorker as error:
        raise ClusterError("workers keep dying; lower --memory and run again") from error
    except CancelledError as error:
        raise cluster.lost() from error
    finally:
        with suppress(OSError, CancelledError):
            client.close(timeout=MAX_CONNECT_SECONDS)
