"""Slow results, kept in the scratch folder until anything that made them changes."""

import hashlib
import inspect
import os
import pickle
import shutil
from collections.abc import Callable
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import TypeVar

from qsdb.outputs import replacing

ROOT = Path(__file__).parents[1]
SCRATCH = Path(os.environ.get("QSDB_SCRATCH", "~/.cache/qsdb-scratch")).expanduser()

Result = TypeVar("Result")


@cache
def source_digest(root: Path = ROOT) -> str:
    """Of the package with its SQL and its models, the helpers of validation and benchmarks, and the libraries."""
    paths = [path for folder in ("qsdb", "ingest", "sql") for path in (root / folder).rglob("*")]
    paths += [path for folder in ("validation", "benchmarks") for path in (root / folder).rglob("*.py")]
    digest = hashlib.sha256(repr(sorted({(each.name, each.version) for each in distributions()})).encode())
    for path in sorted(paths):
        if path.is_file() and path.parent.name != "__pycache__" and not path.name.startswith(("test_", "bench_")):
            digest.update(path.relative_to(root).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()


def kept_folder(name: str, *inputs: object) -> Path:
    """A folder for what is made of exactly these inputs. That of any others under the same name is removed."""
    folder = SCRATCH / "kept" / name / hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    for stale in set(folder.parent.iterdir()) - {folder}:
        shutil.rmtree(stale)
    return folder


def kept(name: str, compute: Callable[[], Result]) -> Result:
    """What `compute` gives, which may rest on any of the source and on its own file."""
    path = kept_folder(name, source_digest(), Path(inspect.getfile(compute)).read_bytes()) / "result.pickle"
    if not path.exists():
        with replacing(path) as scratch:
            scratch.write_bytes(pickle.dumps(compute()))
    return pickle.loads(path.read_bytes())
