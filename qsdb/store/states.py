"""The states of a protein, an entry or a complex."""

import re
from typing import NamedTuple

import polars as pl

from qsdb.errors import InputError
from qsdb.store.connection import Database
from qsdb.store.proteins import find_protein

_ID = re.compile(r"[cxq][0-9a-f]{13}")
_COLUMNS = {"c": "cluster_id", "x": "complex_id", "q": "state_id"}
_PLACED = "select assembly_id, entry_id, cluster_id, complex_id, state_id from assembly_states join assemblies"
_PLACED += " using (assembly_id, entry_id)"


class States(NamedTuple):
    title: str
    rows: pl.DataFrame  # of `Database.states`


def require_states(database: Database) -> None:
    if database.format == 1:
        raise InputError(f"{database.path} is from before states; `qsdb build` brings it up to date")


def ranked_complexes(database: Database, entry_ids: list[str] | None = None) -> pl.DataFrame:
    require_states(database)
    return database.query("states/ranked", {"entry_ids": entry_ids})


def load_states(database: Database, text: str, entry_ids: list[str] | None = None) -> States:
    """Those of the complexes that an id lies in; or those that a protein is seen in, counted by its own entries."""
    require_states(database)
    text = text.strip()
    complexes = find_complexes(database, text)
    if complexes is None:
        protein = find_protein(database, text)
        title, assemblies = protein.title, protein.assemblies.filter("is_counted")
    else:
        title = ""
        assemblies = database.sql("select assembly_id from assembly_states where complex_id in ?", [complexes])
    ids = assemblies["assembly_id"].to_list()
    if ids and entry_ids is not None:
        query = "select assembly_id from assemblies where entry_id in (select unnest(?::varchar[]))"
        if not (ids := sorted({*ids} & {*database.sql(query, [entry_ids])["assembly_id"]})):
            raise InputError(f"none of the chosen entries has {text}")
    rows = states_of_assemblies(database, ids)
    if not len(rows):
        raise InputError(f"{text} has no states: none of its chains has the 20 residues that count")
    return States(title or " and ".join(rows["complex"].unique(maintain_order=True)), rows)


def states_of_assemblies(database: Database, ids: list[str]) -> pl.DataFrame:
    """Complexes of one name, as two domains of a protein are, get the residues of their first example."""
    rows = database.query("states/rows", {"ids": ids})
    namesakes = rows.unique("complex_id", keep="first").filter(pl.col("complex").is_duplicated())
    if not len(namesakes):
        return rows
    constructs = database.query("states/constructs", {"ids": namesakes["example_assembly_id"].to_list()})
    named = namesakes.join(constructs, left_on="example_assembly_id", right_on="assembly_id")
    names = dict(named.select("complex_id", pl.format("{}, residues {}", "complex", "residues")).rows())
    return rows.with_columns(complex=pl.col("complex_id").replace_strict(names, default=pl.col("complex")))


def load_factors(database: Database, state_ids: list[str]) -> pl.DataFrame:
    """Their rows of `state_factors`, each with the `state`'s name; the associations first."""
    return database.query("states/factors", {"ids": state_ids})


def find_complexes(database: Database, text: str) -> list[str] | None:
    """Those of an entry, assembly, sequence cluster, complex or state; None if the text is no such id."""
    if found := database.find_entry(text):
        entry_id, name = found
        column, id = ("entry_id", entry_id) if name is None else ("assembly_id", f"{entry_id}-{name}")
        rows = database.sql(f"select distinct complex_id from assembly_states where {column} = ?", [id])
        if not len(rows):
            raise InputError(f"{text} has no states: it is no assembly with a protein chain, or is obsolete")
    elif _ID.fullmatch(id := text.lower()):
        table = f"({_PLACED})" if id[0] == "c" else "states"
        rows = database.sql(f"select distinct complex_id from {table} where {_COLUMNS[id[0]]} = ?", [id])
        if not len(rows):
            raise InputError(f"{database.path} has no {_COLUMNS[id[0]]} {id}; an update may have merged it")
    else:
        return None
    return sorted(rows["complex_id"])


def is_state_id(text: str) -> bool:
    """Whether it has the form of a state's or a complex's id."""
    return _ID.fullmatch(text := text.strip().lower()) is not None and text[0] != "c"


def assemblies_in(database: Database, text: str) -> list[str]:
    """Those of a state or a complex; or of the state of an assembly, or of the one that an entry supports."""
    require_states(database)
    text = text.strip()
    if is_state_id(text):
        find_complexes(database, text)
        column, id = _COLUMNS[text[0].lower()], text.lower()
    else:
        entry_id, name = database.resolve(text)
        if name is None:
            rows = database.sql("from state_support where entry_id = ?", [entry_id])
        else:
            rows = database.sql("from assembly_states where assembly_id = ?", [f"{entry_id}-{name}"])
        if not len(rows):
            raise InputError(f"{text} stands for no state; `qsdb states {entry_id} --format csv` gives their ids")
        column, id = "state_id", rows["state_id"][0]
    query = " union ".join(
        f"select assembly_id from {table} where {column} = $1" for table in ("assembly_states", "state_support")
    )
    return database.sql(query, [id])["assembly_id"].to_list()


def state_example(database: Database, text: str) -> tuple[str, str | None] | None:
    """The example of a state, and its one chain if that is all of it that is meant; None for any other text."""
    if database.format == 1 or not is_state_id(text):
        return None
    query = "select example_assembly_id, example_chain_id from states where state_id = lower(trim(?))"
    return next(iter(database.sql(query, [text]).rows()), None)


def load_regroupings(database: Database) -> pl.DataFrame:
    return database.query("states/regroupings") if database.format > 1 else pl.DataFrame()


def load_groups(database: Database) -> pl.DataFrame:
    """Each assembly's `cluster_id`, `complex_id` and `state_id`; the last two are null in format 1."""
    if database.format > 1:
        return database.sql(f"select * exclude (entry_id) from ({_PLACED})")
    return database.sql(
        "select assembly_id, cluster_id, null::varchar complex_id, null::varchar state_id from assemblies"
    )


def load_state_labels(database: Database, assembly_ids: list[str]) -> pl.DataFrame:
    """The `state_id` of each `assembly_id`, and its label as `state`."""
    query = "select assembly_id, label as state, state_id from assembly_states join states using (state_id)"
    return database.sql(f"{query} where assembly_id in (select unnest(?::varchar[]))", [assembly_ids])
