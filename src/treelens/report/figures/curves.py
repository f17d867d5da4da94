"""Scores against the selection size and the ensemble size."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treelens.plan.trials import usual_root
from treelens.report.figures.style import BLUE, COLOURS, GREY, MARKERS, ORANGE, new_figure
from treelens.report.run_data import RunData
from treelens.scores.rows import Row
from treelens.treebank.labels import CLAUSAL, DIRECTIONS, NON_CLAUSAL


def _curve(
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


def _size_axis(axes: Axes, sizes: list[int]) -> None:
    axes.set_xscale("log")
    axes.set_xticks(sizes, list(map(str, sizes)))
    axes.minorticks_off()
    axes.set_xlabel("selection sentences (log scale)")


def ensembles_figure2_selection_size(run: RunData) -> Figure:
    figure = new_figure(9, 4.6)
    grid = figure.subplots(2, 2, sharex=True, height_ratios=[3, 1])
    groups = {"non-clausal": NON_CLAUSAL, "clausal": CLAUSAL}
    sizes: list[int] = []
    for (top, bottom), (group, labels) in zip(grid.T, groups.items(), strict=True):
        match = {"relation": group, "heads": run.grid.heads, "scheme": "modified"}
        rows = run.find(run.focus, experiment="depacc", method="ensembles", **match)
        sizes += _curve(top, rows, "ensembles", BLUE)
        _curve(bottom, [row | {"value": row["relations"]} for row in rows], "", GREY)
        if baseline := run.positional(run.focus, group):
            top.axhline(baseline.value, color=GREY, linestyle="--", label="positional baseline")
        top.set(title=f"{group} relations", ylabel="mean DepAcc (%)", ylim=(0, 100))
        top.legend(loc="upper left")
        bottom.set(ylabel="labels", ylim=(0, len(labels) * 1.15))
    for axes in grid[1]:
        _size_axis(axes, sorted(set(sizes)))
    return figure


def ensembles_figure7_ensemble_size(run: RunData) -> Figure:
    figure = new_figure(10, 6.6)
    grid = figure.subplots(2, 2, sharex=True, sharey=True)
    for row, relations in zip(grid, (NON_CLAUSAL[:6], NON_CLAUSAL[6:]), strict=True):
        for axes, direction in zip(row, DIRECTIONS, strict=True):
            for relation, colour, marker in zip(relations, cycle(COLOURS), cycle(MARKERS)):
                match = {"relation": relation, "direction": direction, "scheme": "modified"}
                found = run.find(run.focus, experiment="depacc", size=run.grid.size, **match)
                if points := sorted((own["heads"], own["value"]) for own in found):
                    sizes, values = zip(*points, strict=True)
                    axes.plot(
                        sizes, values, color=colour, marker=marker, markersize=4, label=relation
                    )
                    axes.set_xticks(sizes)
            axes.set_title(direction)
        row[0].set_ylabel("DepAcc (%)")
        # In a causal model a relation may have arcs in one direction only.
        lines = {line.get_label(): line for axes in row for line in axes.lines}
        row[1].legend(handles=list(lines.values()), loc="center left", bbox_to_anchor=(1, 0.5))
    for axes in grid[1]:
        axes.set_xlabel("heads in an ensemble, at most")
    return figure


def beyond_learning_curve(run: RunData) -> Figure:
    figure = new_figure(9, 3.8)
    curves: dict[str, tuple[str, str, str, Row]] = {
        "weighted": ("weighted heads, no gold root", BLUE, "o", {"root": "free"}),
        "ensembles": (
            "ensembles, gold root",
            ORANGE,
            "s",
            {"decoder": "mst", "heads": run.grid.heads},
        ),
    }
    for axes, metric in zip(figure.subplots(1, 2), ("uas", "las"), strict=True):
        for method in run.grid.curve_methods:
            label, colour, marker, match = curves[method]
            rows = run.find(run.focus, experiment="trees", method=method, metric=metric, **match)
            _size_axis(axes, _curve(axes, rows, label, colour, marker))
            root = usual_root(method)
            if metric == "uas" and (chain := run.chain(run.focus, "best-chain", root)):
                name = "chain, gold root" if root == "gold" else "chain, no gold root"
                dashes = "--" if root == "gold" else ":"
                axes.axhline(chain.value, color=colour, linestyle=dashes, linewidth=1, label=name)
        axes.set(ylabel=f"{metric.upper()} (%)", ylim=(0, 100))
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure
