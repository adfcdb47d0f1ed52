"""The report on a template lookup."""

import polars as pl

from qsdb.errors import InputError
from qsdb.plots.lookup import CONSERVED, MAX_GEOMETRIES, template_tree
from qsdb.plots.page import Section
from qsdb.templates.summary import likely_structures, verdict


def on_templates(templates: pl.DataFrame) -> tuple[str, str, list[Section]]:
    """The title, lead and sections, from one query's rows of `qsdb.templates`."""
    if not len(templates):
        raise InputError("there are no templates to report on")
    if templates["query"].n_unique() > 1:
        raise InputError(f"a report is on one query, and these are {templates['query'].n_unique()}; give one of them")
    counts = ("support", "templates", "crystal_forms", "sequence_clusters")
    shape = (
        "identity",
        "coverage",
        "stoichiometry",
        "^assembly_composition$",
        "geometry",
        "predicted_qs",
        "other_chains",
    )
    structures = likely_structures(templates).rename({"assembly_id": "best_template"})
    sections = [
        Section(
            "structures",
            "Quaternary structures",
            "Support gives each crystal form one voice, which is the louder the closer its sequence is to the query.",
            structures.select(
                "geometry", "stoichiometry", *counts, "best_template", "^assembly_composition$", "identity", "title"
            ),
        ),
        Section(
            "tree",
            "Templates by state, stoichiometry and geometry",
            f"Up to {MAX_GEOMETRIES} geometries, with their shares of the entries. The green thread leads to templates "
            f"with a predicted QS-score above {CONSERVED}.",
            template_tree(templates),
        ),
        Section("templates", "Templates", "The best first.", templates.select("assembly_id", *shape, "title")),
    ]
    return f"Templates of {templates['query'][0]}", verdict(templates), sections
