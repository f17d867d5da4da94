"""Scores against the selection size and the ensemble size."""

from itertools import cycle

from matplotlib.figure import Figure

from treelens.report.style import BLUE, COLOURS, GREY, MARKERS, new_figure
from treelens.treebank.labels import CLAUSAL, DIRECTIONS, NON_CLAUSAL
from treelens.views.curves import draw_curve, size_axis
from treelens.views.tree_queries import TreeQueries


def ensembles_figure2_selection_size(run: TreeQueries) -> Figure:
    figure = new_figure(9, 4.6)
    grid = figure.subplots(2, 2, sharex=True, height_ratios=[3, 1])
    groups = {"non-clausal": NON_CLAUSAL, "clausal": CLAUSAL}
    sizes: list[int] = []
    for (top, bottom), (group, labels) in zip(grid.T, groups.items(), strict=True):
        match = {"relation": group, "heads": run.grid.heads, "scheme": "modified"}
        rows = run.find(run.focus, experiment="depacc", method="ensembles", **match)
        sizes += draw_curve(top, rows, "ensembles", BLUE)
        draw_curve(bottom, [row | {"value": row["relations"]} for row in rows], "", GREY)
        if baseline := run.positional(run.focus, group):
            top.axhline(baseline.value, color=GREY, linestyle="--", label="positional baseline")
        top.set(title=f"{group} relations", ylabel="mean DepAcc (%)", ylim=(0, 100))
        top.legend(loc="upper left")
        bottom.set(ylabel="labels", ylim=(0, len(labels) * 1.15))
    for axes in grid[1]:
        size_axis(axes, sorted(set(sizes)))
    return figure


def ensembles_figure7_ensemble_size(run: TreeQueries) -> Figure:
    figure = new_figure(10, 6.6)
    grid = figure.subplots(2, 2, sharex=True, sharey=True)
    for row, relations in zip(grid, (NON_CLAUSAL[:6], NON_CLAUSAL[6:]), strict=True):
        for axes, direction in zip(row, DIRECTIONS, strict=True):
            for relation, colour, marker in zip(relations, cycle(COLOURS), cycle(MARKERS)):
                match = {"relation": relation, "direction": direction, "scheme": "modified"}
                scores = run.find(run.focus, experiment="depacc", size=run.grid.size, **match)
                if points := sorted((point["heads"], point["value"]) for point in scores):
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
