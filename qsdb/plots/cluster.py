"""A sequence cluster's dendrogram beside its QS-scores."""

from collections.abc import Sequence

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from qsdb.plots.dendrogram import dendrogram

MAX_LABELS = 90
CUT_COLOUR = "#c2410c"


def cluster_figure(
    labels: Sequence[str], matrix: np.ndarray, merges: Sequence[tuple[int, int, int, float]], threshold: float
) -> Figure:
    """QS clusters are boxed."""
    count = len(labels)
    side = float(np.clip(0.13 * count, 3.5, 9)) if count <= MAX_LABELS else 7
    figure = Figure((1.4 * side + 2.6, side + 0.6), layout="constrained")
    tree, heat = figure.subplots(1, 2, width_ratios=(0.4, 1), sharey=True)
    lines, boxes = dendrogram(count, merges, threshold)
    tree.add_collection(LineCollection(lines, colors="0.2", linewidths=0.9))
    tree.axvline(threshold, color=CUT_COLOUR, linestyle="--", linewidth=1)
    tree.set(xlim=(-0.03, 1), xlabel="Lowest QS-score")
    tree.spines[["top", "left", "right"]].set_visible(False)
    tree.tick_params(left=False, labelleft=False)
    image = heat.imshow(matrix, "Blues", aspect="auto", vmin=0, vmax=1, interpolation="nearest")
    for start, stop in boxes.items():
        corner, size = (start - 0.5, start - 0.5), stop - start
        heat.add_patch(Rectangle(corner, size, size, fill=False, edgecolor=CUT_COLOUR, linewidth=1.2))
    shown = [label[-32:] for label in labels] if count <= MAX_LABELS else []
    heat.tick_params(left=False, bottom=False, labelbottom=False, labelright=True)
    heat.set_yticks(range(len(shown)), shown, fontsize=min(9, 60 * side / count), parse_math=False)
    figure.colorbar(image, ax=heat, label="QS-score", shrink=0.6)
    return figure
