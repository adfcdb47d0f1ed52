"""Fingerprint curves and contact maps."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from qsdb.errors import InputError
from qsdb.evolution.couplings import Couplings
from qsdb.evolution.fingerprint import THRESHOLDS, Fingerprint
from qsdb.files import PathLike, replacing

FORMATS = ("png", "svg", "pdf")
MAX_LABELS = 20


def fingerprint_curves(curves: Mapping[str, Fingerprint]) -> Figure:
    """Alternatives side by side."""
    figure = Figure((7, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.axhline(0, color="0.6", linewidth=0.8)
    lines = [
        axes.plot(100 * THRESHOLDS, curve.score, "osD^"[n // 10 % 4] + "-", markersize=3.5)[0]
        for n, curve in enumerate(curves.values())
    ]
    labels = [name[-50:] + " (no evidence)" * bool(curve.reason) for name, curve in curves.items()]
    legend = figure.legend(
        lines[:MAX_LABELS], labels[:MAX_LABELS], loc="outside right upper", frameon=False, fontsize="small"
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    axes.set(xlim=(-2, 100), xlabel="Least identity to the query (%)", ylabel="Score (below 0: conserved interface)")
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def contact_map(couplings: Couplings, breaks: Sequence[int], top: int) -> Figure:
    """The `top` pairs, with lines between the chains of a paired alignment."""
    assert couplings.scores is not None
    length = len(couplings.scores)
    i, j, scores = (np.repeat(values[:top][::-1], 2) for values in couplings.ranked())
    i[::2], j[::2] = j[::2].copy(), i[::2].copy()
    figure = Figure((6, 5), layout="constrained")
    axes = figure.subplots()
    axes.plot([1, length], [1, length], color="0.85", linewidth=0.8)
    for column in breaks:
        axes.axvline(column + 0.5, color="0.5", linewidth=0.8)
        axes.axhline(column + 0.5, color="0.5", linewidth=0.8)
    size = np.clip(2500 / length, 3, 40)
    dots = axes.scatter(i + 1, j + 1, size, scores, cmap="viridis_r", vmax=np.quantile(scores, 0.95), linewidths=0)
    figure.colorbar(dots, label="Score", extend="max", shrink=0.8)
    limits = 0.5, length + 0.5
    axes.set(xlim=limits, ylim=limits[::-1], aspect=1, xlabel="Column", ylabel="Column")
    axes.set_title(f"The {len(scores) // 2:,} best pairs")
    return figure


def save(figure: Figure, path: PathLike, *, overwrite: bool = False) -> None:
    kind = Path(path).suffix[1:].lower()
    if kind not in FORMATS:
        raise InputError(f"cannot draw {path}; end its name with one of: {', '.join('.' + each for each in FORMATS)}")
    with replacing(path, overwrite=overwrite) as scratch:
        figure.savefig(scratch, format=kind, dpi=130)
