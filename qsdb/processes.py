"""Worker processes on this machine."""

import gc
import os
import signal
import threading
import time
import warnings
from typing import Any

from qsdb import compiling

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1")


def local_pool(jobs: int, *exercises: str) -> Any:
    """An executor of `jobs` processes with a thread each, which will need the kernels of these `exercises`."""
    from loky import ProcessPoolExecutor  # unlike multiprocessing's, it does not run the user's script again

    # It restarts a worker that has grown, as compiling or a ribosome makes it, and calls that a leak.
    warnings.filterwarnings("ignore", "A worker was restarted", module="loky")
    return ProcessPoolExecutor(jobs, initializer=_serve, initargs=(os.getpid(), jobs, exercises), env=_ONE_THREAD)


def _serve(parent: int, jobs: int, exercises: tuple[str, ...]) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    compiling.expect(*exercises, jobs=jobs)
    gc.set_threshold(100_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
