"""Where a batch runs: in local processes or on a Dask cluster, behind the standard Executor."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from contextlib import contextmanager
from multiprocessing import get_context
from typing import Any

from tqdm import tqdm
lazy from distributed import Client, KilledWorker

from askalign.errors import AskalignError
from askalign.support.extras import require
from askalign.support.progress import logger


def cause_of(error: Exception) -> str:
    """Why an executor has no result for a job, in words for the user."""
    if isinstance(error, AskalignError):
        return str(error)
    if isinstance(error, CancelledError):
        return "the scheduler cancelled it, or is gone"
    if "distributed" in sys.modules and isinstance(error, KilledWorker):
        return (
            "every worker that took it up died, perhaps for lack of memory; "
            "start workers with --memory-limit 0"
        )
    return repr(error)


class Processes(ThreadPoolExecutor):
    """Each thread drives a process of its own. In a shared pool, one death fails every job."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._pools: dict[int, Executor] = {}

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        def call() -> Any:
            if (thread := threading.get_ident()) not in self._pools:
                self._pools[thread] = ProcessPoolExecutor(1, get_context("spawn"), _quieten)
            try:
                return self._pools[thread].submit(fn, *args, **kwargs).result()
            except BrokenExecutor:
                self._pools.pop(thread).shutdown()
                raise AskalignError("its process died, perhaps for lack of memory") from None

        return super().submit(call)

    def __exit__(self, *_: object) -> None:
        self.shutdown(cancel_futures=True)
        for pool in self._pools.values():
            pool.shutdown()


def _quieten() -> None:
    """Workers share one terminal: no progress bars, and no tracebacks after Ctrl-C."""
    sys.stderr.isatty = lambda: False  # type: ignore[method-assign]
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Its own lock is a semaphore, which a killed process would leave behind.
    tqdm.set_lock(threading.RLock())


@contextmanager
def cluster(scheduler: str) -> Iterator[Executor]:
    """Dask gives the jobs of a worker that dies to another."""
    require("distributed", extra="cluster", purpose="a scheduler")
    try:
        client: Any = Client(scheduler, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise AskalignError(f"cannot reach the scheduler at {scheduler}: {error}") from None
    with client:
        if not client.nthreads():
            logger.warning("The scheduler has no workers yet. Jobs wait until one joins.")
        # A job reads and writes files, so an earlier result never stands in for it.
        yield client.get_executor(pure=False)
