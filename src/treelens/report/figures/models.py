"""Where in each model the relations are found."""

from collections.abc import Sequence
from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from treelens.plan.trials import Pair
from treelens.report.figures.style import COLOURS, GREY, MARKERS, new_figure
from treelens.report.run_data import RunData
from treelens.treebank.labels import NON_CLAUSAL

_COLUMNS = 2
_COMMON_SHARE = 0.01


def models_by_layer(run: RunData) -> Figure:
    return _by_layer(run, run.grid.compared)


def study_by_layer(run: RunData) -> Figure:
    return _by_layer(run, run.grid.pairs)


def _by_layer(run: RunData, pairs: Sequence[Pair]) -> Figure:
    languages = list(dict.fromkeys(pair.language for pair in pairs))
    columns = min(_COLUMNS, len(languages))
    rows = -(-len(languages) // columns)
    figure = new_figure(3.5 + 3.7 * columns, 3.8 * rows)
    grid = figure.subplots(rows, columns, squeeze=False)
    for axes, language in zip(grid.flat, languages, strict=False):
        own = [pair for pair in pairs if pair.language == language]
        for pair, colour, marker in zip(own, cycle(COLOURS), cycle(MARKERS)):
            heads = _main_relations(run.heads(pair), run.scheme(pair).modifiable)
            best = heads.sort_values("selection_depacc", ascending=False, kind="stable")
            best = best.drop_duplicates(["relation", "direction", "layer"])
            label = pair.model + (" (causal)" if run.is_causal(pair) else "")
            style = {"color": colour, "marker": marker, "markersize": 4}
            axes.plot(_mean_by_layer(best, "depacc"), label=label, **style)
            axes.plot(_mean_by_layer(best, "baseline"), "--", markevery=[-1], linewidth=1, **style)
        axes.plot([], [], "--", color=GREY, label="positional baseline")
        axes.set(
            xlabel="layer", ylabel="DepAcc of the best head (%)", ylim=(0, 100), title=language
        )
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend(ncols=4 if columns == 1 else 2, loc="upper center")
    for unused in grid.flat[len(languages) :]:
        unused.set_axis_off()
    return figure


def _main_relations(heads: pd.DataFrame, is_ud: bool) -> pd.DataFrame:
    if is_ud and heads["relation"].isin(NON_CLAUSAL).any():
        return heads[heads["relation"].isin(NON_CLAUSAL)]
    arcs = heads.groupby("relation")["selection_arcs"].transform("sum")
    common = arcs >= _COMMON_SHARE * heads["selection_arcs"].sum()
    return heads[common & (heads["relation"] != "punct")]


def _mean_by_layer(best: pd.DataFrame, column: str) -> pd.Series:
    """Directions are weighted by their arcs, and relations equally."""
    sums = best.assign(hits=best[column] * best["arcs"]).groupby(["layer", "relation"])
    return (sums["hits"].sum() / sums["arcs"].sum()).groupby("layer").mean()
