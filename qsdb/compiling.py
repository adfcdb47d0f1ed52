"""What happens while kernels compile: the user is told, and spare cores compile those that will be needed next."""

import atexit
import logging
import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

from qsdb.errors import InputError, QsdbError

# Of `qsdb.cli.exercises`. Those that share no kernel come first, so that they do not wait for each other.
EXERCISES = ("interfaces", "small_scores", "large_scores", "evolution", "database")

_QUIET_SECONDS = 3  # between two lines of progress

logger = logging.getLogger("qsdb.compiling")

_expected: Sequence[str] = ()
_jobs: int | None = None
_last_line = -math.inf


def compile(*, jobs: int | None = None) -> None:
    """Compile every kernel now, on `jobs` cores, and not when a command first needs it."""
    from concurrent.futures import ThreadPoolExecutor

    from loky import cpu_count

    def run(exercise: str) -> None:
        process = _start([exercise], stderr=subprocess.PIPE)
        messages = process.communicate()[1].decode(errors="replace").strip()
        if process.returncode:
            reason = messages.rpartition("\n")[2] or f"it was ended by signal {-process.returncode}"
            raise QsdbError(f"could not compile the kernels of {exercise}: {reason}")

    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {jobs}")
    with ThreadPoolExecutor(jobs or cpu_count()) as pool:
        logging.getLogger("qsdb").info("Compiling for this machine, in %d parts", len(EXERCISES))
        for done, _ in enumerate(pool.map(run, EXERCISES), 1):
            logging.getLogger("qsdb").info("Compiled %d of %d", done, len(EXERCISES))


def expect(*exercises: str, jobs: int | None = None) -> None:
    """Name the EXERCISES whose kernels will soon be needed, and the cores that may be used."""
    global _expected, _jobs
    _expected, _jobs = exercises, jobs


def begin(function: Callable[..., Any], *, can_share: bool) -> None:
    """This process is about to compile a kernel, so the expected ones are probably missing too."""
    global _last_line
    if time.monotonic() - _last_line > _QUIET_SECONDS:
        logger.warning("Compiling %s.%s for this machine (first run only)", function.__module__, function.__name__)
        _last_line = time.monotonic()
    if _expected and can_share:
        from loky import cpu_count

        helpers = min((_jobs or cpu_count()) - 1, len(_expected))
        for k in range(helpers):
            atexit.register(_start(_expected[k::helpers], stderr=subprocess.DEVNULL).kill)
    expect()


def _start(exercises: Sequence[str], *, stderr: int) -> subprocess.Popen:
    """Run them in a process that imports what this one does."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "qsdb.cli.exercises", *exercises],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=stderr,
    )
