"""Figure 6 of Bertoni et al. 2017: the quality of first-ranked models under each ranking."""

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from qsdb.learning.ranker.rankings import QUALITIES

_TITLES = {"homo": "Homo-oligomers", "hetero": "Hetero-oligomers", "mono": "Monomers"}
_LABELS = ("Incorrect\nQS < 0.1", "Low\n0.1 to 0.3", "Medium\n0.3 to 0.7", "High\n0.7 or more")
_COLOURS = {
    "identity": "#999999",
    "consensus": "#E69F00",
    "coevolution": "#CC79A7",
    "energy": "#D55E00",
    "svm": "#56B4E9",
    "ranker": "#0072B2",
    "perfect": "#222222",
}


def quality_bars(rankings: pl.DataFrame) -> Figure:
    """From the rows of `compare_rankings`: a panel for each state, with 95% intervals."""
    panels = rankings.partition_by("state")
    figure = Figure((8, 0.6 + 2.3 * len(panels)), layout="constrained")
    for axes, rows in zip(figure.subplots(len(panels), squeeze=False)[:, 0], panels, strict=True):
        width = 0.84 / len(rows)
        for number, row in enumerate(rows.iter_rows(named=True)):
            shares, lows, highs = (
                100 * np.array([row[name + end] for name in QUALITIES]) for end in ("", "_from", "_to")
            )
            places = np.arange(len(QUALITIES)) + (number - (len(rows) - 1) / 2) * width
            axes.bar(places, shares, 0.9 * width, color=_COLOURS.get(row["ranking"], "#009E73"), label=row["ranking"])
            axes.vlines(places, lows, highs, color="0.45", linewidth=0.9)
        axes.set_xticks(range(len(QUALITIES)), _LABELS)
        axes.set_ylabel("Targets (%)")
        axes.set_title(f"{_TITLES[rows['state'][0]]} ({rows['targets'][0]:,} targets)", loc="left", fontsize="medium")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=7, frameon=False, fontsize="small"
    )
    return figure
