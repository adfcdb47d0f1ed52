"""What the benchmarks and the validation share: the data, a scratch folder, clocks and the printed row."""

import os
import resource
import time
from collections.abc import Callable
from pathlib import Path

DATA = Path(os.environ.get("QSDB_DATA", "~/.cache/qsdb-data")).expanduser()
SCRATCH = Path(os.environ.get("QSDB_SCRATCH", "~/.cache/qsdb-scratch")).expanduser()


def archive_db() -> Path:
    """The database of DATA/archive, built on first use and updated whenever a stage's method changes."""
    import qsdb

    path = SCRATCH / "archive.duckdb"
    SCRATCH.mkdir(parents=True, exist_ok=True)
    qsdb.build(DATA / "archive", db=path)
    return path


def cpu_now() -> float:
    """CPU seconds of this process and of its finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(job: Callable[[], object], *, repeats: int = 1, clock: Callable[[], float] = cpu_now) -> float:
    """The least time that `job` takes."""
    times = []
    for _ in range(repeats):
        start = clock()
        job()
        times.append(clock() - start)
    return min(times)


def row(name: str, measured: str, target: str = "") -> None:
    """Print one line of the Markdown table in docs/performance.md."""
    print(f"| {name} | {measured} | {target} |", flush=True)
