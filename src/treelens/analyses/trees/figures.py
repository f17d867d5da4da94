"""Learning curves, and transfer between languages."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from treelens.analyses.trees.plan import MULTILINGUAL
from treelens.plan.trials import usual_root
from treelens.report.style import BLUE, ORANGE, new_figure, numbered_map
from treelens.views.curves import draw_curve, size_axis
from treelens.views.tree_queries import TreeQueries


def beyond_learning_curve(run: TreeQueries) -> Figure:
    figure = new_figure(9, 3.8)
    curves: dict[str, tuple[str, str, str, dict[str, Any]]] = {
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
            size_axis(axes, draw_curve(axes, rows, label, colour, marker))
            root = usual_root(method)
            if metric == "uas" and (chain := run.chain(run.focus, "best-chain", root)):
                name = "chain, gold root" if root == "gold" else "chain, no gold root"
                dashes = "--" if root == "gold" else ":"
                axes.axhline(chain.value, color=colour, linestyle=dashes, linewidth=1, label=name)
        axes.set(ylabel=f"{metric.upper()} (%)", ylim=(0, 100))
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def beyond_transfer(run: TreeQueries) -> Figure:
    sources = [setup.language for setup in run.grid.transfer_sources]
    targets = run.grid.multilingual
    figure = new_figure(3.4 + 0.95 * len(targets), 2.0 + 0.4 * len(sources))
    grid = figure.subplots(1, 2)
    for axes, metric in zip(grid, ("uas", "las"), strict=True):
        values = [
            [run.find(setup, source=source, metric=metric)[0]["value"] for setup in targets]
            for source in (*sources, MULTILINGUAL)
        ]
        rows = [*map(run.language_name, sources), "all"]
        columns = [run.language_name(setup.language) for setup in targets]
        image = numbered_map(axes, np.array(values), rows, columns, 100)
        axes.axhline(len(sources) - 0.5, color="white", linewidth=3)
        axes.set(title=metric.upper(), xlabel="scored in", ylabel="selected in")
    figure.colorbar(image, ax=grid, shrink=0.8, label="score (%)")
    return figure
