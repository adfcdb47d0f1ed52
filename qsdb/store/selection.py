"""A part of the database, held as the temporary tables `selected_assemblies` and `selected_entries`."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from qsdb import sql
from qsdb.errors import InputError
from qsdb.files import PathLike
from qsdb.id_lists import read_id_list, split_ids
from qsdb.ids import pdb_id
from qsdb.store.connection import Database
from qsdb.store.filters import assemblies_of_organism, entries_by_method, entries_released
from qsdb.store.proteins import (
    assemblies_of,
    bare_accession,
    find_protein,
    is_pdb_style,
    is_protein,
    is_whole_name,
    known_accessions,
)
from qsdb.store.states import assemblies_in, is_state_id, require_states

_IN_SELECTED = "from assemblies where assembly_id in (from selected_assemblies)"

logger = logging.getLogger("qsdb")


@dataclass(frozen=True)
class Selection:
    """What `ids`, `clusters` and `states` name together, or else everything; narrowed by each of the rest."""

    ids: Sequence[str] = ()
    clusters: Sequence[str] = ()
    states: Sequence[str] = ()
    query: str | None = None
    organism: str | None = None
    method: str | None = None
    since: int | None = None  # a year of release
    until: int | None = None

    @property
    def is_selective(self) -> bool:
        return any(value is not None and value != () for value in astuple(self))


def make_selection(
    database: Database,
    *,
    ids: str | Iterable[str] | None = None,
    ids_from: PathLike | None = None,
    clusters: str | Iterable[str] | None = None,
    states: str | Iterable[str] | None = None,
    organism: str | int | None = None,
    **filters: Any,
) -> Selection:
    """From lists as users type and save them."""
    lines = listed(ids) + ([] if ids_from is None else read_id_list(ids_from, names=True))
    named = [tuple(split_names(database, each)) if each else () for each in (lines, listed(clusters), listed(states))]
    if not any(named) and any(option is not None for option in (ids, ids_from, clusters, states)):
        raise InputError("the selection names no ids")
    return Selection(named[0], named[1], named[2], organism=None if organism is None else str(organism), **filters)


def listed(names: str | Iterable[str] | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def select(database: Database, connection: DuckDBPyConnection, selection: Selection) -> None:
    connection.execute("create temporary table selected_assemblies as select assembly_id from assemblies")
    connection.execute("create temporary table selected_entries as select entry_id from entries")
    if selection.ids or selection.clusters or selection.states:
        entries, assemblies = resolve_ids(database, selection.ids)
        assemblies += [assembly for each in selection.states for assembly in assemblies_in(database, each)]
        named = [cluster for each in selection.clusters for cluster in resolve_clusters(database, each)]
        _narrow(connection, entry_id=entries, assembly_id=assemblies, cluster_id=named)
    if (query := selection.query) is not None:
        columns = {name.lower(): name for name in database.relation(query).columns}
        key = next((key for key in ("assembly_id", "entry_id", "cluster_id") if key in columns), None)
        if key is None:
            raise InputError(f"the query must return assembly_id, entry_id or cluster_id, not {', '.join(columns)}")
        _narrow(connection, **{key: database.sql(query)[columns[key]].cast(str).drop_nulls().unique().to_list()})
    if selection.organism is not None:
        _narrow(connection, assembly_id=assemblies_of_organism(database, selection.organism))
    if selection.method is not None:
        _narrow(connection, entry_id=entries_by_method(database, selection.method))
    if (selection.since or 0) > (selection.until or 9999):
        raise InputError(f"no year is both in or after {selection.since} and in or before {selection.until or 9999}")
    if selection.since is not None or selection.until is not None:
        _narrow(connection, entry_id=entries_released(database, selection.since, selection.until))
    if not connection.sql("from selected_entries limit 1").fetchall():
        raise InputError("the selection is empty")


def keep_best(database: Database, connection: DuckDBPyConnection) -> None:
    """Narrow the selection to the deposited assemblies that are their entries' best."""
    if database.format == 1:
        raise InputError(f"{database.path} is from before best assemblies; `qsdb build` brings it up to date")
    best = connection.sql("select assembly_id from best_assemblies semi join selected_assemblies using (assembly_id)")
    if not (ids := [row[0] for row in best.fetchall()]):
        raise InputError("no selected assembly is the best of its entry, so nothing was exported")
    _narrow(connection, assembly_id=ids)


def keep_representatives(database: Database, connection: DuckDBPyConnection, threshold: float) -> None:
    """Narrow the selection to one assembly for each QS cluster, as listed in the temporary table `representatives`."""
    connection.execute(sql.text("queries/export/representatives", database.format), {"threshold": threshold})
    if database.format > 1:
        connection.execute(sql.text("queries/export/unclustered_representatives"))
    rows = connection.sql("select assembly_id, cluster_id, represents from representatives").pl()
    if not len(rows):
        raise InputError("the selected assemblies are all obsolete or without a full chain, so nothing was exported")
    if unclustered := rows["cluster_id"].null_count():
        logger.info("With no protein, so told apart by sequence alone: %s of the representatives.", f"{unclustered:,}")
    if lost := connection.sql("select count(*) from selected_assemblies").pl().item() - rows["represents"].sum():
        logger.info(
            "In no cluster, as obsolete entries and traces are, so left out: %s of the assemblies.", f"{lost:,}"
        )
    _narrow(connection, assembly_id=rows["assembly_id"].to_list())


