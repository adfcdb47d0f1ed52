"""Pictures side by side, with their captions and one legend."""

import math
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from qsdb.plots.picture import common_widths, draw
from qsdb.plots.scene import Scene, legend_of

_COLUMNS = 4
_INCHES = 2.9  # across one picture


class Panel(NamedTuple):
    title: str
    caption: str  # perhaps of several lines
    scene: Scene


def panel_figure(panels: Sequence[Panel]) -> Figure:
    rows = math.ceil(len(panels) / _COLUMNS)
    columns = math.ceil(len(panels) / rows)
    side = _INCHES * (1.6 if len(panels) == 1 else 1)
    legend = legend_of([each.scene for each in panels])
    legend_columns = 2 if columns < 3 else 4
    captions = [[line for text in each.caption.splitlines() for line in textwrap.wrap(text, 44)] for each in panels]
    height = side + 0.35 + 0.17 * max(map(len, captions))
    figure = Figure((side * columns, height * rows + 0.2 + 0.25 * math.ceil(len(legend) / legend_columns)))
    figure.set_layout_engine("constrained")
    widths = common_widths([each.scene.half_width for each in panels])
    for number, (panel, caption, width) in enumerate(zip(panels, captions, widths, strict=True), 1):
        axes = figure.add_subplot(rows, columns, number, xticks=[], yticks=[], frameon=False)
        axes.imshow(np.asarray(draw(panel.scene, size=round(side * 150), half_width=width)))
        axes.set_title(textwrap.shorten(panel.title, 34, placeholder="…"), fontweight="bold", parse_math=False)
        axes.set_xlabel("\n".join(caption), fontsize=9, color="0.25", parse_math=False)
    dots = [Line2D([], [], linestyle="", marker="o", markersize=9, color=colour) for colour in legend]
    names = [name if len(name) <= 30 else name[:29] + "…" for name in legend.values()]
    key = figure.legend(
        dots, names, loc="outside lower center", ncols=legend_columns, frameon=False, fontsize=9, borderpad=0.9
    )
    for text in key.get_texts():
        text.set_parse_math(False)
    return figure
