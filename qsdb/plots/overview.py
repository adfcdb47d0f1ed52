"""Figures of a whole database."""

import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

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
