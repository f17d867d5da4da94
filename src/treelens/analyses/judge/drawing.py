"""Accuracy by group, with intervals."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from treelens.analyses.judge.summary import ModelScore
from treelens.grammar.intake import describe_convention
from treelens.report.dot_plot import draw_dots
from treelens.report.style import GREY, new_figure
from treelens.stats.estimate import Estimate

_MOST_GROUPS = 80


def draw_groups(models: Sequence[ModelScore], by: str | None) -> Figure:
    names = list(dict.fromkeys(group.name for model in models for group in model.groups))
    shown = ["all pairs", *(names[:_MOST_GROUPS] if len(names) > 1 else ())]
    series = {}
    for model in models:
        groups = {group.name: group for group in model.groups} | {"all pairs": model}
        convention = describe_convention(model.scoring, model.pll, model.start)
        series[f"{model.name}, {model.pairs:,} pairs\n({convention})"] = [
            Estimate(group.accuracy, group.low, group.high) if (group := groups.get(name)) else None
            for name in shown
        ]
    figure = new_figure(6.5, 1 + 0.35 * len(models) + len(shown) * (0.16 + 0.08 * len(models)))
    axes = figure.subplots()
    draw_dots(axes, [name.replace("_", " ") for name in shown], series)
    axes.axvline(50, color=GREY, linestyle=":", linewidth=1)
    cut = f" (the first {_MOST_GROUPS} of {len(names)})" if len(names) > _MOST_GROUPS else ""
    axes.set(xlabel="accuracy (%), with 95% intervals", ylabel=(by or "phenomenon") + cut)
    figure.legend(loc="outside upper center")
    return figure
