"""The report on a template lookup."""

import polars as pl

from qsdb.errors import InputError
from qsdb.plots.lookup import CONSERVED, MAX_REGIONS, template_tree
from qsdb.plots.page import Section
from qsdb.templates.summary import likely_structures, verdict


def on_templates(templates: pl.DataFrame) -> tuple[str, str, list[Section]]:
    """The title, lead and sections, from one query's rows of `qsdb.templates`."""
    if not len(templates):
        raise InputError("there are no templates to report on")
    if templates["query"].n_unique() > 1:
        raise InputError(f"a report is on one query, and these are {templates['query'].n_unique()}; give one of them")
    structures = likely_structures(templates).select(
        *("region", "region_ranges", "geometry", "stoichiometry", "stoichiometry_support", "support", "templates"),
        *("crystal_forms", "sequence_clusters", pl.col("assembly_id").alias("best_template"), "assembly_composition"),
        *("identity", "partners", "ligands", "title"),
    )
    listed = templates.select(
        *("region", "assembly_id", "query_ranges", "identity", "coverage", "stoichiometry", "assembly_composition"),
        *("geometry", "predicted_qs", "doubt", "other_chains", "title"),
    )
    sections = [
        Section(
            "structures",
            "Quaternary structures",
            "Support is the probability that the region has this stoichiometry, shared among its geometries. Partners "
            "and ligands are those of at least half of a structure's closest templates.",
            structures,
        ),
        Section(
            "tree",
            "Templates along the query",
            f"The best-supported structures of up to {MAX_REGIONS} regions, with their support. The green thread leads "
            f"to templates with a predicted QS-score above {CONSERVED}.",
            template_tree(templates),
        ),
        Section("templates", "Templates", "The best of each region first.", listed),
    ]
    return f"Templates of {templates['query'][0]}", "\n".join(verdict(templates)), sections