def keep_state_representatives(database: Database, connection: DuckDBPyConnection) -> None:
    """The same, with one assembly for each state that the selection supports."""
    require_states(database)
    connection.execute(sql.text("queries/export/state_representatives"))
    if not (ids := [row[0] for row in connection.sql("from representatives").fetchall()]):
        raise InputError("no selected assembly supports a state, so nothing was exported")
    _narrow(connection, assembly_id=ids)


def split_names(database: Database, lines: Sequence[str]) -> list[str]:
    """The ids, accessions and names in lines that may list several. A name may have spaces and commas of its own."""
    accessions = known_accessions(database)
    items = []
    for line in (each.strip().strip(",;\t") for each in lines):
        words = split_ids(line)
        cells = [cell.strip() for cell in re.split(r"[,;\t]", line)]
        if words == [line] or all(
            is_pdb_style(word) or is_state_id(word) or bare_accession(word) in accessions for word in words
        ):
            items += words
        elif all(is_whole_name(database, cell) for cell in cells):  # `insulin, insulin receptor` is two
            items += cells
        elif _is_one_id(database, line) or is_protein(database, line):
            items.append(line)
        elif len(cells) > 1:
            items += split_names(database, cells)
        elif len(words) == 1 or any(database.find_entry(word) or bare_accession(word) in accessions for word in words):
            items += words
        else:
            items.append(line)
    return list(dict.fromkeys(items))


def resolve_ids(database: Database, ids: Sequence[str]) -> tuple[list[str], list[str]]:
    """The entries and the assemblies among ids as users write them. A protein stands for its assemblies."""
    stored = database.sql("select entry_id, assembly_id from entries left join assemblies using (entry_id)")
    known_entries, known_assemblies = set(stored["entry_id"]), set(stored["assembly_id"])
    proteins = known_accessions(database) - {entry_id.upper() for entry_id in known_entries}
    entries, assemblies, accessions = [], [], []
    for text in ids:
        if (entry_id := pdb_id(text) or text) in known_entries:
            entries.append(entry_id)
        elif text in known_assemblies:
            assemblies.append(text)
        elif is_state_id(text) and not database.find_entry(text):
            assemblies += assemblies_in(database, text)
        elif bare_accession(text) in proteins:
            accessions.append(text)
        elif found := database.find_entry(text):
            entry_id, name = found
            if name is None:
                entries.append(entry_id)
            elif f"{entry_id}-{name}" in known_assemblies:
                assemblies.append(f"{entry_id}-{name}")
            else:
                own = ", ".join(stored.filter(entry_id=entry_id)["assembly_id"].drop_nulls().sort()) or "none"
                raise InputError(f"{entry_id} has no assembly {name}; it has: {own}")
        else:
            protein = find_protein(database, text)
            taken = ", ".join(protein.sources["accession"].drop_nulls()) or "no accession"
            logger.info("Took %r for %s (%s).", text, protein.sources["name"][0], taken)
            assemblies += protein.assemblies["assembly_id"].to_list()
    if accessions:
        assemblies += assemblies_of(database, accessions)
    return entries, assemblies


def is_id(database: Database, text: str) -> bool:
    """Whether it is a stored sequence cluster, entry or assembly. These win over names."""
    return bool(_cluster(database, text) or database.find_entry(text))


def resolve_clusters(database: Database, id: str) -> list[str]:
    """The sequence cluster with this id, or those of an entry, an assembly or a protein."""
    if found := _cluster(database, id):
        return found
    entries, assemblies = resolve_ids(database, [id])
    column = "entry_id" if entries else "assembly_id"
    query = f"from assemblies where {column} in (select unnest(?::varchar[])) order by entry_id, assembly_index"
    rows = database.sql(query, [entries or assemblies])
    if not (clusters := rows["cluster_id"].drop_nulls().unique(maintain_order=True).to_list()):
        reason = "it is obsolete" if rows["chain_count"].sum() else "none of its chains counts"
        raise InputError(f"{id} is in no sequence cluster: {reason}")
    return clusters


def _is_one_id(database: Database, text: str) -> bool:
    """A user's own entry may have spaces in its id, but `a-1 b-1` is two assemblies."""
    found = database.find_entry(text)
    return found is not None and (found[1] is None or split_ids(found[1]) == [found[1]])


def _cluster(database: Database, id: str) -> list[str]:
    return database.sql("from clusters where cluster_id = lower(?)", [id.strip()])["cluster_id"].to_list()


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
