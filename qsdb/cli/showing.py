"""The tables that `show` and `changes` print."""

import polars as pl

from qsdb.cli.options import Format
from qsdb.cli.output import print_rows
from qsdb.store.connection import Database
from qsdb.store.labels import STOICHIOMETRY, SYMMETRY, in_reading_order
from qsdb.store.proteins import Protein, summarise
from qsdb.store.showing import load_best

SHOWN_STRUCTURES = 10
SHOWN_CHANGES = 100
SHOWN_LINES = 8  # of molecules, and of mutations
WIDTH = 160  # characters in one of those

_NEWS = {"newly supported": 0, "new state": 1, "new complex": 2}  # the most telling first
_SHAPE = ("assembly_id", *STOICHIOMETRY, *SYMMETRY, "is_author")


def print_entry(database: Database, rows: pl.DataFrame) -> None:
    own = rows.filter("is_own")
    others = rows.filter(is_own=False)
    if not len(own):
        print("The entry has no assembly that could be built; `qsdb sql 'from skipped'` says why.")
        return
    entry = own.row(0, named=True)
    facts = [entry["title"], entry["method"], entry["resolution"] and f"{entry['resolution']} Å"]
    if entry.get("ph"):
        facts.append(f"pH {entry['ph']:g}")
    lines = [f"{entry['entry_id']}: {'; '.join(filter(None, facts))}"]
    if entry.get("is_obsolete"):
        lines.append("This entry is obsolete, so it is in no cluster, statistic or lookup.")
    lines += _listed("Chains", entry.get("molecules"))
    lines += _listed("Mutations", entry.get("mutations"))
    if entry.get("ligands"):
        lines += _listed("Ligands", [", ".join(entry["ligands"])])
    if (best := load_best(database, entry["entry_id"])) and best["stoichiometry"]:
        confidence = "" if best["confidence"] is None else f", confidence {best['confidence']:.2f}"
        verdict = f"{best['stoichiometry']} ({best['assembly_id'] or 'not deposited'}){confidence}: {best['reason']}"
        lines.append(f"  {'Best':10} {verdict}")
    shape = (*_SHAPE, "qs_cluster", pl.col("qs_cluster_entries").alias("entries"), "^(state|is_supported)$")
    _print(own.select(*shape, "cluster_id"), "\n".join(lines))
    if len(others):
        supporters = pl.col("^state_entry_ids$").list.join(" ").name.map(lambda _: "supported_by")
        examples = others.select(*shape, "^relation$", supporters, "qs_to_entry", pl.col("title").str.slice(0, 50))
        _print(examples, "Other quaternary structures of the same proteins")
        if "state" in rows.columns:
            print(f"`qsdb states {entry['entry_id']}` says what sets the supported ones apart.")
    elif not entry.get("is_obsolete"):
        print("The database has no other quaternary structure of the same proteins.\n")


def print_protein(protein: Protein, structures: pl.DataFrame) -> None:
    _print(protein.sources.head(SHOWN_STRUCTURES), f"{protein.title}. {summarise(protein, structures)}")
    for is_alone, title, described in ((True, "On its own", "title"), (False, "In complexes", "name")):
        rows = structures.filter(is_alone=is_alone)
        if len(rows) > SHOWN_STRUCTURES:
            title += f" ({SHOWN_STRUCTURES} of {len(rows):,}; --format csv gives all)"
        if len(rows):
            shape = ("assembly_id", "composition", *SYMMETRY, "state", "is_supported", "entries", "crystal_forms")
            text = pl.coalesce(described, "title").str.slice(0, 70)
            shown = rows.head(SHOWN_STRUCTURES).select(*shape, text)
            _print(shown.rename({"assembly_id": "example"}), title)


def print_changes(rows: pl.DataFrame, regroupings: pl.DataFrame) -> None:
    if "state" in rows.columns:
        rows = rows.sort(pl.col("state_novelty").replace_strict(_NEWS, default=len(_NEWS)), maintain_order=True)
        shown = ("entry_id", "change", "assembly_id", "composition", "novelty", "state_novelty", "is_supported")
        rows = rows.select(*shown, "state", "name").with_columns(pl.col("composition").str.slice(0, 24))
    print_rows(rows.head(SHOWN_CHANGES), Format.table)
    if len(rows) > SHOWN_CHANGES:
        print(f"{SHOWN_CHANGES} of {len(rows):,} rows; --format csv gives all.")
    if len(regroupings):
        print_rows(regroupings.drop("other_ids"), Format.table, title="\nIt also regrouped what was stored before")


def _print(rows: pl.DataFrame, title: str) -> None:
    print_rows(in_reading_order(rows), Format.table, title=title)


def _listed(label: str, items: list[str] | None) -> list[str]:
    items = items or []
    shown = [item if len(item) <= WIDTH else item[: WIDTH - 1] + "…" for item in items[:SHOWN_LINES]]
    if len(items) > SHOWN_LINES:
        shown.append(f"and {len(items) - SHOWN_LINES} more; --format json gives all")
    return [f"  {'' if number else label:10} {item}" for number, item in enumerate(shown)]
