"""Training the ranker on the archive, in steps that are kept until the code or the classifier that they use changes."""

import hashlib
import pickle
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

import qsdb
from benchmarks.common import SCRATCH, archive_db
from qsdb.api.train_ranker import MAX_TARGETS, search_alignments, train_on
from qsdb.learning.ranker.cases import Case, collect_cases, draw_targets
from qsdb.outputs import replacing
from validation.evolution import swissprot

_SOURCES = (
    "ranking/*.py",
    "homology/hits.py",
    "homology/matching.py",
    "database/templates.py",
    "interface/data/*",
    "../sql/ranking/*",
)


def _kept(name: str, key: bytes, compute: Callable[[], Any]) -> Any:
    path = SCRATCH / "ranking" / f"{name}-{hashlib.sha256(key).hexdigest()[:12]}.pickle"
    if not path.exists():
        with replacing(path) as scratch:
            scratch.write_bytes(pickle.dumps(compute()))
    return pickle.loads(path.read_bytes())


@cache
def _sources() -> bytes:
    root = Path(qsdb.__file__).parent
    return b"".join(path.read_bytes() for pattern in _SOURCES for path in sorted(root.glob(pattern)))


def cases(has_msa: bool) -> list[Case]:
    database = qsdb.open(archive_db())
    targets = draw_targets(database, limit=MAX_TARGETS)
    if not has_msa:
        return _kept("cases", _sources(), lambda: collect_cases(database, targets))
    targets = targets.filter(pl.col("target_id").is_in([case.target_id for case in cases(False)]))
    key = repr(sorted(targets["sequences"].explode())).encode()
    alignments = _kept("alignments", key, lambda: search_alignments(targets, swissprot(), None))
    return _kept("aligned-cases", _sources(), lambda: collect_cases(database, targets, alignments))


def trained() -> Path:
    """The folder that `qsdb train ranker --sequence-db swissprot.fasta` writes."""
    folder = SCRATCH / "ranking" / hashlib.sha256(_sources()).hexdigest()[:12]
    if not (folder / "rankings.tsv").exists():
        folder.mkdir(parents=True, exist_ok=True)
        train_on(qsdb.open(archive_db()), cases(False) + cases(True), folder)
    return folder
