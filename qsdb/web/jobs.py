"""Work that may outlast a request. It runs in turn on one thread, while its page shows how far it is."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from werkzeug.exceptions import TooManyRequests

PATIENCE = 0.7  # seconds that a request waits
MAX_WAITING = 8
MAX_KEPT = 32

Result = TypeVar("Result")


class Job(Generic[Result]):
    def __init__(self, title: str, work: Callable[["Job[Result]"], Result]) -> None:
        self.title = title
        self.steps: list[str] = []  # the last is the one under way
        self.notes: list[str] = []  # what a command would have warned of
        self.work = work
        self.future: Future[Result] = Future()
        self._start = time.monotonic()

    @property
    def seconds(self) -> int:
        return round(time.monotonic() - self._start)

    @property
    def result(self) -> Result:
        return self.future.result()


class Unfinished(Exception):
    def __init__(self, job: Job[Any], ahead: int) -> None:
        self.job = job
        self.ahead = ahead


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job[Any]] = {}  # the least lately wanted first
        self._lock = threading.Lock()
        self._queue: SimpleQueue[Job[Any]] = SimpleQueue()
        threading.Thread(target=self._run, daemon=True).start()  # which Ctrl-C need not wait for

    def finished(self, key: Hashable, title: str, work: Callable[[Job[Result]], Result]) -> Job[Result]:
        """The job of that key, which is started if it is new. Raises `Unfinished` unless it is soon done."""
        with self._lock:
            waiting = [each for each in self._jobs.values() if not each.future.done()]
            job = self._jobs.pop(key, None)
            if job is None:
                if len(waiting) >= MAX_WAITING:
                    raise TooManyRequests("The explorer is busy with other work. Try again in a minute.")
                self._queue.put(job := Job(title, work))
            self._jobs[key] = job
            for old in [old for old, each in self._jobs.items() if each.future.done()][:-MAX_KEPT]:
                del self._jobs[old]
        if not wait([job.future], PATIENCE).done:
            raise Unfinished(job, sum(each.seconds >= job.seconds for each in waiting if each is not job))
        return job

    def _run(self) -> None:
        logger = logging.getLogger("qsdb")
        while True:
            job = self._queue.get()
            logger.addHandler(notes := _Notes(job.notes))
            try:
                job.future.set_result(job.work(job))
            except Exception as error:  # for the request that reads the result
                job.future.set_exception(error)
            finally:
                logger.removeHandler(notes)
                del job.work  # and with it the database, which a build may replace


class _Notes(logging.Handler):
    """Keeps the warnings of the thread that made it."""

    def __init__(self, notes: list[str]) -> None:
        super().__init__(logging.WARNING)
        self._notes = notes
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread and record.getMessage() not in self._notes:
            self._notes.append(record.getMessage())
