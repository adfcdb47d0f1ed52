"""The assemblies that QSbio (Dey, Ritchie and Levy 2018) rates with high confidence, as targets of lookups."""

import polars as pl

from benchmarks.common import DATA
from qsdb.store.connection import Database

_TARGETS = """
    with types as (
        select assembly_id, chain_type, first(sequence order by chain_index) as sequence
        from assembly_chains join chains using (entry_id, chain_index) join sequences using (sequence_id)
        where chain_type is not null and assembly_id in (select unnest(?))
        group by all
    )
    select
        assembly_id as target_id, entry_id, cluster_id, stoichiometry, list(sequence order by chain_type) as sequences
    from types join assemblies using (assembly_id)
    group by all
    order by target_id
"""


def stored_targets(database: Database, assembly_ids: list[str]) -> pl.DataFrame:
    """`target_id`, `entry_id`, `cluster_id`, `stoichiometry`, and `sequences` in the order of its letters."""
    return database.sql(_TARGETS, [assembly_ids])


def trusted_targets(database: Database) -> pl.DataFrame:
    """The first of each sequence cluster."""
    labels = pl.read_csv(DATA / "qsbio.tsv", separator="\t", infer_schema=False)
    targets = stored_targets(database, (labels["entry_id"] + "-" + labels["assembly"]).to_list())
    return targets.drop_nulls("cluster_id").unique("cluster_id", maintain_order=True)
