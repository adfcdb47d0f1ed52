"""The templates of a query as a tree: Figure 8A of Bertoni et al. 2017."""

from collections.abc import Iterator
from typing import Any

import polars as pl
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

MAX_GEOMETRIES = 12
MAX_LEAVES = 5  # of one geometry
CONSERVED = 0.5  # predicted QS-score

_LEVELS = (
    ("oligomeric_state", "consensus_state", "State"),
    ("stoichiometry", "consensus_stoichiometry", "Stoichiometry"),
    ("geometry", "consensus_geometry", "Geometry"),
)
_LEAF_X, _BAR_X, _BAR_WIDTH = 3.75, 4.75, 1.2
_GREEN, _GREY = "#15803d", "0.6"


def template_tree(templates: pl.DataFrame) -> Figure:
    """From one query's rows of `qsdb.templates`. Each leaf's bar is as long as its coverage, and dark with identity."""
    rank = pl.struct(pl.col("geometry") > 1, -pl.col("support"), order="geometry").rank("dense")
    rows = templates.filter(rank <= MAX_GEOMETRIES).sort("geometry", maintain_order=True)
    height = sum(min(count, MAX_LEAVES + 1) + 0.6 for count in rows["geometry"].unique_counts())
    figure = Figure((9, 1.5 + 0.2 * max(height, 4)), layout="constrained")
    axes, shades = figure.subplots(), ScalarMappable(Normalize(0, 1), "Blues")
    axes.set(xlim=(-0.1, _BAR_X + _BAR_WIDTH + 0.5), ylim=(max(height, 2), -2))
    axes.set_axis_off()
    _draw(axes, rows, 0, [0.0], shades)
    titles = [(depth + 0.9, title) for depth, (*_, title) in enumerate(_LEVELS)]
    for x, title in (*titles, (_LEAF_X + 0.35, "Template"), (_BAR_X + _BAR_WIDTH / 2, "Coverage")):
        axes.text(x, -1.6, title, ha="center", fontweight="bold", fontsize=9)
    axes.text(_BAR_X + _BAR_WIDTH + 0.3, -1.6, "Pred. QS", ha="center", fontweight="bold", fontsize=9)
    figure.colorbar(shades, ax=axes, label="Sequence identity", location="bottom", shrink=0.3, aspect=25, pad=0.01)
    return figure


def _draw(axes: Axes, rows: pl.DataFrame, depth: int, cursor: list[float], shades: ScalarMappable) -> float:
    """Draw the branches below one node, from the height in `cursor` down, and return the node's own height."""
    if depth == len(_LEVELS):
        ends = [*_leaves(axes, rows, cursor, shades)]
    else:
        key, share, _ = _LEVELS[depth]
        ends = []
        for part in rows.partition_by(key):
            y = _draw(axes, part, depth + 1, cursor, shades)
            label = f"{str(part[key][0])[:12]} ({part[share][0] or 0:.0%})"
            axes.text(depth + 0.9, y, label, ha="center", va="center", fontsize=8, bbox={"fc": "white", "ec": "0.7"})
            ends.append((depth + 0.9, y, bool((part["predicted_qs"] > CONSERVED).any())))
    start, middle, elbow = max(depth - 0.1, 0), (ends[0][1] + ends[-1][1]) / 2, depth + 0.4
    for x, y, is_conserved in sorted(ends, key=lambda end: end[2]):
        style: dict[str, Any] = {"color": _GREEN, "linewidth": 1.8} if is_conserved else {"color": _GREY}
        axes.plot([start, elbow, elbow, x], [middle, middle, y, y], **style)
    return middle


def _leaves(
    axes: Axes, rows: pl.DataFrame, cursor: list[float], shades: ScalarMappable
) -> Iterator[tuple[float, float, bool]]:
    varied = rows.sort(pl.int_range(pl.len()).over("cluster_id"), maintain_order=True)
    shown = varied.head(MAX_LEAVES + (len(rows) == MAX_LEAVES + 1))
    for row in rows.filter(pl.col("assembly_id").is_in(shown["assembly_id"].to_list())).iter_rows(named=True):
        y, predicted = cursor[0], row["predicted_qs"]
        axes.text(_LEAF_X + 0.05, y, row["assembly_id"][-16:], va="center", fontsize=8, parse_math=False)
        axes.barh(y, _BAR_WIDTH, 0.7, _BAR_X, fill=False, edgecolor="0.8", linewidth=0.5)
        axes.barh(y, _BAR_WIDTH * row["coverage"], 0.7, _BAR_X, color=shades.to_rgba(row["identity"]))
        if predicted is not None:
            axes.text(_BAR_X + _BAR_WIDTH + 0.3, y, f"{predicted:.2f}", ha="center", va="center", fontsize=8)
        cursor[0] += 1
        yield _LEAF_X, y, (predicted or 0) > CONSERVED
    if len(shown) < len(rows):
        axes.text(_LEAF_X + 0.05, cursor[0], f"and {len(rows) - len(shown):,} more", va="center", fontsize=8, c="0.4")
        cursor[0] += 1
    cursor[0] += 0.6
