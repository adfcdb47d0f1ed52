"""ROC curves and the ranking of features."""

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from sklearn.metrics import auc, roc_curve

from qsdb.interface.features import PAPER_FEATURES

TOP_FEATURES = 15


def roc_figure(labels: np.ndarray, probabilities: pl.DataFrame, ranking: pl.DataFrame) -> Figure:
    """A curve for each column of held-out probabilities, beside the best F-scores."""
    figure = Figure((10, 4.6), layout="constrained")
    curves, bars = figure.subplots(1, 2, width_ratios=(5, 4))
    curves.plot([0, 1], [0, 1], color="0.85", linewidth=0.8)
    for model in probabilities if 0 < labels.sum() < len(labels) else ():
        false, true, _ = roc_curve(labels, model.to_numpy())
        style = "--" if model.name.startswith("paper") else "-"
        curves.plot(false, true, style, linewidth=1.2, label=f"{model.name} ({auc(false, true):.3f})")
    curves.legend(title="Held-out families (AUC)", loc="lower right", frameon=False, fontsize="small")
    curves.set(xlim=(-0.01, 1), ylim=(0, 1.01), xlabel="1 − specificity", ylabel="Sensitivity")
    best = ranking.head(TOP_FEATURES).reverse()
    bars.barh(best["feature"], best["f_score"], color=["C1" if n in PAPER_FEATURES else "C0" for n in best["feature"]])
    bars.set(xlabel="F-score (orange: a feature of the paper)")
    for axes in (curves, bars):
        axes.spines[["top", "right"]].set_visible(False)
    return figure
