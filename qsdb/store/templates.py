"""What a template lookup and its ranker read."""

from collections.abc import Iterable
from datetime import date
from weakref import WeakKeyDictionary

import polars as pl

from qsdb import sql
from qsdb.store.connection import Database
from qsdb.store.loading import fetch_rows, load_chains
from qsdb.store.rows import sequence_id
from qsdb.templates.candidates import Candidates
from qsdb.templates.prefilter import Library, make_library
from qsdb.templates.sites import Details, Shortlist, SiteChain

_libraries: WeakKeyDictionary[Database, Library] = WeakKeyDictionary()


def load_library(database: Database) -> Library:
    """The stored sequences, read once for each open database."""
    if database not in _libraries:
        found = database.connection.execute(sql.text("queries/templates/library", database.format)).fetchnumpy()
        _libraries[database] = make_library(found["sequence"].tolist())
    return _libraries[database]


def load_candidates(database: Database, sequences: Iterable[str], released_before: date | None) -> Candidates:
    """The assemblies, released in time, that hold any of the sequences. These come in the order of their ids."""
    by_id = {sequence_id(sequence): sequence for sequence in set(sequences)}
    ids = sorted(by_id)
    assemblies = database.query("templates/candidates", {"ids": ids or [""]})
    if released_before:
        assemblies = assemblies.filter(pl.col("release_date") < released_before)
    holders: dict[str, list[str]] = {by_id[key]: [] for key in ids}
    for assembly_id, held in assemblies.select("assembly_id", "sequence_ids").iter_rows():
        for key in held:
            holders[by_id[key]].append(assembly_id)
    return Candidates(assemblies.drop("sequence_ids"), holders)


def load_details(database: Database, shortlist: Shortlist) -> Details:
    """Nothing here is of an entry that is not among the lookup's templates."""
    entry_ids = shortlist.sites["entry_id"].unique().to_list()
    database.connection.register("ranked_sites", shortlist.sites.to_arrow())
    try:
        chains = fetch_rows(database.connection, sql.text("queries/ranking/chains", database.format), entry_ids)
        neighbours = database.query("ranking/neighbours", {"ids": entry_ids})
    finally:
        database.connection.unregister("ranked_sites")
    with_folds = [entry_id for entry_id, _ in filter(None, shortlist.folds)]
    return Details(
        chains={
            (row["entry_id"], row["chain_index"]): SiteChain(
                row["sequence"], row["positions"], row["secondary"], row["areas"]
            )
            for row in chains
        },
        neighbours=neighbours,
        groups=database.query("ranking/groups", {"ids": shortlist.lattices["entry_id"].unique().to_list()}),
        coordinates=load_chains(database.connection, with_folds) if with_folds else {},
    )
