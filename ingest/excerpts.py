"""Letting workers load their own inputs.

Only one process can have the work file open. It cuts the rows of a batch's entries out of some tables, column by
column, and the worker runs the store's loaders on a database in memory that holds just those.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from qsdb import sql
from qsdb.ingest.job import Job
from qsdb.ingest.stage import Excerpts, Frames

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Loader = Callable[["DuckDBPyConnection", list[Any]], list[Any]]


def whole_tables(*names: str) -> dict[str, str]:
    return {name: f"from {name}" for name in names}


_CHAINS = whole_tables("chains") | {
    "sequences": "select entry_id, sequences.* from chains join sequences using (sequence_id)"
}

# What `load_graphs` reads, what `load_crystals` does, and what `load_structures` and `load_interfaces` do.
GRAPHS = {
    **_CHAINS,
    **whole_tables("assemblies", "assembly_edges"),
    "assembly_chains": "select * exclude (operator) from assembly_chains",
    "coordinates": "select entry_id, chain_index, positions from coordinates",
    "interface_contacts": "from interface_contacts semi join assembly_edges using (entry_id, interface_id) "
    "where pair_kind = 'protein-protein'",
}
CRYSTALS = {
    **whole_tables("assemblies", "assembly_chains", "assembly_edges", "interface_scores", "build.lattices"),
    "interface_contacts": "select * exclude (positions_a, positions_b, distances) from interface_contacts",
}
STRUCTURES = _CHAINS | whole_tables(
    *("entries", "coordinates", "modified_residues", "ligands", "ligand_residues", "interface_contacts"),
    *("assemblies", "assembly_chains", "assembly_ligands"),
)


def of_entries(tables: Mapping[str, str], load: Loader) -> Excerpts:
    """For tasks whose keys are entries. `tables` has a query with an `entry_id` for each table that `load` reads."""
    return Excerpts(partial(_fetch, tables), partial(_load, load))


def _fetch(tables: Mapping[str, str], job: Job) -> Frames:
    return {
        name: job.connection.sql(f"select *, entry_id as key from ({query}) where entry_id in (from task_keys)").pl()
        for name, query in tables.items()
    }


def _load(load: Loader, frames: Frames, inputs: list[Any]) -> list[Any]:
    import duckdb

    with duckdb.connect(config={"threads": 1}) as connection:
        connection.execute(f"create view qsdb_format as select {sql.FORMAT_VERSION} as version")
        for number, (name, rows) in enumerate(frames.items()):
            own = rows.drop("entry_id").unique("sequence_id") if name == "sequences" else rows
            connection.register(f"excerpt_{number}", own.to_arrow())
            if "." in name:
                connection.execute(f"create schema if not exists {name.partition('.')[0]}")
            connection.execute(f"create table {name} as from excerpt_{number}")
        return load(connection, inputs)
