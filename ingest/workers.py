"""Running a function on many batches: in local processes, or on a Dask cluster."""

import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from heapq import nlargest
from importlib import import_module
from math import inf
from typing import Any, NamedTuple, TypeVar

from qsdb.errors import InputError, QsdbError
from qsdb.memory import memory_limit
from qsdb.processes import local_pool

Item = TypeVar("Item")
Input = TypeVar("Input")
Result = TypeVar("Result")

_QUEUE = 8  # batches for each worker
_MEMORY_SHARE = 0.5  # of the job's; the rest is DuckDB's, and what the processes take when idle
_CONNECT_SECONDS = 10
_FIRST_WORKER_SECONDS = 600  # a queue may be slow to start them
_LOST_WORKERS_SECONDS = 30  # in which Dask's nannies restart theirs
_POLL_SECONDS = 1

_reported = time.process_time()  # in a worker: the CPU time that its earlier results have accounted for


class Failure(NamedTuple):
    reason: str


class Workers:
    """`jobs` local processes, started on first use, or the workers of the Dask scheduler at `scheduler`."""

    def __init__(self, jobs: int, scheduler: str | None = None) -> None:
        self.cpu_seconds = 0.0
        self._jobs = jobs
        self._client = _dask_client(scheduler) if scheduler else None
        self._executor: Any = None
        self._memory = inf if scheduler else _MEMORY_SHARE * memory_limit()  # Dask pauses a worker that is short of it
        self._crashes: tuple[type[Exception], ...] = (BrokenExecutor,)
        if self._client:
            from distributed import KilledWorker

            self._executor = self._client.get_executor(pure=False)
            self._crashes = (KilledWorker,)

    @property
    def size(self) -> int:
        return max(self._threads(), 1)

    def map(
        self,
        function: Callable[[Input], Result],
        batches: Iterable[list[Item]],
        input: Callable[[list[Item]], Input],
        memory: Callable[[Item], float],
    ) -> Iterator[tuple[list[Item], Result | Failure]]:
        """Each batch with the result for its `input`, as they finish. `batches` is read only as far as needed.

        A batch waits while its largest item's `memory` might not fit beside that of those before it.

        The items of a batch that raises or crashes are run again singly, so a `Failure` is always that of one item.
        A crash takes other batches with it, so after one they run with nothing beside them.
        """
        fresh = iter(batches)
        retries, suspects = deque[list[Item]](), deque[list[Item]]()
        running: dict[Future, list[Item]] = {}
        needs: dict[Future, float] = {}

        def start(batch: list[Item]) -> None:
            running[future := self._submit(function, input(batch))] = batch
            needs[future] = max(map(memory, batch))

        def fits(batch: list[Item]) -> bool:
            return not running or sum(nlargest(size, [max(map(memory, batch)), *needs.values()])) <= self._memory

        while True:
            is_alone = bool(suspects) and not running
            if is_alone:
                start(suspects.popleft())
            # Enough to last through a write. One job means one core, so its worker waits for the writer.
            window = _QUEUE * size if (size := self.size) > 1 else 1
            while not (is_alone or suspects) and len(running) < window:
                if not (batch := retries.popleft() if retries else next(fresh, [])):
                    break
                if not fits(batch):
                    retries.appendleft(batch)
                    break
                start(batch)
            if not running:
                return
            for future in self._first_done(running):
                batch = running.pop(future)
                del needs[future]
                result = self._result(future)
                if result is None and is_alone:
                    self._check_start()
                    yield batch, Failure("the worker process crashed on it; it may need more memory")
                elif result is None:
                    suspects += ([item] for item in batch)
                elif isinstance(result, Failure) and len(batch) > 1:
                    retries += ([item] for item in batch)
                else:
                    yield batch, result

    def warm_up(self, *modules: str) -> None:
        """Start local workers now, and have them import modules while the caller does something else."""
        for _ in range(0 if self._client else self._jobs):
            self._pool().submit(_import, modules)

    def close(self) -> None:
        if self._client:
            self._client.close()
        elif self._executor:
            self._executor.shutdown(kill_workers=True)

    def _threads(self) -> int:
        if not self._client:
            return self._jobs
        if self._client.status != "running":
            raise _lost("scheduler")
        return sum(self._client.nthreads().values())

    def _pool(self) -> Any:
        if self._executor is None:
            self._executor = local_pool(self._jobs, "small_scores", "large_scores", "interfaces")
        return self._executor

    def _submit(self, function: Callable[[Input], Any], inputs: Input) -> Future:
        try:
            return self._pool().submit(_timed, function, inputs)
        except BrokenExecutor:
            self._executor = None
            return self._submit(function, inputs)

    def _first_done(self, futures: Collection[Future]) -> set[Future]:
        """Dask keeps a task waiting for as long as there is no worker, so their number is watched."""
        last_seen = time.monotonic()
        while not (done := wait(futures, _POLL_SECONDS, FIRST_COMPLETED).done):
            if self._threads():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > _LOST_WORKERS_SECONDS:
                raise _lost("workers")
        return done

    def _result(self, future: Future) -> Any:
        """None after a crash."""
        try:
            result, seconds = future.result()
        except self._crashes:
            return None
        except CancelledError:
            raise _lost("scheduler") from None
        self.cpu_seconds += seconds
        return result

    def _check_start(self) -> None:
        """Workers that cannot run anything are no fault of the item."""
        (future,) = self._first_done([self._submit(len, [])])
        if self._result(future) is None:
            raise QsdbError("worker processes die as they start; check the machine's memory and limits")


def _lost(what: str) -> QsdbError:
    return QsdbError(f"the build has lost its Dask {what}; once the cluster is back, the same command carries on")


def _timed(function: Callable[[Input], Result], inputs: Input) -> tuple[Result | Failure, float]:
    global _reported
    result: Result | Failure
    try:
        result = function(inputs)
    except QsdbError as error:
        result = Failure(str(error))
    except Exception as error:  # one odd item must not cost a night's build
        result = Failure(f"qsdb failed on it: {error!r}")
    before, _reported = _reported, time.process_time()
    return result, _reported - before


def _import(modules: Iterable[str]) -> None:
    for module in modules:
        import_module(module)


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise QsdbError("--scheduler needs Dask: install qsdb with its `dask` extra") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot use the Dask scheduler at {address}: {error}") from None
    return client
