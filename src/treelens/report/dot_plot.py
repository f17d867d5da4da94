"""Percentages with their intervals, in named rows."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from treelens.report.style import BLUE, COLOURS, MARKERS, ORANGE
from treelens.stats.estimate import Estimate


def draw_dots(
    axes: Axes, rows: Sequence[str], series: Mapping[str, Sequence[Estimate | None]]
) -> None:
    """Each series has a cell for each row, and its own colour and marker."""
    styles = zip(series.items(), cycle(COLOURS), cycle(MARKERS))
    for number, ((label, cells), colour, marker) in enumerate(styles):
        shift = (number - (len(series) - 1) / 2) * 0.6 / len(series)
        drawn = [(row + shift, cell) for row, cell in enumerate(cells) if cell]
        heights = [height for height, _ in drawn]
        axes.hlines(heights, [c.low for _, c in drawn], [c.high for _, c in drawn], colour)
        values = [cell.value for _, cell in drawn]
        # An unclipped series with no point would otherwise claim the figure's corner in the layout.
        unclipped: dict[str, Any] = {"clip_on": False, "in_layout": False}
        axes.plot(values, heights, marker, color=colour, markersize=5, label=label, **unclipped)
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlim=(0, 100), ylim=(len(rows) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.25)


def draw_seeds(axes: Axes, conditions: Mapping[str, tuple[Estimate, Sequence[float]]]) -> None:
    """Each condition's mean with its interval, and its seeds as points beside it."""
    for place, (mean, seeds) in enumerate(conditions.values()):
        labels = (None, None) if place else ("mean, 95% interval", "one seed")
        axes.vlines(place - 0.1, mean.low, mean.high, BLUE)
        axes.plot(place - 0.1, mean.value, "s", color=BLUE, label=labels[0])
        spread = place + np.linspace(0.08, 0.2, len(seeds))
        axes.plot(spread, seeds, "o", color=ORANGE, markersize=4, alpha=0.8, label=labels[1])
    axes.set_xticks(range(len(conditions)), list(conditions))
    axes.set(xlim=(-0.6, len(conditions) - 0.4))
