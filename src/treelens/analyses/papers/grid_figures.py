"""Grids of numbers: the heads that ensembles share, and each head's DepAcc."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from treelens.analyses.papers.examples import ensembles_of, members
from treelens.analyses.papers.record import head_map, languages_shown
from treelens.files import read_json
from treelens.report.run_data import RunData
from treelens.report.style import new_figure, numbered_map
from treelens.treebank.labels import CLAUSAL, NON_CLAUSAL
from treelens.views.head_maps import draw_maps


def ensembles_figure4_shared_heads(run: RunData) -> Figure:
    setups = languages_shown(run.layout, "overlap_languages")
    ensembles = {setup.language: ensembles_of(run, setup) for setup in setups}
    groups = {"p2d": ("nsubj", "obj", "nmod"), "d2p": ("det", "aux", "amod")}
    side = 2.0 + 0.8 * len(ensembles)
    figure = new_figure(2 * side + 0.8, side)
    grid = figure.subplots(1, 2)
    for axes, (direction, relations) in zip(grid, groups.items(), strict=True):
        sets = {
            f"{run.language_name(code)} {relation}": set(members(of_language, relation, direction))
            for relation in relations
            for code, of_language in ensembles.items()
        }
        shared = [[len(a & b) if a and b else np.nan for b in sets.values()] for a in sets.values()]
        image = numbered_map(axes, np.array(shared), list(sets), list(sets), run.grid.heads)
        axes.set_title(f"{', '.join(relations)}: {direction}")
        for edge in (1, 2):
            for rule in (axes.axhline, axes.axvline):
                rule(edge * len(ensembles) - 0.5, color="grey", linewidth=0.6)
    figure.colorbar(
        image, ax=grid, shrink=0.6, label="heads in common", ticks=MaxNLocator(integer=True)
    )
    return figure


def ensembles_head_maps(run: RunData) -> Figure:
    stored = read_json(head_map(run.layout, run.focus))
    shown = [r for r in (*NON_CLAUSAL, *CLAUSAL, "punct", "dep", "all") if r in stored["depacc"]]
    maps = {
        f"{relation} {direction}": pd.DataFrame(values, index=stored["layers"])
        for relation in shown
        for direction, values in stored["depacc"][relation].items()
    }
    return draw_maps(maps, {}, "DepAcc on the selection data (%)")
