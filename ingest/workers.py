"""Running a job's function on many batches: in local processes, or on a Dask cluster."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any, TypeVar

from qsdb.errors import InputError, QsdbError

Item = TypeVar("Item")
Result = TypeVar("Result")

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1")
_QUEUE = 8  # batches for each worker
_CONNECT_SECONDS = 10
_WORKER_SECONDS = 600

_reported = time.process_time()  # in a worker: the CPU time that its earlier results have accounted for


class Workers:
    """`jobs` local processes, started on first use, or the workers of the Dask scheduler at `scheduler`."""

    def __init__(self, jobs: int, scheduler: str | None = None) -> None:
        self.jobs = jobs
        self.cpu_seconds = 0.0
        self._client = _dask_client(scheduler) if scheduler else None
        self._executor: Any = None
        self._crashes: tuple[type[Exception], ...] = (BrokenExecutor,)
        if self._client:
            from distributed import KilledWorker

            self._executor, self._crashes = self._client.get_executor(pure=False), (KilledWorker,)

    @property
    def size(self) -> int:
        return max(sum(self._client.nthreads().values()), 1) if self._client else self.jobs

    def map(
        self, function: Callable[[list[Item]], Result], batches: Iterable[list[Item]]
    ) -> Iterator[tuple[list[Item], Result | None]]:
        """Each batch with its result, as they finish. Few are under way at once, so `batches` may be a generator.

        After a crash, the items that were under way are run again one at a time. One that crashes its worker
        even so comes back as a batch of one, with None.
        """
        fresh, suspects = iter(batches), deque[Item]()
        running: dict[Future, list[Item]] = {}
        while True:
            is_alone = bool(suspects) and not running
            if is_alone:
                batch = [suspects.popleft()]
                running[self._submit(function, batch)] = batch
            # Enough to last through a write. One job means one core, so its worker waits for the writer.
            window = _QUEUE * size if (size := self.size) > 1 else 1
            while not (is_alone or suspects) and len(running) < window and (batch := next(fresh, [])):
                running[self._submit(function, batch)] = batch
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                batch = running.pop(future)
                try:
                    result, seconds = future.result()
                except self._crashes:
                    if is_alone:
                        self._check_start()
                        yield batch, None
                    else:
                        suspects += batch
                else:
                    self.cpu_seconds += seconds
                    yield batch, result

    def close(self) -> None:
        if self._client:
            self._client.close()
        elif self._executor:
            self._executor.shutdown(kill_workers=True)

    def _submit(self, function: Callable[[list[Item]], Result], batch: list[Item]) -> Future:
        if self._executor is None:
            from loky import ProcessPoolExecutor  # unlike multiprocessing's, it does not run the user's script again

            self._executor = ProcessPoolExecutor(
                self.jobs, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD
            )
        try:
            return self._executor.submit(_timed, function, batch)
        except BrokenExecutor:
            self._executor = None
            return self._submit(function, batch)

    def _check_start(self) -> None:
        """Workers that cannot run anything are no fault of the item."""
        if isinstance(self._submit(len, []).exception(), self._crashes):
            raise QsdbError("worker processes die as they start; check the machine's memory and limits")


def batched(items: Iterable[Item], cost: Callable[[Item], float], limit: float) -> Iterator[list[Item]]:
    """Runs of items, each ended by the item that brings its cost to `limit`."""
    batch, total = [], 0.0
    for item in items:
        batch.append(item)
        total += cost(item)
        if total >= limit:
            yield batch
            batch, total = [], 0.0
    if batch:
        yield batch


def _timed(function: Callable[[list[Item]], Result], batch: list[Item]) -> tuple[Result, float]:
    global _reported
    result = function(batch)
    before, _reported = _reported, time.process_time()
    return result, _reported - before


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    gc.set_threshold(100_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise QsdbError("--scheduler needs Dask: install qsdb with its `dask` extra") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot use the Dask scheduler at {address}: {error}") from None
    return client
