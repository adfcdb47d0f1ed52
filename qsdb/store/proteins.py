"""The protein that an accession or a name means, and the assemblies that hold it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import polars as pl

from qsdb.errors import InputError
from qsdb.ids import is_structure_name, pdb_id
from qsdb.store.connection import Database
from qsdb.store.names import index_names, match_names, near_names

SHOWN_CHOICES = 15

_ISOFORM = re.compile(r"-\d+$")
_indexes: WeakKeyDictionary[Database, pl.DataFrame] = WeakKeyDictionary()
_accessions: WeakKeyDictionary[Database, frozenset[str]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Protein:
    """One accession, or several that a name matches and that are much the same protein, or its subunits."""

    title: str
    sources: pl.DataFrame  # accession, name, organism and entries; the commonest first
    assemblies: pl.DataFrame  # assembly_id, entry_id, cluster_id, is_alone and is_counted


class AmbiguousName(InputError):
    """A name of several proteins, which are its `choices`."""

    def __init__(self, message: str, choices: pl.DataFrame | None = None) -> None:
        super().__init__(message)
        self.choices = pl.DataFrame() if choices is None else choices


def find_protein(database: Database, text: str) -> Protein:
    """The protein of an accession or a name. The error lists the choices if there are several, or else near names."""
    text = text.strip()
    wanted = _wanted(database, text)
    if not len(wanted):
        raise InputError(_why_unknown(database, text))
    chains = _chains(database, wanted).with_columns(key=pl.coalesce("accession", pl.col("name").str.to_lowercase()))
    if not _is_one_protein(chains) and len(whole := chains.filter(pl.col("is_protein").any().over("key"))):
        chains = whole  # a peptide named after a protein does not make that name ambiguous
    sources = (
        chains.group_by("key")
        .agg(pl.max("accession", "name", "organism"), entries=pl.col("entry_id").n_unique().cast(pl.Int64))
        .sort(pl.col("accession").is_null(), -pl.col("entries"), "key")
        .drop("key")
    )
    if not _is_one_protein(chains):
        raise AmbiguousName(_choices(text, sources), sources)
    return Protein(_title(text, sources), sources, _assemblies(database, chains))


def assemblies_of(database: Database, accessions: Sequence[str]) -> list[str]:
    """The ids of those that hold any of many proteins."""
    wanted = pl.DataFrame({"accession": [bare_accession(each) for each in accessions], "name": ""})
    return _assemblies(database, _chains(database, wanted))["assembly_id"].to_list()


def known_accessions(database: Database) -> frozenset[str]:
    """Those of the proteins that some current entry is of."""
    if database.format == 1:
        return frozenset()
    if database not in _accessions:
        found = database.sql("select accession from proteins where entry_count > 0")["accession"]
        _accessions[database] = frozenset(found.to_list())
    return _accessions[database]


def bare_accession(text: str) -> str:
    return _ISOFORM.sub("", text.strip()).upper()


def is_pdb_style(text: str) -> bool:
    """Whether it has the form of a PDB id, perhaps with an assembly."""
    return pdb_id(re.sub(r"[-:]\w+$", "", text)) is not None


def is_protein(database: Database, text: str) -> bool:
    """Whether any protein has this accession or name."""
    return len(_wanted(database, text.strip())) > 0


def is_whole_name(database: Database, text: str) -> bool:
    return _may_be_name(database, text) and len(match_names(_index(database), text, whole=True)) > 0


def suggest_names(database: Database, text: str) -> list[str]:
    return near_names(_index(database), text) if _may_be_name(database, text) else []


def load_structures(database: Database, protein: Protein, threshold: float) -> pl.DataFrame:
    """One example of each of its quaternary structures: those of the protein alone first, and the commonest first."""
    members = {"ids": protein.assemblies["assembly_id"].to_list(), "alone": protein.assemblies["is_alone"].to_list()}
    clusters = protein.assemblies["cluster_id"].drop_nulls().unique().to_list() or [""]
    return database.query("proteins/structures", members | {"clusters": clusters, "threshold": threshold})


def summarise(protein: Protein, structures: pl.DataFrame) -> str:
    """How often it was seen alone and in complexes, and as what."""
    if not len(structures):
        return "None of its entries has an assembly that holds it."
    sentences = []
    for is_alone, where in ((True, "On its own"), (False, "In complexes")):
        entries = protein.assemblies.filter(is_alone=is_alone)["entry_id"].n_unique()
        if not entries:
            continue
        own = structures.filter(is_alone=is_alone)
        first = own.row(0, named=True)
        shape = "a monomer" if first["composition"] == "A" else first["composition"]
        counted = f"{where} in {entries:,} {'entry' if entries == 1 else 'entries'}"
        if len(own) == 1:
            sentences.append(f"{counted}, as {shape}.")
        elif first["entries"] == own["entries"][1]:
            sentences.append(f"{counted}, in {len(own):,} structures.")
        else:
            sentences.append(f"{counted}, in {len(own):,} structures; most often {shape} ({first['entries']:,}).")
    return " ".join(sentences)


def _wanted(database: Database, text: str) -> pl.DataFrame:
    """The accessions and names for the query `proteins/chains`."""
    if not _may_be_name(database, text):
        return pl.DataFrame()
    if bare_accession(text) in known_accessions(database):
        return pl.DataFrame({"accession": [bare_accession(text)], "name": [""]})
    matches = match_names(_index(database), text)
    return matches.select(
        pl.col("accession").fill_null(""), name=pl.when("is_whole").then(pl.lit("")).otherwise("name")
    )


def _chains(database: Database, wanted: pl.DataFrame) -> pl.DataFrame:
    names = {"accessions": wanted["accession"].to_list(), "names": wanted["name"].to_list()}
    return database.query("proteins/chains", names)


def _assemblies(database: Database, chains: pl.DataFrame) -> pl.DataFrame:
    held = chains.unique(["entry_id", "chain_id"])
    return database.query(
        "proteins/assemblies", {"entries": held["entry_id"].to_list(), "chains": held["chain_id"].to_list()}
    )


def _title(text: str, sources: pl.DataFrame) -> str:
    first = sources.row(0, named=True)
    name = first["name"] or "Unnamed protein"
    if len(sources) > 1:
        return name if name.lower() == text.lower() else text[0].upper() + text[1:]
    facts = ", ".join(filter(None, (first["accession"], first["organism"])))
    return f"{name} ({facts})" if facts else name


def _may_be_name(database: Database, text: str) -> bool:
    """An absent entry such as 4e10 must not be taken for the antibody of that name."""
    return database.format > 1 and not is_pdb_style(text)


def _index(database: Database) -> pl.DataFrame:
    if database not in _indexes:
        _indexes[database] = index_names(database.query("proteins/names"))
    return _indexes[database]


def _is_one_protein(chains: pl.DataFrame) -> bool:
    """Whether links lead from each accession or description to every other.

    Two are linked by a chain cluster, or by an entry in which their names start alike, as haemoglobin's subunits do.
    """
    subunit = pl.col("entry_id") + " " + pl.col("name").str.to_lowercase().str.extract(r"(\S+)")
    links = chains.select("key", link=pl.concat_list("chain_cluster_id", subunit)).explode("link").drop_nulls()
    keys = set(chains["key"].head(1))
    while True:
        shared = links.filter(pl.col("key").is_in(keys))
        reached = keys | set(links.join(shared, on="link", how="semi")["key"])
        if reached == keys:
            return len(keys) == chains["key"].n_unique()
        keys = reached


def _choices(text: str, sources: pl.DataFrame) -> str:
    lines = [f"{text!r} matches {len(sources):,} proteins; give an accession, more of the name, or its organism too:"]
    for accession, name, organism, entries in sources.head(SHOWN_CHOICES).iter_rows():
        described = "; ".join(filter(None, (name, organism, f"{entries:,} {'entry' if entries == 1 else 'entries'}")))
        lines.append(f"  {accession or '-':10}  {described}")
    if len(sources) > SHOWN_CHOICES:
        lines.append(f"  and {len(sources) - SHOWN_CHOICES:,} more, which are in the table `proteins`")
    return "\n".join(lines)


def _why_unknown(database: Database, text: str) -> str:
    absent = f"{database.path} has no entry {text!r}"
    if is_pdb_style(text):
        return f"{absent}; `qsdb build` adds its file, and the table `skipped` has those that a build left out"
    if is_structure_name(text):
        return f"{absent}; for a file, use `qsdb search` or `qsdb classify`, or add it with `qsdb build`"
    if (chain := re.fullmatch(r"(\w{4})[_.]\w{1,4}", text)) and database.find_entry(chain[1]):
        return f"{absent}; give the entry without its chain, as {chain[1]}"
    if database.format == 1:
        return f"{absent}, and was built before qsdb stored accessions and names; `qsdb build` will add them"
    query = "select min(entry_id) from chain_proteins where accession = ?"
    if example := database.sql(query, [bare_accession(text)]).item():
        return f"{database.path} has {text} only as a fusion partner or in obsolete entries, such as {example}"
    near = suggest_names(database, text)
    hint = f"did you mean {' or '.join(map(repr, near))}?" if near else "the table `proteins` lists them"
    return f"{absent}, and no protein of that accession or name; {hint}"
