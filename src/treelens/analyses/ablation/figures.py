"""Relations by paradigms: what removing each relation's heads costs."""

import numpy as np
from matplotlib.figure import Figure

from treelens.analyses.ablation import plan
from treelens.analyses.ablation.tables import ablation_values
from treelens.report.run_data import RunData
from treelens.report.style import new_figure

_SCALE = 60


def ablation_matrix(run: RunData) -> Figure:
    setups, names = plan.setups(run.layout), list(plan.paradigms(run.layout))
    relations = run.settings["ablation"]["relations"]
    figure = new_figure(4.4 + 0.75 * len(relations) * len(setups), 1.6 + 0.4 * len(names))
    grid = figure.subplots(1, len(setups), squeeze=False, sharey=True)[0]
    for axes, setup in zip(grid, setups, strict=True):
        changes = np.full((len(names), len(relations)), np.nan)
        for row, column in np.ndindex(changes.shape):
            values, text = ablation_values(run, setup, names[row], relations[column]), "–"
            # A share of a margin that is not positive would mean nothing.
            if values and (intact := values["intact margin"][0]) > 0:
                changes[row, column] = 100 * values["difference margin"][0] / intact
                star = "*" if values["ablated exceeds_controls"][0] else ""
                text = f"{round(float(changes[row, column])):+d}{star}"
            colour = "white" if abs(changes[row, column]) > 0.6 * _SCALE else "black"
            axes.text(column, row, text, ha="center", va="center", color=colour)
        image = axes.imshow(changes, cmap="RdBu", vmin=-_SCALE, vmax=_SCALE, aspect="auto")
        axes.set_xticks(range(len(relations)), relations)
        axes.set_yticks(range(len(names)), [name.replace("_", " ") for name in names])
        axes.set(title=setup.model, xlabel="the best heads of")
    figure.colorbar(image, ax=grid, extend="both", label="change in the margin (%)")
    return figure
