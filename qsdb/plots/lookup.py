"""The templates of a query as a tree for each region, after Figure 8A of Bertoni et al. 2017, and along the query."""

from collections.abc import Iterator
from typing import Any

import polars as pl
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from qsdb.templates.ranges import parse_ranges

MAX_REGIONS = 10
MAX_GEOMETRIES = 12  # of one region; half as many if there are several
MAX_LEAVES = 5  # of one geometry
CONSERVED = 0.5  # predicted QS-score

_LEVELS = {"oligomeric_state": "State", "stoichiometry": "Stoichiometry", "geometry": "Geometry"}
_LEAF_X, _BAR_X, _BAR_WIDTH = 3.75, 4.75, 3.0
_SCORE_X = _BAR_X + _BAR_WIDTH + 0.4
_GREEN, _GREY = "#15803d", "0.6"


def template_tree(templates: pl.DataFrame) -> Figure:
    """From one query's rows of `qsdb.templates`. A leaf's bar lies where it is aligned, and is dark with identity."""
    drawing = _Drawing(templates)
    regions = templates.sort("region", maintain_order=True).partition_by("region")
    for rows in regions[:MAX_REGIONS]:
        drawing.add_region(rows, MAX_GEOMETRIES if len(regions) == 1 else MAX_GEOMETRIES // 2)
    return drawing.finished()


class _Drawing:
    """Drawn from the top down, one unit of height for each template."""

    def __init__(self, templates: pl.DataFrame) -> None:
        self.figure = Figure(layout="constrained")
        self.axes = self.figure.subplots()
        self.shades = ScalarMappable(Normalize(0, 1), "Blues")
        self.y = 0.0
        texts = [*templates["region_ranges"].unique(), templates["uncovered_ranges"][0]]
        self.lengths = {"A": templates["query_length"][0]}
        for letter, _, last in sorted(each for text in texts for each in parse_ranges(text)):
            self.lengths[letter] = max(self.lengths.get(letter, 0), last)
        total = sum(self.lengths.values())
        gap = total * min(0.04, 0.3 / len(self.lengths))
        self.scale = _BAR_WIDTH / (total + gap * (len(self.lengths) - 1))
        self.starts, start = {}, _BAR_X
        for letter, length in self.lengths.items():
            self.starts[letter] = start
            start += (length + gap) * self.scale

    def add_region(self, rows: pl.DataFrame, geometries: int) -> None:
        ranges = rows["region_ranges"][0]
        shown = ranges if len(self.lengths) > 1 else ranges.replace("A:", "").replace(" ", ", ")
        title = f"Region {rows['region'][0]}: {shown if len(shown) < 60 else shown[:59] + '…'}"
        self.axes.axhline(self.y - 0.8, color="0.85", linewidth=0.8)
        self.axes.text(0, self.y, title, va="center", fontweight="bold", fontsize=9)
        self._bars(ranges, "0.45", 0.35)
        self.y += 1.4
        by_state = rows.unique("stoichiometry").group_by("oligomeric_state").agg(state=pl.sum("stoichiometry_support"))
        rank = pl.struct(pl.col("geometry") > 1, -pl.col("support"), order="geometry").rank("dense")
        kept = rows.join(by_state, "oligomeric_state", maintain_order="left").filter(rank <= geometries)
        self._branches(kept.sort("geometry", maintain_order=True), 0)
        self.y += 0.6

    def finished(self) -> Figure:
        axes = self.axes
        titles = [(depth + 0.9, title) for depth, title in enumerate(_LEVELS.values())]
        titles += [(_LEAF_X + 0.35, "Template"), (_BAR_X + _BAR_WIDTH / 2, "Query"), (_SCORE_X, "Pred. QS")]
        for x, title in titles:
            axes.text(x, -2.4, title, ha="center", fontweight="bold", fontsize=9)
        for letter, length in self.lengths.items():
            width = length * self.scale
            label = f"{letter}:1-{length}" if width > 0.6 else letter if width > 0.06 else ""
            label = label if len(self.lengths) > 1 else f"1-{length}"
            axes.text(self.starts[letter] + width / 2, -1.2, label, ha="center", fontsize=8, c="0.3")
        axes.set(xlim=(-0.1, _SCORE_X + 0.3), ylim=(self.y - 1, -3.2))
        axes.set_axis_off()
        self.figure.set_size_inches(10.5, 1.5 + 0.2 * self.y)
        place: dict[str, Any] = {"location": "bottom", "shrink": 0.3, "aspect": 25, "pad": 0.01}
        self.figure.colorbar(self.shades, ax=axes, label="Sequence identity", **place)
        return self.figure

    def _branches(self, rows: pl.DataFrame, depth: int) -> float:
        """Draw those below one node, and return the node's own height."""
        if depth == len(_LEVELS):
            ends = [*self._leaves(rows)]
        else:
            key, share = [*_LEVELS][depth], ("state", "stoichiometry_support", "support")[depth]
            ends = []
            for part in rows.partition_by(key):
                y = self._branches(part, depth + 1)
                label = f"{str(part[key][0])[:12]} ({part[share][0]:.0%})"
                box = {"fc": "white", "ec": "0.7", "pad": 2}
                self.axes.text(depth + 0.9, y, label, ha="center", va="center", fontsize=8, bbox=box)
                ends.append((depth + 0.9, y, bool((part["predicted_qs"] > CONSERVED).any())))
        start, middle, elbow = max(depth - 0.1, 0), (ends[0][1] + ends[-1][1]) / 2, depth + 0.4
        for x, y, is_conserved in sorted(ends, key=lambda end: end[2]):
            style: dict[str, Any] = {"color": _GREEN, "linewidth": 1.8} if is_conserved else {"color": _GREY}
            self.axes.plot([start, elbow, elbow, x], [middle, middle, y, y], **style)
        return middle

    def _leaves(self, rows: pl.DataFrame) -> Iterator[tuple[float, float, bool]]:
        varied = rows.sort(pl.int_range(pl.len()).over("cluster_id"), maintain_order=True)
        shown = varied.head(MAX_LEAVES + (len(rows) == MAX_LEAVES + 1))
        for row in rows.filter(pl.col("assembly_id").is_in(shown["assembly_id"].to_list())).iter_rows(named=True):
            self.axes.text(_LEAF_X + 0.05, self.y, row["assembly_id"][-16:], va="center", fontsize=8, parse_math=False)
            self._bars(row["query_ranges"], self.shades.to_rgba(row["identity"]), 0.7, row["assembly_id"])
            self.axes.text(_SCORE_X, self.y, f"{row['predicted_qs']:.2f}", ha="center", va="center", fontsize=8)
            yield _LEAF_X, self.y, row["predicted_qs"] > CONSERVED
            self.y += 1
        if len(shown) < len(rows):
            rest = f"and {len(rows) - len(shown):,} more"
            self.axes.text(_LEAF_X + 0.05, self.y, rest, va="center", fontsize=8, c="0.4")
            self.y += 1
        self.y += 0.6

    def _bars(self, ranges: str, colour: Any, height: float, label: str = "") -> None:
        """The whole query in outline, and these ranges of it filled."""
        band = (self.y - height / 2, height)
        whole = [(self.starts[letter], length * self.scale) for letter, length in self.lengths.items()]
        own = [
            (self.starts[letter] + (first - 1) * self.scale, (last - first + 1) * self.scale)
            for letter, first, last in parse_ranges(ranges)
        ]
        self.axes.broken_barh(whole, band, facecolor="none", edgecolor="0.8", linewidth=0.5)
        self.axes.broken_barh(own, band, facecolor=colour, label=label)
