"""Training the ranker on all the large data, in steps that are kept."""

from pathlib import Path

import polars as pl

import qsdb
from benchmarks.common import whole_db
from benchmarks.kept import kept, kept_folder, source_digest
from qsdb.api.train_ranker import MAX_TARGETS, collect_cases, train_on
from qsdb.learning.ranker.cases import Case, sample_targets, search_alignments
from qsdb.store.training import load_targets
from validation.evolution import swissprot


def cases(has_msa: bool) -> list[Case]:
    database = qsdb.open(whole_db())
    targets = sample_targets(load_targets(database), MAX_TARGETS)
    if not has_msa:
        return kept("ranker-cases", lambda: collect_cases(database, targets))
    targets = targets.filter(pl.col("target_id").is_in([case.target_id for case in cases(False)]))
    alignments = kept("ranker-alignments", lambda: search_alignments(targets, swissprot(), None))
    return kept("ranker-aligned-cases", lambda: collect_cases(database, targets, alignments))


def trained() -> Path:
    """What `qsdb train ranker --sequence-db swissprot.fasta` writes, without the slow ranking by co-evolution."""
    folder = kept_folder("ranker", source_digest())
    if not (folder / "models.parquet").exists():  # the last to be put there
        train_on(cases(False) + cases(True), folder, overwrite=True)
    return folder
