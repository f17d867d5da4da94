"""The picture of a trace: a map of effects, the curve, where the heads look, and their DepAcc."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator

from treelens.analyses.trace.looking import PLACES
from treelens.analyses.trace.run import CHANCE, KindTrace
from treelens.conventions import Floats, Ints
from treelens.models.identity import ModelInfo
from treelens.report.style import BLUE, GREY, ORANGE, new_figure
from treelens.stats.estimate import Estimate

_MOST_KINDS, _NAMED_HEADS = 12, 4
# Counts of changed heads, each with its accuracy.
Points = Sequence[tuple[int, Estimate]]


def draw_trace(model: ModelInfo, kinds: Sequence[KindTrace]) -> Figure:
    shown = kinds[:_MOST_KINDS]
    counts = [2 + bool(kind.looks) + bool(kind.depacc) for kind in shown]
    is_square = counts == [4]
    figure = new_figure(7, 6.2) if is_square else new_figure(3.3 * max(counts), 3.2 * len(shown))
    for part, kind in zip(figure.subfigures(len(shown), squeeze=False).flat, shown, strict=True):
        panels = list(part.subplots(*((2, 2) if is_square else (1, max(counts)))).flat)
        effects = np.full_like(kind.ranking.estimates, np.nan)
        effects[model.attention_layers] = kind.ranking.estimates[model.attention_layers]
        draw_map(part, panels.pop(0), effects, np.array(kind.heads))
        tracking = [kind.tracking.changed] if kind.tracking else []
        curve, controls, tracked = (
            [
                (len(point.heads), Estimate(point.accuracy, point.low, point.high))
                for point in points
            ]
            for points in ([kind.intact, *kind.curve], kind.controls, tracking)
        )
        draw_curve(panels.pop(0), curve, controls, tracked)
        if kind.looks:
            _draw_looks(panels.pop(0), kind)
        if kind.depacc:
            _draw_against_depacc(panels.pop(0), kind)
        for unused in panels:
            unused.set_axis_off()
        doubt = "" if kind.traceable else f"\n{kind.verdict}"
        part.suptitle(
            f"{model.title}: {kind.kind}, {kind.pairs} pairs, {kind.replacement}{doubt}",
            fontsize=9.5,
        )
    if len(kinds) > len(shown):
        figure.supxlabel(f"The first {len(shown)} of {len(kinds)} kinds")
    return figure


def draw_map(part: SubFigure, axes: Axes, effects: Floats, best: Ints) -> None:
    """`effects` is (blocks, heads), and `best` has a layer and a head in each row."""
    reach = float(np.nanmax(abs(effects))) or 1
    image = axes.imshow(
        effects, cmap="RdBu_r", vmin=-reach, vmax=reach, origin="lower", aspect="auto"
    )
    layers, heads = best.T
    axes.plot(heads, layers, ".", color="black", markeredgecolor="white", markeredgewidth=0.5)
    axes.set(xlabel="head", ylabel="layer", title="Estimated effects; dots mark the best")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True))
    part.colorbar(image, ax=axes, label="margin lost (nats)")


def _draw_points(axes: Axes, points: Points, style: str, colour: str, label: str) -> None:
    sizes, cells = [size for size, _ in points], [cell for _, cell in points]
    axes.vlines(sizes, [cell.low for cell in cells], [cell.high for cell in cells], colour)
    axes.plot(sizes, [cell.value for cell in cells], style, color=colour, markersize=4, label=label)


def draw_curve(axes: Axes, curve: Points, controls: Points, tracking: Points) -> None:
    _draw_points(axes, curve, "o-", BLUE, "the best heads")
    if controls:
        spread = controls[0][0] * (1 + np.linspace(-0.04, 0.04, len(controls)))
        values = [cell.value for _, cell in controls]
        axes.plot(spread, values, "x", color=GREY, markersize=4, label="random heads")
    if tracking:
        _draw_points(axes, tracking, "s", ORANGE, "highest DepAcc")
    axes.axhline(CHANCE, color=GREY, linestyle=":", linewidth=1)
    axes.set_xticks([size for size, _ in curve])
    axes.set(
        xlabel="heads changed", ylabel="accuracy (%)", ylim=(-3, 103), title="Changed together"
    )
    axes.legend(fontsize=8, loc="best")


def _draw_looks(axes: Axes, kind: KindTrace) -> None:
    names, left = ["{}-{}".format(*head) for head in kind.heads], np.zeros(len(kind.heads))
    for place, colour in zip(PLACES, (BLUE, ORANGE, "#DDDDDD"), strict=True):
        shares = np.array([looks[place] for looks in kind.looks])
        axes.barh(names, shares, left=left, color=colour, label=place)
        left = left + shares
    axes.invert_yaxis()
    axes.set(
        xlabel="attention from the predicting position (%)\n"
        f"{kind.pairs_with_attractor} of the pairs have an attractor",
        ylabel="layer-head",
        xlim=(0, 100),
    )
    axes.legend(
        ncols=3,
        fontsize=8,
        loc="lower center",
        bbox_to_anchor=(0.5, 0.98),
        columnspacing=0.8,
        handlelength=1,
    )


def _draw_against_depacc(axes: Axes, kind: KindTrace) -> None:
    others = [head for head in kind.depacc if head not in kind.heads]
    estimates = [kind.ranking.estimates[head] for head in others]
    axes.plot(
        [kind.depacc[head] for head in others],
        estimates,
        ".",
        color=GREY,
        alpha=0.5,
        label="estimated",
    )
    exact = [
        (kind.depacc.get(head, np.nan), point)
        for head, point in zip(kind.heads, kind.alone, strict=True)
    ]
    depacc = [value for value, _ in exact]
    axes.vlines(depacc, [p.effect_low for _, p in exact], [p.effect_high for _, p in exact], BLUE)
    axes.plot(depacc, [p.effect for _, p in exact], "o", color=BLUE, markersize=4, label="exact")
    for value, point in exact[:_NAMED_HEADS]:
        name = "{}-{}".format(*point.heads[0])
        axes.annotate(
            name, (value, point.effect), (4, 0), textcoords="offset points", va="center", fontsize=8
        )
    axes.set(
        xlabel="DepAcc (%)",
        ylabel="margin lost (nats)",
        xlim=(-3, 103),
        title="Effect against DepAcc",
    )
    axes.legend(fontsize=8, loc="best")
