"""The parts of reports that are on states."""

import polars as pl

from qsdb.api.report_pictures import state_pictures
from qsdb.plots.overview import subsets_figure
from qsdb.plots.page import Section
from qsdb.store.connection import Database
from qsdb.store.selection import Selection
from qsdb.store.states import load_factors, load_state_labels, ranked_complexes
from qsdb.store.subsets import CATEGORIES, heterogeneity

RANKED = 30  # complexes
PICTURED = 6  # of those
PICTURED_STATES = 4  # of each

_COUNTS = {"entries": "supporting_entry_count", "crystal_forms": "supporting_form_count"}


def overview_sections(database: Database, threshold: float) -> list[Section]:
    ranked = ranked_complexes(database).head(RANKED).drop("accessions", "supported_state_count")
    text = "Those whose second state is best attested come first. Give an example to qsdb report or qsdb states."
    sections = [Section("states", "Complexes with several supported states", text, _as_text(ranked))]
    if len(ranked):
        first = [database.states(complex_id) for complex_id in ranked["complex_id"].head(PICTURED)]
        rows = pl.concat(each.filter("is_supported").head(PICTURED_STATES) for each in first)
        sections += state_pictures(database, rows, share_colours=False)
    for category in CATEGORIES:
        rows = heterogeneity(database, [threshold], Selection(), category)
        if len(rows.filter(pl.col("sequence_clusters") + pl.col("complexes") > 0)) > 1:
            text = f"Both shares among the entries of each {category} alone, with their 95% intervals."
            figure = subsets_figure(rows, is_timeline=category == "year")
            sections.append(Section(f"by_{category}", f"By {category}", text, figure))
    return sections


def state_sections(database: Database, rows: pl.DataFrame) -> list[Section]:
    """From the rows of `Database.states`."""
    supported = rows.filter("is_supported")
    shown = supported.select("complex", "label", "symmetry", "example_assembly_id", "relations", "state_id", **_COUNTS)
    text = "Each is some entry's best assembly, with good confidence. The counts are of the entries that support it."
    sections = [*state_pictures(database, rows), Section("states", "Supported states", text, _as_text(shown))]
    if len(factors := load_factors(database, supported["state_id"].to_list())):
        text = (
            "Crystal forms with each factor, in the state and in the complex's other states. Unless it is an "
            "association, chance may explain it."
        )
        sections.append(Section("factors", "What sets them apart", text, factors))
    return sections


def with_states(database: Database, rows: pl.DataFrame) -> pl.DataFrame:
    """Each row's `assembly_id` gains its `state`, which format 1 lacks."""
    if database.format == 1:
        return rows
    states = load_state_labels(database, rows["assembly_id"].to_list())
    rows = rows.drop("state", "state_id", strict=False)
    joined = rows.join(states, on="assembly_id", how="left", maintain_order="left")
    return joined.select("assembly_id", "state", pl.exclude("assembly_id", "state"))


def describe_states(rows: pl.DataFrame) -> str:
    labels = rows.filter("is_supported")["label"].to_list()
    if not labels:
        return "No state is some entry's best assembly with good confidence."
    return f"Supported: {'; '.join(labels)}."


def _as_text(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(pl.col(pl.List(pl.String)).list.join("; "))
