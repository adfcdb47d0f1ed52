"""What a template lookup and its ranker read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from qsdb import sql
from qsdb.store.connection import Database
from qsdb.store.loading import fetch_rows, load_chains
from qsdb.store.rows import sequence_id
from qsdb.templates.candidates import Candidates
from qsdb.templates.prefilter import Library, make_library
from qsdb.templates.rows import ChainLabel, Labels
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
    holders: list[dict[str, list[str]]] = []
    for column in ("protein_ids", "peptide_ids"):
        holders.append({by_id[key]: [] for key in ids})
        for assembly_id, key in assemblies.select("assembly_id", column).explode(column).drop_nulls().iter_rows():
            holders[-1][by_id[key]].append(assembly_id)
    return Candidates(assemblies.drop("protein_ids", "peptide_ids"), *holders)


def load_partners(database: Database, assembly_ids: Iterable[str], longest: int | None) -> dict[str, list[str]]:
    """The sequences of each assembly's proteins and peptides, of up to `longest` residues."""
    rows = database.query("templates/partners", {"ids": sorted(assembly_ids) or [""], "longest": longest})
    partners = defaultdict(list)
    for assembly_id, sequence in rows.iter_rows():
        partners[assembly_id].append(sequence)
    return partners


def load_labels(database: Database, entry_ids: Iterable[str]) -> Labels:
    rows = database.query("templates/labels", {"ids": sorted(set(entry_ids)) or [""]})
    return {(entry_id, index): ChainLabel(name, ligands) for entry_id, index, name, ligands in rows.iter_rows()}


def load_details(database: Database, shortlists: Sequence[Shortlist]) -> list[Details]:
    """One for each, from the same few queries. None informs a lookup of an entry that is not among its templates."""
    if not shortlists:
        return []
    sites = pl.concat(each.sites for each in shortlists).drop("site").with_row_index("site")
    entry_ids = sites["entry_id"].unique().to_list()
    database.connection.register("ranked_sites", sites.to_arrow())
    try:
        rows = fetch_rows(database.connection, sql.text("queries/ranking/chains", database.format), entry_ids)
        neighbours = database.query("ranking/neighbours", {"ids": entry_ids})
    finally:
        database.connection.unregister("ranked_sites")
    chains = {
        (row["entry_id"], row["chain_index"]): SiteChain(
            row["sequence"], row["positions"], row["secondary"], row["areas"]
        )
        for row in rows
    }
    everyone = pl.concat(each.lookup.templates["entry_id"] for each in shortlists).unique().to_list()
    groups = database.query("ranking/groups", {"ids": everyone})
    with_folds = [entry_id for each in shortlists for entry_id, _ in filter(None, each.folds)]
    coordinates = load_chains(database.connection, with_folds) if with_folds else {}
    details, first = [], 0
    for each in shortlists:
        start, end = np.searchsorted(neighbours["site"].to_numpy(), [first, first + len(each.sites)]).tolist()
        own = neighbours[start:end].with_columns(pl.col("site") - first)
        details.append(Details(chains, own, groups, coordinates))
        first += len(each.sites)
    return details
