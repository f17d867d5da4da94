"""Accuracy by group, with intervals."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from treelens.analyses.judge.differences import Condition
from treelens.analyses.judge.summary import ModelScore
from treelens.grammar.intake import describe_convention
from treelens.report.dot_plot import draw_dots, draw_seeds
from treelens.report.style import COLUMN_WIDTH, GREY, new_figure, new_panels
from treelens.stats.estimate import Estimate

_MOST_GROUPS = 80


def draw_groups(models: Sequence[ModelScore], title: str) -> Figure:
    names = list(dict.fromkeys(group.name for model in models for group in model.groups))
    shown = names[:_MOST_GROUPS] if len(names) > 1 else []
    series = {}
    for model in models:
        groups = {group.name: group.estimate for group in model.groups}
        convention = describe_convention(model.scoring, model.pll, model.start)
        label = f"{model.name}, {sum(each.pairs for each in model.sets):,} pairs\n({convention})"
        series[label] = [*(each.estimate for each in model.sets), *map(groups.get, shown)]
    rows = [
        *(f"all of {each.name}" for each in models[0].sets),
        *(name.replace("_", " ") for name in shown),
    ]
    figure = new_figure(6.5, 1 + 0.35 * len(models) + len(rows) * (0.16 + 0.08 * len(models)))
    axes = figure.subplots()
    draw_dots(axes, rows, series)
    axes.axvline(50, color=GREY, linestyle=":", linewidth=1)
    cut = f" (the first {_MOST_GROUPS} of {len(names)})" if len(names) > _MOST_GROUPS else ""
    axes.set(xlabel="accuracy (%), with 95% intervals", ylabel=title + cut)
    figure.legend(loc="outside upper center")
    return figure


def draw_conditions(conditions: Sequence[Condition]) -> Figure:
    sets = list(dict.fromkeys(each.set for each in conditions))
    figure, panels = new_panels(
        len(sets), 3, max(COLUMN_WIDTH, 0.8 * len(conditions) / len(sets)), 2.8
    )
    for axes, name in zip(panels, sets, strict=True):
        own = [each for each in conditions if each.set == name]
        draw_seeds(
            axes,
            {each.name: (Estimate(each.accuracy, each.low, each.high), each.seeds) for each in own},
        )
        axes.set(title=f"{name}, {own[0].pairs:,} pairs", ylabel="accuracy (%)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
