"""Figures of a whole database."""

from textwrap import shorten

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

STEPS = [step / 20 for step in range(20)]  # the thresholds that a curve is drawn through

_SUBSETS = 15
_FIGURES = (
    ("Sequence clusters with several QS clusters", "#2f7ebc", "heterogeneous", "sequence_clusters"),
    ("Complexes with several supported states", "#c2410c", "multistate_complexes", "complexes"),
)
_SHARES = {
    "share_1": ("1", "#e3e6ea"),
    "share_2": ("2", "#b3d3e8"),
    "share_3": ("3", "#6aaed6"),
    "share_4": ("4", "#2f7ebc"),
    "share_5_or_more": ("5 or more", "#0b3d7a"),
}


def heterogeneity_figure(stats: pl.DataFrame, threshold: float) -> Figure:
    """Figure 3 of Bertoni et al. 2017, from the rows of `Database.stats` at rising thresholds."""
    figure = Figure((8, 4.2), layout="constrained")
    axes = figure.subplots()
    labels, colours = zip(*reversed(_SHARES.values()), strict=True)
    shares = stats.select(*reversed(_SHARES)).fill_null(0).to_numpy().T
    axes.stackplot(stats["threshold"], shares, labels=labels, colors=colours)
    for column, label, style in (("author", "author-determined", "--"), ("between_entries", "between entries", ":")):
        axes.plot(stats["threshold"], stats[f"{column}_fraction"], style, color="#c2410c", label=f"2 or more, {label}")
    axes.axvline(threshold, color="0.3", linewidth=0.8)
    axes.set(xlim=(0, stats["threshold"][-1]), ylim=(0, 1), xlabel="QS-score threshold", ylabel="Sequence clusters")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(title="QS clusters", loc="outside right upper", frameon=False, alignment="left")
    return figure


def count_figure(counts: pl.DataFrame) -> Figure:
    """A bar for each row's `label`, as long as its `sequence_clusters`."""
    figure = Figure((8, 0.7 + 0.24 * max(len(counts), 2)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(range(len(counts)), counts["sequence_clusters"], color="#2f7ebc")
    axes.bar_label(bars, fmt="{:,.0f}", padding=3, fontsize="small")
    axes.set_yticks(range(len(counts)), [label[:32] for label in counts["label"]])
    axes.set(xlabel="Sequence clusters", ylim=(max(len(counts), 1) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def subsets_figure(rows: pl.DataFrame, *, is_timeline: bool) -> Figure:
    """The two shares in rows of `heterogeneity_by`, with 95% intervals. A dot grows with what it counts."""
    rows = rows.filter(pl.col("sequence_clusters") + pl.col("complexes") > 0)
    rows = rows if is_timeline else rows.head(_SUBSETS)
    figure = Figure((8, 4.2 if is_timeline else 1.5 + 0.36 * len(rows)), layout="constrained")
    axes = figure.subplots()
    places = rows["subset"].cast(pl.Int32).to_numpy() if is_timeline else np.arange(len(rows))
    for shift, (label, colour, count, total) in zip((-0.15, 0.15), _FIGURES, strict=True):
        is_shown = rows[total].to_numpy() > 0
        counts, totals = (rows[name].to_numpy()[is_shown] for name in (count, total))
        shares, at = counts / totals, places[is_shown] + shift
        bars = np.abs(_wilson_interval(shares, totals) - shares)
        points = {"x": at, "y": shares, "yerr": bars} if is_timeline else {"x": shares, "y": at, "xerr": bars}
        axes.errorbar(**points, fmt="none", ecolor=f"{colour}33")
        sizes = 14 + 50 * totals / totals.max(initial=1)
        axes.scatter(points["x"], points["y"], sizes, colour, label=label, clip_on=False, linewidths=0, zorder=3)
    if is_timeline:
        axes.set(ylim=(0, 1), xlabel="Among the entries released in a year")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        labels = [shorten(f"{name}", 44, placeholder="…") for name in rows["subset"]]
        axes.set_yticks(places, labels, parse_math=False)
        axes.set(xlim=(0, 1), ylim=(max(len(rows), 1) - 0.4, -0.6))
    (axes.yaxis if is_timeline else axes.xaxis).set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", frameon=False)
    return figure


def _wilson_interval(shares: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """(2, N): the ends of the 95% interval of each share."""
    z = 1.96
    middle = shares + z**2 / (2 * totals)
    half = z * np.sqrt(shares * (1 - shares) / totals + (z / (2 * totals)) ** 2)
    return np.array([middle - half, middle + half]) / (1 + z**2 / totals)
