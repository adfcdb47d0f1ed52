"""`qsdb serve` in a process of its own."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def serving(path: Path) -> Iterator[str]:
    """Its address. It must start, and must have met no fault by the end."""
    command = [sys.executable, "-m", "qsdb", "serve", "--port", "0", "--db", path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = server.stderr.readline()
            if not (found := re.search(r"http://127\.0\.0\.1:\d+", line)):
                raise RuntimeError(f"the explorer did not start: {line}")
            yield found[0]
        finally:
            server.terminate()
        if "Traceback" in (messages := server.stderr.read()):
            raise RuntimeError(messages)
