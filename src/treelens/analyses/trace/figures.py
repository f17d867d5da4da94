"""A study's traces in detail, their paths side by side, and the heads that languages share."""

import math
import textwrap

import numpy as np
from matplotlib.figure import Figure

from treelens.analyses.trace.drawing import draw_kinds
from treelens.analyses.trace.findings import TraceFindings
from treelens.analyses.trace.path_drawing import draw_path, path_height
from treelens.analyses.trace.records import KindTrace
from treelens.grammar.kinds import kind_name
from treelens.report.style import empty_figure, new_panels
from treelens.stats.controls import shared_heads

_IN_DETAIL = 3
_PATH_ROLES = ("controller", "between", "target")


def trace_effects(run: TraceFindings) -> Figure:
    traces = [(run.title_of(setup), kind) for setup, kind in run.first_traces().items()]
    return draw_kinds(traces[:_IN_DETAIL]) if traces else empty_figure("Nothing could be traced.")


def trace_paths(run: TraceFindings) -> Figure:
    traces = {setup: kind for setup, kind in run.first_traces().items() if path_height(kind)}
    if not traces:
        return empty_figure("No path was found.")
    models = list(dict.fromkeys(setup.model for setup in traces))
    figure, panels = new_panels(len(traces), 7, 1.6, 2.2)
    for axes, setup in zip(
        panels, sorted(traces, key=lambda setup: models.index(setup.model)), strict=True
    ):
        sure = [cell for cell in traces[setup].path if cell.significant]
        image = draw_path(axes, traces[setup], sure, _PATH_ROLES, 200)
        axes.set_xticks(
            range(4),
            [*_PATH_ROLES, "MLP"],
            rotation=40,
            ha="right",
            rotation_mode="anchor",
            fontsize=7,
        )
        axes.locator_params("y", nbins=4)
        names = run.language_name(setup.language), setup.model, kind_name(traces[setup].kind)
        axes.set_title("\n".join(textwrap.fill(name, 16) for name in names), fontsize=8)
    figure.supylabel("block", fontsize=9)
    bar = figure.colorbar(
        image, ax=panels, label="margin removed (%)", fraction=0.03, aspect=30, pad=0.01
    )
    bar.ax.set_ylim(bottom=0)
    return figure


def trace_shared(run: TraceFindings) -> Figure:
    by_model: dict[str, dict[str, KindTrace]] = {}
    for setup, kind in sorted(
        run.first_traces().items(), key=lambda each: run.family(each[0].language)
    ):
        by_model.setdefault(setup.model, {})[
            f"{run.language_name(setup.language)} ({kind_name(kind.kind)})"
        ] = kind
    by_model = {model: kinds for model, kinds in by_model.items() if len(kinds) > 1}
    if not by_model:
        return empty_figure("No model could be traced in two languages.")
    side = 2.8 + 0.22 * max(map(len, by_model.values()))
    figure, panels = new_panels(len(by_model), 1, side + 2, side - 0.5)
    for axes, (model, kinds) in zip(panels, by_model.items(), strict=True):
        first = next(iter(kinds.values()))
        excess, is_sure = shared_heads(
            [kind.heads for kind in kinds.values()], len(first.estimates[0])
        )
        reach = 0.75 * len(first.heads)
        image = axes.imshow(excess, cmap="RdBu", vmin=-reach, vmax=reach)
        axes.plot(
            *np.nonzero(is_sure), ".", color="black", markeredgecolor="white", markeredgewidth=0.5
        )
        axes.set_xticks(
            range(len(kinds)), [name.rpartition(" (")[0] for name in kinds], rotation=90
        )
        axes.set_yticks(range(len(kinds)), list(kinds))
        axes.set_title(
            f"{model}\n{is_sure.sum() // 2} of {math.comb(len(kinds), 2)} pairs beyond chance"
        )
        figure.colorbar(
            image, ax=axes, label=f"shared heads of {len(first.heads)},\nbeyond chance", shrink=0.7
        )
    return figure
