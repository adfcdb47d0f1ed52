"""A sequence cluster: its tree, its matrix and its assemblies."""

import polars as pl
from flask import Blueprint, Response, abort
from flask.typing import ResponseReturnValue

from qsdb.store.browsing import listing
from qsdb.store.trees import load_trees
from qsdb.web import arguments
from qsdb.web.matrix import MatrixView, matrix_view
from qsdb.web.site import database
from qsdb.web.tables import Table, attachment, of_listing, on_demand, page

pages = Blueprint("clusters", __name__)


@pages.get("/cluster/<id>")
def cluster(id: str) -> ResponseReturnValue:
    facts = listing(database(), "cluster", cluster=id).rows
    if not len(facts):
        abort(404, f"The database has no sequence cluster {id}. An update may have merged it; search for its protein.")
    tables = {"assemblies": of_listing(listing(database(), "cluster_assemblies", cluster=id)), "scores": scores(id)}
    matrix = matrix_of(id, tables["assemblies"].rows)
    return page(
        "cluster.html", tables, cluster=facts.row(0, named=True), matrix=matrix, threshold=arguments.threshold()
    )


@pages.get("/cluster/<id>/tree")
def tree(id: str) -> Response:
    found = dict(load_trees(database().connection, [id]))
    if not found:
        abort(404, f"There is no tree of {id}: a tree needs a sequence cluster with two oligomers.")
    return attachment(found[id].newick(), f"{id}.nwk", "text/plain")


def scores(cluster_id: str) -> Table:
    return on_demand(database(), "scores", "cluster_scores", cluster=cluster_id)


def matrix_of(cluster_id: str, assemblies: pl.DataFrame) -> MatrixView | None:
    """None unless it has two oligomers. `assemblies` gives each one's `state`."""
    for _, found in load_trees(database().connection, [cluster_id]):
        return matrix_view(cluster_id, found, dict(assemblies["assembly_id", "state"].rows()), arguments.threshold())
    return None
