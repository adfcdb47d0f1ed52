"""What the database holds on templates: their chains, buried areas, and the verdicts on their interfaces."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection

from qsdb import sql
from qsdb.store.connection import Database
from qsdb.store.loading import fetch_rows, load_chains
from qsdb.templates.footprints import Site, aligned_residues
from qsdb.templates.matching import Match, Subunit

_AREA_UNIT = 0.1  # Å²
_SITE_COLUMNS = pl.Schema(
    {
        "row": pl.Int64(),
        "assembly_id": pl.String(),
        "entry_id": pl.String(),
        "copy_id": pl.String(),
        "chain_index": pl.Int32(),
        "kept": pl.List(pl.String),
    }
)


@contextmanager
def registered(connection: DuckDBPyConnection, **frames: pl.DataFrame) -> Iterator[None]:
    """Let the block's SQL read frames by name."""
    for name, frame in frames.items():
        connection.register(name, frame.to_arrow())
    yield
    for name in frames:
        connection.unregister(name)


def load_sites(
    database: Database, templates: pl.DataFrame, matches: Sequence[Match], forms: pl.DataFrame
) -> tuple[list[list[Site]], pl.DataFrame]:
    """For each template, a site for each query sequence; and a row of features of those sites' interfaces.

    `forms` has the entries in whose lattices interfaces may recur: `entry_id`, `form`, `cluster_id` and `voice`.
    `is_measured` is false for a template that the interface stage has not seen, whose sites hold zeros.
    """
    ids = templates.select("assembly_id", "entry_id").rows()
    units = [(row, unit) for row, match in enumerate(matches) for unit in representatives(match)]
    rows = [(row, *ids[row], unit.copy_id, unit.chain_index, list(matches[row].graph.copy_ids)) for row, unit in units]
    wanted = pl.DataFrame(rows, _SITE_COLUMNS, orient="row").with_row_index("site")
    entries = templates["entry_id"].unique().to_list()
    with registered(database.connection, ranked_sites=wanted, ranked_forms=forms):
        stored = fetch_rows(database.connection, sql.text("queries/ranking/chains"), entries)
        sides = database.connection.sql(sql.text("queries/ranking/sides"), params={"ids": entries}).pl()

    chains = {(chain["entry_id"], chain["chain_index"]): chain for chain in stored}
    burials = np.zeros((len(units), max(len(chain["sequence"]) for chain in stored)))
    cells = sides.select("site", "positions", "buried").drop_nulls().explode("positions", "buried").drop_nulls()
    np.add.at(burials, (cells["site"].to_numpy(), cells["positions"].to_numpy()), cells["buried"].to_numpy())
    sites: list[list[Site]] = [[] for _ in matches]
    is_measured = np.ones(len(matches), bool)
    for (row, unit), buried in zip(units, burials, strict=True):
        chain = chains[ids[row][1], unit.chain_index]
        positions, states, areas = chain["positions"], chain["secondary"], chain["areas"]
        if areas is None:
            is_measured[row], states, areas = False, np.zeros_like(positions), np.zeros_like(positions)
        buried = np.minimum(buried[positions], areas)  # where three chains meet, two bury the same area
        sites[row].append(
            Site(chain["sequence"], unit.hit.mapping, positions, states, areas * _AREA_UNIT, buried * _AREA_UNIT)
        )
    features = _interface_features(wanted.join(sides, "site", maintain_order="right"), len(matches))
    return sites, features.with_columns(is_measured=is_measured)


def load_fold(database: Database, entry_id: str, unit: Subunit) -> np.ndarray:
    """A subunit's Cβ atoms in the query's numbering, (length, 3), NaN where it has no residue."""
    chain = load_chains(database.connection, [entry_id])[entry_id][unit.chain_index]
    residues = aligned_residues(unit.hit.mapping, chain.positions)
    return np.where(residues[:, None] >= 0, chain.cb[residues], np.nan)


def representatives(match: Match) -> list[Subunit]:
    """For each query sequence, the subunit with the most neighbours, and of those the best aligned and observed."""
    graph = match.graph
    degrees = np.bincount(graph.edges[:, :2].ravel(), minlength=len(graph.copies)).tolist()
    merits = [
        (degree, unit.hit.bits, len(graph.members[member].positions))
        for degree, unit, member in zip(degrees, match.subunits, graph.copies.tolist(), strict=True)
    ]
    best = {
        match.subunits[k].query_index: match.subunits[k] for k in sorted(range(len(merits)), key=merits.__getitem__)
    }
    return [best[index] for index in range(len(best))]


def _interface_features(sides: pl.DataFrame, count: int) -> pl.DataFrame:
    is_kept, area, p = pl.col("is_kept"), pl.col("area"), pl.col("p_biological")
    is_unused = is_kept.is_null()

    def by_area(values: pl.Expr) -> pl.Expr:
        return (values * area).filter(is_kept).sum() / area.filter(is_kept & values.is_not_null()).sum()

    features = sides.group_by("row").agg(
        p_biological=by_area(p),
        p_biological_best=p.filter(is_kept).max(),
        # A ring, or a dimer of dimers, stands or falls with its second interface.
        p_biological_second=p.filter(is_kept).top_k(2).min(),
        p_biological_unused=p.filter(is_unused).max(),
        area_unused=area.filter(is_unused).max(),
        area_to_others=area.filter(~is_kept).sum(),
        b_factor_contrast=by_area(pl.col("b_excess")),
        recurrence_forms=by_area(pl.col("forms")),
        recurrence_clusters=by_area(pl.col("clusters")),
        recurrence_share=by_area(pl.col("share")),
        recurrence_second=pl.col("share").filter(is_kept).sort_by(area.filter(is_kept)).tail(2).min(),
        recurrence_unused=pl.col("share").filter(is_unused & (pl.col("forms") > 1)).max(),
    )
    everyone = pl.DataFrame({"row": pl.int_range(count, eager=True)})
    return everyone.join(features, "row", "left", maintain_order="left").drop("row")
