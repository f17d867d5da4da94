"""Scores against the training step."""

from itertools import cycle

from matplotlib.figure import Figure

from treelens.analyses.checkpoints.record import heads_at
from treelens.head_ranking.ranking import commonest_best_heads
from treelens.head_ranking.table_file import read_head_table
from treelens.plan.score_files import series_setups
from treelens.plan.trials import usual_root
from treelens.report.score import Score
from treelens.report.style import COLOURS, GREY, MARKERS, new_panels
from treelens.views.checkpoint_queries import CheckpointFindings, followed_relations
from treelens.views.curves import draw_series, step_axis

_FOLLOWED_HEADS = 8


def checkpoints_curves(run: CheckpointFindings) -> Figure:
    setups, methods = series_setups(run.layout), run.grid.curve_methods
    relations = [
        None,
        *dict.fromkeys(r for setup in setups for r in followed_relations(run, setup)),
    ]
    figure, panels = new_panels(len(methods) + len(relations), columns=4, width=2.7, height=2.1)
    for setup, colour, marker in zip(setups, cycle(COLOURS), cycle(MARKERS)):
        name, steps = run.title_of(setup), run.steps(setup)
        curves: list[tuple[str, list[Score | None], Score | None]] = []
        for method in methods:
            chain = run.chain(setup, "best-chain", usual_root(method), step=steps[0])
            curves.append(
                (f"UAS, {method}", [run.trees(setup, method, step=s) for s in steps], chain)
            )
        for relation in relations:
            scores = [run.depacc(setup, relation, step=step) for step in steps]
            baseline = run.positional(setup, relation, step=steps[0])
            curves.append((f"DepAcc, {relation or 'mean'}", scores, baseline))
        for axes, (title, scores, baseline) in zip(panels, curves, strict=True):
            draw_series(axes, steps, scores, colour, marker, name)
            if baseline:
                axes.axhline(baseline.value, color=colour, linestyle="--", linewidth=1)
            axes.set_title(title)
    for axes in panels:
        step_axis(axes, sorted({step for setup in setups for step in run.steps(setup)}))
    panels[0].plot([], [], "--", color=GREY, label="baseline")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    figure.supxlabel("training step")
    figure.supylabel("score (%)")
    return figure


def checkpoints_final_heads(run: CheckpointFindings) -> Figure:
    followed = [
        (setup, best)
        for setup in series_setups(run.layout)
        for best in commonest_best_heads(run.head_table(setup), _FOLLOWED_HEADS).to_dict("records")
    ]
    keys = ["relation", "direction", "layer", "head"]
    tables = {
        (setup, step): read_head_table(heads_at(run.layout, setup, step)).set_index(keys)
        for setup in series_setups(run.layout)
        for step in run.steps(setup)
    }
    figure, panels = new_panels(len(followed), columns=4, width=2.7, height=2.3)
    for axes, (setup, best) in zip(panels, followed, strict=True):
        steps, head = run.steps(setup), tuple(best[key] for key in keys)
        rows = [tables[setup, step].reindex([head]).iloc[0] for step in steps]
        values, low, high = ([float(row[key]) for row in rows] for key in ("depacc", "low", "high"))
        axes.plot(steps, values, color=COLOURS[0], marker="o", markersize=4)
        axes.fill_between(steps, low, high, color=COLOURS[0], alpha=0.2, linewidth=0)
        axes.axhline(best["baseline"], color=GREY, linestyle="--", linewidth=1)
        axes.set_title("{}\n{} {}: layer {}, head {}".format(run.title_of(setup), *head))
        step_axis(axes, steps)
    figure.supxlabel("training step")
    figure.supylabel("DepAcc (%)")
    return figure
