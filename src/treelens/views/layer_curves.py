"""The DepAcc of each layer's best heads, drawn for several models."""

from collections.abc import Sequence
from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from treelens.plan.trials import Setup
from treelens.report.run_data import RunData
from treelens.report.style import COLOURS, COLUMN_WIDTH, GREY, MARKERS, new_panels
from treelens.treebank.labels import NON_CLAUSAL

_COMMON_SHARE = 0.01


def depacc_by_layer(run: RunData, setups: Sequence[Setup]) -> Figure:
    languages = list(dict.fromkeys(setup.language for setup in setups))
    figure, panels = new_panels(len(languages), columns=2, width=COLUMN_WIDTH, height=3.1)
    models = list(dict.fromkeys(setup.model for setup in setups))
    styles = dict(zip(models, zip(cycle(COLOURS), cycle(MARKERS)), strict=False))
    legend = {}
    for axes, language in zip(panels, languages, strict=True):
        baselines = {}
        for setup in (setup for setup in setups if setup.language == language):
            heads = _main_relations(run.head_table(setup), run.scheme(setup).modifiable)
            best = heads.sort_values("selection_depacc", ascending=False, kind="stable")
            best = best.drop_duplicates(["relation", "direction", "layer"])
            colour, marker = styles[setup.model]
            means, low, high = (_mean_by_layer(best, key) for key in ("depacc", "low", "high"))
            label = setup.model + (" (causal)" if run.is_causal(setup) else "")
            (legend[label],) = axes.plot(means, color=colour, marker=marker, markersize=3.5)
            axes.fill_between(means.index, low, high, color=colour, alpha=0.15, linewidth=0)
            baselines[run.is_causal(setup)] = _mean_by_layer(best, "baseline").iloc[0]
        for baseline in baselines.values():
            axes.axhspan(0, baseline, color=GREY, alpha=0.15, linewidth=0, zorder=0)
        axes.set(xlabel="layer", ylabel="DepAcc of the best head (%)", ylim=(0, 100))
        # In the title, since a curve may cross any place in the panel.
        axes.set_title(f"{run.language_name(language)}\n{_describe_baselines(baselines)}")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    columns = min(len(languages), 2) * (2 if max(map(len, legend)) < 16 else 1)
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=columns)
    figure.set_figheight(figure.get_figheight() + 0.18 * len(legend) / columns)
    return figure


def _describe_baselines(by_causal: dict[bool, float]) -> str:
    if len(by_causal) == 1:
        (baseline,) = by_causal.values()
        return f"grey: position alone, {baseline:.0f}"
    return f"grey: position alone, {by_causal[False]:.0f} (causal {by_causal[True]:.0f})"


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
