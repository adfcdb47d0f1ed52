"""What a light copy of a database lacks."""

from duckdb import DuckDBPyConnection

from qsdb.errors import DatabaseError

MARK = "build.light_copy"  # a table that only a light copy has
ATOMIC_VIEWS = ("atoms", "interface_residues", "ligand_atoms", "residue_contacts")
REFUSAL = "the database is a light copy, without the atoms that this needs; use the full one"


def is_light(connection: DuckDBPyConnection) -> bool:
    query = "from duckdb_tables() where database_name = current_database() and schema_name || '.' || table_name = ?"
    return bool(connection.execute(query, [MARK]).fetchall())


def check_whole(connection: DuckDBPyConnection) -> None:
    if is_light(connection):
        raise DatabaseError(REFUSAL)
