"""Fingerprint curves and contact maps."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from qsdb.evolution.fingerprint import THRESHOLDS, Fingerprint

MAX_LABELS = 20


def fingerprint_curves(curves: Mapping[str, Fingerprint]) -> Figure:
    """Alternatives side by side."""
    figure = Figure((8, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.axhline(0, color="0.6", linewidth=0.8)
    lines = [
        axes.plot(100 * THRESHOLDS, curve.score, "osD^"[n // 10 % 4] + "-", markersize=3.5)[0]
        for n, curve in enumerate(curves.values())
    ]
    labels = [name[-30:] + " (no evidence)" * bool(curve.reason) for name, curve in curves.items()]
    legend = figure.legend(
        lines[:MAX_LABELS], labels[:MAX_LABELS], loc="outside right upper", frameon=False, fontsize="small"
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    axes.set(xlim=(-2, 100), xlabel="Least identity to the query (%)", ylabel="Score (below 0: conserved interface)")
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def contact_map(pairs: pl.DataFrame, length: int, breaks: Sequence[int]) -> Figure:
    """Rows of `couplings`, with lines between the chains of a paired alignment."""
    mirrored = pairs.select(i="j", j="i", score="score")
    i, j, scores = pl.concat([pairs.select("i", "j", "score"), mirrored]).sort("score").to_numpy().T
    figure = Figure((6, 5), layout="constrained")
    axes = figure.subplots()
    axes.plot([1, length], [1, length], color="0.85", linewidth=0.8)
    for column in breaks:
        axes.axvline(column + 0.5, color="0.5", linewidth=0.8)
        axes.axhline(column + 0.5, color="0.5", linewidth=0.8)
    size = np.clip(2500 / length, 3, 40)
    highest = pairs["score"].quantile(0.95)
    dots = axes.scatter(i, j, size, scores, cmap="viridis_r", vmax=highest, linewidths=0)
    figure.colorbar(dots, label="Score", extend="max", shrink=0.8)
    limits = 0.5, length + 0.5
    axes.set(xlim=limits, ylim=limits[::-1], aspect=1, xlabel="Column", ylabel="Column")
    axes.set_title(f"The {len(pairs):,} best pairs")
    return figure
