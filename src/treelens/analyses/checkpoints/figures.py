"""Scores against the training step."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from treelens.analyses.checkpoints.record import heads_at, series_pairs
from treelens.analyses.checkpoints.tables import CheckpointFindings, followed_relations
from treelens.analyses.heads.run import commonest_best_heads
from treelens.analyses.heads.table_file import heads_of, read_head_table
from treelens.plan.trials import usual_root
from treelens.report.estimate import Estimate
from treelens.report.style import COLOURS, GREY, MARKERS, new_panels

_FOLLOWED_HEADS = 8
# A series that spans more than this factor is drawn on a log scale.
_WIDE = 100


def checkpoints_curves(run: CheckpointFindings) -> Figure:
    pairs, methods = series_pairs(run.layout), run.grid.curve_methods
    relations = [None, *dict.fromkeys(r for pair in pairs for r in followed_relations(run, pair))]
    figure, panels = new_panels(len(methods) + len(relations), columns=4, width=2.7, height=2.1)
    for pair, colour, marker in zip(pairs, cycle(COLOURS), cycle(MARKERS)):
        name, steps = run.title_of(pair), run.steps(pair)
        curves: list[tuple[str, list[Estimate | None], Estimate | None]] = []
        for method in methods:
            chain = run.chain(pair, "best-chain", usual_root(method), step=steps[0])
            curves.append(
                (f"UAS, {method}", [run.trees(pair, method, step=s) for s in steps], chain)
            )
        for relation in relations:
            scores = [run.depacc(pair, relation, step=step) for step in steps]
            baseline = run.positional(pair, relation, step=steps[0])
            curves.append((f"DepAcc, {relation or 'mean'}", scores, baseline))
        for axes, (title, scores, baseline) in zip(panels, curves, strict=True):
            draw_series(axes, steps, scores, colour, marker, name)
            if baseline:
                axes.axhline(baseline.value, color=colour, linestyle="--", linewidth=1)
            axes.set_title(title)
    for axes in panels:
        step_axis(axes, sorted({step for pair in pairs for step in run.steps(pair)}))
    panels[0].plot([], [], "--", color=GREY, label="baseline")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    figure.supxlabel("training step")
    figure.supylabel("score (%)")
    return figure


def checkpoints_final_heads(run: CheckpointFindings) -> Figure:
    followed = [
        (pair, best)
        for pair in series_pairs(run.layout)
        for best in commonest_best_heads(heads_of(run, pair), _FOLLOWED_HEADS).to_dict("records")
    ]
    keys = ["relation", "direction", "layer", "head"]
    tables = {
        (pair, step): read_head_table(heads_at(run.layout, pair, step)).set_index(keys)
        for pair in series_pairs(run.layout)
        for step in run.steps(pair)
    }
    figure, panels = new_panels(len(followed), columns=4, width=2.7, height=2.3)
    for axes, (pair, best) in zip(panels, followed, strict=True):
        steps, head = run.steps(pair), tuple(best[key] for key in keys)
        rows = [tables[pair, step].reindex([head]).iloc[0] for step in steps]
        values, low, high = ([float(row[key]) for row in rows] for key in ("depacc", "low", "high"))
        axes.plot(steps, values, color=COLOURS[0], marker="o", markersize=4)
        axes.fill_between(steps, low, high, color=COLOURS[0], alpha=0.2, linewidth=0)
        axes.axhline(best["baseline"], color=GREY, linestyle="--", linewidth=1)
        axes.set_title("{}\n{} {}: layer {}, head {}".format(run.title_of(pair), *head))
        step_axis(axes, steps)
    figure.supxlabel("training step")
    figure.supylabel("DepAcc (%)")
    return figure


def draw_series(
    axes: Axes,
    steps: Sequence[int],
    scores: Sequence[Estimate | None],
    colour: str,
    marker: str,
    label: str,
) -> None:
    values = [score.value if score else np.nan for score in scores]
    low, high = np.transpose([(score and score.bounds) or (np.nan, np.nan) for score in scores])
    axes.plot(steps, values, color=colour, marker=marker, markersize=4, label=label)
    axes.fill_between(steps, low, high, color=colour, alpha=0.2, linewidth=0)


def step_axis(axes: Axes, steps: Sequence[int]) -> None:
    first = next((step for step in steps if step), 1)
    if steps[-1] > _WIDE * first:
        axes.set_xscale("symlog", linthresh=first)  # linear below it, so that step 0 has a place
        axes.xaxis.get_major_locator().set_params(numticks=5)  # type: ignore[call-arg]
    else:
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_ylim(0, 100)
