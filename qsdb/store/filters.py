"""Entries and assemblies by organism, method and year, as users name those."""

import re

from qsdb.errors import InputError
from qsdb.store.connection import Database
from qsdb.store.names import match_organisms

_METHODS = {"em": "electronmicroscopy", "cryoem": "electronmicroscopy", "crystallography": "xray", "fibre": "fiber"}


def assemblies_of_organism(database: Database, text: str) -> list[str]:
    """Those with a protein of an NCBI taxon id, a scientific name or a common one. Fusion partners do not count."""
    return database.query("proteins/of_organism", organisms_named(database, text))["assembly_id"].to_list()


def organisms_named(database: Database, text: str) -> dict[str, list[str]]:
    """The parameters of `proteins/of_organism`."""
    if database.format == 1:
        raise InputError(f"{database.path} was built before qsdb stored organisms; `qsdb build` will add them")
    known = database.sql("select distinct organism, taxon_id::varchar as taxon from proteins")
    names = match_organisms(known["organism"].drop_nulls().unique(), text)
    taxa = [taxon for name, taxon in known.iter_rows() if taxon and (taxon == text.strip() or name in names)]
    if not (names or taxa):
        raise InputError(f"no stored protein is of the organism {text!r}; the table `proteins` has names and taxon ids")
    return {"names": names, "taxa": taxa}


def entries_by_method(database: Database, text: str) -> list[str]:
    query = "select entry_id from entries where method in ?"
    return database.sql(query, [methods_named(database, text)])["entry_id"].to_list()


def methods_named(database: Database, text: str) -> list[str]:
    methods = database.sql("select distinct method from entries where method is not null order by 1")["method"]
    wanted = _METHODS.get(_letters(text), _letters(text))
    if not (found := [method for method in methods if wanted and wanted in _letters(method)]):
        raise InputError(f"no entry has the method {text!r}; they have: {', '.join(methods) or 'none'}")
    return found


def entries_released(database: Database, since: int | None, until: int | None) -> list[str]:
    """From the start of one year to the end of another."""
    query = "select entry_id from entries where year(release_date) between coalesce(?, 0) and coalesce(?, 9999)"
    return database.sql(query, [since, until])["entry_id"].to_list()


def _letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())
