"""A part of the database, held as the temporary tables `selected_assemblies` and `selected_entries`."""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from qsdb import sql
from qsdb.errors import InputError
from qsdb.ids import pdb_id
from qsdb.store.connection import Database

_IN_SELECTED = "from assemblies where assembly_id in (from selected_assemblies)"


def select(
    database: Database, connection: DuckDBPyConnection, ids: Sequence[str], clusters: Sequence[str], query: str | None
) -> None:
    """Select what `ids` and `clusters` name, or else everything, and narrow that to what the query returns."""
    connection.execute("create temporary table selected_assemblies as select assembly_id from assemblies")
    connection.execute("create temporary table selected_entries as select entry_id from entries")
    if ids or clusters:
        entries, assemblies = resolve_ids(database, ids)
        named = [cluster for each in clusters for cluster in resolve_clusters(database, each)]
        _narrow(connection, entry_id=entries, assembly_id=assemblies, cluster_id=named)
    if query is not None:
        columns = {name.lower(): name for name in database.relation(query).columns}
        key = next((key for key in ("assembly_id", "entry_id", "cluster_id") if key in columns), None)
        if key is None:
            raise InputError(f"the query must return assembly_id, entry_id or cluster_id, not {', '.join(columns)}")
        _narrow(connection, **{key: database.sql(query)[columns[key]].cast(str).drop_nulls().unique().to_list()})
    if not connection.sql("from selected_entries limit 1").fetchall():
        raise InputError("the selection is empty, so nothing was exported")


def keep_representatives(connection: DuckDBPyConnection, threshold: float) -> None:
    """Narrow the selection to one assembly for each QS cluster, as listed in the temporary table `representatives`."""
    connection.execute(sql.text("queries/export/representatives"), {"threshold": threshold})
    _narrow(connection, assembly_id=[row[0] for row in connection.sql("from representatives").fetchall()])


def resolve_ids(database: Database, ids: Sequence[str]) -> tuple[list[str], list[str]]:
    """The entries and the assemblies among ids as users write them."""
    stored = database.sql("select entry_id, assembly_id from entries left join assemblies using (entry_id)")
    known_entries, known_assemblies = set(stored["entry_id"]), set(stored["assembly_id"])
    entries, assemblies = [], []
    for text in ids:
        if (entry_id := pdb_id(text) or text) in known_entries:
            entries.append(entry_id)
        elif text in known_assemblies:
            assemblies.append(text)
        else:
            entry_id, name = database.resolve(text)
            if name is None:
                entries.append(entry_id)
            elif f"{entry_id}-{name}" in known_assemblies:
                assemblies.append(f"{entry_id}-{name}")
            else:
                own = ", ".join(stored.filter(entry_id=entry_id)["assembly_id"].drop_nulls().sort()) or "none"
                raise InputError(f"{entry_id} has no assembly {name}; it has: {own}")
    return entries, assemblies


def resolve_clusters(database: Database, id: str) -> list[str]:
    """The sequence cluster with this id, or those of an entry or an assembly."""
    if found := database.sql("from clusters where cluster_id = lower(?)", [id.strip()])["cluster_id"].to_list():
        return found
    entries, assemblies = resolve_ids(database, [id])
    column = "entry_id" if entries else "assembly_id"
    rows = database.sql(f"from assemblies where {column} = ? order by assembly_index", entries or assemblies)
    if not (clusters := rows["cluster_id"].drop_nulls().unique(maintain_order=True).to_list()):
        raise InputError(f"{id} is in no sequence cluster: none of its chains counts")
    return clusters


def _narrow(connection: DuckDBPyConnection, **kept: list[str]) -> None:
    """Keep the assemblies that any of the lists names, their entries, and entries named that have no assembly."""
    is_kept = " or ".join(f"{key} in (select unnest(${key}::varchar[]))" for key in kept)
    connection.execute(
        "delete from selected_assemblies "
        f"where assembly_id not in (select assembly_id from assemblies where {is_kept})",
        kept,
    )
    connection.execute(
        f"delete from selected_entries where entry_id not in (select entry_id {_IN_SELECTED}) "
        "and (entry_id not in (select unnest(?::varchar[])) or entry_id in (select entry_id from assemblies))",
        [kept.get("entry_id", [])],
    )
