"""Each model's map of effects, and its curve against the controls."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from treelens.analyses.trace.drawing import draw_curve, draw_map
from treelens.analyses.trace.findings import TraceFindings
from treelens.analyses.trace.record import trace_file
from treelens.report.style import COLUMN_WIDTH, new_figure
from treelens.report.table import estimate_of


def trace_effects(run: TraceFindings) -> Figure:
    setups = [setup for setup in run.grid.setups if not run.refusal(setup)]
    figure = new_figure(2 * COLUMN_WIDTH, 2.7 * len(setups) or 0.6)
    if not setups:
        figure.text(0.5, 0.5, "Nothing could be traced: the table says why.", ha="center")
        return figure
    for part, setup in zip(figure.subfigures(len(setups), squeeze=False).flat, setups, strict=True):
        heads = pd.read_csv(trace_file(run.layout, setup, "tsv"), sep="\t")
        grid = heads.pivot(index="layer", columns="head", values="estimate")
        best = np.array(heads.loc[heads["exact"], ["layer", "head"]])
        left, right = part.subplots(1, 2)
        draw_map(part, left, grid.reindex(range(grid.index.max() + 1)).to_numpy(), best)
        curve, controls, tracking = (
            [
                (row["heads_used"], estimate_of(row))
                for method in methods
                for row in run.accuracies(setup, method)
            ]
            for methods in (["intact", "best"], ["control"], ["tracking"])
        )
        draw_curve(right, curve, controls, tracking)
        doubt = "" if run.verdicts(setup)["traceable"] else ": no verdict, as the table says"
        part.suptitle(f"{run.title_of(setup)}{doubt}", fontsize=10)
    return figure
