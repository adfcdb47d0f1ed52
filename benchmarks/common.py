"""What the benchmarks and the validation share: the data, a scratch folder, clocks and the printed row."""

import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.kept import SCRATCH as SCRATCH
from benchmarks.kept import kept_folder, source_digest

DATA = Path(os.environ.get("QSDB_DATA", "~/.cache/qsdb-data")).expanduser()


def archive_db() -> Path:
    """The database of DATA/archive, built on first use and again whenever the source changes."""
    import qsdb

    path = kept_folder("archive", source_digest()) / "archive.duckdb"
    qsdb.build(DATA / "archive", db=path)
    return path


def whole_db() -> Path:
    """The same, of DATA/archive and DATA/varied together."""
    import qsdb

    path = kept_folder("whole", source_digest()) / "whole.duckdb"
    qsdb.build(DATA / "archive", DATA / "varied", db=path)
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


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_gb: float  # of the process and its children together


def run(*command: object) -> Cost:
    """Run a whole process, and measure it with its children."""
    wall, cpu, peak = time.perf_counter(), cpu_now(), 0
    with tempfile.TemporaryFile() as messages:
        process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=messages)
        watcher = threading.Thread(target=process.wait)
        watcher.start()
        while watcher.join(0.25) or watcher.is_alive():
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        if process.returncode:
            messages.seek(0)
            raise RuntimeError(f"{command} failed: {messages.read().decode()}")
    return Cost(time.perf_counter() - wall, cpu_now() - cpu, peak / 1e9)


def run_qsdb(*arguments: object) -> Cost:
    return run(sys.executable, "-m", "qsdb", *arguments)


def entry_file(entry_id: str) -> Path:
    return next((DATA / "archive" / entry_id[1:3]).glob(f"*{entry_id}.*"))
