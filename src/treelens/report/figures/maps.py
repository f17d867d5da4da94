"""Grids of numbers: shared heads, each head's DepAcc, and transfer."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from treelens.conventions import Floats
from treelens.plan.layout import MULTILINGUAL
from treelens.report.figures.examples import ensembles_of, members
from treelens.report.figures.style import new_figure
from treelens.report.run_data import RunData


def _numbered_map(
    axes: Axes, values: Floats, rows: Sequence[str], columns: Sequence[str], top: float
) -> AxesImage:
    image = axes.imshow(values, cmap="Blues", vmin=0, vmax=top)
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    for (y, x), value in np.ndenumerate(values):
        text = "–" if np.isnan(value) else f"{value:.0f}" if value else ""
        axes.text(
            x, y, text, ha="center", va="center", color="white" if value > 0.6 * top else "black"
        )
    return image


def ensembles_figure4_shared_heads(run: RunData) -> Figure:
    ensembles = {p.language: ensembles_of(run, p) for p in run.shown("overlap_languages", 5)}
    groups = {"p2d": ("nsubj", "obj", "nmod"), "d2p": ("det", "aux", "amod")}
    side = 1.6 + 0.8 * len(ensembles)
    figure = new_figure(2 * side + 0.8, side)
    grid = figure.subplots(1, 2)
    for axes, (direction, relations) in zip(grid, groups.items(), strict=True):
        sets = {
            f"{code} {relation}": set(members(own, relation, direction))
            for relation in relations
            for code, own in ensembles.items()
        }
        shared = [[len(a & b) if a and b else np.nan for b in sets.values()] for a in sets.values()]
        image = _numbered_map(axes, np.array(shared), list(sets), list(sets), run.grid.heads)
        axes.tick_params(axis="x", rotation=90)
        axes.set_title(f"{', '.join(relations)}: {direction}")
        for edge in (1, 2):
            for rule in (axes.axhline, axes.axvline):
                rule(edge * len(ensembles) - 0.5, color="grey", linewidth=0.6)
    figure.colorbar(
        image, ax=grid, shrink=0.6, label="heads in common", ticks=MaxNLocator(integer=True)
    )
    return figure


def beyond_transfer(run: RunData) -> Figure:
    sources = [pair.language for pair in run.grid.transfer_sources]
    targets = run.grid.multilingual
    figure = new_figure(2.6 + 0.95 * len(targets), 1.6 + 0.4 * len(sources))
    grid = figure.subplots(1, 2)
    for axes, metric in zip(grid, ("uas", "las"), strict=True):
        values = [
            [run.find(pair, source=source, metric=metric)[0]["value"] for pair in targets]
            for source in (*sources, MULTILINGUAL)
        ]
        names = [pair.language for pair in targets]
        image = _numbered_map(axes, np.array(values), [*sources, "all"], names, 100)
        axes.axhline(len(sources) - 0.5, color="white", linewidth=3)
        axes.set(title=metric.upper(), xlabel="scored in", ylabel="selected in")
    figure.colorbar(image, ax=grid, shrink=0.8, label="score (%)")
    return figure
