"""Where in each model the relations are found."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from treelens.analyses.heads.table_file import heads_of
from treelens.plan.trials import Pair
from treelens.report.run_data import RunData
from treelens.report.style import COLOURS, GREY, MARKERS, new_panels
from treelens.treebank.labels import NON_CLAUSAL

_COMMON_SHARE = 0.01


def study_by_layer(run: RunData) -> Figure:
    return depacc_by_layer(run, run.grid.pairs)


def depacc_by_layer(run: RunData, pairs: Sequence[Pair]) -> Figure:
    languages = list(dict.fromkeys(pair.language for pair in pairs))
    figure, panels = new_panels(
        len(languages), columns=2, width=7.5 if len(languages) == 1 else 5.5, height=3.8
    )
    for axes, language in zip(panels, languages, strict=True):
        in_language = [pair for pair in pairs if pair.language == language]
        for pair, colour, marker in zip(in_language, cycle(COLOURS), cycle(MARKERS)):
            heads = _main_relations(heads_of(run, pair), run.scheme(pair).modifiable)
            best = heads.sort_values("selection_depacc", ascending=False, kind="stable")
            best = best.drop_duplicates(["relation", "direction", "layer"])
            label = pair.model + (" (causal)" if run.is_causal(pair) else "")
            style: dict[str, Any] = {"color": colour, "marker": marker, "markersize": 4}
            axes.plot(_mean_by_layer(best, "depacc"), label=label, **style)
            axes.plot(_mean_by_layer(best, "baseline"), "--", markevery=[-1], linewidth=1, **style)
        axes.plot([], [], "--", color=GREY, label="positional baseline")
        axes.set(
            xlabel="layer", ylabel="DepAcc of the best head (%)", ylim=(0, 100), title=language
        )
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend(ncols=4 if len(languages) == 1 else 2, loc="upper center")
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
