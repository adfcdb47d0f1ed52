"""What the classifier and the ranker are trained on."""

from collections.abc import Sequence

import polars as pl

from qsdb.store.connection import Database
from qsdb.store.light import check_whole


def load_targets(database: Database) -> pl.DataFrame:
    """The ranker's targets, the best resolved first: `target_id`, `entry_id`, `state` and `sequences`."""
    return database.query("ranking/targets")


def has_measured_interfaces(database: Database) -> bool:
    return not database.sql("from chain_areas limit 1").is_empty()


def load_assembly_ids(database: Database) -> set[str]:
    return set(database.sql("select assembly_id from assemblies")["assembly_id"])


def load_edges(database: Database, assembly_ids: Sequence[str]) -> pl.DataFrame:
    """Those of some assemblies: `assembly_id`, `interface_id`, `copy_a`, `copy_b` and `area`; between proteins only."""
    return database.query("training_edges", {"ids": list(assembly_ids)})


def load_mixed_interfaces(database: Database) -> pl.DataFrame:
    """Those that touch in crystals, with their features, `pair_kind` and `assembly_ids`."""
    return database.query("training_mixed")


def load_training_rows(database: Database, trusted_ids: Sequence[str]) -> pl.DataFrame:
    """The interfaces between proteins, labelled in the entries with one of these assemblies or another trusted one."""
    check_whole(database.connection)
    return database.query("training_rows", {"listed": list(trusted_ids) or [""]})
