"""Reports on a database, a protein, a sequence cluster or a template lookup."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from importlib.metadata import version
from pathlib import Path

import polars as pl

from qsdb.api.report_pictures import template_pictures
from qsdb.api.report_states import describe_states, overview_sections, state_sections, with_states
from qsdb.api.report_templates import on_templates
from qsdb.errors import InputError
from qsdb.files import PathLike
from qsdb.outputs import check_unused, replacing
from qsdb.plots.cluster import cluster_figure
from qsdb.plots.overview import STEPS, count_figure, heterogeneity_figure
from qsdb.plots.page import Report, Section
from qsdb.plots.saving import FORMATS, save
from qsdb.row_text import counted
from qsdb.store.connection import DEFAULT_THRESHOLD, Database, as_database, check_threshold
from qsdb.store.labels import in_reading_order
from qsdb.store.proteins import Protein, find_protein, is_protein, load_structures, suggest_names, summarise
from qsdb.store.reports import load_cluster, load_overview
from qsdb.store.selection import is_id, resolve_clusters
from qsdb.store.states import is_state_id, load_states, states_of_assemblies
from qsdb.store.subsets import describe_heterogeneity
from qsdb.store.trees import ClusterTree, load_trees

MAX_TREES = 4  # in the report on a protein

_PAGES = ("html", "htm")
_LONGEST_WORD = 45  # letters, in a name
_PASTED = re.compile(r"[A-Za-z:]{20,}|([A-Za-z:]{10,}\s+){2,}[A-Za-z:]*")  # perhaps in blocks or lines

Parts = tuple[str, str, list[Section]]  # title, lead and sections


def report(
    subject: PathLike | pl.DataFrame | None = None,
    *,
    output: PathLike | None = None,
    plots: PathLike | None = None,
    db: Database | PathLike | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    msa: PathLike | Sequence[PathLike] = (),
    max_identity: float = 1.0,
    released_before: date | str | None = None,
    overwrite: bool = False,
) -> Report:
    """A report, with its matplotlib `figures`, its `tables` and its `html()`.

    It is on the database; on the sequence clusters of a cluster, entry or assembly id; on the protein of an accession
    or a name; or on the templates of a FASTA file, a sequence or the rows of `qsdb.templates`. `output` gets the page,
    or its first figure if it ends in .png, .svg or .pdf. The folder `plots` gets every figure as PNG and SVG.
    """
    kind = Path(output).suffix[1:].lower() if output else "html"
    if kind not in (*_PAGES, *FORMATS):
        raise InputError(f"cannot write {output}; end its name with one of: .html, .{', .'.join(FORMATS)}")
    database, threshold = as_database(db), check_threshold(threshold)
    if isinstance(subject, pl.DataFrame):
        parts = _on_templates(database, subject)
    elif subject is not None and _is_sequences(database, subject):
        from qsdb.api.templates import templates

        limits = {"max_identity": max_identity, "released_before": released_before, "threshold": threshold}
        parts = _on_templates(database, templates(subject, db=database, msa=msa, **limits))  # type: ignore[arg-type]
    elif msa or max_identity < 1 or released_before:
        raise InputError("--msa, --max-identity and --released-before apply only to the templates of a FASTA file")
    elif subject is None:
        parts = _on_database(database, threshold)
    elif is_state_id(os.fspath(subject)):
        title, rows = load_states(database, os.fspath(subject))
        parts = title, describe_states(rows), state_sections(database, rows)
    elif is_id(database, os.fspath(subject)):
        parts = _on_clusters(database, os.fspath(subject), threshold)
    else:
        parts = _on_protein(database, find_protein(database, os.fspath(subject)), threshold)
    made = Report(*parts, footer=f"Made by qsdb {version('qsdb')} from {database.path.name}.")
    _write(made, output, kind in _PAGES, plots, overwrite)
    return made


def _is_sequences(database: Database, subject: PathLike) -> bool:
    text = os.fspath(subject).strip()
    is_named = text.lower().removesuffix(".gz").endswith((".fasta", ".fa", ".faa", ".txt"))
    if text.startswith(">") or is_named or os.path.isfile(text):  # noqa: PTH113
        return True
    if os.sep in text:  # as in Na+/K+ ATPase
        return not (is_id(database, text) or is_protein(database, text))
    if not _PASTED.fullmatch(text):
        return False
    if max(map(len, text.split())) > _LONGEST_WORD:
        return True
    return not (is_id(database, text) or is_protein(database, text) or suggest_names(database, text))


def _write(made: Report, output: PathLike | None, is_page: bool, plots: PathLike | None, overwrite: bool) -> None:
    pictures = {
        Path(plots, f"{name}.{kind}"): figure
        for name, figure in made.figures.items()
        for kind in ("png", "svg")
        if plots
    }
    if output and not is_page:
        if not made.figures:
            raise InputError(f"there is nothing to plot for {made.title}: a tree needs two oligomers; write .html")
        pictures[Path(output)] = next(iter(made.figures.values()))
    check_unused(*pictures, overwrite=overwrite)
    if output and is_page:
        with replacing(output, overwrite=overwrite) as scratch:
            scratch.write_text(made.html(), encoding="utf-8")
    for path, figure in pictures.items():
        save(figure, path, overwrite=overwrite)


def _on_templates(database: Database, rows: pl.DataFrame) -> Parts:
    title, lead, sections = on_templates(rows)
    return title, lead, [*template_pictures(database, rows), *sections]


def _on_database(database: Database, threshold: float) -> Parts:
    overview = load_overview(database, threshold)
    size = overview.counts
    here = database.stats(threshold).row(0, named=True)
    lead = (
        f"{size['entries']:,} entries give {size['assemblies']:,} assemblies in {size['clusters']:,} sequence clusters."
    )
    lead += f" {describe_heterogeneity(here)}"
    sections = [
        Section(
            "heterogeneity",
            "Heterogeneity",
            "Sequence clusters with two or more oligomers, by the number of QS clusters that complete linkage cuts "
            "them into. The lines count only author-determined assemblies, or only differences between entries.",
            heterogeneity_figure(database.stats(STEPS), threshold),
        ),
        Section(
            "stoichiometries",
            "Stoichiometries",
            "The commonest, each counted once in a sequence cluster.",
            count_figure(overview.stoichiometries),
        ),
        Section(
            "symmetries",
            "Symmetries",
            "The commonest among oligomers, counted in the same way. H is a helix.",
            count_figure(overview.symmetries),
        ),
        Section(
            "heterogeneous_clusters",
            "The most heterogeneous clusters",
            "By their supported states, monomers too. Give a cluster id to qsdb report to see its tree.",
            overview.heterogeneous_clusters,
        ),
    ]
    if len(overview.compositions):
        text = "The commonest compositions with nucleic acids, peptides or Cα traces, which a stoichiometry leaves out."
        sections.insert(3, Section("compositions", "Other polymers", text, count_figure(overview.compositions)))
    if database.format > 1:
        sections[1:1] = overview_sections(database, threshold)
    return f"Quaternary structure in {database.path.name}", lead, sections


def _on_clusters(database: Database, id: str, threshold: float) -> Parts:
    ids = resolve_clusters(database, id)
    trees = dict(load_trees(database.connection, ids))
    names, leads, sections = [], [], []
    for cluster_id in ids:
        cluster, members = load_cluster(database, cluster_id, threshold)
        members = with_states(database, members)
        structures = members.unique("structure_id", keep="first", maintain_order=True)
        names.append(cluster["name"])
        leads.append(
            f"Cluster {cluster_id} has {counted(len(members), 'assembly', 'assemblies')} from "
            f"{counted(cluster['entry_count'], 'entry', 'entries')}, in "
            f"{counted(len(structures), 'quaternary structure', 'quaternary structures')} "
            f"at a QS-score of {threshold:g}."
        )
        key, of = (f"_{cluster_id}", f" of {cluster['name']}") if len(ids) > 1 else ("", "")
        text = "The best example of each. The consensus is its share of the votes, one for each entry."
        shown = structures.drop("structure_id", "is_author", "method")
        sections.append(Section(f"structures{key}", f"Quaternary structures{of}", text, shown))
        if tree := trees.get(cluster_id):
            sections.append(_tree_section(f"tree{key}", f"Dendrogram and QS-scores{of}", tree, members, threshold))
        shown = members.drop("structure_id", "entries", "crystal_forms")
        sections.append(
            Section(f"assemblies{key}", f"Assemblies{of}", "QS cluster 0 holds the monomers.", shown, key="assembly_id")
        )
    if database.format > 1:
        rows = pl.concat(load_states(database, each).rows for each in ids).unique("state_id", maintain_order=True)
        leads.append(describe_states(rows))
        sections[:0] = state_sections(database, rows)
    return names[0] if len(ids) == 1 else f"The sequence clusters of {id}", " ".join(leads), sections


def _on_protein(database: Database, protein: Protein, threshold: float) -> Parts:
    structures = load_structures(database, protein, threshold)
    states = states_of_assemblies(database, protein.assemblies.filter("is_counted")["assembly_id"].to_list())
    sections = state_sections(database, states) if len(states) else []
    if len(protein.sources) > 1:
        text = "The name matches these, which have much the same sequence or are subunits of one complex."
        sections.append(Section("proteins", "Proteins", text, protein.sources))
    shown = structures.drop(
        "chain_count",
        "oligomeric_state",
        "stoichiometry",
        "is_software",
        "entry_id",
        "method",
        "qs_cluster",
    )
    text = f"The best example of each structure at a QS-score of {threshold:g}, the supported first."
    if len(alone := shown.filter("is_alone").drop("is_alone", "name")):
        sections.append(Section("structures", "On its own", text, in_reading_order(alone)))
    if len(bound := shown.filter(is_alone=False).drop("is_alone", "title")):
        sections.append(Section("complexes", "In complexes", text, in_reading_order(bound)))
    ids = structures.filter(pl.col("chain_count") > 1)["cluster_id"].drop_nulls().unique(maintain_order=True).to_list()
    sizes = dict(protein.assemblies.group_by("cluster_id").len().rows())
    ids = [cluster_id for cluster_id in ids if sizes[cluster_id] > 1][:MAX_TREES]
    trees = dict(load_trees(database.connection, ids)) if ids else {}
    for number, cluster_id in enumerate(each for each in ids if each in trees):
        cluster, members = load_cluster(database, cluster_id, threshold)
        heading = f"Dendrogram and QS-scores of {cluster['name']}, cluster {cluster_id}"
        key = f"tree_{cluster_id}" if number else "tree"
        sections.append(replace(_tree_section(key, heading, trees[cluster_id], members, threshold), subject=cluster_id))
    return protein.title, summarise(protein, structures), sections


def _tree_section(key: str, heading: str, tree: ClusterTree, members: pl.DataFrame, threshold: float) -> Section:
    shapes = {row["assembly_id"]: row.get("composition") or row["stoichiometry"] for row in members.to_dicts()}
    labels = [f"{leaf}  {shapes[leaf][:22]}" for leaf in tree.leaves]
    text = "The oligomers by complete linkage. The dashed line is the threshold; QS clusters are boxed."
    return Section(key, heading, text, cluster_figure(labels, tree.matrix, tree.merges, threshold))
