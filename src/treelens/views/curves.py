"""Scores drawn against the size of the selection, or against the training step."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from treelens.scores.rows import Row
from treelens.stats.estimate import Estimate


def draw_curve(
    axes: Axes, rows: Iterable[Row], label: str, colour: str, marker: str = "o"
) -> list[int]:
    by_size = defaultdict(list)
    for row in rows:
        by_size[row["selected"]].append(row["value"])
    sizes = sorted(by_size)
    for size in sizes:
        axes.plot([size] * len(by_size[size]), by_size[size], ".", color=colour, alpha=0.45)
    axes.plot(sizes, [np.mean(by_size[s]) for s in sizes], marker=marker, color=colour, label=label)
    return sizes


def size_axis(axes: Axes, sizes: list[int]) -> None:
    axes.set_xscale("log")
    axes.set_xticks(sizes, list(map(str, sizes)))
    axes.minorticks_off()
    axes.set_xlabel("selection sentences (log scale)")


# A series that spans more than this factor is drawn on a log scale.
_WIDE = 100


def draw_series(
    axes: Axes,
    steps: Sequence[int],
    scores: Sequence[Estimate | None],
    colour: str,
    marker: str,
    label: str,
) -> None:
    values = [score.value if score else np.nan for score in scores]
    low, high = np.transpose([(score and score.bounds) or (np.nan, np.nan) for score in scores])
    axes.plot(steps, values, color=colour, marker=marker, markersize=4, label=label)
    axes.fill_between(steps, low, high, color=colour, alpha=0.2, linewidth=0)


def step_axis(axes: Axes, steps: Sequence[int]) -> None:
    first = next((step for step in steps if step), 1)
    if steps[-1] > _WIDE * first:
        axes.set_xscale("symlog", linthresh=first)  # linear below it, so that step 0 has a place
        axes.xaxis.get_major_locator().set_params(numticks=5)  # type: ignore[call-arg]
    else:
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_ylim(0, 100)
